// Package memory is the domain in which an agent keeps what it has learned.
package memory

import (
	"cmp"
	"slices"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/search/vectors"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/workspace/fulltext"
	"wicket.example/wicket/internal/workspace/record"
)

// A Memory is one thing worth remembering.
type Memory struct {
	record.Head
	record.Text
	Key string `json:"key,omitempty"`
	// Date is the one that it was given. Replies show its [Memory.Day] here.
	Date   string `json:"date,omitempty"`
	heldAt record.Time
	// ReplacedBy is the current memory that took its place, or 0.
	ReplacedBy int64 `json:"replacedBy,omitzero"`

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
	// Supersedes and Similar are filled in by add.
	Supersedes []int64   `json:"supersedes,omitempty"`
	Similar    []Similar `json:"similar,omitempty"`
}

// Columns implements [record.Row].
func (m *Memory) Columns() []record.Column {
	return []record.Column{
		record.Col("scope", &m.Scope), record.Col("type", &m.Type), record.Col("importance", &m.Importance),
		record.Col("pinned", &m.Pinned), record.Col("archived", &m.Archived), record.Col("expires", &m.Expires),
		record.Col("user_id", &m.UserID), record.Col("chat_id", &m.ChatID),
		record.Col("source_kind", &m.SourceKind), record.Col("source_ref", &m.SourceRef),
		record.Col("fingerprint", new(m.fingerprint())), record.Col("text_key", new(int64(vectors.KeyOf(m.text())))),
		record.Col("name", &m.Key), record.Col("held", &m.Date), record.Col("held_at", &m.heldAt),
		record.Col("replaced_by", &m.ReplacedBy), record.Col("body", &m.Body),
	}
}

// Shorten implements [record.Row].
func (m *Memory) Shorten(view record.View) {
	if view.Detail == wicket.Minimal && m.Title == "" {
		m.Title = clip.Line(m.Body, 60)
	}
	if view.Detail != wicket.Full && view.Use != record.Alone {
		m.UserID = ""
		m.ChatID = ""
		m.SourceKind = ""
		m.SourceRef = ""
		if m.Importance == record.Medium {
			m.Importance = 0
		}
	}
	if view.Use != record.Written || view.Detail == wicket.Full {
		m.Date = m.Day()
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

// asksSQL is the condition that a memory in a thread holds a question mark, other than inside a URL.
const asksSQL = "(chat_id <> '' OR title <> '') AND (body || ' ' LIKE '%? %' OR body LIKE '%?\n%' OR body LIKE '%？%')"

// A Store holds every workspace's memories.
type Store struct {
	// Visible says whether add may show a caller other memories. Without it, add shows none.
	Visible record.Visible

	table *record.Table[Memory, *Memory]
	// Archived memories are indexed apart, so that they cost other searches nothing.
	live, archive record.Corpus
}

// New returns the memories in a store. Dense may be nil. It does no I/O.
func New(store *db.Store, dense *vectors.Store) *Store {
	m := &Store{live: record.Corpus{
		Index:     fulltext.Index{Store: store, Kind: "memory"},
		Vectors:   dense,
		Dense:     dense.Collection(vectors.Source{Table: "memories", Text: textSQL}),
		Rows:      "memories",
		Favour:    "importance - 5 + CASE WHEN pinned THEN 5 ELSE 0 END",
		Thread:    "CASE WHEN chat_id = '' THEN title ELSE chat_id END",
		Asks:      asksSQL,
		Date:      momentSQL,
		Successor: "CASE WHEN deleted = 0 THEN replaced_by ELSE 0 END",
	}}
	m.table = &record.Table[Memory, *Memory]{
		Store: store, Name: "memories", Noun: "memory", Named: byKey, Saved: m.saved,
	}
	m.live.Reindex = m.table.Reindex
	m.archive = m.live
	m.archive.Kind = "archived memory"
	m.live.Reorder = m.newestFirst
	return m
}

// Domain returns the domain "memory".
func (m *Store) Domain() *wicket.Domain {
	store := m.table.Store
	add := record.Op(store, "add", wicket.Write,
		"Remember something, and get its id and the memories most like it. With key or supersedes it replaces "+
			"an outdated one. Adding the same memory again keeps one.", m.add)
	add.Keywords = "save store note fact"
	history := record.ReadOp(store, "history",
		"List the texts that one memory had before, newest first, and then the memories that it replaced.", m.history)
	search := record.ReadOp(store, "search",
		"Find current memories by a question or some words, best first. Of close matches the newer is first.", m.search)
	search.Keywords = "recall look up"
	return &wicket.Domain{
		Name:        "memory",
		Description: "Lasting memory across chats",
		Instructions: "Keep one fact in each memory. When it changes, add it with the same key or supersedes. " +
			"Replaced, expired and archived memories stay out of lists and searches.",
		Operations: []*wicket.Operation{
			add.Common("title", "tags", "key", "supersedes"),
			search.Common(),
			record.ReadOp(store, "get", "Read one memory whole, with its links.", m.get),
			record.ReadOp(store, "list", "List memories, newest first.", m.list),
			record.WriteOp(store, "update",
				"Change the given fields of a memory, and leave the others alone. history keeps the earlier text.",
				m.update),
			history,
			record.WriteOp(store, "pin",
				"Pin or unpin a memory. A pinned one is part of every hydrate, and prune spares it.",
				m.pin),
			record.WriteOp(store, "archive",
				"Put a memory away, out of lists and searches, or bring it back.", m.setArchived),
			record.DeleteOp[record.ByID](m.table, "Delete a memory, to forget it."),
			record.WriteOp(store, "link",
				"Link one memory to another. The type supersedes makes the first replace the second.",
				m.link),
			record.WriteOp(store, "unlink", "Remove a link between two memories.", m.unlink),
			record.ReadOp(store, "related",
				"List the memories that are linked to one, and then those that are similar to it.", m.related),
			record.Op(store, "embed", wicket.Write,
				"Compute the vectors that memories lack for search by meaning, and return when done.", m.embed),
			record.ReadOp(store, "stats", "Count memories by state, type and project.", m.stats),
			record.Op(store, "prune", wicket.Write,
				"Preview, or with apply delete, expired memories and those that meet all the given tests. "+
					"It spares pins.", m.prune),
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
func (m *Store) saved(s *record.Space, before, after *Memory) error {
	if err := m.index(s, before, after); err != nil {
		return err
	}
	if after == nil {
		if err := unlinkErased(s, before.ID); err != nil {
			return err
		}
		return vectors.Forget(s.Ctx, s.Tx, s.Workspace, "memories", vectors.KeyOf(before.text()))
	}
	if text := after.text(); before == nil || before.text() != text {
		s.AfterCommit(func() { m.live.Dense.Add(s.Workspace, text) })
	}
	if before != nil && before.Deleted != after.Deleted {
		return followLinks(s, after.ID)
	}
	return nil
}

// index keeps a replaced memory's entry, so that a question that matches it leads to its successor.
func (m *Store) index(s *record.Space, before, after *Memory) error {
	id := cmp.Or(after, before).ID
	from := m.corpus(before)
	to := m.corpus(after)
	if from != nil && from != to {
		if err := from.Replace(s.Ctx, s.Tx, s.Workspace, id); err != nil {
			return err
		}
	}
	if to == nil {
		return nil
	}
	facets := after.Facets("scope", after.Scope, "type", after.Type, "user_id", after.UserID, "chat_id", after.ChatID)
	entry := fulltext.Entry{
		Title: after.Title, Body: after.Body, Favoured: after.Pinned || after.Importance >= record.High,
		Facets: slices.Concat(facets, changeIn(after.opening()).facets(), []string{record.WeekFacet(after.moment())}),
	}
	if from == to {
		return to.Replace(s.Ctx, s.Tx, s.Workspace, id, entry)
	}
	return to.Add(s.Ctx, s.Tx, s.Workspace, id, entry)
}
