package account

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"go.mau.fi/whatsmeow/appstate"
	"go.mau.fi/whatsmeow/proto/waCommon"
	"go.mau.fi/whatsmeow/types"
	"go.mau.fi/whatsmeow/types/events"

	"wicket.example/wicket/whatsapp/internal/store"
)

// A chat is what a change of a chat's state must name: the address that the phone knows it by, and its last message.
type chat struct {
	store.Party
	jid     types.JID
	lastAt  time.Time
	lastKey *waCommon.MessageKey
}

func (s *session) chat(ctx context.Context, address string) (c chat, err error) {
	err = s.record(ctx, func(r recorder) {
		c.Party = r.tx.Party(r.party(jidOf(address)))
		c.jid = jidOf(cmp.Or(c.LID, c.JID)) // as whatsmeow sends
		if last := r.tx.Last(c.ID); last.Key != "" {
			info := infoOf(last)
			c.lastAt, c.lastKey = info.Timestamp, s.client.BuildMessageKey(c.jid, info.Sender, info.ID)
		}
	})
	return c, err
}

// patch changes the state that the owner's devices share. whatsmeow reports the change
// back in its own time, so it is recorded here too, for the next call to see.
func (s *session) patch(ctx context.Context, patch appstate.PatchInfo, record func(recorder)) error {
	if err := s.net.SendAppState(ctx, patch); err != nil {
		return err
	}
	return s.record(s.open, record)
}

// MarkRead sends the receipts for a chat's unread messages, or marks it as unread.
type MarkRead struct {
	Chat   string
	Unread bool
}

func (m MarkRead) run(ctx context.Context, s *session, _ int64) (Nothing, error) {
	c, err := s.chat(ctx, m.Chat)
	if err != nil {
		return Nothing{}, err
	}
	if !m.Unread {
		if err := s.sendReceipts(ctx, c); err != nil {
			return Nothing{}, err
		}
	}
	patch := appstate.BuildMarkChatAsRead(c.jid, !m.Unread, c.lastAt, c.lastKey)
	return Nothing{}, s.patch(ctx, patch, func(r recorder) {
		r.update(c.jid, func(p *store.Party) { setRead(p, !m.Unread) })
	})
}

func (s *session) sendReceipts(ctx context.Context, c chat) error {
	unread, err := store.Get(ctx, s.Store, func(tx *store.Tx) []store.Message {
		return tx.List(store.Filter{Chat: c.ID}, false, c.Unread)
	})
	if err != nil {
		return err
	}
	// One receipt covers the messages of one sender.
	keys := map[[2]types.JID][]string{}
	for _, m := range unread {
		if info := infoOf(m); m.Key != "" && !info.IsFromMe {
			place := [2]types.JID{info.Chat, info.Sender}
			keys[place] = append(keys[place], m.Key)
		}
	}
	for place, ids := range keys {
		if err := s.net.MarkRead(ctx, ids, time.Now(), place[0], place[1]); err != nil {
			return err
		}
	}
	return nil
}

// UpdateChat changes those of a chat's settings that are not nil.
type UpdateChat struct {
	Chat                string
	Archive, Pin, Block *bool
	// Mute is in seconds: 0 ends it, and less means for good. Timer is the seconds after which messages disappear.
	Mute, Timer *int
}

func (u UpdateChat) run(ctx context.Context, s *session, _ int64) (Nothing, error) {
	c, err := s.chat(ctx, u.Chat)
	patch := func(patch appstate.PatchInfo, change func(*store.Party)) {
		if err == nil {
			err = s.patch(ctx, patch, func(r recorder) { r.update(c.jid, change) })
		}
	}
	if u.Archive != nil {
		patch(appstate.BuildArchive(c.jid, *u.Archive, c.lastAt, c.lastKey), func(p *store.Party) {
			p.Archived, p.Pinned = *u.Archive, p.Pinned && !*u.Archive // archiving unpins
		})
	}
	if u.Pin != nil {
		patch(appstate.BuildPin(c.jid, *u.Pin), func(p *store.Party) { p.Pinned = *u.Pin })
	}
	if u.Mute != nil {
		mute := appstate.BuildMute(c.jid, *u.Mute != 0, time.Duration(*u.Mute)*time.Second)
		until := mutedUntil(&events.Mute{Action: mute.Mutations[0].Value.GetMuteAction()})
		patch(mute, func(p *store.Party) { p.MutedUntil = until })
	}
	if u.Timer != nil && err == nil {
		err = s.setTimer(ctx, c, *u.Timer)
	}
	if u.Block != nil && err == nil {
		action := events.BlocklistChangeActionUnblock
		if *u.Block {
			action = events.BlocklistChangeActionBlock
		}
		_, err = s.net.UpdateBlocklist(ctx, jidOf(u.Chat), action)
	}
	return Nothing{}, err
}

func (s *session) setTimer(ctx context.Context, c chat, seconds int) error {
	if err := s.net.SetDisappearingTimer(ctx, c.jid, time.Duration(seconds)*time.Second, time.Now()); err != nil {
		return err
	}
	return s.record(s.open, func(r recorder) { r.update(c.jid, func(p *store.Party) { p.Timer = seconds }) })
}

// DeleteChat deletes a chat on the owner's devices, and here.
type DeleteChat struct{ Chat string }

func (d DeleteChat) run(ctx context.Context, s *session, _ int64) (Nothing, error) {
	c, err := s.chat(ctx, d.Chat)
	if err != nil {
		return Nothing{}, err
	}
	return Nothing{}, s.patch(ctx, appstate.BuildDeleteChat(c.jid, c.lastAt, c.lastKey, false), func(r recorder) {
		r.tx.Clear(r.party(c.jid), cmp.Or(c.lastAt, time.Now()))
		r.tx.RemoveImported(r.party(c.jid))
	})
}

// SetLabel puts a label on a message, or else on a chat, or takes it off. With
// neither it stores the label itself. A nil label stands for a message's star.
type SetLabel struct {
	Label   *store.Label
	Chat    string
	Message store.ID
	Remove  bool
}

func (l SetLabel) run(ctx context.Context, s *session, _ int64) (Nothing, error) {
	if l.Label != nil {
		if err := l.define(ctx, s); err != nil || l.Chat == "" {
			return Nothing{}, err
		}
	}
	c, err := s.chat(ctx, l.Chat)
	var m store.Message
	if err == nil && l.Message != 0 {
		m, err = s.message(ctx, l.Message)
	}
	if err != nil {
		return Nothing{}, err
	}
	var patch appstate.PatchInfo
	kind := store.Star
	switch info := infoOf(m); {
	case l.Label == nil && info.IsGroup && !info.IsFromMe:
		patch = appstate.BuildStar(c.jid, info.Sender, m.Key, false, !l.Remove)
	case l.Label == nil: // the chat in the sender's place names no participant
		patch = appstate.BuildStar(c.jid, c.jid, m.Key, info.IsFromMe, !l.Remove)
	case l.Message != 0:
		kind, patch = l.Label.Mark(), appstate.BuildLabelMessage(c.jid, strconv.Itoa(l.Label.ID), m.Key, !l.Remove)
	default:
		kind, patch = l.Label.Mark(), appstate.BuildLabelChat(c.jid, strconv.Itoa(l.Label.ID), !l.Remove)
	}
	return Nothing{}, s.patch(ctx, patch, func(r recorder) { r.flag(c.jid, m.Key, kind, !l.Remove, time.Now()) })
}

// define creates, changes or deletes the label, unless it is as it should be.
func (l SetLabel) define(ctx context.Context, s *session) error {
	label := *l.Label
	deleted := l.Remove && l.Chat == ""
	known, err := store.Get(ctx, s.Store, (*store.Tx).Labels)
	if err != nil || slices.Contains(known, label) && !deleted {
		return err
	}
	patch := appstate.BuildLabelEdit(strconv.Itoa(label.ID), label.Name, label.Color, deleted)
	if deleted {
		label.Name = ""
	}
	return s.patch(ctx, patch, func(r recorder) { r.tx.PutLabel(label) })
}
