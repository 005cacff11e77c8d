package yamltree

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"
)

const (
	maxDepth   = 100
	maxAliased = 100_000 // nodes that aliases may add to one document
	// valueBytes of text count as one more of those nodes, since an alias of a long text is cheap only to read.
	valueBytes = 256
	// maxMarks bounds the lines and commas of a document, and so roughly its values, before it is parsed.
	maxMarks = 500_000
	bom      = "\ufeff"
)

// A SyntaxError says where a document stops being YAML that can be read.
type SyntaxError struct {
	At      Position
	Message string
	// Expanded is how many values aliases had added by then.
	Expanded int
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("%d:%d: %s", e.At.Line, e.At.Column, e.Message)
}

// Split cuts a file before each "---" line and after each "..." line. The
// pieces make up the file again, and each holds at most one document, so that
// they parse apart: in parallel, and whatever is wrong with their neighbours.
func Split(text string) []string {
	var pieces []string
	start, at, directives := 0, 0, false
	cut := func() {
		if at > start {
			pieces = append(pieces, text[start:at])
			start = at
		}
	}
	for line := range strings.Lines(text) {
		switch {
		case isMarker(line, "---"):
			if !directives {
				cut()
			}
			directives = false
		case strings.HasPrefix(strings.TrimPrefix(line, bom), "%"):
			directives = directives || isBlank(text[start:at])
		}
		at += len(line)
		if isMarker(line, "...") {
			cut()
		}
	}
	cut()
	return pieces
}

func isMarker(line, marker string) bool {
	rest, ok := strings.CutPrefix(line, marker)
	return ok && (rest == "" || isSpace(rest[0]))
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' }

// isBlank reports whether text holds nothing but comments and white space.
func isBlank(text string) bool {
	for line := range strings.FieldsFuncSeq(strings.TrimPrefix(text, bom), isBreak) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			return false
		}
	}
	return true
}

// Parse reads one piece of [Split]. It returns nil if there is no value in it.
// Any error is a *[SyntaxError].
func Parse(text string) (*Node, error) {
	if !utf8.ValidString(text) {
		line := slices.IndexFunc(strings.Split(text, "\n"), func(line string) bool { return !utf8.ValidString(line) })
		at := Position{int32(line) + 1, 1}
		return nil, &SyntaxError{At: at, Message: "the text is not UTF-8; save the file as UTF-8"}
	}
	if isBlank(text) || isMarker(text, "...") {
		return nil, nil
	}
	if len(text) > maxMarks && strings.Count(text, "\n")+strings.Count(text, ",") > maxMarks {
		message := fmt.Sprintf("the document has over %d lines and commas", maxMarks)
		return nil, &SyntaxError{At: Position{1, 1}, Message: message}
	}
	loader, err := yaml.NewLoader(strings.NewReader(text))
	if err != nil {
		return nil, syntaxError(text, err)
	}
	var document, next yaml.Node
	if err := loader.Load(&document); err != nil {
		return nil, syntaxError(text, err)
	}
	err = loader.Load(&next)
	if err == nil {
		const message = "a second document starts here; end lines with LF or CRLF"
		return nil, &SyntaxError{At: positionOf(&next), Message: message}
	}
	if !errors.Is(err, io.EOF) {
		return nil, syntaxError(text, err)
	}
	var c converter
	root := c.node(document.Content[0], 0)
	if c.err != nil {
		c.err.Expanded = c.expanded
		return nil, c.err
	}
	if root.Kind == Null {
		return nil, nil
	}
	return root, nil
}

func syntaxError(text string, err error) error {
	known, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return &SyntaxError{At: Position{1, 1}, Message: err.Error()}
	}
	at := Position{int32(max(known.Mark.Line, 1)), int32(max(known.Mark.Column, 1))}
	message := strings.TrimSpace(known.Message + " " + known.ContextMsg)
	// The usual causes cannot be seen, and may be on the line before or after.
	for _, line := range Lines(text, int(at.Line)-1, int(at.Line)+1) {
		if strings.HasPrefix(strings.TrimLeft(line, " "), "\t") {
			message += "; indent with spaces, not tabs"
			break
		}
		if strings.Contains(line, "\u00a0") {
			message += "; replace the no-break space near here by a plain one"
			break
		}
	}
	return &SyntaxError{At: at, Message: message}
}

// Lines returns those of a text from first to last, counted from 1, as far as it has them.
func Lines(text string, first, last int) []string {
	lines := strings.SplitN(text, "\n", last+1)
	last = min(last, len(lines))
	return lines[min(max(first-1, 0), last):last]
}

func positionOf(y *yaml.Node) Position { return Position{int32(y.Line), int32(y.Column)} }

// A converter turns the YAML library's nodes into a tree, and keeps the first error.
type converter struct {
	aliasDepth int // how many aliases enclose the node at hand
	expanded   int // how many nodes aliases have added
	err        *SyntaxError
}

func (c *converter) fail(y *yaml.Node, format string, args ...any) {
	if c.err == nil {
		c.err = &SyntaxError{At: positionOf(y), Message: fmt.Sprintf(format, args...)}
	}
}

// count notes the values that a node adds, if an alias repeats it.
func (c *converter) count(y *yaml.Node, values int) {
	if c.aliasDepth == 0 {
		return
	}
	c.expanded += values + len(y.Value)/valueBytes
	if c.expanded > maxAliased {
		c.fail(y, "aliases expand to more than %d values, or as much text", maxAliased)
	}
}

func (c *converter) node(y *yaml.Node, depth int) *Node {
	c.count(y, 1)
	if depth > maxDepth {
		c.fail(y, "nested more than %d deep, or an alias holds itself", maxDepth)
	}
	if c.err != nil {
		return &Node{}
	}
	if y.Kind == yaml.AliasNode {
		c.aliasDepth++
		n := c.node(y.Alias, depth+1)
		c.aliasDepth--
		n.anchor = n.At
		n.At = positionOf(y)
		n.Style = Alias
		return n
	}
	n := &Node{At: positionOf(y), Style: styleOf(y.Style)}
	switch y.Kind {
	case yaml.SequenceNode:
		n.Kind = List
		n.Items = make([]*Node, 0, len(y.Content))
		for _, item := range y.Content {
			n.Append("", c.node(item, depth+1))
		}
	case yaml.MappingNode:
		c.entries(n, y, depth)
	default:
		n.Kind, n.Text = scalarOf(y)
		if y.Value == "" && n.Style == 0 {
			n.Style = Empty
		}
	}
	return n
}

func (c *converter) entries(n *Node, y *yaml.Node, depth int) {
	n.Kind = Map
	n.Items = make([]*Node, 0, len(y.Content)/2)
	var merged []*Node
	keys := make(map[string]bool, len(y.Content)/2)
	isNew := func(key string) bool {
		seen := keys[key]
		keys[key] = true
		return !seen
	}
	for i := 0; i < len(y.Content); i += 2 {
		key := y.Content[i]
		c.count(key, 0)
		value := c.node(y.Content[i+1], depth+1)
		switch {
		case key.Kind != yaml.ScalarNode:
			c.fail(key, "a key must be plain text")
		case key.Tag == "!!merge" && !value.IsScalar() && n.merge == nil:
			n.merge = value
			value.Key = key.Value
			value.KeyAt = positionOf(key)
			value.Parent = n
			sources := value.Items
			if value.Kind == Map {
				sources = []*Node{value}
			}
			for _, source := range sources {
				merged = append(merged, source.Clone().Items...)
			}
		case !isNew(key.Value):
			c.fail(key, "the key %q is there twice", key.Value)
		default:
			n.Append(key.Value, value).KeyAt = positionOf(key)
		}
	}
	for _, entry := range merged {
		if isNew(entry.Key) {
			n.Append(entry.Key, entry).Style |= Merged
		}
	}
}

func styleOf(s yaml.Style) Style {
	switch {
	case s&yaml.FlowStyle != 0:
		return Flow
	case s&yaml.SingleQuotedStyle != 0:
		return Single
	case s&yaml.DoubleQuotedStyle != 0:
		return Double
	case s&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		return Block
	}
	return 0
}

// scalarOf maps YAML's scalars onto JSON's. What JSON lacks, such as dates and
// .inf, stays text.
func scalarOf(y *yaml.Node) (Kind, string) {
	if y.Value == "null" && styleOf(y.Style) == 0 && !strings.HasPrefix(y.Tag, "!!") { // as in Compose's !reset null
		return Null, ""
	}
	switch y.Tag {
	case "!!null":
		return Null, ""
	case "!!bool":
		return Bool, fmt.Sprint(strings.EqualFold(y.Value, "true"))
	case "!!int", "!!float":
		if text := jsontext.Value(y.Value); text.Kind() == '0' && text.IsValid() {
			return Number, y.Value
		}
		var number any
		if y.Decode(&number) != nil {
			break
		}
		if f, ok := number.(float64); !ok || !math.IsInf(f, 0) && !math.IsNaN(f) {
			return Number, fmt.Sprint(number)
		}
	}
	return String, y.Value
}
