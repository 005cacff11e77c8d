package docs

import (
	"cmp"
	"fmt"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/workspace/pager"
	"wicket.example/wicket/internal/workspace/record"
)

type getParams struct {
	ID      string `json:"id" alias:"key" jsonschema:"its id or key"`
	Section string `json:"section,omitzero" alias:"heading" jsonschema:"a heading, or a path such as Setup > Linux"`
	Version int64  `json:"version,omitzero" jsonschema:"the text as it was at this version"`
	Cursor  string `json:"cursor,omitzero" jsonschema:"next, from the reply before"`
}

// position returns where to read. A cursor names its version, so that all pages are of one text.
func (p getParams) position(doc *Doc) (version, offset int64, err error) {
	if p.Cursor == "" {
		return cmp.Or(p.Version, doc.Version), 0, nil
	}
	first, second, _ := strings.Cut(p.Cursor, ".")
	if version, err = record.Cursor(first); err != nil {
		return 0, 0, err
	}
	offset, err = record.Cursor(second)
	return version, offset, err
}

func (d *Store) get(s *record.Space, p getParams) (*wicket.Result, error) {
	doc, err := d.Table.Find(s, p.ID, 0)
	if err != nil {
		return nil, err
	}
	version, offset, err := p.position(doc)
	if err != nil {
		return nil, err
	}
	if version < 1 || version > doc.Version {
		return nil, wicket.Errorf(wicket.NotFound, "doc %d has the versions 1 to %d", doc.ID, doc.Version)
	}
	past, err := record.PastAt(s, doc.ID, version)
	if err != nil {
		return nil, err
	}
	text := past.Body
	doc.Title, doc.Size = past.Title, past.Size
	if version != doc.Version {
		s.Note("the current version is %d", doc.Version)
		doc.Version, doc.Updated = version, past.Replaced
	}
	if p.Section != "" {
		found, err := findSection(text, p.Section)
		if err != nil {
			return nil, err
		}
		doc.Section = found.name()
		text = text[found.start:found.end]
	}
	room := s.Budget()
	room.Spend(record.Show(*doc, record.View{Detail: s.Detail, Use: record.Alone}))
	text = text[min(offset, int64(len(text))):]
	whole := pager.TakeText(room, text)
	if offset == 0 && (!whole || s.Detail == wicket.Full) {
		doc.Sections = outline(room.Part(6), sectionsOf(text))
	}
	doc.Body = text
	if !whole {
		doc.Body = text[:cut(text, len(pager.Head(room, text)))]
	}
	if len(doc.Body) == len(text) || s.Detail == wicket.Minimal {
		return d.Table.Reply(s, doc, record.Alone), nil
	}
	s.Note("body is one page of the text")
	result := d.Table.Reply(s, doc, record.Alone)
	result.Next = fmt.Sprintf("%d.%d", version, offset+int64(len(doc.Body)))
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
	doc, limit, before, err := d.Table.HistoryPage(s, p, 20)
	if err != nil {
		return nil, err
	}
	versions, err := record.Versions(s, doc.ID, before, limit+1)
	row := func(i int) revision {
		past := versions[i]
		return revision{Version: past.Version, Title: past.Title, Size: past.Size, Created: past.Replaced}
	}
	return record.Rows(s, len(versions), limit, row, func(last int) int64 { return versions[last].Version }), err
}
