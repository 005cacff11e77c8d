package record

import (
	"wicket.example/wicket"
	"wicket.example/wicket/internal/workspace/fulltext"
)

// summarySize is how many bytes of a body a row in a list shows.
const summarySize = 320

// A View is how much of a record a reply shows.
type View struct {
	wicket.Detail
	Use Use
	// Query, in a search, picks the part of a long body that the summary shows.
	Query string
}

// A Use is why a record is in a reply.
type Use int8

// The uses of a record.
const (
	Listed  Use = iota // among others: a long body becomes a summary
	Alone              // asked for by its id: the body is whole
	Written            // just changed: the caller has the body already
)

// Text is a record's body. One that is cut short goes by another name, so that
// no caller writes it back as if it were whole.
type Text struct {
	Body    string `json:"body,omitempty"`
	Summary string `json:"summary,omitempty"`
}

// Shorten drops what the view leaves out.
func (t *Text) Shorten(view View) {
	switch {
	case view.Detail == wicket.Full || view.Use == Alone:
	case view.Use == Written:
		*t = Text{}
	case len(t.Body) > summarySize:
		summary, _ := fulltext.Excerpt(t.Body, view.Query, summarySize)
		*t = Text{Summary: summary}
	}
}

// Show returns a record as a view shows it.
func Show[T any, R Row[T]](row T, view View) T {
	R(&row).Shorten(view)
	h := R(&row).head()
	switch view.Detail {
	case wicket.Minimal:
		var least T
		*R(&least).head() = Head{ID: h.ID, Title: h.Title}
		return least
	case wicket.Standard:
		h.Created = 0
		if view.Use != Alone {
			h.Updated = 0
		}
	}
	return row
}

// Reply returns one record at the caller's level of detail.
func (t *Table[T, R]) Reply(s *Space, row *T, use Use) *wicket.Result {
	return s.Reply(Show[T, R](*row, View{Detail: s.Detail, Use: use}))
}
