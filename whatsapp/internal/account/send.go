package account

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.mau.fi/whatsmeow"
	"go.mau.fi/whatsmeow/proto/waE2E"
	"go.mau.fi/whatsmeow/types"
	"google.golang.org/protobuf/proto"

	"wicket.example/wicket"
	"wicket.example/wicket/whatsapp/internal/store"
)

// StatusAddress is where a status update is sent.
const StatusAddress = "status@broadcast"

// Send is a message to send: a text, or a file with it as the caption, or one of the other contents.
type Send struct {
	To       string   // an address
	Text     string   `json:",omitzero"`
	ReplyTo  store.ID `json:",omitzero"`
	Mentions []string `json:",omitzero"` // addresses

	File    *File    `json:",omitzero"`
	Place   *Place   `json:",omitzero"`
	Cards   []Card   `json:",omitzero"`
	Poll    *Poll    `json:",omitzero"`
	Forward store.ID `json:",omitzero"`
}

// A Place is a pin on the map.
type Place struct {
	Latitude, Longitude float64
	Name, Address       string
}

// A Card is a contact to share. Its phone number starts with a plus sign.
type Card struct{ Name, Phone string }

// run puts the message in the history as unconfirmed, and only then hands it to WhatsApp. So
// a process that takes over after a crash knows whether it can have left, and never sends it twice.
func (m Send) run(ctx context.Context, s *session, job int64) (store.ID, error) {
	to := jidOf(m.To)
	message, file, err := m.compose(ctx, s)
	if err != nil {
		return 0, err
	}
	info := s.ownInfo(to)
	var entry store.Message
	err = s.record(ctx, func(r recorder) {
		setContext(message, m.context(r, to))
		entry = contentOf(message)
		entry.Unconfirmed = true
		if entry.Kind.IsMedia() {
			entry.File = file
		}
		entry = r.tx.Message(r.put(entry, info))
		r.tx.SetJobMessage(job, entry.ID)
	})
	if err != nil {
		return 0, err
	}
	// A plain text has a form of its own, which the phones use.
	if text := message.GetExtendedTextMessage(); text != nil && text.ContextInfo == nil && m.To != StatusAddress {
		message = &waE2E.Message{Conversation: text.Text}
	}
	_, err = s.net.SendMessage(ctx, to, message, whatsmeow.SendRequestExtra{ID: info.ID})
	switch {
	case err == nil:
		err = s.record(s.open, func(r recorder) { r.tx.Confirm(r.party(to), info.ID) })
	case wasRefused(err):
		return 0, errors.Join(err, s.record(s.open, func(r recorder) {
			r.tx.SetJobMessage(job, -1) // it is no longer in the history, and must not return to the queue
			r.tx.Remove(entry.ID)
		}))
	}
	if err != nil {
		return 0, errors.Join(errUnconfirmed, unconfirmed(err.Error()))
	}
	return entry.ID, nil
}

// wasRefused reports whether an error of SendMessage proves that the message did not
// arrive. A lost connection does not: whatsmeow reports it also after the message has left.
func wasRefused(err error) bool {
	_, queryFailed := errors.AsType[*whatsmeow.IQError](err) // it makes its queries before it sends
	return queryFailed || slices.ContainsFunc([]error{
		whatsmeow.ErrServerReturnedError, whatsmeow.ErrNotLoggedIn, whatsmeow.ErrUnknownServer,
		whatsmeow.ErrBroadcastListUnsupported, whatsmeow.ErrNotInGroup, whatsmeow.ErrGroupNotFound,
	}, func(target error) bool { return errors.Is(err, target) }) || strings.HasPrefix(err.Error(), "no LID found")
}

// ownInfo describes a new message of the owner's. whatsmeow sends it from the LID.
func (s *session) ownInfo(to types.JID) types.MessageInfo {
	source := types.MessageSource{Chat: to, IsFromMe: true, IsGroup: to.Server == types.GroupServer}
	source.Sender = cmp.Or(s.client.Store.GetLID(), s.client.Store.GetJID()).ToNonAD()
	return types.MessageInfo{MessageSource: source, ID: s.client.GenerateMessageID(), Timestamp: time.Now()}
}

// compose returns the message's content, and the name of its file in the store.
func (m Send) compose(ctx context.Context, s *session) (message *waE2E.Message, file string, err error) {
	switch {
	case m.Forward != 0:
		return s.copyOf(ctx, m.Forward)
	case m.File != nil:
		message, err = s.upload(ctx, *m.File, m.Text)
		return message, m.File.File, err
	case m.Poll != nil:
		message = s.client.BuildPollCreation(m.Poll.Question, m.Poll.Options, m.Poll.Choices)
	case m.Place != nil:
		message = &waE2E.Message{LocationMessage: &waE2E.LocationMessage{
			DegreesLatitude:  &m.Place.Latitude,
			DegreesLongitude: &m.Place.Longitude,
			Name:             &m.Place.Name,
			Address:          &m.Place.Address,
		}}
	case m.Cards != nil:
		message = cardsMessage(m.Cards)
	default:
		message = &waE2E.Message{ExtendedTextMessage: &waE2E.ExtendedTextMessage{Text: &m.Text}}
	}
	return message, "", nil
}

// copyOf returns a stored message as one to forward. Its file is uploaded anew, since the old link may have expired.
func (s *session) copyOf(ctx context.Context, id store.ID) (message *waE2E.Message, file string, err error) {
	original, err := s.message(ctx, id)
	switch {
	case err != nil:
		return nil, "", err
	case original.Kind.IsMedia():
		kept, err := Download{id}.run(ctx, s, 0)
		if err != nil {
			return nil, "", err
		}
		return Send{Text: original.Text, File: &File{Attachment: kept, Kind: original.Kind}}.compose(ctx, s)
	case original.Kind == store.Text:
		return Send{Text: original.Text}.compose(ctx, s)
	case original.Kind == store.Contact || rawOf(original).GetLocationMessage() != nil:
		return rawOf(original), "", nil
	}
	return nil, "", wicket.Errorf(wicket.Refused, "a message of the kind %s cannot be forwarded", original.Kind)
}

func cardsMessage(cards []Card) *waE2E.Message {
	escape := strings.NewReplacer(`\`, `\\`, ",", `\,`, ";", `\;`, "\r", "", "\n", `\n`).Replace
	var contacts []*waE2E.ContactMessage
	for _, card := range cards {
		vcard := fmt.Sprintf("BEGIN:VCARD\nVERSION:3.0\nN:;%[1]s;;;\nFN:%[1]s\nTEL;type=CELL;waid=%s:%s\nEND:VCARD",
			escape(card.Name), strings.TrimPrefix(card.Phone, "+"), card.Phone)
		contacts = append(contacts, &waE2E.ContactMessage{DisplayName: &card.Name, Vcard: &vcard})
	}
	if len(contacts) == 1 {
		return &waE2E.Message{ContactMessage: contacts[0]}
	}
	title := fmt.Sprintf("%d contacts", len(contacts))
	return &waE2E.Message{ContactsArrayMessage: &waE2E.ContactsArrayMessage{DisplayName: &title, Contacts: contacts}}
}

// context returns what the message quotes and mentions, and when it disappears, or nil if there is none of that.
func (m Send) context(r recorder, to types.JID) *waE2E.ContextInfo {
	info := &waE2E.ContextInfo{MentionedJID: m.Mentions}
	if timer := r.tx.Party(r.party(to)).Timer; timer > 0 {
		info.Expiration = new(uint32(timer))
	}
	if m.Forward != 0 {
		info.IsForwarded, info.ForwardingScore = new(true), new(uint32(1))
	}
	if m.ReplyTo != 0 {
		quoted := r.tx.Message(m.ReplyTo)
		info.StanzaID, info.Participant = &quoted.Key, &quoted.WireSender
		info.QuotedMessage = &waE2E.Message{Conversation: &quoted.Text}
		if quoted.Raw != nil {
			info.QuotedMessage = rawOf(quoted)
		}
	}
	if proto.Size(info) == 0 {
		return nil
	}
	return info
}
