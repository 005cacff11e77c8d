// Package docs is the domain of Markdown documents, which are read and searched
// by section and keep their earlier versions.
package docs

import (
	"wicket.example/wicket"
	"wicket.example/wicket/internal/search/vectors"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/workspace/fulltext"
	"wicket.example/wicket/internal/workspace/record"
)

// A Doc is a document. Its body is stored apart, as the newest text of its history.
type Doc struct {
	record.Head
	Key    string `json:"key,omitempty"`
	Pinned bool   `json:"pinned,omitzero"`
	Size   int    `json:"size,omitzero"`
	// Section names the part that Body or Passage comes from.
	Section  string   `json:"section,omitempty"`
	Sections []string `json:"sections,omitempty"`
	Passage  string   `json:"passage,omitempty"`
	record.Text

	// revision is the version that last changed the title or the body.
	revision int64
}

// Columns implements [record.Row].
func (d *Doc) Columns() []record.Column {
	return []record.Column{
		record.Col("name", &d.Key), record.Col("name_key", new(record.Fold(d.Key))), record.Col("pinned", &d.Pinned),
		record.Col("size", &d.Size), record.Col("summary", &d.Summary), record.Col("revision", &d.revision),
	}
}

// Shorten implements [record.Row].
func (d *Doc) Shorten(view record.View) {
	if view.Use != record.Listed {
		d.Summary = ""
	}
}

// A Store holds every workspace's docs.
type Store struct {
	Table  *record.Table[Doc, *Doc]
	corpus record.Corpus
}

// New returns the docs in a store. Dense may be nil. It does no I/O.
func New(store *db.Store, dense *vectors.Store) *Store {
	d := &Store{corpus: record.Corpus{
		Index:   fulltext.Index{Store: store, Kind: "doc"},
		Vectors: dense,
		Dense:   dense.Collection(vectors.Source{Table: "doc_passages", Text: textSQL}),
		Rows: `(SELECT p.workspace, place, text_key, id, project, tags, updated, deleted, pinned
			FROM doc_passages p CROSS JOIN docs d WHERE d.workspace = p.workspace AND d.id = p.doc) passages`,
		Passages: true,
		Favour:   "CASE WHEN pinned THEN 5 ELSE 0 END",
	}}
	d.Table = &record.Table[Doc, *Doc]{Store: store, Name: "docs", Noun: "doc", Named: byKey, Saved: d.saved}
	d.corpus.Reindex = d.Table.Reindex
	return d
}

func byKey(s *record.Space, key string) (id int64, err error) {
	const query = `SELECT id FROM docs WHERE workspace = ? AND name_key = ? AND name_key <> ''`
	err = s.Query(query, record.Fold(key)).Scan(&id)
	return id, err
}

// Domain returns the domain "docs".
func (d *Store) Domain() *wicket.Domain {
	store := d.Table.Store
	upsert := record.WriteOp(store, "upsert",
		"Create a Markdown doc or, given its id or key, change it or one section of it. Earlier versions are kept.",
		d.upsert)
	upsert.Keywords = "write save edit append document note"
	return &wicket.Domain{
		Name:        "docs",
		Description: "Versioned Markdown documents",
		Instructions: `A section is named by its heading, by a path such as "Setup > Linux", ` +
			`or by its place among the headings, such as "§3".`,
		Operations: []*wicket.Operation{
			upsert.Common("id", "title", "body"),
			record.ReadOp(store, "search",
				"Find the passages of docs that fit a question or some words, best first.", d.search).Common(),
			record.ReadOp(store, "get",
				"Read a doc, one section of it, or an earlier version. A long one comes in pages.",
				d.get).Common("section"),
			record.ReadOp(store, "list", "List docs, newest first.", d.list),
			record.ReadOp(store, "history", "List the versions of a doc's text, newest first.", d.history),
			record.WriteOp(store, "pin",
				"Pin or unpin a doc. A pinned one is part of every hydrate.", d.pin),
			record.Op(store, "embed", wicket.Write,
				"Compute the vectors that docs lack for search by meaning, and return when done.", d.embed),
			record.DeleteOp[record.ByName](d.Table, "Delete a doc."),
			record.RestoreOp[record.ByName](d.Table),
			record.PurgeOp[record.ByName](d.Table),
		},
	}
}

// saved keeps a doc's history and passages in step with it. A new revision's text is in after.Body.
func (d *Store) saved(s *record.Space, before, after *Doc) (err error) {
	var text string
	switch {
	case after == nil:
		return d.index(s, before, nil)
	case after.Deleted != 0:
		return d.index(s, after, nil)
	case before == nil || before.revision != after.revision:
		text = after.Body
		err = record.Keep(s, after.ID, record.Past{Version: after.revision, Title: after.Title, Body: text})
	default:
		text, err = d.Body(s, after)
	}
	if err != nil {
		return err
	}
	return d.index(s, after, passagesOf(text))
}

// Body returns a doc's current text.
func (d *Store) Body(s *record.Space, doc *Doc) (string, error) {
	current, err := record.PastAt(s, doc.ID, doc.revision)
	return current.Body, err
}
