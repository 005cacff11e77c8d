package record

import (
	"cmp"
	"strconv"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/workspace/pager"
)

// MaxRows bounds the rows of a page, and how far down their results a search and related go.
const MaxRows = 1000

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
	return min(cmp.Or(p.Limit, usual), MaxRows), cursor, err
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
func (l Listing) Where(s *Space) (Where, error) { return l.Narrow(s, Where{}.And(l.State())) }

// State returns the condition that picks the deleted records, or else the others.
func (l Listing) State() string {
	if l.Deleted {
		return "deleted > 0"
	}
	return "deleted = 0"
}

// List replies with a page of the records that meet the conditions, newest
// first. Writes between pages make it neither skip nor repeat a record.
// If complete is not nil, it fills in the fields that are not stored.
func (t *Table[T, R]) List(
	s *Space, where Where, page Page, complete func(*Space, []T) error,
) (*wicket.Result, error) {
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
	result.Count = new(len(shown))
	if len(shown) < n {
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
	total = len(rows)
	if total == limit && err == nil {
		total, err = t.Count(s, where)
	}
	return rows, total, err
}
