package sheet

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"strings"
	"sync"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/textfile"
)

// A source is a file's text, and the part of it that counts.
type source struct {
	text      []byte
	delimiter rune
	skipped   int // lines that were cut from the start of text
	firstLine int
	endLine   int // the first line below the table, if there is one
}

// A record is a row of the file that holds anything. Its cells are valid until the next is read.
type record struct {
	line  int
	cells []string
}

// cell returns the text in a place without the spaces around it, or "" if the row is too short.
func (r record) cell(place int) string {
	if place >= len(r.cells) {
		return ""
	}
	return strings.TrimSpace(r.cells[place])
}

// filled counts the cells that hold anything.
func (r record) filled() (n int) {
	for place := range r.cells {
		if r.cell(place) != "" {
			n++
		}
	}
	return n
}

// label returns the first cell that holds anything, and its place.
func (r record) label() (text string, place int) {
	for place := range r.cells {
		if text := r.cell(place); text != "" {
			return text, place
		}
	}
	return "", 0
}

func (s *source) decode(data []byte, named textfile.Encoding) error {
	if len(data) > MaxBytes {
		return wicket.Errorf(wicket.TooLarge, "the file is larger than %d MiB", MaxBytes>>20).
			WithHint("split it, and set append")
	}
	if err := named.Validate(); err != nil {
		return wicket.Errorf(wicket.Invalid, "encoding: %v", err)
	}
	encoding := named.For(data)
	text, err := encoding.Decode(data)
	switch {
	case bytes.IndexByte(text, 0) >= 0, encoding == "" && bytes.IndexByte(data, 0) >= 0:
		return wicket.Errorf(wicket.Invalid, "the file holds NUL bytes, so it is not text").
			WithHint("save it as CSV; if it is UTF-16 without a byte order mark, set encoding to utf-16le")
	case err != nil:
		return wicket.Errorf(wicket.Invalid, "%v", err).
			WithHint("set encoding to the file's own, such as windows-1252, shift_jis or gbk")
	}
	s.text = quoteLiterals(withLineFeeds(bytes.TrimPrefix(text, []byte("\ufeff"))))
	return s.checkRowSizes()
}

// withLineFeeds turns each CR that ends a row by itself into LF.
func withLineFeeds(text []byte) []byte {
	if bytes.Count(text, []byte("\r")) == bytes.Count(text, []byte("\r\n")) {
		return text
	}
	text = bytes.Clone(text)
	quoted := false
	for i, b := range text {
		switch {
		case b == '"':
			quoted = !quoted
		case b == '\r' && !quoted && !bytes.HasPrefix(text[i+1:], []byte("\n")):
			text[i] = '\n'
		}
	}
	return text
}

// Exports write ="007" so that a spreadsheet keeps the zeros, and often without the quotes that CSV needs around it.
var bareLiteral = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)(^|[,;|\t])="([\w .+/:-]+)"`)
})

func quoteLiterals(text []byte) []byte {
	if !bytes.Contains(text, []byte(`="`)) {
		return text
	}
	return bareLiteral().ReplaceAll(text, []byte(`$1"=""$2"""`))
}

// literal returns the text inside ="…".
func literal(text string) (inside string, ok bool) {
	inside, ok = strings.CutPrefix(text, `="`)
	if !ok || strings.Count(inside, `"`) != 1 || !strings.HasSuffix(inside, `"`) {
		return text, false
	}
	return inside[:len(inside)-1], true
}

func (s *source) checkRowSizes() error {
	var number, rowStart, rowBytes, quotes int
	for line := range bytes.Lines(s.text) {
		number++
		if quotes%2 == 0 {
			rowStart, rowBytes = number, 0
		}
		rowBytes += len(line)
		quotes += bytes.Count(line, []byte(`"`))
		if rowBytes > maxRow {
			return wicket.Errorf(wicket.TooLarge, "the row at line %d is longer than %d MiB, or has an unpaired quote",
				rowStart, maxRow>>20)
		}
	}
	return nil
}

// skip cuts lines from the start, so that nothing in them has to be valid CSV.
func (s *source) skip(lines int) {
	for ; s.skipped < lines && len(s.text) > 0; s.skipped++ {
		_, s.text, _ = bytes.Cut(s.text, []byte("\n"))
	}
}

// errEnough ends [source.records] early, and without an error.
var errEnough = errors.New("enough")

// records calls visit with each record of the table.
func (s *source) records(visit func(record) error) error {
	reader := csv.NewReader(bytes.NewReader(s.text))
	reader.Comma = s.delimiter
	reader.FieldsPerRecord = -1
	reader.ReuseRecord = true
	reader.TrimLeadingSpace = s.delimiter != '\t'
	for {
		cells, err := reader.Read()
		if fault, ok := errors.AsType[*csv.ParseError](err); ok {
			return wicket.Errorf(wicket.Invalid, "line %d: %v", s.skipped+fault.StartLine, fault.Err).
				WithHint(`a value with a quote goes in quotes, as in "5"" disk"`)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		line, _ := reader.FieldPos(0)
		r := record{s.skipped + line, cells}
		if s.endLine != 0 && r.line >= s.endLine {
			return nil
		}
		if label, _ := r.label(); label == "" || r.line < s.firstLine {
			continue
		}
		err = visit(r)
		if errors.Is(err, errEnough) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}
