package record

import (
	"cmp"
	"math"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/db"
)

// A pastText is the title and body that a record had at a version.
type pastText struct {
	Version  int64  `json:"version"`
	Title    string `json:"title,omitempty"`
	Body     string `json:"body,omitempty"`
	Replaced Time   `json:"replacedAt"`
}

// storedBody returns the value of a record's column "body", if it has that.
func storedBody[T any, R Row[T]](row R) (body string, stored bool) {
	for _, column := range row.Columns() {
		if column.Name == "body" {
			return *column.Field.(*string), true
		}
	}
	return "", false
}

// keepText saves the text that a change replaces, so that a wrong one loses nothing.
func keepText[T any, R Row[T]](s *Space, before, after R) error {
	h := before.head()
	old, stored := storedBody(before)
	if now, _ := storedBody(after); !stored || old == now && h.Title == after.head().Title {
		return nil
	}
	_, err := s.Exec(`INSERT INTO past_texts (workspace, id, version, replaced, title, body) VALUES (?, ?, ?, ?, ?, ?)`, h.ID, h.Version, int64(s.Now), h.Title, old)
	return err
}

// History is the parameters of the command history.
type History struct {
	ID string `json:"id" alias:"key" jsonschema:"its id, or its key if it has one"`
	Page
}

// HistoryOp returns the command history, for a table with the column "body".
func HistoryOp[T any, R Row[T]](t *Table[T, R]) *wicket.Operation {
	description := "List the titles and bodies that one " + t.Noun + " had before, newest first, to undo a wrong change."
	return Op(t.Store, "history", wicket.Read, description, func(s *Space, p History) (*wicket.Result, error) {
		limit, before, err := p.Bounds(5)
		if err != nil {
			return nil, err
		}
		row, err := t.Find(s, p.ID, 0)
		if err != nil {
			return nil, err
		}
		texts, err := db.All(s.Query(`SELECT version, title, body, replaced FROM past_texts WHERE workspace = ? AND id = ? AND version < ?
			ORDER BY version DESC LIMIT ?`, R(row).head().ID, cmp.Or(before, math.MaxInt64), limit+1),
			func(p *pastText) []any { return []any{&p.Version, &p.Title, &p.Body, &p.Replaced} })
		return Rows(s, len(texts), limit, func(i int) pastText {
			if s.Detail == wicket.Minimal {
				texts[i].Body = ""
			}
			return texts[i]
		}, func(last int) int64 { return texts[last].Version }), err
	})
}
