package files

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/filetx"
	"wicket.example/wicket/internal/storage/textfile"
	"wicket.example/wicket/internal/workspace/pager"
)

type searchParams struct {
	Query      string `json:"query" alias:"pattern,text"`
	Regex      bool   `json:"regex,omitzero" alias:"regexp,isRegex" jsonschema:"the query is a regular expression"`
	IgnoreCase bool   `json:"ignoreCase,omitzero" alias:"caseInsensitive"`
	selection
	Context  int               `json:"context,omitzero" jsonschema:"lines to show on each side"`
	Limit    int               `json:"limit,omitzero" jsonschema:"50 by default"`
	Cursor   string            `json:"cursor,omitzero"`
	Encoding textfile.Encoding `json:"encoding,omitzero" jsonschema:"of the files, such as shift_jis; UTF-8 by default"`
}

// A found is a row of search.
type found struct {
	Path   string   `json:"path"`
	Line   int      `json:"line,omitzero"`
	Before []string `json:"before,omitzero"`
	Text   string   `json:"text,omitzero"`
	After  []string `json:"after,omitzero"`
	place  place
}

const (
	maxContext = 20
	maxMatches = 5000
	batchSize  = 128 // files that are searched at once, before the limit is checked
)

// A tally counts rows and the bytes of their texts. That is less than they
// take in a reply, so a search that stops by it has more than a page.
type tally struct{ rows, bytes atomic.Int64 }

func (t *tally) add(row found) {
	size := len(row.Path) + len(row.Text)
	for _, line := range slices.Concat(row.Before, row.After) {
		size += len(line)
	}
	t.rows.Add(1)
	t.bytes.Add(int64(size))
}

// overflows reports whether rows are more than a page, which holds at least one.
func (s *searcher) overflows(t *tally) bool {
	rows := t.rows.Load()
	return rows > int64(s.Limit) || rows > 1 && t.bytes.Load() > int64(s.pageBytes)
}

// A searcher holds the state of one search.
type searcher struct {
	*view
	*matcher
	searchParams
	fromPath  string
	fromLine  int
	readers   []textReader // one for each goroutine
	room      *pager.Budget
	pageBytes int // the most that room can hold
	rows      []found
	found     tally // of rows, and of those that the batch in progress has so far
	skipped   skipped
	// loose is tried on each file while nothing matches exactly. It is nil in the second, loose search.
	loose        *matcher
	matchesLoose atomic.Bool
}

// skipped lists the files that were not searched, by cause.
type skipped struct{ unreadable, misencoded, binary []string }

func (s *skipped) add(name string, cause error) {
	_, misencoded := errors.AsType[*textfile.EncodingError](cause)
	switch {
	case cause == nil || filetx.Missing(cause):
	case misencoded:
		s.misencoded = append(s.misencoded, name)
	case errors.Is(cause, errBinary):
		s.binary = append(s.binary, name)
	default:
		s.unreadable = append(s.unreadable, name)
	}
}

func (v *view) search(ctx context.Context, p searchParams) (list wicket.List[found], err error) {
	if v.hidesContent {
		return list, heldBack("get")
	}
	if err := checkEncoding(p.Encoding); err != nil {
		return list, err
	}
	exact, err := newMatcher(p.Query, p.Regex, p.IgnoreCase)
	if err != nil {
		return list, err
	}
	s := &searcher{view: v, searchParams: p, matcher: exact, loose: looseMatcher(p.Query, p.Regex)}
	list, err = s.run(ctx)
	if err == nil && len(list.Items) == 0 && s.matchesLoose.Load() {
		s = &searcher{view: v, searchParams: p, matcher: s.loose}
		list, err = s.run(ctx)
		const note = "nothing matches exactly; these match in another letter case, or with characters that look alike"
		list.Note = joinNotes(note, list.Note)
	}
	return list, err
}

func (s *searcher) run(ctx context.Context) (list wicket.List[found], err error) {
	s.readers = make([]textReader, min(runtime.GOMAXPROCS(0), 8))
	w, err := s.prepare()
	if err != nil {
		return list, err
	}
	var batch []place
	err = w.walk(ctx, func(at place, entry fs.DirEntry) error {
		if !entry.Type().IsRegular() {
			return nil
		}
		batch = append(batch, at)
		if len(batch) == batchSize {
			s.searchAll(ctx, batch)
			batch = batch[:0]
		}
		if s.overflows(&s.found) {
			return fs.SkipAll
		}
		return ctx.Err()
	})
	s.searchAll(ctx, batch)
	list.Note = joinNotes(s.note(), w.note())
	s.room.Spend(list.Note)
	list.Items = pager.Rows(s.room, min(len(s.rows), s.Limit), func(i int) found { return s.rows[i] })
	if rest := s.rows[len(list.Items):]; len(rest) > 0 {
		list.Next = fmt.Sprintf("%d:%s", rest[0].Line, rest[0].place.path)
	}
	return list, cmp.Or(err, ctx.Err())
}

func (s *searcher) prepare() (w *walker, err error) {
	s.room = s.listBudget(s.Limit)
	s.pageBytes = s.room.Left()
	if s.Limit, err = pageSize(s.Limit, 50, maxMatches); err != nil {
		return nil, err
	}
	if s.Context < 0 || s.Context > maxContext {
		return nil, wicket.Errorf(wicket.Invalid, "context: must be between 0 and %d", maxContext)
	}
	if s.Cursor != "" {
		var line string
		line, s.fromPath, _ = strings.Cut(s.Cursor, ":")
		if s.fromLine, err = strconv.Atoi(line); err != nil {
			return nil, wicket.Errorf(wicket.Invalid, "cursor: is not one that search gave")
		}
	}
	w, err = s.walker(s.selection)
	if err == nil && w.single != nil {
		_, err = s.resolve(s.Path, read)
	}
	if err != nil {
		return nil, err
	}
	w.from = s.fromPath
	return w, nil
}

// searchAll searches files in parallel and in order, until it has more than a page.
func (s *searcher) searchAll(ctx context.Context, files []place) {
	rows := make([][]found, len(files))
	failures := make([]error, len(files))
	var all sync.WaitGroup
	var taken atomic.Int64
	for worker := range s.readers {
		all.Go(func() {
			reader := &s.readers[worker]
			defer reader.close()
			for ctx.Err() == nil && !s.overflows(&s.found) {
				i := int(taken.Add(1)) - 1
				if i >= len(files) {
					return
				}
				rows[i], failures[i] = s.searchFile(ctx, reader, files[i])
			}
		})
	}
	all.Wait()
	for i, at := range files {
		s.skipped.add(s.show(at), failures[i])
		s.rows = append(s.rows, rows[i]...)
	}
}

func (s *searcher) searchFile(ctx context.Context, reader *textReader, at place) (rows []found, err error) {
	if s.guard.refuses(at, read) != "" {
		return nil, fs.ErrPermission
	}
	text, err := reader.read(at, s.Encoding)
	if err != nil {
		return nil, err
	}
	var own tally
	for m := range s.matches(text, &reader.lowered) {
		if at.path == s.fromPath && m.number < s.fromLine {
			continue
		}
		row := found{Path: s.show(at), place: at}
		minimal := s.call.Detail == wicket.Minimal
		if !minimal {
			row.Line = m.number
			row.Text = s.clip(text[m.start:m.end], m.column)
			row.Before, row.After = s.around(text, m)
		}
		rows = append(rows, row)
		s.found.add(row)
		// Only this file's own rows may end it early: the others may be from later files.
		own.add(row)
		if minimal || s.overflows(&own) || ctx.Err() != nil {
			break
		}
	}
	if s.loose != nil && s.found.rows.Load() == 0 && !s.matchesLoose.Load() {
		for range s.loose.matches(text, &reader.lowered) {
			s.matchesLoose.Store(true)
			break
		}
	}
	return rows, nil
}

func (s *searcher) around(text []byte, m match) (before, after []string) {
	for head := text[:m.start]; len(head) > 0 && len(before) < s.Context; {
		start := bytes.LastIndexByte(head[:len(head)-1], '\n') + 1
		before = slices.Insert(before, 0, s.clip(head[start:], 0))
		head = head[:start]
	}
	for line := range bytes.Lines(skipLines(text[m.end:], 1)) {
		if len(after) == s.Context {
			break
		}
		after = append(after, s.clip(line, 0))
	}
	return before, after
}

// clip returns the part of a long line around a column.
func (s *searcher) clip(line []byte, column int) string {
	width := 240
	if s.call.Detail == wicket.Full {
		width = 2000
	}
	line = bytes.TrimRight(line, "\r\n")
	start := max(0, min(column-width/4, len(line)-width))
	end := min(len(line), start+width)
	shown := strings.ToValidUTF8(string(line[start:end]), "") // This drops a character that is cut.
	if start > 0 {
		shown = "…" + shown
	}
	if end < len(line) {
		shown += "…"
	}
	return shown
}

// note says what was not searched and, if nothing was found, what could find more.
func (s *searcher) note() string {
	notes := []string{noteOn("not searched, being guarded, unreadable or too large: ", s.skipped.unreadable)}
	if names := s.skipped.misencoded; names != nil {
		const note = "not searched, not being %s: %s; set encoding for those"
		notes = append(notes, fmt.Sprintf(note, s.Encoding, some(names)))
	}
	if names := s.skipped.binary; names != nil {
		notes = append(notes, fmt.Sprintf("not searched, being binary: %d, such as %s", len(names), names[0]))
	}
	if len(s.rows) == 0 {
		if !s.Regex && strings.ContainsAny(s.Query, `|\^$*+[`) {
			notes = append(notes, "the query was taken as plain text, since regex is not set")
		}
		if !s.Ignored {
			notes = append(notes, ignoredHint)
		}
	}
	return joinNotes(notes...)
}
