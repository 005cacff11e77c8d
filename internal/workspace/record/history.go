package record

import (
	"slices"
	"strings"

	"wicket.example/wicket"
)

// A Past is what one change replaced in a record that was at Version.
// For a doc, whose only copy of its text is its history, it is what the change to Version gave.
type Past struct {
	// ID and Date are set if this is a record of its own, which a later one replaced.
	ID      int64  `json:"id,omitzero"`
	Date    string `json:"date,omitempty"`
	Version int64  `json:"version"`
	// Title and Body are empty if the change left both alone.
	Title    string            `json:"title,omitempty"`
	Body     string            `json:"body,omitempty"`
	Changes  List[FieldChange] `json:"changes,omitempty"`
	Author   string            `json:"by,omitempty"`
	Replaced Time              `json:"replacedAt,omitzero"`
	// Size is the length of the text, whether or not it has been read into Body.
	Size int `json:"-"`

	// base is the version from whose whole text deltas lead to this one, or 0 if this is stored whole.
	base int64
}

// A FieldChange is the change of one of a table's tracked columns.
type FieldChange struct {
	Field string `json:"field"`
	From  string `json:"from"`
	To    string `json:"to"`
}

// keepPast saves what a change replaces, so that a wrong one loses nothing.
func (t *Table[T, R]) keepPast(s *Space, before, after R) error {
	names := t.columnNames()
	body := slices.Index(names, "body")
	if body < 0 {
		return nil
	}
	h := before.head()
	old := valuesOf(before)
	now := valuesOf(after)
	past := Past{Version: h.Version}
	rewritten := old[body] != now[body] || h.Title != after.head().Title
	if rewritten {
		past.Title, past.Body = h.Title, old[body].(string)
	}
	for _, name := range t.Tracked {
		if i := slices.Index(names, name); old[i] != now[i] {
			past.Changes = append(past.Changes, FieldChange{name, old[i].(string), now[i].(string)})
			past.Author = s.Caller
		}
	}
	if !rewritten && past.Changes == nil {
		return nil
	}
	return Keep(s, h.ID, past)
}

// History is the parameters of the command history.
type History struct {
	ID string `json:"id" alias:"key" jsonschema:"its id, or its key if it has one"`
	Page
}

// HistoryPage returns the record that p names, and the page's [Page.Bounds].
func (t *Table[T, R]) HistoryPage(s *Space, p History, usual int) (row *T, limit int, cursor int64, err error) {
	limit, cursor, err = p.Bounds(usual)
	if err == nil {
		row, err = t.Find(s, p.ID, 0)
	}
	return row, limit, cursor, err
}

// ReplyPast replies with a page of a history. Cursor gives the number that follows a row.
func ReplyPast(s *Space, history []Past, limit int, cursor func(Past) int64) *wicket.Result {
	row := func(i int) Past {
		if s.Detail == wicket.Minimal {
			history[i].Body = ""
		}
		return history[i]
	}
	return Rows(s, len(history), limit, row, func(last int) int64 { return cursor(history[last]) })
}

// HistoryOp returns the command history, for a table with the column "body".
func HistoryOp[T any, R Row[T]](t *Table[T, R]) *wicket.Operation {
	description := "List the titles and bodies that one " + t.Noun + " had before, " +
		"newest first, to undo a wrong change."
	if t.Tracked != nil {
		description += " Changes of " + strings.Join(t.Tracked, " and ") + " are listed too."
	}
	list := func(s *Space, p History) (*wicket.Result, error) {
		row, limit, before, err := t.HistoryPage(s, p, 5)
		if err != nil {
			return nil, err
		}
		history, err := PastOf(s, R(row).head().ID, before, limit+1)
		return ReplyPast(s, history, limit, func(past Past) int64 { return past.Version }), err
	}
	return Unlisted(ReadOp(t.Store, "history", description, list))
}
