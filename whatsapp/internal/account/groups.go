package account

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"strings"

	"go.mau.fi/whatsmeow"
	"go.mau.fi/whatsmeow/types"

	"wicket.example/wicket"
	"wicket.example/wicket/whatsapp/internal/store"
)

// A Group is what WhatsApp says of a group.
type Group struct {
	ID      string `json:"id"`
	Name    string `json:"name,omitzero"`
	Topic   string `json:"topic,omitzero"`
	Members int    `json:"members,omitzero"`
	Link    string `json:"link,omitzero"`
	// Faults are the parts of a change that WhatsApp did not make.
	Faults []string `json:"faults,omitzero"`
}

func groupOf(info *types.GroupInfo) Group {
	group := Group{ID: info.JID.String(), Name: info.Name, Topic: info.Topic}
	group.noteFaults("add", info.Participants)
	group.Members = max(info.ParticipantCount, len(info.Participants)-len(group.Faults))
	return group
}

func (g *Group) noteFaults(action whatsmeow.ParticipantChange, members []types.GroupParticipant) {
	for _, member := range members {
		if member.Error != 0 {
			who := cmp.Or(member.PhoneNumber, member.JID).User
			g.Faults = append(g.Faults, fmt.Sprintf("cannot %s %s (error %d)", action, who, member.Error))
		}
	}
}

func jidsOf(addresses []string) []types.JID {
	jids := make([]types.JID, len(addresses))
	for i, address := range addresses {
		jids[i] = jidOf(address)
	}
	return jids
}

func (s *session) keepGroup(info *types.GroupInfo) (Group, error) {
	return groupOf(info), s.record(s.open, func(r recorder) { r.group(info) })
}

// CreateGroup makes a group of the owner and others.
type CreateGroup struct {
	Name    string
	Members []string
}

func (c CreateGroup) run(ctx context.Context, s *session, _ int64) (Group, error) {
	info, err := s.net.CreateGroup(ctx, whatsmeow.ReqCreateGroup{Name: c.Name, Participants: jidsOf(c.Members)})
	if err != nil {
		return Group{}, err
	}
	return s.keepGroup(info)
}

// UpdateGroup changes a group, and last of all leaves it if Leave is set.
type UpdateGroup struct {
	Group                        string
	Add, Promote, Demote, Remove []string
	Name, Topic                  *string
	ResetLink, Leave             bool
}

func (u UpdateGroup) run(ctx context.Context, s *session, _ int64) (Group, error) {
	jid := jidOf(u.Group)
	group := Group{ID: u.Group}
	note := func(what string, err error) {
		if err != nil {
			group.Faults = append(group.Faults, fmt.Sprintf("cannot %s: %v", what, err))
		}
	}
	change := func(action whatsmeow.ParticipantChange, addresses []string) {
		if len(addresses) > 0 {
			members, err := s.net.UpdateGroupParticipants(ctx, jid, jidsOf(addresses), action)
			note(string(action), err)
			group.noteFaults(action, members)
		}
	}
	change(whatsmeow.ParticipantChangeAdd, u.Add)
	change(whatsmeow.ParticipantChangePromote, u.Promote)
	change(whatsmeow.ParticipantChangeDemote, u.Demote)
	change(whatsmeow.ParticipantChangeRemove, u.Remove)
	if u.Name != nil {
		note("rename", s.net.SetGroupName(ctx, jid, *u.Name))
	}
	if u.Topic != nil {
		note("set the topic", s.net.SetGroupTopic(ctx, jid, "", "", *u.Topic))
	}
	if u.ResetLink {
		link, err := s.net.GetGroupInviteLink(ctx, jid, true)
		note("reset the link", err)
		group.Link = link
	}
	if info, err := s.net.GetGroupInfo(ctx, jid); err == nil { // else the group's own events bring the change
		now, err := s.keepGroup(info)
		note("store the group", err)
		group.Name, group.Topic, group.Members = now.Name, now.Topic, now.Members
	}
	if u.Leave && group.Faults == nil {
		if err := s.net.LeaveGroup(ctx, jid); err != nil {
			return group, err
		}
		return Group{ID: u.Group}, s.record(s.open, func(r recorder) { r.tx.RemoveMember(r.party(jid), store.Owner) })
	}
	if group.Faults != nil {
		faults := strings.Join(group.Faults, "; ")
		return group, wicket.Errorf(wicket.Refused, "WhatsApp did not make every change: %s", faults).
			WithHint("most need an admin, and some people can only be invited by a link")
	}
	return group, nil
}

// GetInvite returns a group with its invite link, or the group that a link leads to.
type GetInvite struct{ Group, Link string }

func (g GetInvite) run(ctx context.Context, s *session, _ int64) (Group, error) {
	if g.Link == "" {
		link, err := s.net.GetGroupInviteLink(ctx, jidOf(g.Group), false)
		return Group{ID: g.Group, Link: link}, err
	}
	info, err := s.net.GetGroupInfoFromLink(ctx, inviteCode(g.Link))
	if err != nil {
		return Group{}, err
	}
	return groupOf(info), nil
}

// inviteCode returns the code in a link, which phones share with a query after it.
func inviteCode(link string) string {
	link, _, _ = strings.Cut(strings.TrimSpace(link), "?")
	return path.Base(link)
}

// JoinGroup joins a group by its invite link, or asks its admins to be let in.
type JoinGroup struct{ Link string }

func (j JoinGroup) run(ctx context.Context, s *session, _ int64) (Group, error) {
	jid, err := s.net.JoinGroupWithLink(ctx, inviteCode(j.Link))
	if err != nil {
		return Group{}, err
	}
	info, err := s.net.GetGroupInfo(ctx, jid)
	if err != nil {
		return Group{ID: jid.String(), Faults: []string{"not a member yet; an admin may have to approve"}}, nil
	}
	return s.keepGroup(info)
}
