// Package sheet reads CSV as banks, shops and spreadsheets export it, as a table whose columns have types.
//
// A value is either kept as it is written, or its column gets a note that shows how it was read.
package sheet

import (
	"cmp"
	"fmt"
	"strings"

	"wicket.example/wicket/internal/storage/textfile"
)

// Limits on a file.
const (
	MaxBytes   = 32 << 20
	maxRow     = 1 << 20
	maxColumns = 1000
)

// Options decide what a file leaves open. They are parameters of a command.
type Options struct {
	Delimiter string            `json:"delimiter,omitzero" alias:"separator,sep" jsonschema:"one character; by default told from the file"`
	Header    *bool             `json:"header,omitzero" jsonschema:"false if the first row is data"`
	Skip      *int              `json:"skip,omitzero" alias:"skipRows" jsonschema:"lines above the table; by default told from the file"`
	Footer    *int              `json:"footer,omitzero" alias:"skipFooter" jsonschema:"rows below the table, such as totals; by default told from the file"`
	Decimal   string            `json:"decimal,omitzero" enum:"point,comma" jsonschema:"by default told from the numbers"`
	Dates     string            `json:"dates,omitzero" alias:"dateOrder" enum:"dmy,mdy,ymd,serial" jsonschema:"the order of day, month and year, or a spreadsheet's day numbers; by default told from the dates"`
	Text      []string          `json:"text,omitzero" jsonschema:"columns to keep as they are written"`
	Numbers   []string          `json:"numbers,omitzero" jsonschema:"columns to read as numbers, though they look like codes or versions"`
	Encoding  textfile.Encoding `json:"encoding,omitzero" jsonschema:"such as windows-1252 or shift_jis; UTF-8 by default"`
}

// A Sheet is a file that has been checked from end to end.
type Sheet struct {
	Columns []Column
	Rows    int

	source
	notes []string
	// unnoted are the columns for whose notes there was no room.
	unnoted []string
}

// Read checks a file and works out its columns. If the rows are for a table that exists,
// existing has those of its columns that hold text or numbers, by their names in lower case.
func Read(data []byte, options Options, existing map[string]Type) (*Sheet, error) {
	s := &Sheet{}
	if err := s.decode(data, options.Encoding); err != nil {
		return nil, err
	}
	if err := s.findTable(options); err != nil {
		return nil, err
	}
	if err := s.survey(options); err != nil {
		return nil, err
	}
	return s, s.chooseTypes(options, existing)
}

// Each calls visit with every row. An empty cell is NULL, and a number or a date is as SQL writes it.
func (s *Sheet) Each(visit func(row []string) error) error {
	row := make([]string, len(s.Columns))
	return s.records(func(r record) error {
		for i := range s.Columns {
			row[i] = s.Columns[i].value(r.cell(s.Columns[i].place))
		}
		return visit(row)
	})
}

// Note says what was left out or interpreted.
func (s *Sheet) Note() string {
	note := strings.Join(s.notes, "; ")
	if s.unnoted != nil {
		note += "; such notes also apply to " + strings.Join(s.unnoted, ", ")
	}
	return note
}

func (s *Sheet) note(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}

// noteOn adds a note that starts with a column's name. Past the first notes, only the name is given.
func (s *Sheet) noteOn(c *Column, format string, args ...any) {
	const most = 20
	switch {
	case len(s.notes) < most:
		s.note("%s%s", c.Name, fmt.Sprintf(format, args...))
	case s.unnoted == nil || s.unnoted[len(s.unnoted)-1] != c.Name:
		s.unnoted = append(s.unnoted, c.Name)
	}
}

// A cell is an example that a note or an error can point to. The zero value stands for none.
type cell struct {
	line int
	text string
}

func (c cell) found() bool { return c.line != 0 }

// keep makes c the example, unless there is one already.
func (c *cell) keep(example cell) { *c = cmp.Or(*c, example) }

func (c cell) String() string { return fmt.Sprintf("line %d has %.40q", c.line, c.text) }
