package store

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/whatsapp/internal/words"
)

// conditions are the parts of a WHERE clause, with their arguments.
type conditions struct {
	parts []string
	args  []any
}

func (c *conditions) add(part string, args ...any) {
	c.parts = append(c.parts, part)
	c.args = append(c.args, args...)
}

func (c conditions) String() string {
	return " WHERE " + cmp.Or(strings.Join(c.parts, " AND "), "1")
}

// The index also holds a term for each message's chat and sender, and for its kind unless that is text.
// No word starts with an underscore.
func chatTerm(id PartyID) string   { return "_c" + strconv.FormatInt(int64(id), 36) }
func senderTerm(id PartyID) string { return "_s" + strconv.FormatInt(int64(id), 36) }
func kindTerm(kind Kind) string    { return "_" + string(kind) }

// reindex brings the index up to date with the transaction's changes.
// It goes in order of id and writes nothing else, or FTS5 would make a segment of each row.
func (tx *Tx) reindex() {
	slices.Sort(tx.stale)
	fields := func(m *Message) []any {
		return []any{&m.ID, &m.Chat, &m.Sender, &m.Kind, &m.Text, &m.Name, &m.Transcript}
	}
	for batch := range slices.Chunk(slices.Compact(tx.stale), 1000) {
		list := make([]string, len(batch))
		for i, id := range batch {
			list[i] = strconv.FormatInt(int64(id), 10)
		}
		ids := "[" + strings.Join(list, ",") + "]"
		const among = ` IN (SELECT value FROM json_each(?))`
		for _, id := range column[ID](tx, `SELECT id FROM search_docsize WHERE id`+among, ids) {
			tx.exec(`DELETE FROM search WHERE rowid = ?`, id)
		}
		for _, m := range rows(tx, fields, `SELECT id, chat, sender, kind, text, file_name,
			(SELECT text FROM transcripts WHERE message = id) FROM messages WHERE id`+among+` ORDER BY id`, ids) {
			terms := append(words.Terms(m.Content()+" "+m.Name), chatTerm(m.Chat), senderTerm(m.Sender))
			if m.Kind != Text {
				terms = append(terms, kindTerm(m.Kind))
			}
			tx.exec(`INSERT INTO search (rowid, terms) VALUES (?, ?)`, m.ID, strings.Join(terms, " "))
		}
	}
}

// A Filter selects messages. Its zero value selects all.
type Filter struct {
	Query        words.Query
	Chat, Sender PartyID
	Kinds        []Kind
	// From is the lowest id, and Until, unless it is 0, the first that is too high.
	From, Until ID
	// Mark is a kind of mark that a message must have, with a value that starts with MarkValue.
	Mark, MarkValue string
	// Wordless selects the recordings in which no speech was found.
	Wordless bool
}

const maxWords = 64

// ParseQuery returns the words of a query, and fails if a text that is not empty has none, or too many.
func (tx *Tx) ParseQuery(text string) words.Query {
	query := words.Split(text)
	if text != "" && query == nil || len(query) > maxWords {
		tx.Fail(wicket.Errorf(wicket.Invalid, "query: needs from 1 to %d words", maxWords))
	}
	return query
}

// source returns the FROM and WHERE clauses for the messages m that the filter selects, and the column
// by which they are cheap to order. match is the expression for its query.
func (f Filter) source(match string) (clauses, id string, args []any) {
	var where conditions
	clauses, id = ` FROM messages m`, "m.id"
	if f.Query != nil {
		clauses, id = ` FROM search CROSS JOIN messages m ON m.id = search.rowid`, "search.rowid"
		where.add(`search MATCH ?`, match+f.terms())
	}
	where.add(id+` >= ? AND `+id+` < ?`, f.From, cmp.Or(f.Until, 1<<62))
	if f.Chat != 0 {
		where.add(`m.chat = ?`, f.Chat)
	}
	if f.Sender != 0 {
		where.add(`m.sender = ?`, f.Sender)
	}
	if f.Kinds != nil {
		kinds := make([]any, len(f.Kinds))
		for i, kind := range f.Kinds {
			kinds[i] = kind
		}
		where.add(`m.kind IN (?`+strings.Repeat(", ?", len(kinds)-1)+`)`, kinds...)
		if !slices.Contains(f.Kinds, Text) {
			where.add(`m.kind <> 'text'`) // so that the partial index serves
		}
	}
	if f.Mark != "" {
		where.add(`m.key <> '' AND (m.chat, m.key) IN
			(SELECT chat, key FROM marks WHERE kind = ? AND value <> '' AND instr(value, ?) = 1)`, f.Mark, f.MarkValue)
	}
	if f.Wordless {
		where.add(`m.id IN (SELECT message FROM transcripts WHERE text = '')`)
	}
	return clauses + where.String(), id, where.args
}

// terms returns the part of the filter that the index can apply by itself.
func (f Filter) terms() (expression string) {
	if f.Chat != 0 {
		expression += " AND " + chatTerm(f.Chat)
	}
	if f.Sender != 0 {
		expression += " AND " + senderTerm(f.Sender)
	}
	if len(f.Kinds) == 1 && f.Kinds[0] != Text {
		expression += " AND " + kindTerm(f.Kinds[0])
	}
	return expression
}

// List returns the newest messages that a filter selects, or the oldest, in that order.
func (tx *Tx) List(f Filter, oldest bool, limit int) []Message {
	clauses, order, args := f.source(f.Query.Loose())
	if !oldest {
		order += " DESC"
	}
	query := `SELECT ` + messageColumns + clauses + ` ORDER BY ` + order + ` LIMIT ?`
	return rows(tx, (*Message).fields, query, append(args, limit)...)
}

// Ranked is how many of the newest matches a search ranks. It keeps a common word as quick as a rare one.
const Ranked = 200

// Search returns the messages that have all of a filter's words, best first, and whether older ones match too.
func (tx *Tx) Search(f Filter) (ids []ID, more bool) {
	const page = 20
	hits, exact := tx.newestHits(f, f.Query.Loose())
	more = len(hits) == Ranked
	if more && exact < page { // other forms of the words may have crowded out the words themselves
		f.Until = hits[Ranked-1].id
		older, _ := tx.newestHits(f, f.Query.Exact())
		hits = append(hits, older...)
	}
	slices.SortStableFunc(hits, func(a, b hit) int { return cmp.Compare(b.score, a.score) })
	for _, h := range hits {
		ids = append(ids, h.id)
	}
	return ids, more
}

type hit struct {
	id    ID
	text  string
	score float64
}

// newestHits scores the newest matches of an expression, and counts those that have each word exactly.
func (tx *Tx) newestHits(f Filter, match string) (hits []hit, exact int) {
	const text = `concat_ws(' ', m.text, m.file_name,
		iif(m.kind = 'text', '', (SELECT text FROM transcripts WHERE message = m.id)))`
	clauses, id, args := f.source(match)
	fields := func(h *hit) []any { return []any{&h.id, &h.text} }
	hits = rows(tx, fields, `SELECT m.id, `+text+clauses+` ORDER BY `+id+` DESC LIMIT ?`, append(args, Ranked)...)
	for i := range hits {
		score, isExact := f.Query.Score(hits[i].text)
		hits[i].score = score
		if isExact {
			exact++
		}
	}
	return hits, exact
}
