package account

import (
	"cmp"
	"log/slog"
	"slices"

	"go.mau.fi/whatsmeow/proto/waCommon"
	"go.mau.fi/whatsmeow/proto/waE2E"
	"go.mau.fi/whatsmeow/proto/waHistorySync"
	"go.mau.fi/whatsmeow/proto/waWeb"
	"go.mau.fi/whatsmeow/types"
	"go.mau.fi/whatsmeow/types/events"

	"wicket.example/wicket/whatsapp/internal/store"
)

// isOthersStatus reports whether a message is someone's status update, which is no chat's.
func isOthersStatus(info types.MessageInfo) bool {
	return info.Chat == types.StatusBroadcastJID && !info.IsFromMe
}

// arrived counts a new message as unread, if there is one. The owner's own shows that the chat was read.
func (r recorder) arrived(id store.ID) {
	if id == 0 {
		return
	}
	m := r.tx.Message(id)
	r.tx.Update(m.Chat, func(p *store.Party) {
		p.Unread++
		if m.Sender == store.Owner {
			p.Unread = 0
		}
	})
}

// message records a message, and returns its id if it is a new entry of its chat.
func (r recorder) message(e *events.Message) store.ID {
	if isOthersStatus(e.Info) || e.Info.Category == "peer" {
		return 0
	}
	chat, sender := r.source(e.Info.MessageSource)
	if e.Info.PushName != "" && e.Info.PushName != "-" {
		r.tx.Update(sender, func(p *store.Party) { p.Alias = e.Info.PushName })
	}
	isAmendment, err := r.amend(e, chat, sender)
	if err != nil {
		// Without the secret of the message that it is about, it would not open on a second delivery either.
		slog.Warn("cannot decrypt a vote, a reaction or an edit", "id", e.Info.ID, "error", err)
	}
	m := contentOf(e.Message)
	if e.IsViewOnce { // its sender meant it to be seen once, on the phone
		m = store.Message{Kind: store.ViewOnce}
	}
	if isAmendment || m.Kind == "" {
		return 0
	}
	return r.put(m, e.Info)
}

func (r recorder) put(m store.Message, info types.MessageInfo) store.ID {
	m.Chat, m.Sender = r.source(info.MessageSource)
	m.Key, m.WireChat, m.WireSender = info.ID, info.Chat.String(), info.Sender.ToNonAD().String()
	if m.Key == "" {
		return 0
	}
	return r.tx.Put(m, info.Timestamp)
}

func (r recorder) undecryptable(e *events.UndecryptableMessage) {
	switch {
	case isOthersStatus(e.Info) || e.DecryptFailMode == events.DecryptFailHide:
	case e.UnavailableType == events.UnavailableTypeViewOnce:
		r.arrived(r.put(store.Message{Kind: store.ViewOnce}, e.Info))
	default:
		r.arrived(r.put(store.Message{Kind: store.Unreadable}, e.Info))
	}
}

// amend records a message that is about another, and reports whether it is one.
func (r recorder) amend(e *events.Message, chat, sender store.PartyID) (bool, error) {
	mark := func(target *waCommon.MessageKey, kind, value string, milliseconds int64) {
		if target.GetID() != "" {
			at := cmp.Or(milliseconds, e.Info.Timestamp.UnixMilli())
			r.tx.Mark(chat, target.GetID(), store.Mark{Kind: kind, Party: sender, Value: value, Time: at})
		}
	}
	m := e.Message
	switch protocol := m.GetProtocolMessage(); {
	case m.GetReactionMessage() != nil:
		reaction := m.GetReactionMessage()
		mark(reaction.GetKey(), store.Reaction, reaction.GetText(), reaction.GetSenderTimestampMS())
	case m.GetEncReactionMessage() != nil:
		reaction, err := r.client.DecryptReaction(r.ctx, e)
		if err != nil {
			return true, err
		}
		target := m.GetEncReactionMessage().GetTargetMessageKey()
		mark(target, store.Reaction, reaction.GetText(), reaction.GetSenderTimestampMS())
	case m.GetPollUpdateMessage() != nil:
		vote, err := r.client.DecryptPollVote(r.ctx, e)
		if err != nil {
			return true, err
		}
		update := m.GetPollUpdateMessage()
		choice := voteFor(vote.GetSelectedOptions())
		mark(update.GetPollCreationMessageKey(), store.Vote, choice, update.GetSenderTimestampMS())
	case m.GetSecretEncryptedMessage() != nil:
		inner, err := r.client.DecryptSecretEncryptedMessage(r.ctx, e)
		if err != nil {
			return true, err
		}
		if text := textOf(cmp.Or(inner.GetProtocolMessage().GetEditedMessage(), inner)); text != "" {
			target := m.GetSecretEncryptedMessage().GetTargetMessageKey()
			mark(target, store.Edit, text, inner.GetProtocolMessage().GetTimestampMS())
		}
	case protocol == nil:
		return false, nil
	case protocol.GetType() == waE2E.ProtocolMessage_MESSAGE_EDIT:
		mark(protocol.GetKey(), store.Edit, textOf(protocol.GetEditedMessage()), protocol.GetTimestampMS())
	case protocol.GetType() == waE2E.ProtocolMessage_REVOKE:
		mark(protocol.GetKey(), store.Revocation, r.authority(e, chat, sender), 0)
	case protocol.GetType() == waE2E.ProtocolMessage_EPHEMERAL_SETTING && !e.Info.IsGroup && e.SourceWebMsg == nil:
		r.tx.Update(chat, func(p *store.Party) { p.Timer = int(protocol.GetEphemeralExpiration()) })
	}
	return true, nil
}

// authority says whose messages the sender of a revocation may delete.
func (r recorder) authority(e *events.Message, chat, sender store.PartyID) string {
	members := r.tx.Members(chat)
	isAdmin := slices.ContainsFunc(members, func(m store.Member) bool { return m.ID == sender && m.Admin })
	if isAdmin || members == nil && e.Info.IsGroup && e.Info.Edit == types.EditAttributeAdminRevoke {
		return store.ByAdmin
	}
	return "author"
}

// history records a part of the past that the phone has sent.
func (r recorder) history(data *waHistorySync.HistorySync) {
	r.owner()
	for _, pair := range data.GetPhoneNumberToLidMappings() {
		r.party(jidOf(pair.GetPnJID()), jidOf(pair.GetLidJID()))
	}
	for _, name := range data.GetPushnames() {
		if name.GetPushname() != "-" {
			r.update(jidOf(name.GetID()), func(p *store.Party) { p.Alias = name.GetPushname() })
		}
	}
	for _, contact := range data.GetInlineContacts() {
		pn, lid := jidOf(contact.GetPnJID()), jidOf(contact.GetLidJID())
		id := r.party(cmp.Or(pn, lid), lid)
		r.tx.Update(id, func(p *store.Party) { p.Name = cmp.Or(contact.GetFullName(), p.Name) })
	}
	for _, conversation := range data.GetConversations() {
		if jid := jidOf(conversation.GetID()); !jid.IsEmpty() {
			r.conversation(jid, conversation)
		}
	}
	r.tx.Reconcile()
}

func (r recorder) conversation(jid types.JID, c *waHistorySync.Conversation) {
	chat := r.party(jid, jidOf(c.GetPnJID()), jidOf(c.GetLidJID()))
	isNew := r.tx.Last(chat).Key == ""
	r.tx.Update(chat, func(p *store.Party) {
		if p.Kind != store.Person {
			p.Name = cmp.Or(p.Name, c.GetName())
		}
		if isNew { // else live events have said more
			p.Unread, p.Timer = int(c.GetUnreadCount()), int(c.GetEphemeralExpiration())
			p.Archived = p.Archived || c.GetArchived()
		}
	})
	cleared := r.tx.Party(chat).Cleared
	// The phone sends the newest first, and the ids within a second follow the order of recording.
	for _, item := range slices.Backward(c.GetMessages()) {
		e, err := r.client.ParseWebMessage(jid, item.GetMessage())
		// What cannot be parsed is a notice, which has no sender.
		if err != nil || e.Info.ID == "" || store.FirstID(e.Info.Timestamp) < cleared {
			continue
		}
		r.message(e)
		r.pastMarks(jid, e, item.GetMessage())
	}
	r.tx.DropTwins(r.party(jid))
}

// pastMarks records what the phone knows of a message besides its content.
func (r recorder) pastMarks(jid types.JID, e *events.Message, web *waWeb.WebMessageInfo) {
	mark := func(kind string, party store.PartyID, value string, milliseconds int64) {
		r.tx.Mark(r.party(jid), e.Info.ID, store.Mark{Kind: kind, Party: party, Value: value, Time: milliseconds})
	}
	author := func(key *waCommon.MessageKey) store.PartyID {
		if key.GetFromMe() {
			return store.Owner
		}
		return r.party(cmp.Or(jidOf(key.GetParticipant()), jid))
	}
	// ParseWebMessage gives an edit the id of its original, and the new content.
	original := (&events.Message{RawMessage: web.GetMessage()}).UnwrapRaw().Message.GetProtocolMessage()
	if original.GetEditedMessage() != nil {
		_, sender := r.source(e.Info.MessageSource)
		mark(store.Edit, sender, textOf(e.Message), original.GetTimestampMS())
	}
	stub := web.GetMessageStubType()
	if stub == waWeb.WebMessageInfo_REVOKE || stub == waWeb.WebMessageInfo_ADMIN_REVOKE {
		r.put(store.Message{Kind: store.Deleted}, e.Info)
		mark(store.Revocation, store.Owner, store.ByAdmin, 0)
	}
	if web.GetStarred() {
		mark(store.Star, store.Owner, "yes", 0)
	}
	for _, reaction := range web.GetReactions() {
		mark(store.Reaction, author(reaction.GetKey()), reaction.GetText(), reaction.GetSenderTimestampMS())
	}
	for _, update := range web.GetPollUpdates() {
		vote := voteFor(update.GetVote().GetSelectedOptions())
		mark(store.Vote, author(update.GetPollUpdateMessageKey()), vote, update.GetSenderTimestampMS())
	}
	for _, receipt := range web.GetUserReceipt() {
		for kind, seconds := range map[string]int64{
			store.Delivered: receipt.GetReceiptTimestamp(),
			store.Read:      receipt.GetReadTimestamp(),
			store.Played:    receipt.GetPlayedTimestamp(),
		} {
			if seconds > 0 {
				mark(kind, r.party(jidOf(receipt.GetUserJID())), "yes", 1000*seconds)
			}
		}
	}
}
