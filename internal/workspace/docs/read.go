package docs

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/workspace/record"
)

type getParams struct {
	ID      string `json:"id" alias:"key" jsonschema:"its id or key"`
	Section string `json:"section,omitzero" alias:"heading" jsonschema:"a heading, or a path such as Setup > Linux"`
	Version int64  `json:"version,omitzero" jsonschema:"the text as it was at this version"`
	Cursor  string `json:"cursor,omitzero" jsonschema:"next, from the reply before"`
}

func (d *Store) get(s *record.Space, p getParams) (*wicket.Result, error) {
	doc, err := d.Table.Find(s, p.ID, 0)
	if err != nil {
		return nil, err
	}
	// A cursor names its version, so that the pages are of one text.
	version, offset := cmp.Or(p.Version, doc.Version), int64(0)
	if p.Cursor != "" {
		first, second, _ := strings.Cut(p.Cursor, ".")
		var errs [2]error
		version, errs[0] = record.Cursor(first)
		offset, errs[1] = record.Cursor(second)
		if err := cmp.Or(errs[:]...); err != nil {
			return nil, err
		}
	}
	if version < 1 || version > doc.Version {
		return nil, wicket.Errorf(wicket.NotFound, "doc %d has the versions 1 to %d", doc.ID, doc.Version)
	}
	var text string
	var written record.Time
	err = s.Query(`SELECT title, created, body FROM doc_revisions WHERE workspace = ? AND doc = ? AND version <= ? ORDER BY version DESC LIMIT 1`,
		doc.ID, version).Scan(&doc.Title, &written, &text)
	if err != nil {
		return nil, err
	}
	if doc.Size = len(text); version != doc.Version {
		s.Note("the current version is %d", doc.Version)
		doc.Version, doc.Updated = version, written
	}
	if p.Section != "" {
		found, err := findSection(text, p.Section)
		if err != nil {
			return nil, err
		}
		doc.Section, text = found.name(), text[found.start:found.end]
	}
	if offset == 0 && (len(text) > record.MaxReply || s.Detail == wicket.Full) {
		doc.Sections = outline(sectionsOf(text))
	}
	text = text[min(offset, int64(len(text))):]
	doc.Body = text[:cut(text, record.MaxReply)]
	if len(doc.Body) == len(text) || s.Detail == wicket.Minimal {
		return d.Table.Reply(s, doc, record.Alone), nil
	}
	s.Note("body is one page of the text")
	result := d.Table.Reply(s, doc, record.Alone)
	result.Next = strconv.FormatInt(version, 10) + "." + strconv.FormatInt(offset+int64(len(doc.Body)), 10)
	return result, nil
}

type listParams struct {
	record.Listing
	Pinned *bool `json:"pinned,omitzero"`
}

func (d *Store) list(s *record.Space, p listParams) (*wicket.Result, error) {
	where, err := p.Where(s)
	if err != nil {
		return nil, err
	}
	if p.Pinned != nil {
		where = where.And("pinned = ?", *p.Pinned)
	}
	return d.Table.List(s, where, p.Page, nil)
}

type revision struct {
	Version int64       `json:"version"`
	Title   string      `json:"title"`
	Size    int         `json:"size"`
	Created record.Time `json:"createdAt"`
}

func (d *Store) history(s *record.Space, p record.History) (*wicket.Result, error) {
	limit, before, err := p.Bounds(20)
	if err != nil {
		return nil, err
	}
	doc, err := d.Table.Find(s, p.ID, 0)
	if err != nil {
		return nil, err
	}
	revisions, err := db.All(s.Query(`SELECT version, title, size, created FROM doc_revisions WHERE workspace = ? AND doc = ? AND version < ?
		ORDER BY version DESC LIMIT ?`, doc.ID, cmp.Or(before, math.MaxInt64), limit+1),
		func(r *revision) []any { return []any{&r.Version, &r.Title, &r.Size, &r.Created} })
	return record.Rows(s, len(revisions), limit, func(i int) revision { return revisions[i] }, func(last int) int64 { return revisions[last].Version }), err
}
