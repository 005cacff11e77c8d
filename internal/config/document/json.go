package document

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"
)

// The parser recurses, and takes some 400 bytes for each value.
const maxDepth, maxValues = 1000, 1_000_000

func (d *Document) parseJSON() error {
	if err := d.checkText(); err != nil {
		return err
	}
	// The parser wants a line break after a last comment.
	value, err := hujson.Parse(append(slices.Clip(d.text), '\n'))
	if errors.Is(err, io.ErrUnexpectedEOF) && value.Value == nil {
		// The file may be blank but for comments, as editors create it.
		if _, blank := hujson.Parse(append(slices.Clip(d.text), "\n{}"...)); blank == nil {
			d.Root = &Node{Kind: Object, doc: d}
			return nil
		}
	}
	if err != nil {
		return d.syntaxError(err)
	}
	d.Root = &Node{doc: d, at: value.StartOffset}
	d.Root.fill(&value)
	return nil
}

// syntaxError rewords the parser's error. That quotes a faulty literal, which
// may be a secret.
func (d *Document) syntaxError(err error) error {
	var line, column int
	_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d", &line, &column)
	message := errors.Unwrap(err).Error()
	switch {
	case strings.HasPrefix(message, `invalid literal: "`):
		message = `invalid string: close it on its line, and write each \ as \\`
	case strings.HasPrefix(message, "invalid literal"):
		message = `invalid value: keys and text go in "straight double quotes"`
	}
	return fmt.Errorf("%s:%d:%d: %s", d.Path, min(line, d.line(len(d.text))), column, message)
}

// checkText refuses what would exhaust the stack or the memory, or be misread, before it is parsed.
func (d *Document) checkText() error {
	text, depth, values := d.text, 0, 0
	// past returns the offset of the last byte of the first end from start.
	past := func(start int, end string) int {
		if n := bytes.Index(text[start:], []byte(end)); n >= 0 {
			return start + n + len(end) - 1
		}
		return len(text)
	}
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case '/':
			if bytes.HasPrefix(text[i:], []byte("//")) {
				end := past(i, "\n")
				// Clients end a comment at a carriage return, and the parser would take what follows for more of it.
				if _, rest, _ := bytes.Cut(text[i:end], []byte("\r")); !isBlank(rest) {
					return fmt.Errorf("%s:%d: a line ends in CR alone; save with LF or CRLF", d.Path, d.line(i))
				}
				i = end
			} else if bytes.HasPrefix(text[i:], []byte("/*")) {
				i = past(i+2, "*/")
			}
		case '[', '{':
			depth++
			values++
		case ']', '}':
			depth--
		case ',':
			values++
		}
		if depth > maxDepth {
			return fmt.Errorf("%s:%d: nested more than %d deep", d.Path, d.line(i), maxDepth)
		}
		if values > maxValues {
			return fmt.Errorf("%s: holds more than %d values", d.Path, maxValues)
		}
	}
	return nil
}

func (n *Node) fill(value *hujson.Value) {
	n.start, n.end = value.StartOffset, value.EndOffset
	if after := n.end + len(value.AfterExtra); after < len(n.doc.text) && n.doc.text[after] == ',' {
		n.comma = after
	}
	switch v := value.Value.(type) {
	case *hujson.Object:
		n.Kind = Object
		for i := range v.Members {
			m := &v.Members[i]
			n.adopt(&Node{Key: unquote(m.Name.Value.(hujson.Literal)), at: m.Name.StartOffset}).fill(&m.Value)
		}
	case *hujson.Array:
		n.Kind = List
		for i := range v.Elements {
			n.adopt(&Node{at: v.Elements[i].StartOffset}).fill(&v.Elements[i])
		}
	case hujson.Literal:
		switch v.Kind() {
		case '"':
			n.Kind, n.Text = String, unquote(v)
		case '0':
			n.Kind, n.Text = Number, string(v)
		case 'n':
			n.Kind = Null
		default:
			n.Kind, n.Text = Bool, string(v)
		}
	}
}

func unquote(literal hujson.Literal) string {
	// The one error left is half a surrogate pair, which becomes U+FFFD.
	text, _ := jsontext.AppendUnquote(nil, []byte(literal))
	return string(text)
}
