package database

import (
	"fmt"
	"math"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/workspace/pager"
)

// A table collects rows up to its limits.
type table struct {
	Columns   []string           `json:"columns"`
	Rows      [][]jsontext.Value `json:"rows"`
	Truncated bool               `json:"truncated,omitzero"`
	limit     int
	maxBytes  int
	// replyTo, if set, is the call to whose budget the rows keep.
	replyTo *wicket.Call
	// forCSV says that the rows go to a CSV file, and not to a reader of JSON.
	forCSV bool

	bytes  int
	budget *pager.Budget
}

// allRows returns a table that only its size limits.
func allRows(maxBytes int) *table { return &table{limit: math.MaxInt, maxBytes: maxBytes} }

// start empties the table for the rows of another statement.
func (t *table) start(columns []string) {
	*t = table{Columns: columns, limit: t.limit, maxBytes: t.maxBytes, replyTo: t.replyTo, forCSV: t.forCSV}
	if t.replyTo != nil {
		t.budget = pager.For(t.replyTo)
		t.budget.Spend(columns)
	}
}

// add takes a row whose cells come from cell, and reports whether there was room.
func (t *table) add(cell func(column int) jsontext.Value) bool {
	t.Truncated = t.Truncated || len(t.Rows) == t.limit
	if t.Truncated {
		return false
	}
	row := make([]jsontext.Value, len(t.Columns))
	for i := range row {
		row[i] = cell(i)
		t.bytes += len(row[i]) + 1
		if t.bytes > t.maxBytes {
			t.Truncated = true
			return false
		}
	}
	t.Truncated = !t.take(row)
	if !t.Truncated {
		t.Rows = append(t.Rows, row)
	}
	return !t.Truncated
}

// take lets in the first row whatever the budget, so that paging with OFFSET gets further.
// A value can be megabytes long, though, and a row with one must be asked for in full detail.
func (t *table) take(row []jsontext.Value) bool {
	const largestFirstRow = 32 << 10
	switch {
	case t.budget == nil:
		return true
	case len(t.Rows) == 0 && t.bytes <= largestFirstRow:
		t.budget.Spend(row)
		return true
	}
	return t.budget.Take(row)
}

func (t *table) note() string {
	switch {
	case !t.Truncated:
		return ""
	case t.budget != nil && (t.budget.Exceeded() || t.bytes > t.maxBytes):
		const note = "cut after %d rows to stay short, and there are more; select less, or set detail to full"
		return fmt.Sprintf(note, len(t.Rows))
	case t.bytes > t.maxBytes:
		const note = "cut after %d rows, at %d MiB; select less, or part of a long value with substr"
		return fmt.Sprintf(note, len(t.Rows), t.maxBytes>>20)
	}
	const note = "cut after %d rows, and there are more; raise limit (up to %d) or page with OFFSET"
	return fmt.Sprintf(note, len(t.Rows), maxRows)
}

// scan decodes row i into the given pointers.
func (t *table) scan(i int, into ...any) error {
	for column, target := range into {
		if err := json.Unmarshal(t.Rows[i][column], target); err != nil {
			return err
		}
	}
	return nil
}
