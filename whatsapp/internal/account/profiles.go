package account

import (
	"context"
	"errors"
	"fmt"

	"go.mau.fi/whatsmeow"
	"go.mau.fi/whatsmeow/types"

	"wicket.example/wicket/whatsapp/internal/store"
)

// A Profile is what a person or a group shows to the owner.
type Profile struct {
	ID         string    `json:"id"`
	OnWhatsApp bool      `json:"on_whatsapp"`
	About      string    `json:"about,omitzero"`
	Picture    string    `json:"picture,omitzero"`
	Devices    int       `json:"devices,omitzero"`
	Business   *Business `json:"business,omitzero"`
}

// A Business is the public profile of a business account.
type Business struct {
	Name       string   `json:"name"`
	Address    string   `json:"address,omitzero"`
	Email      string   `json:"email,omitzero"`
	Categories []string `json:"categories,omitzero"`
	// Hours holds each day with its mode, and the minutes after midnight at which it opens and closes.
	Hours []string `json:"hours,omitzero"`
}

// GetProfiles asks WhatsApp about some addresses.
type GetProfiles struct{ Addresses []string }

func (g GetProfiles) run(ctx context.Context, s *session, _ int64) ([]Profile, error) {
	var profiles []Profile
	for _, jid := range jidsOf(g.Addresses) {
		profile, err := s.profile(ctx, jid)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", jid.User, err)
		}
		profiles = append(profiles, profile)
	}
	return profiles, nil
}

func (s *session) profile(ctx context.Context, jid types.JID) (Profile, error) {
	profile := Profile{ID: store.Party{JID: jid.String()}.Handle()}
	if jid.Server == types.DefaultUserServer {
		answers, err := s.net.IsOnWhatsApp(ctx, []string{"+" + jid.User})
		if err != nil || len(answers) == 0 || !answers[0].IsIn {
			return profile, err
		}
		jid = answers[0].JID
	}
	profile.OnWhatsApp = true
	picture, err := s.net.GetProfilePictureInfo(ctx, jid, &whatsmeow.GetProfilePictureParams{})
	if picture != nil {
		profile.Picture = picture.URL
	}
	if errors.Is(err, whatsmeow.ErrProfilePictureNotSet) || errors.Is(err, whatsmeow.ErrProfilePictureUnauthorized) {
		err = nil
	}
	if err != nil || jid.Server == types.GroupServer {
		return profile, err
	}
	users, err := s.net.GetUserInfo(ctx, []types.JID{jid})
	for _, user := range users { // the one answer may be under the person's other address
		profile.About, profile.Devices = user.Status, len(user.Devices)
		if user.VerifiedName != nil {
			profile.Business, err = s.business(ctx, jid, user.VerifiedName.Details.GetVerifiedName())
		}
	}
	return profile, err
}

func (s *session) business(ctx context.Context, jid types.JID, name string) (*Business, error) {
	found, err := s.net.GetBusinessProfile(ctx, jid)
	if err != nil {
		return nil, err
	}
	business := &Business{Name: name, Address: found.Address, Email: found.Email}
	for _, category := range found.Categories {
		business.Categories = append(business.Categories, category.Name)
	}
	for _, day := range found.BusinessHours {
		business.Hours = append(business.Hours, fmt.Sprintf("%s %s %s-%s (minutes, %s)",
			day.DayOfWeek, day.Mode, day.OpenTime, day.CloseTime, found.BusinessHoursTimeZone))
	}
	return business, nil
}

// Settings are the account's own.
type Settings struct {
	Privacy  map[string]types.PrivacySetting `json:"privacy"`
	Blocked  []string                        `json:"blocked"`
	Channels []Group                         `json:"channels"`
}

// GetSettings asks WhatsApp for the account's settings.
type GetSettings struct{}

func (GetSettings) run(ctx context.Context, s *session, _ int64) (settings Settings, err error) {
	privacy, err := s.net.TryFetchPrivacySettings(ctx, true)
	if err != nil {
		return settings, err
	}
	blocked, err := s.net.GetBlocklist(ctx)
	if err != nil {
		return settings, err
	}
	channels, err := s.net.GetSubscribedNewsletters(ctx)
	if err != nil {
		return settings, err
	}
	settings.Privacy = map[string]types.PrivacySetting{
		"last_seen":     privacy.LastSeen,
		"online":        privacy.Online,
		"picture":       privacy.Profile,
		"about":         privacy.Status,
		"read_receipts": privacy.ReadReceipts,
		"group_add":     privacy.GroupAdd,
		"calls":         privacy.CallAdd,
	}
	err = s.record(ctx, func(r recorder) {
		for _, jid := range blocked.JIDs {
			settings.Blocked = append(settings.Blocked, r.tx.Party(r.party(jid)).Title())
		}
		for _, channel := range channels {
			r.channel(channel)
			meta := channel.ThreadMeta
			settings.Channels = append(settings.Channels, Group{
				ID:      channel.ID.String(),
				Name:    meta.Name.Text,
				Topic:   meta.Description.Text,
				Members: meta.SubscriberCount,
			})
		}
	})
	return settings, err
}

// SetAboutText changes the line under the owner's name.
type SetAboutText struct{ Text string }

func (a SetAboutText) run(ctx context.Context, s *session, _ int64) (Nothing, error) {
	return Nothing{}, s.net.SetStatusMessage(ctx, types.SetStatusInput{Text: &a.Text})
}
