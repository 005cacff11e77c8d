// Package sheet reads CSV as people and spreadsheets save it, as a table whose columns have types.
package sheet

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/textfile"
)

// Limits on a file.
const (
	MaxBytes   = 32 << 20
	maxRow     = 1 << 20
	maxColumns = 1000
)

// Options settle what a file leaves open. They are parameters of a command.
type Options struct {
	Delimiter string   `json:"delimiter,omitzero" alias:"separator,sep" jsonschema:"one character; by default told from the file"`
	Header    *bool    `json:"header,omitzero" jsonschema:"false if the first row is data"`
	Decimal   string   `json:"decimal,omitzero" enum:"point,comma" jsonschema:"by default told from the numbers"`
	Text      []string `json:"text,omitzero" jsonschema:"columns to keep as they are written, though they hold numbers"`
	Encoding  string   `json:"encoding,omitzero" enum:"utf-8,windows-1252"`
}

// A Sheet is a file that has been checked from end to end.
type Sheet struct {
	Columns []Column
	Rows    int
	// Notes say what was left out or interpreted.
	Notes []string

	text      []byte
	delimiter rune
	firstLine int // of the data
}

// Read checks a file and works out its columns.
func Read(data []byte, options Options) (*Sheet, error) {
	s := &Sheet{}
	if err := s.decode(data, options.Encoding); err != nil {
		return nil, err
	}
	if err := s.chooseDelimiter(options.Delimiter); err != nil {
		return nil, err
	}
	named := options.Header == nil || *options.Header
	if err := s.readHeader(named); err != nil {
		return nil, err
	}
	if err := s.survey(named); err != nil {
		return nil, err
	}
	return s, s.chooseTypes(options)
}

// Each calls visit with every row. An empty cell is NULL, and a number is as SQL writes it.
func (s *Sheet) Each(visit func(row []string) error) error {
	row := make([]string, len(s.Columns))
	return s.records(func(_ int, cells []string) error {
		for i, column := range s.Columns {
			if row[i] = ""; column.place < len(cells) {
				row[i] = column.value(cells[column.place])
			}
		}
		return visit(row)
	})
}

func (s *Sheet) note(format string, args ...any) {
	const most = 10
	if len(s.Notes) < most {
		s.Notes = append(s.Notes, fmt.Sprintf(format, args...))
	}
}

func (s *Sheet) decode(data []byte, encoding string) error {
	if len(data) > MaxBytes {
		return wicket.Errorf(wicket.TooLarge, "the file is larger than %d MiB", MaxBytes>>20).WithHint("split it, and set append")
	}
	if s.text = textfile.Decode(data); encoding == "windows-1252" {
		s.text, _ = charmap.Windows1252.NewDecoder().Bytes(data)
	}
	if !bytes.Contains(s.text, []byte("\n")) {
		s.text = bytes.ReplaceAll(s.text, []byte("\r"), []byte("\n"))
	}
	var number, rowStart, rowBytes, quotes int
	for line := range bytes.Lines(s.text) {
		if number++; quotes%2 == 0 {
			rowStart, rowBytes = number, 0
		}
		switch rowBytes, quotes = rowBytes+len(line), quotes+bytes.Count(line, []byte(`"`)); {
		case bytes.IndexByte(line, 0) >= 0:
			return wicket.Errorf(wicket.Invalid, "the file is not text").WithHint("save it as CSV")
		case !utf8.Valid(line):
			return wicket.Errorf(wicket.Invalid, "line %d is not UTF-8", number).WithHint("set encoding to windows-1252 if Excel saved it in a Western language, or save it as UTF-8")
		case rowBytes > maxRow:
			return wicket.Errorf(wicket.TooLarge, "the row at line %d is longer than %d MiB, or has an unpaired quote", rowStart, maxRow>>20)
		}
	}
	return nil
}

// chooseDelimiter takes the given one, that of Excel's line "sep=;", or the one
// that cuts most of the first rows into the same number of cells.
func (s *Sheet) chooseDelimiter(given string) error {
	first, _, _ := bytes.Cut(s.text, []byte("\n"))
	if named, ok := strings.CutPrefix(strings.Trim(string(first), "\"\r"), "sep="); ok {
		given, s.firstLine = cmp.Or(given, named), 2
	}
	if given = strings.NewReplacer(`\t`, "\t", "tab", "\t").Replace(given); given != "" {
		if s.delimiter, _ = utf8.DecodeRuneInString(given); given != string(s.delimiter) || strings.ContainsAny(given, "\"\r\n\x00\ufffd") {
			return wicket.Errorf(wicket.Invalid, "delimiter: must be one character, and no quote or line end")
		}
		return nil
	}
	s.delimiter = ','
	var most int
	for _, delimiter := range "\t;|," { // among equals, a comma is the likeliest to be part of a value
		sample, widths := Sheet{text: s.text[:min(len(s.text), 64<<10)], delimiter: delimiter}, map[int]int{}
		_ = sample.records(func(_ int, cells []string) error { widths[len(cells)]++; return nil })
		for width, rows := range widths {
			if width > 1 && rows > most && 2*rows >= widths[1] {
				s.delimiter, most = delimiter, rows
			}
		}
	}
	return nil
}

// records calls visit with each record from firstLine on that holds anything.
func (s *Sheet) records(visit func(line int, cells []string) error) error {
	r := csv.NewReader(bytes.NewReader(s.text))
	r.Comma, r.FieldsPerRecord, r.ReuseRecord, r.TrimLeadingSpace = s.delimiter, -1, true, s.delimiter != '\t'
	for {
		cells, err := r.Read()
		if fault, ok := errors.AsType[*csv.ParseError](err); ok {
			return wicket.Errorf(wicket.Invalid, "line %d: %v", fault.StartLine, fault.Err).WithHint(`a value with a quote goes in quotes, as in "5"" disk"`)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if line, _ := r.FieldPos(0); line >= s.firstLine && slices.ContainsFunc(cells, filled) {
			if err := visit(line, cells); err != nil {
				return err
			}
		}
	}
}

func filled(cell string) bool { return strings.TrimSpace(cell) != "" }

// readHeader names the columns. Lines of one cell above the first wider one are a title.
func (s *Sheet) readHeader(named bool) error {
	const maxTitleLines = 10
	var header []string
	var headerLine, above int
	found := errors.New("found")
	err := s.records(func(line int, cells []string) error {
		wide := slices.ContainsFunc(cells[1:], filled)
		if header == nil || wide {
			header, headerLine = slices.Clone(cells), line
		}
		if wide && above > 0 {
			s.note("what is above line %d was taken for a title, and left out", line)
		}
		if above++; wide || above > maxTitleLines || !named {
			return found
		}
		return nil
	})
	switch {
	case err != nil && !errors.Is(err, found):
		return err
	case header == nil:
		return wicket.Errorf(wicket.Invalid, "the file is empty")
	case len(header) > maxColumns:
		return wicket.Errorf(wicket.TooLarge, "the file has over %d columns", maxColumns)
	case named:
		s.firstLine = headerLine + 1
	}
	taken := map[string]bool{}
	for i, cell := range header {
		column := Column{Name: norm.NFC.String(strings.Join(strings.Fields(cell), " ")), place: i}
		if column.unnamed = !named || column.Name == ""; column.unnamed {
			column.Name = fmt.Sprint("column", i+1)
		}
		for taken[strings.ToLower(column.Name)] {
			column.Name += fmt.Sprint("_", i+1)
		}
		taken[strings.ToLower(column.Name)], s.Columns = true, append(s.Columns, column)
	}
	return nil
}

// survey goes through the rows, and drops the columns that have neither a name nor a value.
func (s *Sheet) survey(named bool) error {
	var short int
	err := s.records(func(line int, cells []string) error {
		if s.Rows++; len(cells) < len(s.Columns) {
			short = cmp.Or(short, line)
		}
		for i, cell := range cells {
			if cell = strings.TrimSpace(cell); cell != "" && i >= len(s.Columns) {
				return wicket.Errorf(wicket.Invalid, "line %d has more cells than the %d of the first row", line, len(s.Columns)).
					WithHint("a value that holds %q goes in quotes; or set delimiter", s.delimiter)
			} else if cell != "" {
				s.Columns[i].see(line, cell)
			}
		}
		if label := strings.Trim(cells[0], " :"); slices.ContainsFunc([]string{"total", "totals", "subtotal", "grand total", "sum"}, func(word string) bool { return strings.EqualFold(word, label) }) {
			s.note("line %d is labelled %s, and is a row like the others", line, label)
		}
		return nil
	})
	if short != 0 {
		s.note("rows with too few cells, such as line %d, end in NULLs", short)
	}
	s.Columns = slices.DeleteFunc(s.Columns, func(c Column) bool { return c.unnamed && c.numbers+c.amounts+c.blanks+c.others == 0 })
	if i := slices.IndexFunc(s.Columns, func(c Column) bool { return c.unnamed }); i >= 0 && named {
		s.note("the header has no name for %s; if it has two rows, the second is now data", s.Columns[i].Name)
	}
	return err
}
