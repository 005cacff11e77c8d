package arxml

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxDepth    = 200
	maxElements = 3_000_000
)

// A Reader reads documents that are to be in memory together. The zero value is ready.
type Reader struct{ elements int }

// Read parses an ARXML document of release 4.0 or later.
func (rd *Reader) Read(r io.Reader) (*Node, error) {
	saved := bufio.NewReader(r)
	start, _ := saved.Peek(1024) // an error comes again when the text is parsed
	p := &parser{}
	if bytes.Contains(start, []byte("\r\n")) {
		p.notes.Set(lineEnds, "")
	}
	if bytes.HasPrefix(start, []byte("\ufeff")) {
		p.notes.Set(byteOrderMark, "")
	}
	decoded := transform.NewReader(saved, unicode.BOMOverride(transform.Nop))
	root, err := rd.parse(p, bufio.NewReaderSize(decoded, 64<<10))
	switch {
	case err != nil:
		return nil, err
	case root == nil:
		return nil, errors.New("not ARXML: it has no XML element")
	case root.Tag != "AUTOSAR":
		return nil, fmt.Errorf("not ARXML: the root is <%s>, not <AUTOSAR>", root.Tag)
	case root.Child("TOP-LEVEL-PACKAGES") != nil:
		return nil, errors.New("this is AUTOSAR 3 or older; convert it to release 4 or later")
	}
	root.Attrs = append(root.Attrs, p.notes.Attrs...)
	return root, nil
}

// Parse reads what [Node.XML] wrote.
func Parse(text string) (*Node, error) {
	n, err := new(Reader).parse(&parser{}, strings.NewReader(text))
	if n == nil && err == nil {
		return nil, errors.New("it has no XML element")
	}
	return n, err
}

// A parser builds a tree from tokens.
type parser struct {
	root     *Node
	open     []*Node
	runs     [][]*Node // for each open node, its children so far and the text between them
	text     []byte
	comments []string
	notes    Node              // for the root of a document
	tagSize  int               // of the last start tag, in bytes
	prefix   string            // the one that stands for AUTOSAR's namespace, if any
	tags     map[string]string // one copy of each
}

func (rd *Reader) parse(p *parser, r io.Reader) (*Node, error) {
	dec := xml.NewDecoder(r)
	dec.CharsetReader = charsetReader
	p.tags = map[string]string{}
	for {
		before := dec.InputOffset()
		token, err := dec.RawToken()
		line, _ := dec.InputPos()
		if errors.Is(err, io.EOF) {
			return p.finish(line)
		} else if err != nil {
			return nil, err
		}
		switch t := token.(type) {
		case xml.StartElement:
			rd.elements++
			if rd.elements > maxElements {
				return nil, fmt.Errorf("line %d: the files have over %d XML elements; import fewer at once",
					line, maxElements)
			}
			err = p.start(t, line)
			p.tagSize = int(dec.InputOffset() - before)
		case xml.EndElement:
			p.noteEmptyEnd(dec.InputOffset() == before)
			err = p.end(t)
		case xml.CharData:
			p.text = append(p.text, t...)
		case xml.Comment:
			p.comments = append(p.comments, strings.ReplaceAll(string(t), "\r\n", "\n"))
		case xml.ProcInst:
			p.instruction(t)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
	}
}

func (p *parser) start(t xml.StartElement, line int) error {
	if p.root == nil && t.Name.Local == "AUTOSAR" {
		p.prefix = t.Name.Space
	}
	n := &Node{Tag: p.tag(t.Name), Line: int32(line)}
	for _, a := range t.Attr {
		if a.Name.Space == "xmlns" && a.Name.Local == p.prefix {
			a.Name = xml.Name{Local: "xmlns"}
		}
		n.Set(qualified(a.Name), a.Value)
	}
	p.noteComments(n, commentsBefore)
	switch depth := len(p.open); {
	case depth == maxDepth:
		return fmt.Errorf("elements are nested more than %d deep", maxDepth)
	case depth > 0:
		p.noteIndentation()
		p.endRun()
		p.runs[depth-1] = append(p.runs[depth-1], n)
	case p.root != nil:
		return errors.New("a second document starts; keep each in its own file")
	default:
		p.root = n
	}
	p.open = append(p.open, n)
	p.runs = append(p.runs, nil)
	p.text = p.text[:0]
	return nil
}

func (p *parser) end(t xml.EndElement) error {
	last := len(p.open) - 1
	if last < 0 || p.open[last].Tag != p.tag(t.Name) {
		return fmt.Errorf("</%s> closes nothing that is open", t.Name.Local)
	}
	n := p.open[last]
	p.noteComments(n, commentsLast)
	if trimmed := bytes.TrimSpace(p.text); p.runs[last] == nil && (len(trimmed) == len(p.text) || n.Has("DEST")) {
		n.Text = string(trimmed)
	} else {
		p.endRun()
		n.Children = p.runs[last]
		n.gatherText()
	}
	p.open, p.runs, p.text = p.open[:last], p.runs[:last], p.text[:0]
	return nil
}

// endRun adds the text so far to the open node, unless it only lays the file out.
func (p *parser) endRun() {
	last := len(p.open) - 1
	blank := len(bytes.TrimSpace(p.text)) == 0
	inText := p.open[last].Mixed || isProse(p.open[last].Tag)
	if len(p.text) == 0 || blank && !inText && bytes.ContainsRune(p.text, '\n') {
		return
	}
	p.open[last].Mixed = inText || !blank
	p.runs[last] = append(p.runs[last], &Node{Text: string(p.text)})
}

// isProse reports whether a tag is one of those for text in a language, L-1 to L-10.
func isProse(tag string) bool { return len(tag) <= 4 && strings.HasPrefix(tag, "L-") }

// gatherText gives a mixed node its words, and takes the blank runs out of any other.
func (n *Node) gatherText() {
	n.Mixed = n.Mixed || isProse(n.Tag) || len(n.Children) == 1 && n.Children[0].Tag == ""
	if n.Mixed {
		var words strings.Builder
		for _, c := range n.Children {
			words.WriteString(c.Text)
			if c.Tag == "BR" {
				words.WriteString(" ")
			}
		}
		n.Text = strings.TrimSpace(words.String())
		return
	}
	n.Children = slices.DeleteFunc(n.Children, func(c *Node) bool { return c.Tag == "" })
}

func (p *parser) tag(name xml.Name) string {
	if name.Space == p.prefix {
		name.Space = ""
	}
	tag := qualified(name)
	if p.tags[tag] == "" {
		p.tags[tag] = tag
	}
	return p.tags[tag]
}

func qualified(name xml.Name) string {
	if name.Space == "" {
		return name.Local
	}
	return name.Space + ":" + name.Local
}

func (p *parser) finish(line int) (*Node, error) {
	if len(p.open) > 0 {
		return nil, fmt.Errorf("line %d: the file ends inside <%s>", line, p.open[len(p.open)-1].Tag)
	}
	if p.root != nil {
		p.noteComments(p.root, commentsAfter)
	}
	if len(p.text) == 0 {
		p.notes.Set(noLastLine, "")
	}
	return p.root, nil
}

func charsetReader(label string, r io.Reader) (io.Reader, error) {
	if strings.HasPrefix(strings.ToLower(label), "utf-16") {
		return r, nil // its declaration was readable, so it is decoded already
	}
	encoding, err := htmlindex.Get(label)
	if err != nil {
		return nil, err
	}
	return encoding.NewDecoder().Reader(r), nil
}
