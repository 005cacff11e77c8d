package domain

import (
	"context"

	"wicket.example/wicket"
	"wicket.example/wicket/whatsapp/internal/account"
	"wicket.example/wicket/whatsapp/internal/store"
)

func (d *Domain) accountOps() []*wicket.Operation {
	return []*wicket.Operation{
		wicket.Op("get_status", wicket.Read,
			"See whether WhatsApp is connected and logged in, and how much history is stored.",
			reading(d, getStatus)).
			FoundBy("health diagnostics debug troubleshoot working running alive up down online offline linked " +
				"paired connection bridge server sync database size storage totals statistics"),
		wicket.Op("get_profile", wicket.Read,
			"Check whether phone numbers are on WhatsApp, and get their profile picture, about text "+
				"and business details.",
			asking(d, getProfile)).
			FoundBy("registered exists valid verify reachable has account uses avatar photo dp icon bio status line " +
				"user info devices company shop store opening hours address email category verified"),
		wicket.Op("get_settings", wicket.Read,
			"Get the owner's privacy settings, blocked contacts and followed channels.",
			asking(d, func(view, struct{}) account.GetSettings { return account.GetSettings{} })).
			FoundBy("who can see last seen online visibility read receipts blocklist blacklist banned newsletters " +
				"subscribed subscriptions following broadcast subscribers followers channel info"),
		wicket.Op("set_status", wicket.Write,
			"Post a status update that the owner's contacts see for a day, or change the about text of the profile.",
			d.setStatus).
			FoundBy("story stories broadcast publish share announce everyone bio tagline line my"),
	}
}

type status struct {
	Connection    string   `json:"connection"`
	Detail        string   `json:"detail,omitzero"`
	Account       string   `json:"account,omitzero"`
	Chats         int      `json:"chats"`
	Messages      int      `json:"messages"`
	Oldest        string   `json:"oldest,omitzero"`
	Newest        string   `json:"newest,omitzero"`
	Untranscribed int      `json:"untranscribed_voice_notes,omitzero"`
	Labels        []string `json:"labels,omitzero"`
	Bytes         int64    `json:"database_bytes"`
}

func getStatus(v view, _ struct{}) status {
	connection, totals := v.Connection(), v.Totals()
	return status{
		Connection:    connection.State,
		Detail:        connection.Detail,
		Account:       v.Party(store.Owner).Phone(),
		Chats:         totals.Chats,
		Messages:      totals.Messages,
		Oldest:        timeOf(totals.Oldest),
		Newest:        timeOf(totals.Newest),
		Untranscribed: totals.Untranscribed,
		Labels:        v.labelNames(),
		Bytes:         totals.Bytes,
	}
}

// warning returns what a reader must know if a paired account's history has stopped growing.
func (v view) warning() string {
	c := v.Connection()
	if c.State == store.NotPaired || c.Detail == "" {
		return ""
	}
	return "new messages are missing, as WhatsApp is " + c.State + ": " + c.Detail
}

type profileParams struct {
	Of []string `json:"of" jsonschema:"up to 10 people, numbers or groups"`
}

func getProfile(v view, in profileParams) (request account.GetProfiles) {
	// WhatsApp bans accounts that look up numbers in bulk.
	if len(in.Of) == 0 || len(in.Of) > 10 {
		v.invalid("of: needs from 1 to 10")
		return request
	}
	for _, name := range in.Of {
		request.Addresses = append(request.Addresses, v.Recipient(name, "").Address())
	}
	return request
}

type statusParams struct {
	Text string `json:"text"`
	As   string `json:"as" enum:"update,about"`
}

func (d *Domain) setStatus(ctx context.Context, call *wicket.Call, in statusParams) (account.Nothing, error) {
	if in.As == "about" {
		return account.Do(ctx, d.Account, account.SetAboutText{Text: in.Text})
	}
	message, err := reading(d, func(v view, text string) account.Send {
		return account.Send{To: account.StatusAddress, Text: v.text(text)}
	})(ctx, call, in.Text)
	if err == nil {
		_, err = d.Account.Send(ctx, message, account.SendOptions{})
	}
	return account.Nothing{}, err
}
