package sheet

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"wicket.example/wicket"
)

func (o Options) named() bool { return o.Header == nil || *o.Header }

// findTable works out the delimiter, where the table starts, and its columns' names.
func (s *Sheet) findTable(options Options) error {
	if (options.Skip != nil && *options.Skip < 0) || (options.Footer != nil && *options.Footer < 0) {
		return wicket.Errorf(wicket.Invalid, "skip and footer cannot be negative")
	}
	given := options.Delimiter
	first, _, _ := bytes.Cut(s.text, []byte("\n"))
	if declared, ok := strings.CutPrefix(strings.Trim(string(first), "\"\r"), "sep="); ok { // as Excel writes it
		given = cmp.Or(given, declared)
		s.skip(1)
	}
	if options.Skip != nil {
		s.skip(*options.Skip)
	}
	if err := s.chooseDelimiter(given); err != nil {
		return err
	}
	head, err := s.head()
	if len(head) == 0 {
		return cmp.Or[error](err, wicket.Errorf(wicket.Invalid, "the file is empty"))
	}
	if given == "" && s.delimiter == ',' && cutsValues(head) {
		if len(head[0].cells) > 1 {
			s.note("commas were taken to part columns; if they are in values, set delimiter to a semicolon")
		} else {
			s.note("the file was read as one column; if it has more, set delimiter")
			s.delimiter = wholeLines
			head, _ = s.head() // a fault in it comes up again in the survey
		}
	}
	top := 0
	if options.Skip == nil && options.named() {
		top = headerAmong(head)
		if s.delimiter == wholeLines { // the name stands right above the first value
			top = max(0, slices.IndexFunc(head, holdsValues)-1)
		}
	}
	if top > 0 {
		s.note("what is above line %d was taken for a title, and left out (skip decides)", head[top].line)
	}
	if err := s.nameColumns(head[top], options.named()); err != nil {
		return err
	}
	if below := head[top+1:]; options.Skip == nil && options.named() && startsWithUnits(below) {
		s.firstLine = below[0].line + 1
		s.note("line %d was taken for a row of units, and left out (skip decides)", below[0].line)
	}
	return nil
}

// startsWithUnits reports whether the first row has only a few letters or signs, each above a column of values.
func startsWithUnits(rows []record) bool {
	const longestUnit = 6
	if len(rows) < 3 || rows[1].filled() < 2 {
		return false
	}
	found := false
	for place := range rows[0].cells {
		unit := rows[0].cell(place)
		if unit == "" || unit == "-" { // a column that has none
			continue
		}
		aboveValues := isValue(rows[1].cell(place)) && isValue(rows[2].cell(place))
		isUnit := !isBlank(unit) && !strings.ContainsFunc(unit, isDigit) && utf8.RuneCountInString(unit) <= longestUnit
		if !aboveValues || !isUnit {
			return false
		}
		found = true
	}
	return found
}

// wholeLines is a delimiter that no text holds: the ASCII unit separator.
const wholeLines = '\x1f'

// chooseDelimiter takes the given one, or the one that cuts most of the first rows into the same number of cells.
func (s *Sheet) chooseDelimiter(given string) error {
	given = strings.NewReplacer(`\t`, "\t", "tab", "\t").Replace(given)
	if given != "" {
		s.delimiter, _ = utf8.DecodeRuneInString(given)
		if given != string(s.delimiter) || strings.ContainsAny(given, "\"\r\n\x00\ufffd") {
			return wicket.Errorf(wicket.Invalid, "delimiter: must be one character, and no quote or line end")
		}
		return nil
	}
	s.delimiter = ','
	var most int
	for _, delimiter := range "\t;|," { // among equals, a comma is the likeliest to be part of a value
		sample := source{text: s.text[:min(len(s.text), 64<<10)], delimiter: delimiter}
		widths := map[int]int{}
		_ = sample.records(func(r record) error { // what it reads before a fault still counts
			widths[len(r.cells)]++
			return nil
		})
		for width, rows := range widths {
			if width > 1 && rows > most && 2*rows >= widths[1] {
				s.delimiter = delimiter
				most = rows
			}
		}
	}
	return nil
}

// head returns the first records, up to any fault.
func (s *Sheet) head() (head []record, err error) {
	const most = 100
	err = s.records(func(r record) error {
		head = append(head, record{r.line, slices.Clone(r.cells)})
		if len(head) == most {
			return errEnough
		}
		return nil
	})
	return head, err
}

// cutsValues reports whether the comma, as a delimiter, does nothing but cut numbers such as 1,50, or dates, apart.
func cutsValues(head []record) bool {
	cuts := false
	for _, r := range head {
		if len(r.cells) == 1 {
			continue
		}
		line := strings.TrimSpace(strings.Join(r.cells, ","))
		whole := parseAmount(line)
		day, isDate := parseDate(line)
		isDate = isDate && monthOf(day.parts[0]) != 0 && !allDigits(day.parts[0]) && len(r.cells) == 2
		if whole.number(point) == "" && whole.number(comma) == "" && !isDate {
			return false
		}
		cuts = true
	}
	return cuts
}

// headerAmong returns which of the first records names the columns. Above it
// may stand a title, and the details of an export, such as "Account: 123".
func headerAmong(head []record) int {
	const maxTitleLines, maxDetailLines = 10, 40
	top := slices.IndexFunc(head, func(r record) bool {
		_, place := r.label()
		return r.filled() > 1 || place > 0
	})
	if top < 0 || top > maxTitleLines {
		return 0
	}
	widest := head[top].filled()
	for i := top + 1; i < min(len(head)-1, maxDetailLines); i++ {
		r := head[i]
		afterGap := r.line > head[i-1].line+1
		standsOut := r.filled() >= 2*widest || (r.filled() > widest && (widest <= 2 || afterGap))
		standsOut = standsOut || (afterGap && r.filled() == widest && holdsValues(head[top]))
		// A row of data that lacks its numbers is no header, so the rows above must not be a table already.
		above := head[i-1].filled() > 2 && holdsValues(head[i-1]) && !afterGap
		if standsOut && !above && !holdsValues(r) && holdsValues(head[i+1]) && len(head[i+1].cells) >= r.filled() {
			return i
		}
		widest = max(widest, r.filled())
	}
	return top
}

// holdsValues reports whether a record has a number, a date or a word for no value.
func holdsValues(r record) bool {
	return slices.ContainsFunc(r.cells, func(text string) bool { return isValue(strings.TrimSpace(text)) })
}

func isValue(text string) bool {
	_, isDate := parseDate(text)
	return isDate || isBlank(text) || parseAmount(text).isNumeric()
}

func (s *Sheet) nameColumns(header record, named bool) error {
	if len(header.cells) > maxColumns {
		return wicket.Errorf(wicket.TooLarge, "the file has over %d columns", maxColumns)
	}
	if named {
		s.firstLine = header.line + 1
	}
	values := 0
	taken := map[string]bool{}
	for place := range header.cells {
		text, _ := literal(header.cell(place))
		if isValue(text) {
			values++
		}
		column := Column{Name: norm.NFC.String(strings.Join(strings.Fields(text), " ")), place: place}
		column.unnamed = !named || column.Name == ""
		if column.unnamed {
			column.Name = fmt.Sprint("column", place+1)
		}
		for taken[strings.ToLower(column.Name)] {
			column.Name += fmt.Sprint("_", place+1)
		}
		taken[strings.ToLower(column.Name)] = true
		s.Columns = append(s.Columns, column)
	}
	if named && values > 0 {
		s.note("line %d names the columns, though it has numbers or dates; set header to false if it is data",
			header.line)
	}
	return nil
}
