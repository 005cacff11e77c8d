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

// ofDoc is the condition for one doc's passages, and placesOf gives its arguments.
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
