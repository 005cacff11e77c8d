package docs

import (
	"slices"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/search/vectors"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/workspace/fulltext"
	"wicket.example/wicket/internal/workspace/record"
)

// maxPassages bounds the time for which saving one doc holds up other writers.
const maxPassages = 10000

const ofDoc = `workspace = ? AND place >= ? AND place < ?`

func placesOf(id int64) []any {
	return []any{int64(fulltext.PlaceOf(id, 0)), int64(fulltext.PlaceOf(id+1, 0))}
}

// index makes passages the doc's only ones.
func (d *Store) index(s *record.Space, doc *Doc, passages []passage) error {
	if len(passages) > maxPassages {
		return wicket.Errorf(wicket.TooLarge, "the doc has over %d sections", maxPassages).WithHint("split it")
	}
	const storedKeys = `SELECT text_key FROM doc_passages WHERE ` + ofDoc + ` ORDER BY place`
	old, err := db.Column[vectors.Key](s.Query(storedKeys, placesOf(doc.ID)...))
	if err != nil {
		return err
	}
	keys := make([]vectors.Key, len(passages))
	for i, p := range passages {
		keys[i] = vectors.KeyOf(p.text())
	}
	parts := assignParts(old, keys)
	entries := make([]fulltext.Entry, len(passages))
	for i, p := range passages {
		// A title or a heading finds the first passage under it, and only helps the others.
		entry := fulltext.Entry{
			Body:     p.body,
			Context:  doc.Title + " " + p.section(),
			Facets:   doc.Facets(),
			Favoured: doc.Pinned,
		}
		if len(p.path) > 0 && (i == 0 || !slices.Equal(p.path, passages[i-1].path)) {
			entry.Title = p.path[len(p.path)-1]
		}
		if i == 0 && !strings.EqualFold(entry.Title, doc.Title) {
			entry.Title += " " + doc.Title
		}
		part, key := parts[i], keys[i]
		entries[part] = entry
		if part < len(old) && old[part] == key {
			continue
		}
		_, err := s.Exec(`INSERT INTO doc_passages (workspace, place, doc, text_key, section, body)
			VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (workspace, place)
			DO UPDATE SET text_key = excluded.text_key, section = excluded.section, body = excluded.body`,
			int64(fulltext.PlaceOf(doc.ID, part)), doc.ID, int64(key), p.section(), p.body)
		if err != nil {
			return err
		}
		s.AfterCommit(func() { d.corpus.Dense.Add(s.Workspace, p.text()) })
	}
	firstUnused := int64(fulltext.PlaceOf(doc.ID, len(passages)))
	nextDoc := int64(fulltext.PlaceOf(doc.ID+1, 0))
	if _, err := s.Exec(`DELETE FROM doc_passages WHERE `+ofDoc, firstUnused, nextDoc); err != nil {
		return err
	}
	if passages == nil && old != nil {
		if err := vectors.Forget(s.Ctx, s.Tx, s.Workspace, "doc_passages", old...); err != nil {
			return err
		}
	}
	return d.corpus.Replace(s.Ctx, s.Tx, s.Workspace, doc.ID, entries...)
}

// assignParts gives each passage a different part, from 0 to len(keys)-1. A passage keeps the part that it had
// where it can, so that adding one in the middle does not rewrite the rows of all that follow.
func assignParts(old, keys []vectors.Key) []int {
	had := map[vectors.Key][]int{}
	for part, key := range old[:min(len(old), len(keys))] {
		had[key] = append(had[key], part)
	}
	parts := make([]int, len(keys))
	taken := make([]bool, len(keys))
	var unplaced []int
	for i, key := range keys {
		if len(had[key]) == 0 {
			unplaced = append(unplaced, i)
			continue
		}
		parts[i] = had[key][0]
		had[key] = had[key][1:]
		taken[parts[i]] = true
	}
	for part := range taken {
		if !taken[part] {
			parts[unplaced[0]] = part
			unplaced = unplaced[1:]
		}
	}
	return parts
}

type searchParams struct {
	record.Search
	ID string `json:"id,omitzero" alias:"key" jsonschema:"only within the doc with this id or key"`
}

func (d *Store) search(s *record.Space, p searchParams) (*wicket.Result, error) {
	where, err := p.Where(s)
	if err != nil {
		return nil, err
	}
	if p.ID != "" {
		doc, err := d.Table.Find(s, p.ID, 0)
		if err != nil {
			return nil, err
		}
		where = where.Only("id = ?", doc.ID)
	}
	hits, limit, after, err := d.corpus.Find(s, p.Search, where)
	if err != nil {
		return nil, err
	}
	docs, hits, err := d.Table.Load(s, hits)
	if err != nil {
		return nil, err
	}
	places := make([]int64, len(hits))
	for i, hit := range hits {
		places[i] = int64(hit.Place)
	}
	rows := map[fulltext.Place]Doc{}
	var place fulltext.Place
	var name, body string
	const query = `SELECT place, section, body FROM doc_passages WHERE workspace = ? AND place IN (?)`
	err = s.Query(query, places).Each(func() error {
		doc := docs[place.ID()]
		if s.Detail != wicket.Full {
			doc = Doc{Head: record.Head{ID: doc.ID, Title: doc.Title, Project: doc.Project}}
			body, _ = fulltext.Excerpt(body, p.Query, passageSize/2)
		}
		doc.Section, doc.Summary = name, ""
		if s.Detail != wicket.Minimal {
			doc.Passage = body
		} else {
			doc.Project = ""
		}
		rows[place] = doc
		return nil
	}, &place, &name, &body)
	hits = slices.DeleteFunc(hits, func(hit record.Hit) bool { return rows[hit.Place].ID == 0 })
	return record.Rows(s, len(hits), limit, func(i int) Doc { return rows[hits[i].Place] }, after), err
}

func (d *Store) embed(s *record.Space, p record.Embed) (*wicket.Result, error) {
	if p.ID == 0 {
		return d.corpus.Embed(s, nil)
	}
	if _, err := d.Table.Get(s, p.ID, 0); err != nil {
		return nil, err
	}
	texts, err := db.Column[string](s.Query(`SELECT `+textSQL+` FROM doc_passages WHERE `+ofDoc, placesOf(p.ID)...))
	if err != nil {
		return nil, err
	}
	return d.corpus.Embed(s, texts)
}
