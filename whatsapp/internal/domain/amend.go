package domain

import (
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"wicket.example/wicket"
	"wicket.example/wicket/whatsapp/internal/account"
	"wicket.example/wicket/whatsapp/internal/store"
)

func (d *Domain) amendOps() []*wicket.Operation {
	return []*wicket.Operation{
		wicket.Op("react", wicket.Write,
			"React to a message with an emoji, or take the reaction back with an empty one.",
			asking(d, react)).
			FoundBy("like love heart thumbs up laugh smiley acknowledge put remove"),
		wicket.Op("edit_message", wicket.Destructive,
			"Change the text of a message that the owner sent in the last 15 minutes.",
			asking(d, editMessage)).
			FoundBy("fix correct typo mistake spelling reword rewrite rephrase amend wording"),
		wicket.Op("delete_message", wicket.Destructive,
			"Delete a message for everyone, within two days: the owner's own, or anyone's as a group's admin.",
			asking(d, deleteMessage)).
			FoundBy("unsend revoke retract recall take back undo wrong accident mistake regret"),
		wicket.Op("vote", wicket.Write,
			"Vote in a poll. It replaces the owner's earlier vote, and no options take that back.",
			asking(d, vote)).
			FoundBy("cast choose pick select answer option choice survey ballot change"),
	}
}

type reactParams struct {
	messageID
	Emoji string `json:"emoji"`
}

func react(v view, in reactParams) account.React {
	isWord := strings.ContainsFunc(in.Emoji, func(r rune) bool { return r < utf8.RuneSelf && unicode.IsLetter(r) })
	if isWord || len(in.Emoji) > 40 {
		v.invalid("emoji: must be one emoji, such as 👍")
	}
	return account.React{Message: v.live(in.ID).ID, Emoji: in.Emoji}
}

type editParams struct {
	messageID
	Text string `json:"text"`
}

// Past these times WhatsApp still accepts an edit or a deletion, but the recipients' phones ignore it.
const (
	editWindow   = 15 * time.Minute
	deleteWindow = 48 * time.Hour
)

func editMessage(v view, in editParams) account.Edit {
	m := v.live(in.ID)
	if m.Sender != store.Owner || m.Kind != store.Text || time.Since(m.ID.Time()) > editWindow {
		v.refuse("only a text that the owner sent in the last 15 minutes can be edited")
	}
	return account.Edit{Message: m.ID, Text: v.text(in.Text)}
}

func deleteMessage(v view, in messageID) account.Revoke {
	m := v.live(in.ID)
	isAdmin := slices.Contains(v.Members(m.Chat), store.Member{Party: v.Party(store.Owner), Admin: true})
	if m.Sender != store.Owner && !isAdmin {
		v.refuse("only its sender or a group's admin can delete a message")
	}
	if time.Since(m.ID.Time()) > deleteWindow {
		v.refuse("a message that is over two days old cannot be deleted for everyone")
	}
	return account.Revoke{Message: m.ID}
}

type voteParams struct {
	messageID
	Options []string `json:"options"`
}

func vote(v view, in voteParams) account.Vote {
	poll := account.PollOf(v.live(in.ID))
	options := slices.Compact(slices.Sorted(slices.Values(in.Options)))
	switch {
	case poll.Options == nil:
		v.invalid("message %d is no poll", in.ID)
	case slices.ContainsFunc(options, func(option string) bool { return !slices.Contains(poll.Options, option) }):
		v.invalid("options: must be among %q", poll.Options)
	case poll.Choices > 0 && len(options) > poll.Choices:
		v.refuse("this poll lets each voter choose %d", poll.Choices)
	}
	return account.Vote{Message: in.ID, Options: options}
}
