package account

import (
	"context"

	"go.mau.fi/whatsmeow"
	"go.mau.fi/whatsmeow/proto/waE2E"
	"go.mau.fi/whatsmeow/types"
	"go.mau.fi/whatsmeow/types/events"

	"wicket.example/wicket/whatsapp/internal/store"
)

func (s *session) message(ctx context.Context, id store.ID) (store.Message, error) {
	return store.Get(ctx, s.Store, func(tx *store.Tx) store.Message { return tx.Message(id) })
}

// infoOf returns a stored message's place on WhatsApp.
func infoOf(m store.Message) types.MessageInfo {
	source := types.MessageSource{Chat: jidOf(m.WireChat), Sender: jidOf(m.WireSender)}
	source.IsFromMe = m.Sender == store.Owner
	source.IsGroup = source.Chat.Server == types.GroupServer
	if source.Chat.IsBroadcastList() && !source.IsFromMe {
		source.Chat = source.Sender
	}
	return types.MessageInfo{MessageSource: source, ID: m.Key, Timestamp: m.ID.Time()}
}

// A builder makes a message that is about a stored one.
type builder func(target types.MessageInfo) (*waE2E.Message, error)

// amend sends a message about another, and records it as it would one from the owner's phone.
func (s *session) amend(ctx context.Context, id store.ID, build builder) (Nothing, error) {
	m, err := s.message(ctx, id)
	if err != nil {
		return Nothing{}, err
	}
	target := infoOf(m)
	message, err := build(target)
	if err != nil {
		return Nothing{}, err
	}
	info := s.ownInfo(target.Chat)
	if message.GetPollUpdateMessage() != nil && target.Sender.Server == types.DefaultUserServer {
		// whatsmeow encrypts a vote under the kind of address that the poll came from.
		info.Sender = s.client.Store.GetJID().ToNonAD()
	}
	if _, err := s.net.SendMessage(ctx, target.Chat, message, whatsmeow.SendRequestExtra{ID: info.ID}); err != nil {
		return Nothing{}, err
	}
	sent := (&events.Message{Info: info, RawMessage: message}).UnwrapRaw()
	return Nothing{}, s.record(s.open, func(r recorder) { r.message(sent) })
}

// React sets the owner's reaction to a message. An empty emoji takes it back.
type React struct {
	Message store.ID
	Emoji   string
}

func (r React) run(ctx context.Context, s *session, _ int64) (Nothing, error) {
	return s.amend(ctx, r.Message, func(target types.MessageInfo) (*waE2E.Message, error) {
		return s.client.BuildReaction(target.Chat, target.Sender, target.ID, r.Emoji), nil
	})
}

// Edit replaces the text of one of the owner's messages.
type Edit struct {
	Message store.ID
	Text    string
}

func (e Edit) run(ctx context.Context, s *session, _ int64) (Nothing, error) {
	return s.amend(ctx, e.Message, func(target types.MessageInfo) (*waE2E.Message, error) {
		return s.client.BuildEdit(target.Chat, target.ID, &waE2E.Message{Conversation: &e.Text}), nil
	})
}

// Revoke deletes a message for everyone.
type Revoke struct{ Message store.ID }

func (r Revoke) run(ctx context.Context, s *session, _ int64) (Nothing, error) {
	return s.amend(ctx, r.Message, func(target types.MessageInfo) (*waE2E.Message, error) {
		return s.client.BuildRevoke(target.Chat, target.Sender, target.ID), nil
	})
}

// Vote replaces the owner's vote in a poll.
type Vote struct {
	Message store.ID
	Options []string
}

func (v Vote) run(ctx context.Context, s *session, _ int64) (Nothing, error) {
	return s.amend(ctx, v.Message, func(target types.MessageInfo) (*waE2E.Message, error) {
		return s.client.BuildPollVote(ctx, &target, v.Options)
	})
}
