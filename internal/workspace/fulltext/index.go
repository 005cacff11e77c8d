// Package fulltext ranks stored text by BM25, alike on SQLite and PostgreSQL.
//
// Text becomes terms here, the store's own full-text index lists the entries
// that hold a term, and the ranking is done here again. A search reads a bounded
// number of matches, however common its words are.
package fulltext

import (
	"context"
	"slices"
	"strings"

	"wicket.example/wicket/internal/search/words"
	"wicket.example/wicket/internal/storage/db"
)

// Marks are tokens that are indexed beside an entry's terms. They are part of the stored format.
const (
	markAll      = "#"  // on every entry, to count them
	markFavoured = "##" // see [Entry.Favoured]
	markStrong   = "^"  // before a term that is what the entry is about
)

// MaxParts is the most entries that one record can have.
const MaxParts = 1 << 16

// A Place is one part of one record.
type Place int64

// PlaceOf returns the place of a record's part.
func PlaceOf(id int64, part int) Place { return Place(id*MaxParts + int64(part)) }

// ID returns the record's id.
func (p Place) ID() int64 { return int64(p / MaxParts) }

// Part returns which of the record's entries is meant.
func (p Place) Part() int { return int(p % MaxParts) }

// An Index holds one kind of text, such as "memory".
type Index struct {
	Store *db.Store
	Kind  string
}

// An Entry is a unit of text that a search can find.
type Entry struct {
	Title, Body string
	// Context, such as the headings above, helps an entry that matches anyway.
	Context string
	// Facets, made by [Facet], are what a search can be confined to.
	Facets []string
	// Favoured keeps the entry in the running among thousands of equal matches.
	Favoured bool
}

// Facet returns the token for a field's value.
func Facet(field, value string) string { return "#" + db.Token(field, value) }

func (x Index) prefix(workspace string) string { return db.SearchPrefix(workspace, x.Kind) }

// Terms returns the terms under which a text is indexed, in order.
func Terms(text string) []string { return roots(words.SplitProse(text)) }

// QueryTerms returns the terms that a search for a text looks up, in order.
func QueryTerms(text string) []string { return roots(words.SplitQuestion(text)) }

func roots(split []string) (terms []string) {
	for _, word := range split {
		if !words.IsStop(word) {
			terms = append(terms, words.Root(word))
		}
	}
	return terms
}

// tokens is an entry as it is stored.
type tokens struct{ terms, marks string }

func (e Entry) tokens() tokens {
	marks := append(Terms(e.Context), e.Facets...)
	var terms []string
	for _, word := range words.SplitProse(e.Title + " " + e.Title + " " + e.Body) { // a title counts twice
		if words.IsStop(word) {
			marks = append(marks, word)
		} else {
			terms = append(terms, words.Root(word))
		}
	}
	slices.Sort(terms)
	for i, term := range terms {
		if len(terms) <= 6 || i > 0 && terms[i-1] == term {
			marks = append(marks, markStrong+term)
		}
	}
	marks = append(marks, markAll)
	if e.Favoured {
		marks = append(marks, markFavoured)
	}
	slices.Sort(marks)
	return tokens{strings.Join(terms, " "), strings.Join(slices.Compact(marks), " ")}
}

// Add indexes a record that has no entries yet.
func (x Index) Add(ctx context.Context, tx db.Querier, workspace string, id int64, entries ...Entry) error {
	var added []placed
	for part, entry := range entries {
		added = append(added, placed{PlaceOf(id, part), entry.tokens()})
	}
	return x.insert(ctx, tx, workspace, added)
}

// placed is an entry that is about to be stored.
type placed struct {
	place Place
	tokens
}

// insert stores many entries with one statement, since SQLite writes out and merges its index after each
// statement. One for each entry would keep other writers waiting about twice as long for a large doc.
func (x Index) insert(ctx context.Context, tx db.Querier, workspace string, entries []placed) error {
	const rowsAtOnce = 256
	const statement = `INSERT INTO search_entries (workspace, kind, place, prefix, terms, marks) VALUES `
	for batch := range slices.Chunk(entries, rowsAtOnce) {
		var rows []string
		var args []any
		for _, entry := range batch {
			rows = append(rows, `(?, ?, ?, ?, ?, ?)`)
			args = append(args, workspace, x.Kind, int64(entry.place), x.prefix(workspace), entry.terms, entry.marks)
		}
		if _, err := tx.Exec(ctx, statement+strings.Join(rows, ", "), args...); err != nil {
			return err
		}
	}
	return nil
}

// Replace makes entries the record's only ones; with none, it removes the
// record. Entries that are the same as before are not indexed again.
func (x Index) Replace(ctx context.Context, tx db.Querier, workspace string, id int64, entries ...Entry) error {
	type stored struct {
		rowid int64
		place Place
	}
	var row stored
	var t tokens
	old := map[tokens][]stored{}
	err := tx.Query(ctx, `SELECT rowid, place, terms, marks FROM search_entries
		WHERE workspace = ? AND kind = ? AND place >= ? AND place < ? ORDER BY place`,
		workspace, x.Kind, int64(PlaceOf(id, 0)), int64(PlaceOf(id+1, 0))).
		Each(func() error {
			old[t] = append(old[t], row)
			return nil
		}, &row.rowid, &row.place, &t.terms, &t.marks)
	var added []placed
	for part := 0; err == nil && part < len(entries); part++ {
		place := PlaceOf(id, part)
		t := entries[part].tokens()
		if len(old[t]) == 0 {
			added = append(added, placed{place, t})
			continue
		}
		row, old[t] = old[t][0], old[t][1:]
		if row.place != place {
			_, err = tx.Exec(ctx, `UPDATE search_entries SET place = ? WHERE rowid = ?`, int64(place), row.rowid)
		}
	}
	if err == nil {
		err = x.insert(ctx, tx, workspace, added)
	}
	var gone []int64
	for _, rows := range old {
		for _, row := range rows {
			gone = append(gone, row.rowid)
		}
	}
	if err == nil && gone != nil {
		_, err = tx.Exec(ctx, `DELETE FROM search_entries WHERE rowid IN (?)`, gone)
	}
	return err
}
