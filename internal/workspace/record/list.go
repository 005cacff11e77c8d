package record

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/workspace/fulltext"
	"wicket.example/wicket/internal/workspace/pager"
)

const (
	maxRows = 1000
)

// A Where is conditions on a table's rows, all of which must hold.
type Where struct {
	conditions []string
	Args       []any
	// facets repeats those conditions that the full-text index can apply itself.
	facets [][]string
	// narrow says that the caller gave a filter, which few rows may pass.
	narrow bool
	// date is the SQL expression that since and until test, if that is not the time of the last change.
	date string
}

// DatedBy returns no conditions yet, for rows whose since and until test an SQL expression.
func DatedBy(expression string) Where { return Where{date: expression} }

// And returns w with one more condition.
func (w Where) And(condition string, args ...any) Where {
	w.conditions, w.Args = append(slices.Clip(w.conditions), condition), append(slices.Clip(w.Args), args...)
	return w
}

// Only is like And for a condition that the caller asked for.
func (w Where) Only(condition string, args ...any) Where {
	w.narrow = true
	return w.And(condition, args...)
}

// Is returns w confined to rows whose column has the value, unless that is
// empty. The rows' search entries must have the column as a facet.
func (w Where) Is(column, value string) Where {
	if value == "" {
		return w
	}
	return w.Only(column+" = ?", value).facet(column, value)
}

func (w Where) facet(field string, values ...string) Where {
	group := make([]string, len(values))
	for i, value := range values {
		group[i] = fulltext.Facet(field, value)
	}
	w.facets = append(slices.Clip(w.facets), group)
	return w
}

// SQL returns the conditions as one.
func (w Where) SQL() string { return cmp.Or(strings.Join(w.conditions, " AND "), "TRUE") }

// Facets returns the facets of a record's search entries: its project, its tags,
// and the given pairs of a column and its value.
func (h *Head) Facets(pairs ...string) (facets []string) {
	pairs = append(pairs, "project", h.Project)
	for _, tag := range h.Tags {
		pairs = append(pairs, "tag", tag)
	}
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			facets = append(facets, fulltext.Facet(pair[0], pair[1]))
		}
	}
	return facets
}

// A Filter is the parameters that narrow any list or search.
type Filter struct {
	ProjectKey string   `json:"projectKey,omitzero" alias:"projectId,project" jsonschema:"only this project and its subprojects"`
	Tags       []string `json:"tags,omitzero" alias:"tag" jsonschema:"only those with all of these tags"`
	Since      Lookback `json:"since,omitzero" jsonschema:"only those from then on: an ISO 8601 date or time, or one such as 7d or last week"`
	Until      Lookback `json:"until,omitzero" jsonschema:"only those up to then, given likewise"`
}

// Where returns the filter's conditions on records that are not deleted.
func (f Filter) Where(s *Space) (Where, error) { return f.Narrow(s, Where{}.And("deleted = 0")) }

// Narrow returns w with the filter's conditions.
func (f Filter) Narrow(s *Space, w Where) (Where, error) {
	if strings.TrimSpace(f.ProjectKey) != "" {
		family, err := s.Family(f.ProjectKey)
		if err != nil {
			return w, err
		}
		if len(family) == 1 {
			w = w.Is("project", family[0])
		} else {
			w = w.Only("project IN (?)", family).facet("project", family...)
		}
	}
	tags, err := cleanTags(f.Tags)
	for _, tag := range tags {
		// A tag holds no comma, so within commas it can only match a whole item.
		quoted, _ := json.Marshal(tag)
		const items = `',' || substr(tags, 2, length(tags) - 2) || ','`
		w = w.Only(`replace(`+items+`, ?, '') <> `+items, ","+string(quoted)+",").facet("tag", tag)
	}
	date := cmp.Or(w.date, "updated")
	if f.Since.Start > s.Now {
		s.Note("since is in the future")
	}
	if f.Since.Start != 0 {
		w = w.Only(date+" >= ?", int64(f.Since.Start))
	}
	if f.Until.End != 0 {
		w = w.Only(date+" <= ?", int64(f.Until.End))
	}
	return w, err
}

// A Page is the parameters that pick one page of rows.
type Page struct {
	Limit  int    `json:"limit,omitzero" alias:"topK" jsonschema:"the most rows to return"`
	Cursor string `json:"cursor,omitzero" jsonschema:"next, from the reply before"`
}

// Bounds returns the limit, or the given default, and the cursor's number.
func (p Page) Bounds(usual int) (limit int, cursor int64, err error) {
	if p.Limit < 0 {
		return 0, 0, wicket.Errorf(wicket.Invalid, "limit: must be 1 or more")
	}
	cursor, err = Cursor(p.Cursor)
	return min(cmp.Or(p.Limit, usual), maxRows), cursor, err
}

// Cursor returns the number in a cursor, or 0 for none.
func Cursor(cursor string) (int64, error) {
	n, err := strconv.ParseUint(cmp.Or(cursor, "0"), 10, 48)
	if err != nil {
		return 0, wicket.Errorf(wicket.Invalid, "cursor: %.40q is not a next from an earlier reply", cursor)
	}
	return int64(n), nil
}

// A Listing is the parameters of every list command.
type Listing struct {
	Filter
	Deleted bool `json:"deleted,omitzero" jsonschema:"list the deleted ones instead"`
	Page
}

// Where returns the listing's conditions.
func (l Listing) Where(s *Space) (Where, error) {
	if l.Deleted {
		return l.Narrow(s, Where{}.And("deleted > 0"))
	}
	return l.Filter.Where(s)
}

// List replies with a page of the records that meet the conditions, newest
// first. Writes between pages make it neither skip nor repeat a record.
// If complete is not nil, it fills in the fields that are not stored.
func (t *Table[T, R]) List(s *Space, where Where, page Page, complete func(*Space, []T) error) (*wicket.Result, error) {
	limit, before, err := page.Bounds(20)
	if err != nil {
		return nil, err
	}
	if before > 0 {
		where = where.And("id < ?", before)
	}
	rows, err := t.Select(s, where.SQL()+` ORDER BY id DESC LIMIT ?`, append(where.Args, limit+1)...)
	if err == nil && complete != nil && s.Detail != wicket.Minimal {
		err = complete(s, rows)
	}
	if err != nil {
		return nil, err
	}
	return Rows(s, len(rows), limit,
		func(i int) T { return Show[T, R](rows[i], View{Detail: s.Detail}) },
		func(last int) int64 { return R(&rows[last]).head().ID }), nil
}

// Rows replies with as many of n rows as the limit and the call's budget allow, and at
// least one. If rows are left, after gives the cursor that follows the last one shown.
func Rows[T any](s *Space, n, limit int, row func(i int) T, after func(last int) int64) *wicket.Result {
	shown := pager.Rows(s.Budget(), min(n, limit), row)
	result := s.Reply(shown)
	if result.Count = new(len(shown)); len(shown) < n {
		result.Next = strconv.FormatInt(after(len(shown)-1), 10)
	}
	return result
}

// Window returns the items from an offset on: those that a page can show, and
// one more if there is one. It also returns the cursor function for [Rows].
func Window[T any](items []T, offset int64, limit int) ([]T, func(last int) int64) {
	items = items[min(int64(len(items)), offset):]
	return items[:min(len(items), limit+1)], func(last int) int64 { return offset + int64(last) + 1 }
}

// Some returns the first records in an order, and how many meet the conditions.
func (t *Table[T, R]) Some(s *Space, where Where, order string, limit int) (rows []T, total int, err error) {
	rows, err = t.Select(s, where.SQL()+` ORDER BY `+order+` LIMIT ?`, append(where.Args, limit)...)
	if total = len(rows); total == limit && err == nil {
		total, err = t.Count(s, where)
	}
	return rows, total, err
}
