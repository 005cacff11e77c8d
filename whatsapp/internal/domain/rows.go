package domain

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket"
	"wicket.example/wicket/whatsapp/internal/store"
	"wicket.example/wicket/whatsapp/internal/words"
)

// A row is a message as an agent reads it.
type row struct {
	ID          store.ID   `json:"id"`
	Time        string     `json:"time"`
	Chat        string     `json:"chat"`
	Sender      string     `json:"sender"`
	Text        string     `json:"text"`
	Cut         bool       `json:"cut,omitzero"`
	FromMe      bool       `json:"from_me,omitzero"`
	Kind        store.Kind `json:"kind,omitzero"`
	File        string     `json:"file,omitzero"`
	ReplyTo     store.ID   `json:"reply_to,omitzero"`
	Edited      bool       `json:"edited,omitzero"`
	Reactions   string     `json:"reactions,omitzero"`
	Unconfirmed bool       `json:"unconfirmed,omitzero"`
}

// row returns a message with as much of its text as the call's detail asks for, from around the query's words.
func (v view) row(m store.Message, query words.Query) row {
	r := row{
		ID:          m.ID,
		Time:        timeOf(m.ID),
		Chat:        v.Party(m.Chat).Title(),
		Sender:      v.Party(m.Sender).Title(),
		Text:        m.Content(),
		FromMe:      m.Sender == store.Owner,
		File:        m.Name,
		Edited:      m.Edited,
		Unconfirmed: m.Unconfirmed,
	}
	if m.Kind != store.Text {
		r.Kind = m.Kind
	}
	if m.Quoted != "" {
		r.ReplyTo = v.ByKey(m.Chat, m.Quoted).ID
	}
	for _, mark := range v.marksOf(m) {
		if mark.Kind == store.Reaction {
			r.Reactions += mark.Value
		}
	}
	r.Reactions = excerpt(r.Reactions, 0, 20)
	if size, ok := map[wicket.Detail]int{wicket.Minimal: 80, wicket.Standard: 500}[v.call.Detail]; ok {
		r.Text = excerpt(r.Text, query.Locate(r.Text)-size/4, size)
		r.Cut = r.Text != m.Content()
	}
	return r
}

func (v view) marksOf(m store.Message) []store.Mark {
	if m.Key == "" {
		return nil
	}
	return v.Marks(m.Chat, m.Key)
}

// excerpt returns size characters of a text, from as near to start as they fit.
func excerpt(text string, start, size int) string {
	runes := []rune(text)
	start = max(0, min(start, len(runes)-size))
	part := string(runes[start:min(start+size, len(runes))])
	if start > 0 {
		part = "…" + part
	}
	if start+size < len(runes) {
		part += "…"
	}
	return part
}

func timeOf(id store.ID) string {
	if id == 0 {
		return ""
	}
	return id.Time().Format(time.RFC3339)
}

// moment reads a date or a time, which is local unless it has an offset.
func (v view) moment(parameter, text string) time.Time {
	spelled := strings.Replace(strings.TrimSpace(text), " ", "T", 1)
	for _, layout := range []string{
		time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly,
	} {
		if at, err := time.ParseInLocation(layout, spelled, time.Local); err == nil {
			return at
		}
	}
	v.invalid("%s: %.40q is not a time such as 2026-03-14 or 2026-03-14T09:30", parameter, text)
	return time.Time{}
}

// paging is the parameters of an operation that returns a list.
type paging struct {
	Limit  int    `json:"limit,omitzero"`
	Cursor string `json:"cursor,omitzero"`
}

// window returns the cursor's number and the size of a page.
func (v view) window(p paging) (position, limit int) {
	const usual, most = 20, 200
	position, err := strconv.Atoi(cmp.Or(p.Cursor, "0"))
	if err != nil || position < 0 || p.Limit < 0 {
		v.invalid("cursor must be a reply's next, and limit above 0")
		return 0, usual
	}
	return position, min(cmp.Or(p.Limit, usual), most)
}

// page returns the first items as rows: up to limit, and as many as the reply's budget allows.
// next gives the cursor that goes on after the first n.
func page[T, R any](v view, items []T, limit int, rowOf func(T) R, next func(n int) int) wicket.List[R] {
	const usualTokens, bytesPerToken = 4000, 3
	room := cmp.Or(v.call.MaxTokens, usualTokens) * bytesPerToken
	list := wicket.List[R]{Note: v.warning()}
	for n, item := range items {
		if n < limit {
			r := rowOf(item)
			encoded, _ := json.Marshal(r) // only its size matters
			room -= len(encoded)
			if room >= 0 || n == 0 {
				list.Items = append(list.Items, r)
				continue
			}
		}
		list.Next = strconv.Itoa(next(n))
		break
	}
	return list
}

// from returns the next of a list that is paged by position.
func from(position int) func(int) int { return func(n int) int { return position + n } }

// rest returns the items from a position on.
func rest[T any](items []T, position int) []T { return items[min(position, len(items)):] }

// addNote adds to what a list's reader must know.
func addNote[T any](list *wicket.List[T], note string) {
	list.Note = strings.TrimPrefix(list.Note+". "+note, ". ")
}
