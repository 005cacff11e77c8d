package textfile

import (
	"bytes"
	"cmp"
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
)

// An Encoding says how bytes stand for text, by a name from the WHATWG Encoding
// Standard, such as "shift_jis". The zero value is UTF-8. Nothing is ever guessed.
type Encoding string

// For returns the encoding that data's byte order mark declares, or else e.
func (e Encoding) For(data []byte) Encoding {
	switch {
	case bytes.HasPrefix(data, []byte("\xef\xbb\xbf")):
		return ""
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		return "utf-16le"
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		return "utf-16be"
	}
	return e
}

// String returns the encoding's name.
func (e Encoding) String() string { return cmp.Or(string(e), "UTF-8") }

// Validate reports a name that is unknown.
func (e Encoding) Validate() error {
	_, err := e.lookUp()
	return err
}

func (e Encoding) lookUp() (encoding.Encoding, error) {
	found, err := htmlindex.Get(e.String())
	// The standard maps a few names to a decoder that drops all text.
	if err != nil || found == encoding.Replacement {
		const examples = "windows-1252, shift_jis, gbk, big5, euc-kr or utf-16le"
		return nil, fmt.Errorf("%.40q is not a known encoding, such as %s", string(e), examples)
	}
	return found, nil
}

// An EncodingError says that bytes are not text in the encoding that they were read in.
type EncodingError struct {
	Encoding Encoding
	Line     int // of the first byte that does not fit
}

func (e *EncodingError) Error() string { return fmt.Sprintf("line %d is not %s", e.Line, e.Encoding) }

// Decode returns data as UTF-8, or an [*EncodingError]. A byte order mark stays, so that it can be written back.
func (e Encoding) Decode(data []byte) ([]byte, error) {
	if e == "" && utf8.Valid(data) {
		return data, nil
	}
	found, err := e.lookUp()
	if err != nil {
		return nil, err
	}
	text, err := found.NewDecoder().Bytes(data)
	if err != nil {
		return nil, err
	}
	// A decoder puts U+FFFD for what it cannot read. One that the file really holds encodes to the same bytes again.
	replaced := bytes.IndexRune(text, utf8.RuneError)
	if replaced < 0 {
		return text, nil
	}
	if back, err := e.Encode(text); err == nil && bytes.Equal(back, data) {
		return text, nil
	}
	return nil, &EncodingError{Encoding: e, Line: 1 + bytes.Count(text[:replaced], []byte("\n"))}
}

// Encode returns the bytes of a text. It fails on a character that the encoding lacks.
func (e Encoding) Encode(text []byte) ([]byte, error) {
	if e == "" {
		return text, nil
	}
	found, err := e.lookUp()
	if err != nil {
		return nil, err
	}
	data, err := found.NewEncoder().Bytes(text)
	if err != nil {
		return nil, fmt.Errorf("the text has a character that %s lacks", e)
	}
	return data, nil
}
