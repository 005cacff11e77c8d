package domain

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/whatsapp/internal/account"
	"wicket.example/wicket/whatsapp/internal/store"
)

func (d *Domain) organizeOps() []*wicket.Operation {
	return []*wicket.Operation{
		wicket.Op("mark_read", wicket.Write,
			"Mark a chat as read, which sends read receipts, or as unread.",
			asking(d, markRead)).
			FoundBy("seen blue ticks clear badge dot notifications acknowledge flag come back later"),
		wicket.Op("update_chat", wicket.Write,
			"Archive, pin or mute a chat, set its disappearing messages, or block a person; or undo any of these.",
			asking(d, updateChat)).
			FoundBy("unarchive hide tuck away inbox unpin stick top unmute silence snooze quiet notifications " +
				"alerts buzzing ephemeral vanish expire auto delete self-destruct timer unblock ban spam spammer " +
				"harass bother stop messaging contacting allow again"),
		wicket.Op("set_note", wicket.Write,
			"Keep a private note on a chat or a person, in place of the last. It stays on this machine.",
			writing(d, setNote)).
			FoundBy("memo annotate annotation remember reminder jot write down attach comment myself clear"),
		wicket.Op("set_label", wicket.Write,
			"Star a message, or put a business label on a chat or a message. "+
				"With neither, create, change or delete the label.",
			asking(d, setLabel)).
			FoundBy("unstar bookmark favourite favorite important flag save keep tag untag categorize category " +
				"mark customer lead rename colour color"),
		wicket.Op("delete_chat", wicket.Destructive,
			"Delete a whole chat with its messages, here and on the owner's phone. Others keep their copies.",
			d.deleteChat).
			FoundBy("wipe erase clear entire conversation history permanently"),
	}
}

type markReadParams struct {
	Chat   string `json:"chat"`
	Unread bool   `json:"unread,omitzero"`
}

func markRead(v view, in markReadParams) account.MarkRead {
	return account.MarkRead{Chat: v.Recipient(in.Chat, "").Address(), Unread: in.Unread}
}

type updateChatParams struct {
	Chat         string `json:"chat"`
	Archive      *bool  `json:"archive,omitzero"`
	Pin          *bool  `json:"pin,omitzero"`
	Mute         string `json:"mute,omitzero" enum:"off,1h,8h,24h,7d,always"`
	Disappearing string `json:"disappearing,omitzero" enum:"off,24h,7d,90d"`
	Block        *bool  `json:"block,omitzero"`
}

func updateChat(v view, in updateChatParams) account.UpdateChat {
	const hour, day = 3600, 24 * 3600
	seconds := map[string]*int{
		"off": new(0), "1h": new(hour), "8h": new(8 * hour), "24h": new(day), "7d": new(7 * day), "90d": new(90 * day),
		"always": new(-1),
	}
	chat := v.Recipient(in.Chat, "")
	if in == (updateChatParams{Chat: in.Chat}) {
		v.invalid("give something to change")
	}
	if in.Block != nil && chat.Kind != store.Person {
		v.invalid("block: only a person can be blocked")
	}
	return account.UpdateChat{
		Chat:    chat.Address(),
		Archive: in.Archive,
		Pin:     in.Pin,
		Block:   in.Block,
		Mute:    seconds[in.Mute],
		Timer:   seconds[in.Disappearing],
	}
}

type noteParams struct {
	Chat string `json:"chat"`
	Note string `json:"note"`
}

type replacedNote struct {
	Replaced string `json:"replaced,omitzero"`
}

func setNote(v view, in noteParams) replacedNote {
	const most = 4000
	if len(in.Note) > most {
		v.Fail(wicket.Errorf(wicket.TooLarge, "note: over %d bytes", most))
	}
	chat := v.Find(v.need("chat", in.Chat), "")
	v.Update(chat.ID, func(p *store.Party) { p.Note = in.Note })
	return replacedNote{chat.Note}
}

// starred is the label that stands for a message's star.
const starred = "starred"

func (v view) labelNames() (names []string) {
	for _, label := range v.Labels() {
		if label.Name != "" {
			names = append(names, label.Name)
		}
	}
	return names
}

// labelsIn returns the names of the labels among some marks.
func (v view) labelsIn(marks []store.Mark) (names []string) {
	has := func(kind string) bool {
		return slices.ContainsFunc(marks, func(mark store.Mark) bool { return mark.Kind == kind })
	}
	if has(store.Star) {
		names = append(names, starred)
	}
	for _, label := range v.Labels() {
		if label.Name != "" && has(label.Mark()) {
			names = append(names, label.Name)
		}
	}
	return names
}

// findLabel returns the label with a name, or a new one.
func (v view) findLabel(name string) (label store.Label, exists bool) {
	label = store.Label{ID: 1, Name: name}
	for _, known := range v.Labels() {
		if strings.EqualFold(known.Name, name) {
			return known, true
		}
		label.ID = known.ID + 1
	}
	return label, false
}

func (v view) label(name string) store.Label {
	label, exists := v.findLabel(name)
	if !exists {
		v.Fail(wicket.Errorf(wicket.NotFound, "no label is called %.80q; there are %q", name, v.labelNames()))
	}
	return label
}

type labelParams struct {
	Label   string   `json:"label" jsonschema:"starred, or a label's name"`
	Chat    string   `json:"chat,omitzero"`
	Message store.ID `json:"message,omitzero" alias:"id"`
	Remove  bool     `json:"remove,omitzero"`
	Rename  string   `json:"rename,omitzero"`
	Color   *int32   `json:"color,omitzero" jsonschema:"from 0 to 19"`
}

func setLabel(v view, in labelParams) account.SetLabel {
	request := account.SetLabel{Message: in.Message, Remove: in.Remove}
	switch {
	case in.Message != 0:
		request.Chat = v.Party(v.live(in.Message).Chat).Address()
	case in.Label == starred:
		v.invalid("message: only a message can be starred")
	case in.Chat != "":
		request.Chat = v.Recipient(in.Chat, "").Address()
	}
	if in.Label == starred {
		return request
	}
	label, _ := v.findLabel(v.need("label", in.Label))
	if request.Chat != "" || in.Remove || in.Rename != "" { // so that a slip of the name makes no new label
		label = v.label(in.Label)
	}
	label.Name = cmp.Or(in.Rename, label.Name)
	label.Color = *cmp.Or(in.Color, &label.Color)
	request.Label = &label
	return request
}

type deleteChatParams struct {
	Chat string `json:"chat"`
}

func (d *Domain) deleteChat(ctx context.Context, call *wicket.Call, in deleteChatParams) (account.Nothing, error) {
	address, err := writing(d, func(v view, name string) string {
		chat := v.Find(v.need("chat", name), "")
		if chat.Address() == "" || v.Connection().State == store.NotPaired { // only exports have told of it
			v.RemoveImported(chat.ID)
			return ""
		}
		return v.Recipient(name, "").Address()
	})(ctx, call, in.Chat)
	if err != nil || address == "" {
		return account.Nothing{}, err
	}
	return account.Do(ctx, d.Account, account.DeleteChat{Chat: address})
}
