package domain

import (
	"cmp"
	"time"

	"wicket.example/wicket"
	"wicket.example/wicket/whatsapp/internal/store"
)

func (d *Domain) chatOps() []*wicket.Operation {
	return []*wicket.Operation{
		wicket.Op("list_chats", wicket.Read,
			"List chats and groups with their last message, the latest first.",
			reading(d, listChats)).Common("name", "state").
			FoundBy("conversations inbox recent unread archived pinned muted joined belong am in shared common " +
				"mutual involving contact quiet inactive dormant stale silent dead neglected lost touch heard " +
				"while ghosted notes annotated channels"),
		wicket.Op("get_chat", wicket.Read,
			"Get one chat or group: its members and admins, description, settings, labels "+
				"and the owner's private note.",
			reading(d, getChat)).
			FoundBy("info details metadata about who is in participants roster people runs topic subject direct " +
				"one-on-one dm phone number memo annotation remark wrote jotted reminder"),
		wicket.Op("find_contacts", wicket.Read,
			"Find people by name, phone number or LID, and see the number and LID that are one person.",
			reading(d, findContacts)).
			FoundBy("address book phonebook look up who is this whose identify identity resolve unknown hidden " +
				"anonymous real behind same sender jid friend"),
	}
}

type chatRow struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Kind     string `json:"kind,omitzero"`
	Unread   int    `json:"unread,omitzero"`
	Archived bool   `json:"archived,omitzero"`
	Pinned   bool   `json:"pinned,omitzero"`
	Muted    bool   `json:"muted,omitzero"`
	Note     string `json:"note,omitzero"`
	Time     string `json:"time,omitzero"`
	Last     string `json:"last,omitzero"`
}

func (v view) chatRow(p store.Party) chatRow {
	const preview = 80
	last := v.Last(p.ID)
	r := chatRow{
		ID:       p.Handle(),
		Name:     p.Title(),
		Unread:   p.Unread,
		Archived: p.Archived,
		Pinned:   p.Pinned,
		Muted:    p.MutedUntil > time.Now().Unix(),
		Note:     p.Note,
		Time:     timeOf(last.ID),
	}
	if p.Kind != store.Person {
		r.Kind = p.Kind
	}
	if last.ID != 0 && v.call.Detail != wicket.Minimal {
		r.Last = excerpt(cmp.Or(last.Content(), "("+string(last.Kind)+")"), 0, preview)
		if last.Sender != 0 {
			r.Last = v.Party(last.Sender).Title() + ": " + r.Last
		}
	}
	return r
}

type chatsParams struct {
	Name      string `json:"name,omitzero" alias:"query"`
	State     string `json:"state,omitzero" enum:"unread,archived,pinned,muted,noted,direct,group,channel"`
	Member    string `json:"member,omitzero"`
	Label     string `json:"label,omitzero"`
	QuietDays uint16 `json:"quiet_days,omitzero"`
	paging
}

func listChats(v view, in chatsParams) wicket.List[chatRow] {
	f := store.ChatFilter{Name: in.Name, State: in.State, Member: v.Find(in.Member, store.Person).ID}
	if in.Label != "" {
		f.Label = v.label(in.Label).Mark()
	}
	if in.QuietDays > 0 {
		f.QuietSince = store.FirstID(time.Now().AddDate(0, 0, -int(in.QuietDays)))
	}
	position, limit := v.window(in.paging)
	return page(v, v.Chats(f, position, limit+1), limit, v.chatRow, from(position))
}

type contact struct {
	ID    string `json:"id"`
	Name  string `json:"name,omitzero"`
	Alias string `json:"calls_self,omitzero"`
	LID   string `json:"lid,omitzero"`
	Admin bool   `json:"admin,omitzero"`
	IsMe  bool   `json:"is_me,omitzero"`
}

func contactOf(p store.Party) contact {
	return contact{ID: p.Handle(), Name: p.Name, Alias: p.Alias, LID: p.LID, IsMe: p.ID == store.Owner}
}

type chatParams struct {
	Chat   string `json:"chat"`
	Cursor string `json:"cursor,omitzero" jsonschema:"for more members"`
}

type chatDetails struct {
	chatRow
	Topic        string    `json:"topic,omitzero"`
	Labels       []string  `json:"labels,omitzero"`
	Disappearing int       `json:"disappearing_seconds,omitzero"`
	Messages     int       `json:"messages"`
	Since        string    `json:"since,omitzero"`
	MemberCount  int       `json:"member_count,omitzero"`
	Members      []contact `json:"members,omitzero"`
}

func getChat(v view, in chatParams) *wicket.Result {
	p := v.Find(v.need("chat", in.Chat), "")
	position, _ := v.window(paging{Cursor: in.Cursor})
	members := v.Members(p.ID)
	shown := page(v, rest(members, position), len(members), func(m store.Member) contact {
		c := contactOf(m.Party)
		c.LID, c.Admin = "", m.Admin
		return c
	}, from(position))
	total := v.Total(store.Filter{Chat: p.ID})
	return &wicket.Result{Next: shown.Next, Data: chatDetails{
		chatRow:      v.chatRow(p),
		Topic:        p.Topic,
		Labels:       v.labelsIn(v.Marks(p.ID, "")),
		Disappearing: p.Timer,
		Messages:     total.Messages,
		Since:        timeOf(total.First),
		MemberCount:  len(members),
		Members:      shown.Items,
	}}
}

type contactsParams struct {
	Query string `json:"query,omitzero" alias:"name"`
	paging
}

func findContacts(v view, in contactsParams) wicket.List[contact] {
	position, limit := v.window(in.paging)
	return page(v, v.Contacts(in.Query, position, limit+1), limit, contactOf, from(position))
}
