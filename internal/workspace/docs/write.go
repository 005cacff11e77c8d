package docs

import (
	"cmp"
	"errors"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/workspace/fulltext"
	"wicket.example/wicket/internal/workspace/record"
)

const maxBody = 4 << 20

type upsertParams struct {
	ID  string  `json:"id,omitzero" jsonschema:"the doc to change"`
	Key *string `json:"key,omitzero" alias:"slug" jsonschema:"a name of your own; the doc with this key is changed, or else made"`
	record.Edit
	Body    *string `json:"body,omitzero" alias:"content,text,markdown" jsonschema:"Markdown; a new doc with no title takes its first heading"`
	Section string  `json:"section,omitzero" jsonschema:"body replaces only this section and its subsections; the heading stays unless body starts with one of its level"`
	Append  bool    `json:"append,omitzero" jsonschema:"add body at the end of the doc or section"`
	Pinned  *bool   `json:"pinned,omitzero"`
	record.Guard
}

func (d *Store) upsert(s *record.Space, p upsertParams) (*wicket.Result, error) {
	if err := record.CheckSize("body", *cmp.Or(p.Body, new("")), maxBody); err != nil {
		return nil, err
	}
	doc, err := d.target(s, p)
	if err != nil {
		return nil, err
	}
	var old string
	if doc.ID != 0 {
		if old, err = d.Body(s, doc); err != nil {
			return nil, err
		}
	}
	var within *section
	if p.Section != "" {
		found, err := findSection(old, p.Section)
		if err != nil {
			return nil, err
		}
		within = &found
	}
	text, err := p.rewrite(old, within)
	if err != nil {
		return nil, err
	}
	before := *doc
	err = d.Table.Change(s, doc, func() error {
		record.Set(&doc.Pinned, p.Pinned)
		if err := record.SetText(&doc.Body, &text, "the doc", maxBody); err != nil {
			return err
		}
		if err := record.SetLine(&doc.Key, p.Key, "key", record.MaxName); err != nil {
			return err
		}
		if err := p.Apply(s, &doc.Head); err != nil {
			return err
		}
		if doc.Title == "" {
			doc.Title = cmp.Or(firstHeading(text), doc.Key, clip.Line(text, 60))
		}
		if text != old || doc.Title != before.Title {
			doc.revision = before.Version + 1
			doc.Size = len(text)
			doc.Summary, _ = fulltext.Excerpt(strings.TrimSpace(text[FrontMatter(text):]), "", 200)
		}
		return record.Required("title or body", doc.Title)
	})
	if err != nil {
		return nil, err
	}
	if before.ID == 0 {
		const sameTitle = `project = ? AND title = ? AND deleted = 0 AND id <> ?`
		twin, err := d.Table.First(s, sameTitle, doc.Project, doc.Title, doc.ID)
		if err != nil {
			return nil, err
		}
		if twin != nil {
			s.Note("this is a new doc; doc %d has the same title and is unchanged", twin.ID)
		}
	}
	if within != nil {
		doc.Section = within.name()
		s.Note("the rest of the doc is as it was")
		if lost := lostHeadings(old, text); lost != nil {
			headings := clip.Line(strings.Join(lost, ", "), 300)
			s.Note("these headings went with the old section, and version %d has them: %s", before.Version, headings)
		}
	}
	s.NoteUnchanged(before.Head, doc.Head)
	doc.Body = ""
	return d.Table.Reply(s, doc, record.Written), nil
}

func firstHeading(text string) string {
	if sections := sectionsOf(text); len(sections) > 0 {
		return sections[0].heading()
	}
	return ""
}

// lostHeadings lists the headings that old has more often than text.
func lostHeadings(old, text string) (lost []string) {
	kept := map[string]int{}
	for _, s := range sectionsOf(text) {
		kept[s.heading()]++
	}
	for _, s := range sectionsOf(old) {
		kept[s.heading()]--
		if kept[s.heading()] < 0 {
			lost = append(lost, s.heading())
		}
	}
	return lost
}

// target returns the doc that an upsert changes, or an empty one. A title never
// picks a doc, so that no doc is overwritten by chance.
func (d *Store) target(s *record.Space, p upsertParams) (doc *Doc, err error) {
	var holder int64
	if key := strings.TrimSpace(*cmp.Or(p.Key, new(""))); key != "" {
		if err := record.CheckKey(key); err != nil {
			return nil, err
		}
		holder, err = byKey(s, key)
		if err != nil && !errors.Is(err, db.ErrNoRows) {
			return nil, err
		}
	}
	switch {
	case p.ID != "":
		doc, err = d.Table.Find(s, p.ID, p.IfVersion)
		if err == nil && holder != 0 && holder != doc.ID {
			err = wicket.Errorf(wicket.Conflict, "doc %d has the key %q", holder, *p.Key)
		}
		return doc, err
	case holder != 0:
		return d.Table.Get(s, holder, p.IfVersion)
	}
	return &Doc{}, d.Table.CheckVersion(&Doc{}, p.IfVersion)
}

// rewrite returns the doc's new text. What lies outside the section is kept byte for byte.
func (p upsertParams) rewrite(old string, target *section) (string, error) {
	switch {
	case p.Body == nil && (p.Section != "" || p.Append):
		return "", wicket.Errorf(wicket.Invalid, "body: required with section or append")
	case p.Body == nil:
		return old, nil
	case p.Section == "" && (!p.Append || old == ""):
		return *p.Body, nil
	}
	start := len(old)
	end := len(old)
	body := strings.TrimPrefix(*p.Body, "\ufeff")
	if target != nil {
		end = target.end
		switch {
		case p.Append:
			start = end
		case replacesHeading(body, target):
			start = target.start
		default:
			start = target.body
		}
	}
	newline := "\n"
	if strings.Contains(old, "\r\n") {
		newline = "\r\n"
	}
	// A blank line on either side keeps the new text from running into its neighbours.
	padded := func(text string) string {
		for strings.TrimPrefix(text, "\ufeff") != "" && !strings.HasSuffix(text, newline+newline) {
			text += newline
		}
		return text
	}
	text := padded(old[:start]) + strings.ReplaceAll(strings.ReplaceAll(body, "\r\n", "\n"), "\n", newline)
	if end < len(old) {
		text = padded(text)
	}
	return text + old[end:], nil
}

// replacesHeading reports whether a section's new text starts with a heading that takes the place of its own.
func replacesHeading(body string, target *section) bool {
	given := sectionsOf(body)
	if len(given) == 0 || strings.TrimSpace(body[:given[0].start]) != "" {
		return false
	}
	return given[0].level <= target.level || given[0].heading() == target.heading()
}

type pinParams struct {
	record.ByName
	Pinned *bool `json:"pinned,omitzero" jsonschema:"false to unpin"`
}

func (d *Store) pin(s *record.Space, p pinParams) (*wicket.Result, error) {
	return d.Table.Update(s, p.ByName, func(doc *Doc) error {
		doc.Pinned = record.UnlessFalse(p.Pinned)
		return nil
	})
}
