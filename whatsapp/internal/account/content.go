package account

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.mau.fi/whatsmeow"
	"go.mau.fi/whatsmeow/proto/waE2E"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"wicket.example/wicket/whatsapp/internal/store"
)

// An attached part of a message is one with a file.
type attached interface {
	whatsmeow.DownloadableMessage
	GetMimetype() string
	GetFileLength() uint64
}

// attachmentOf returns a message's file and its kind, or nil.
func attachmentOf(m *waE2E.Message) (attached, store.Kind) {
	switch {
	case m.GetImageMessage() != nil:
		return m.GetImageMessage(), store.Image
	case m.GetVideoMessage() != nil || m.GetPtvMessage() != nil:
		return cmp.Or(m.GetVideoMessage(), m.GetPtvMessage()), store.Video
	case m.GetAudioMessage().GetPTT():
		return m.GetAudioMessage(), store.Voice
	case m.GetAudioMessage() != nil:
		return m.GetAudioMessage(), store.Audio
	case m.GetDocumentMessage() != nil:
		return m.GetDocumentMessage(), store.Document
	case m.GetStickerMessage() != nil:
		return m.GetStickerMessage(), store.Sticker
	}
	return nil, ""
}

func pollOf(m *waE2E.Message) *waE2E.PollCreationMessage {
	return cmp.Or(m.GetPollCreationMessage(), m.GetPollCreationMessageV2(), m.GetPollCreationMessageV3(),
		m.GetPollCreationMessageV5(), m.GetPollCreationMessageV6())
}

// rawOf returns the protobuf that was stored with a message, or an empty one.
func rawOf(m store.Message) *waE2E.Message {
	raw := &waE2E.Message{}
	if proto.Unmarshal(m.Raw, raw) != nil {
		return &waE2E.Message{}
	}
	return raw
}

// A Poll is a question with its options. A voter may choose up to Choices of them, or any number if that is 0.
type Poll struct {
	Question string
	Options  []string
	Choices  int
}

// PollOf returns the poll that a message is.
func PollOf(m store.Message) Poll { return readPoll(pollOf(rawOf(m))) }

func readPoll(created *waE2E.PollCreationMessage) Poll {
	poll := Poll{Question: created.GetName(), Choices: int(created.GetSelectableOptionsCount())}
	for _, option := range created.GetOptions() {
		poll.Options = append(poll.Options, option.GetOptionName())
	}
	return poll
}

// Chosen returns the options that a vote is for. WhatsApp knows them by their hashes.
func (p Poll) Chosen(vote store.Mark) []string {
	return slices.DeleteFunc(slices.Clone(p.Options), func(option string) bool {
		return !slices.Contains(strings.Fields(vote.Value), voteFor(whatsmeow.HashPollOptions([]string{option})))
	})
}

// voteFor returns the value of the mark that votes for the options with these hashes.
func voteFor(hashes [][]byte) string { return strings.Trim(fmt.Sprintf("%x", hashes), "[]") }

// textOf returns what a message says in writing.
func textOf(m *waE2E.Message) string {
	return strings.ToValidUTF8(cmp.Or(
		m.GetConversation(),
		m.GetExtendedTextMessage().GetText(),
		m.GetImageMessage().GetCaption(),
		m.GetVideoMessage().GetCaption(),
		m.GetDocumentMessage().GetCaption(),
		m.GetTemplateMessage().GetHydratedTemplate().GetHydratedContentText(),
		m.GetTemplateButtonReplyMessage().GetSelectedDisplayText(),
		m.GetInteractiveMessage().GetBody().GetText(),
		m.GetButtonsMessage().GetContentText(),
		m.GetButtonsResponseMessage().GetSelectedDisplayText(),
		m.GetListMessage().GetDescription(),
		m.GetListResponseMessage().GetTitle(),
		lines(m.GetEventMessage().GetName(), m.GetEventMessage().GetDescription()),
		lines(m.GetGroupInviteMessage().GetGroupName(), m.GetGroupInviteMessage().GetCaption()),
	), "\uFFFD")
}

func lines(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n")
}

// contentOf returns what the history keeps of a message. It has no kind if there is nothing for a person to see.
func contentOf(m *waE2E.Message) store.Message {
	// whatsmeow leaves these wrappers on.
	wrapper := cmp.Or(m.GetGroupMentionedMessage(), m.GetSpoilerMessage(), m.GetPollCreationMessageV4())
	if wrapper != nil {
		m = wrapper.GetMessage()
	}
	content := store.Message{Text: textOf(m), Quoted: contextOf(m).GetStanzaID()}
	file, kind := attachmentOf(m)
	cards := append(slices.Clone(m.GetContactsArrayMessage().GetContacts()), m.GetContactMessage())
	switch {
	case m.GetImageMessage().GetViewOnce() || m.GetVideoMessage().GetViewOnce() || m.GetAudioMessage().GetViewOnce():
		return store.Message{Kind: store.ViewOnce}
	case file != nil:
		content.Kind = kind
		content.Name = m.GetDocumentMessage().GetFileName()
		content.MIME = cmp.Or(file.GetMimetype(), store.TypeOf(content.Name))
		content.Size = int64(file.GetFileLength())
	case pollOf(m) != nil:
		poll := readPoll(pollOf(m))
		content.Kind, content.Text = store.Poll, lines(poll.Question, lines(poll.Options...))
	case m.GetLocationMessage() != nil:
		at := m.GetLocationMessage()
		content.Kind, content.Text = store.Location, lines(at.GetName(), at.GetAddress(), coordinates(at))
	case m.GetLiveLocationMessage() != nil:
		at := m.GetLiveLocationMessage()
		content.Kind, content.Text = store.Location, lines(at.GetCaption(), coordinates(at))
	case cards[0] != nil:
		content.Kind, content.Text = store.Contact, describeCards(cards)
	case content.Text != "":
		content.Kind = store.Text
		return content
	case isForPeople(m):
		content.Kind = store.Unreadable
		return content
	default:
		return content
	}
	// The whole part is kept, since a download needs its path with the signed query. What it quotes is not.
	bare := proto.CloneOf(m)
	bare.MessageContextInfo, bare.SenderKeyDistributionMessage = nil, nil
	setContext(bare, nil)
	content.Raw, _ = proto.Marshal(bare) // it was parsed from this form, or built for it
	return content
}

func coordinates(at interface {
	GetDegreesLatitude() float64
	GetDegreesLongitude() float64
}) string {
	return fmt.Sprintf("%g, %g", at.GetDegreesLatitude(), at.GetDegreesLongitude())
}

func describeCards(cards []*waE2E.ContactMessage) string {
	var parts []string
	for _, card := range cards {
		parts = append(parts, card.GetDisplayName())
		for line := range strings.Lines(card.GetVcard()) {
			if field, number, _ := strings.Cut(line, ":"); strings.Contains(field, "TEL") {
				parts = append(parts, strings.TrimSpace(number))
			}
		}
	}
	return lines(parts...)
}

// isForPeople reports whether a message holds more than what devices say to each other.
func isForPeople(m *waE2E.Message) bool {
	if m == nil {
		return false
	}
	rest := proto.CloneOf(m)
	rest.MessageContextInfo = nil
	rest.SenderKeyDistributionMessage = nil
	rest.FastRatchetKeySenderKeyDistributionMessage = nil
	rest.StickerSyncRmrMessage = nil
	rest.KeepInChatMessage = nil
	rest.PinInChatMessage = nil
	rest.AlbumMessage = nil
	rest.AssociatedChildMessage = nil
	rest.EncEventResponseMessage = nil
	return proto.Size(rest) > 0
}

// eachContext visits the part of a message that can quote and mention, with its field for that.
func eachContext(m *waE2E.Message, visit func(protoreflect.Message, protoreflect.FieldDescriptor)) {
	m.ProtoReflect().Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		if field.Message() != nil && !field.IsList() {
			if inner := field.Message().Fields().ByName("contextInfo"); inner != nil {
				visit(value.Message(), inner)
			}
		}
		return true
	})
}

func contextOf(m *waE2E.Message) (info *waE2E.ContextInfo) {
	eachContext(m, func(part protoreflect.Message, field protoreflect.FieldDescriptor) {
		info, _ = part.Get(field).Message().Interface().(*waE2E.ContextInfo)
	})
	return info
}

func setContext(m *waE2E.Message, info *waE2E.ContextInfo) {
	eachContext(m, func(part protoreflect.Message, field protoreflect.FieldDescriptor) {
		part.Clear(field)
		if info != nil {
			part.Set(field, protoreflect.ValueOfMessage(info.ProtoReflect()))
		}
	})
}
