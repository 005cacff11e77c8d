// Package memory is the domain in which an agent keeps what it has learned.
package memory

import (
	"cmp"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/search/vectors"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/workspace/fulltext"
	"wicket.example/wicket/internal/workspace/record"
)

// A Memory is one thing worth remembering.
type Memory struct {
	record.Head
	record.Text
	Scope      string       `json:"scope,omitempty"`
	Type       string       `json:"memoryType,omitempty"`
	Importance record.Level `json:"importance,omitzero"`
	Pinned     bool         `json:"pinned,omitzero"`
	Archived   bool         `json:"archived,omitzero"`
	Expires    record.Time  `json:"ttlIso,omitzero"`
	UserID     string       `json:"userId,omitempty"`
	ChatID     string       `json:"chatId,omitempty"`
	SourceKind string       `json:"sourceKind,omitempty"`
	SourceRef  string       `json:"sourceRef,omitempty"`

	// Links are filled in by get and export, and Via by related.
	Links []Link `json:"links,omitempty"`
	Via   *Via   `json:"via,omitzero"`
}

// Columns implements [record.Row].
func (m *Memory) Columns() []record.Column {
	return []record.Column{
		record.Col("scope", &m.Scope), record.Col("type", &m.Type), record.Col("importance", &m.Importance),
		record.Col("pinned", &m.Pinned), record.Col("archived", &m.Archived), record.Col("expires", &m.Expires),
		record.Col("user_id", &m.UserID), record.Col("chat_id", &m.ChatID),
		record.Col("source_kind", &m.SourceKind), record.Col("source_ref", &m.SourceRef),
		record.Col("fingerprint", new(m.fingerprint())), record.Col("text_key", new(int64(vectors.KeyOf(m.text())))),
		record.Col("body", &m.Body),
	}
}

// Shorten implements [record.Row].
func (m *Memory) Shorten(view record.View) {
	if view.Detail == wicket.Minimal && m.Title == "" {
		m.Title = record.Clip(m.Body, 60)
	}
	if view.Detail != wicket.Full && view.Use != record.Alone {
		m.UserID, m.ChatID, m.SourceKind, m.SourceRef = "", "", "", ""
		if m.Importance == record.Medium {
			m.Importance = 0
		}
	}
	m.Text.Shorten(view)
}

func (m *Memory) expired(s *record.Space) bool { return m.Expires != 0 && m.Expires <= s.Now }

// identity is what two memories share if they are the same one.
func (m *Memory) identity() string {
	body := strings.TrimSpace(strings.ReplaceAll(m.Body, "\r\n", "\n"))
	return strings.Join([]string{m.Project, m.Scope, m.UserID, m.ChatID, m.Title, body}, "\x00")
}

func (m *Memory) fingerprint() int64 { return int64(vectors.KeyOf(m.identity())) }

// text is what is embedded, and textSQL the same in SQL.
func (m *Memory) text() string {
	if m.Title == "" {
		return m.Body
	}
	return m.Title + "\n" + m.Body
}

const textSQL = "CASE WHEN title = '' THEN body ELSE title || '\n' || body END"

// A Store holds every workspace's memories.
type Store struct {
	table *record.Table[Memory, *Memory]
	// Archived memories are indexed apart, so that they cost other searches nothing.
	live, archive record.Corpus
}

// New returns the memories in a store. Dense may be nil. It does no I/O.
func New(store *db.Store, dense *vectors.Store) *Store {
	m := &Store{live: record.Corpus{
		Index:   fulltext.Index{Store: store, Kind: "memory"},
		Vectors: dense,
		Dense:   dense.Collection(vectors.Source{Table: "memories", Text: textSQL}),
		Rows:    "memories",
		Favour:  "importance - 5 + CASE WHEN pinned THEN 5 ELSE 0 END",
		Thread:  "CASE WHEN chat_id = '' THEN title ELSE chat_id END",
	}}
	m.table = &record.Table[Memory, *Memory]{Store: store, Name: "memories", Noun: "memory", Saved: m.saved}
	m.live.Reindex = m.table.Reindex
	m.archive = m.live
	m.archive.Kind = "archived memory"
	return m
}

// Domain returns the domain "memory".
func (m *Store) Domain() *wicket.Domain {
	store := m.table.Store
	add := record.Op(store, "add", wicket.Write, "Remember something, and get its id. Adding the same memory again keeps one.", record.Atomic(m.add))
	add.Keywords = "save store note fact"
	search := record.Op(store, "search", wicket.Read, "Find memories by a question or some words, best first. Pins, importance and recency break near ties.", m.search)
	search.Keywords = "recall look up"
	return &wicket.Domain{
		Name:         "memory",
		Description:  "Lasting memory across chats",
		Instructions: "Keep one fact in each memory, and search before you add. Expired and archived memories stay out of lists and searches.",
		Operations: []*wicket.Operation{
			add.Common("title", "tags"),
			search.Common(),
			record.Op(store, "get", wicket.Read, "Read one memory whole, with its links.", m.get),
			record.Op(store, "list", wicket.Read, "List memories, newest first.", m.list),
			record.Op(store, "update", wicket.Write, "Change the given fields of a memory, and leave the others alone. history keeps the earlier text.", record.Atomic(m.update)),
			record.HistoryOp(m.table),
			record.Op(store, "pin", wicket.Write, "Pin or unpin a memory. A pinned one is part of every hydrate, and prune spares it.", record.Atomic(m.pin)),
			record.Op(store, "archive", wicket.Write, "Put a memory away, out of lists and searches, or bring it back.", record.Atomic(m.shelve)),
			record.DeleteOp[record.ByID](m.table, "Delete a memory, to forget it."),
			record.Op(store, "link", wicket.Write, "Link one memory to another, with a type such as supersedes.", record.Atomic(m.link)),
			record.Op(store, "unlink", wicket.Write, "Remove a link between two memories.", record.Atomic(m.unlink)),
			record.Op(store, "related", wicket.Read, "List the memories that are linked to one, and then those that are similar to it.", m.related),
			record.Op(store, "embed", wicket.Write, "Compute the vectors that memories lack for search by meaning, and return when done.", m.embed),
			record.Op(store, "stats", wicket.Read, "Count memories by state, type and project.", m.stats),
			record.Op(store, "prune", wicket.Write, "Preview, or with apply delete, expired memories and those that meet all the given tests. It spares pins.", m.prune),
			record.RestoreOp[record.ByDeletion](m.table),
			record.PurgeOp[record.ByDeletion](m.table),
		},
	}
}

// corpus returns where a memory is searched, which is nowhere once it is deleted.
func (m *Store) corpus(memory *Memory) *record.Corpus {
	switch {
	case memory == nil || memory.Deleted != 0:
		return nil
	case memory.Archived:
		return &m.archive
	}
	return &m.live
}

// saved keeps the index, the vectors and the links in step with a memory.
func (m *Store) saved(s *record.Space, before, after *Memory) (err error) {
	id, from, to := cmp.Or(after, before).ID, m.corpus(before), m.corpus(after)
	if from != nil && from != to {
		err = from.Replace(s.Ctx, s.Tx, s.Workspace, id)
	}
	if err == nil && to != nil {
		index := to.Replace
		if from != to {
			index = to.Add
		}
		err = index(s.Ctx, s.Tx, s.Workspace, id, fulltext.Entry{
			Title: after.Title, Body: after.Body, Favoured: after.Pinned || after.Importance >= record.High,
			Facets: after.Facets("scope", after.Scope, "type", after.Type, "user_id", after.UserID, "chat_id", after.ChatID),
		})
	}
	if err != nil || before != nil && after != nil && before.text() == after.text() {
		return err
	}
	if after != nil {
		text := after.text()
		s.AfterCommit(func() { m.live.Dense.Add(s.Workspace, text) })
		return nil
	}
	for _, end := range []string{"source", "target"} {
		if _, err := s.Exec(`DELETE FROM memory_links WHERE workspace = ? AND `+end+` = ?`, id); err != nil {
			return err
		}
	}
	return vectors.Forget(s.Ctx, s.Tx, s.Workspace, "memories", vectors.KeyOf(before.text()))
}
