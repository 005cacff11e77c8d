package domain

import (
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/whatsapp/internal/account"
	"wicket.example/wicket/whatsapp/internal/store"
)

func (d *Domain) groupOps() []*wicket.Operation {
	return []*wicket.Operation{
		wicket.Op("get_invite", wicket.Read,
			"Get a group's invite link, or see which group a link leads to without joining.",
			asking(d, getInvite)).
			FoundBy("invitation url code share shareable others join preview peek"),
		wicket.Op("create_group", wicket.Write,
			"Create a group with a name and members.",
			asking(d, createGroup)).
			FoundBy("start new set up chat together people participants team family friends"),
		wicket.Op("join_group", wicket.Write,
			"Join a group by its invite link.",
			asking(d, joinGroup)).
			FoundBy("accept invitation enter url code"),
		wicket.Op("update_group", wicket.Destructive,
			"Add or remove a group's members, promote or demote admins, rename it, reset its invite link, or leave it.",
			asking(d, updateGroup)).
			FoundBy("participants kick boot out expel bring someone moderator rights subject topic description " +
				"revoke exit quit drop myself"),
	}
}

type inviteParams struct {
	Group string `json:"group,omitzero" alias:"chat"`
	Link  string `json:"link,omitzero"`
}

func getInvite(v view, in inviteParams) account.GetInvite {
	if (in.Group == "") == (in.Link == "") {
		v.invalid("give either group or link")
	}
	if in.Link != "" {
		return account.GetInvite{Link: in.Link}
	}
	return account.GetInvite{Group: v.Recipient(in.Group, store.Group).JID}
}

type createGroupParams struct {
	Name    string   `json:"name"`
	Members []string `json:"members"`
}

func createGroup(v view, in createGroupParams) account.CreateGroup {
	return account.CreateGroup{Name: strings.TrimSpace(v.need("name", in.Name)), Members: v.people(in.Members)}
}

type joinParams struct {
	Link string `json:"link"`
}

func joinGroup(v view, in joinParams) account.JoinGroup {
	return account.JoinGroup{Link: v.need("link", in.Link)}
}

type updateGroupParams struct {
	Group     string   `json:"group" alias:"chat"`
	Add       []string `json:"add,omitzero"`
	Remove    []string `json:"remove,omitzero"`
	Promote   []string `json:"promote,omitzero"`
	Demote    []string `json:"demote,omitzero"`
	Leave     bool     `json:"leave,omitzero"`
	Name      *string  `json:"name,omitzero"`
	Topic     *string  `json:"topic,omitzero"`
	ResetLink bool     `json:"reset_link,omitzero"`
}

func updateGroup(v view, in updateGroupParams) account.UpdateGroup {
	return account.UpdateGroup{
		Group:     v.Recipient(in.Group, store.Group).JID,
		Add:       v.people(in.Add),
		Remove:    v.people(in.Remove),
		Promote:   v.people(in.Promote),
		Demote:    v.people(in.Demote),
		Leave:     in.Leave,
		Name:      in.Name,
		Topic:     in.Topic,
		ResetLink: in.ResetLink,
	}
}
