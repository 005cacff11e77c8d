package arxml

import (
	"bytes"
	"path"
	"strings"
	"unicode/utf8"
)

const namespace = "http://autosar.org/schema/r4.0"

// NewDocument returns the root of a document that names the given XSD.
func NewDocument(xsd string) *Node {
	root := New("AUTOSAR")
	root.NameSchema(xsd)
	return root
}

// NameSchema makes a document name the given XSD.
func (n *Node) NameSchema(xsd string) {
	n.Set("xmlns", namespace)
	n.Set("xmlns:xsi", "http://www.w3.org/2001/XMLSchema-instance")
	n.Set("xsi:schemaLocation", namespace+" "+xsd)
}

// Document returns a root as a file, laid out as the one that it was read from.
func (n *Node) Document() []byte {
	p := &printer{indent: "  ", document: true, emptyEnd: n.Attr(emptyEnd)}
	if n.Has(indentation) {
		p.indent = strings.Map(onlyBlanks, n.Attr(indentation))
	}
	if n.Has(byteOrderMark) {
		p.put("\ufeff")
	}
	encoding := "UTF-8"
	if n.Has(encodingName) {
		encoding = "utf-8"
	}
	p.put(`<?xml version="1.0" encoding="`, encoding, "\"?>\n")
	for instruction := range strings.SplitSeq(n.Attr(instructions), "?>") {
		if instruction != "" {
			p.put("<?", instruction, "?>\n")
		}
	}
	p.node(n, 0)
	p.comments(n, commentsAfter, 0)
	if n.Has(noLastLine) {
		p.Truncate(p.Len() - 1)
	}
	if n.Has(lineEnds) {
		return bytes.ReplaceAll(p.Bytes(), []byte("\n"), []byte("\r\n"))
	}
	return p.Bytes()
}

func onlyBlanks(c rune) rune {
	if c == ' ' || c == '\t' {
		return c
	}
	return -1
}

// XML returns the node with its notes, for [Parse]. The function, unless it is nil, may give a reference another
// text. Only that text can hold "{{".
func (n *Node) XML(reference func(path string) string) string {
	p := &printer{indent: " ", reference: reference}
	p.node(n, 0)
	return strings.TrimSuffix(p.String(), "\n")
}

// inline is the depth of a node that stands in text, where no space may be added.
const inline = -1

type printer struct {
	bytes.Buffer
	indent    string
	document  bool // notes are acted on, and not written
	emptyEnd  string
	reference func(path string) string
}

func (p *printer) node(n *Node, depth int) {
	if n.Tag == "" {
		p.escape(n.Text, false)
		return
	}
	p.comments(n, commentsBefore, depth)
	p.startLine(depth)
	p.put("<", n.Tag)
	for _, a := range n.Attrs {
		if !p.document || !strings.HasPrefix(a.Name, Note) {
			p.put(" ", a.Name, `="`)
			p.escape(a.Value, true)
			p.put(`"`)
		}
	}
	empty := n.Text == "" && len(n.Children) == 0 && (!p.document || !n.Has(commentsLast))
	switch {
	case empty && p.emptyEnd == " />":
		p.put(" />")
	case empty && p.emptyEnd != ">":
		p.put("/>")
	default:
		p.put(">")
		p.content(n, depth)
		p.put("</", n.Tag, ">")
	}
	p.endLine(depth)
}

func (p *printer) content(n *Node, depth int) {
	if len(n.Children) == 0 {
		p.text(n)
	}
	inner := depth + 1
	if n.Mixed || depth == inline || len(n.Children) == 0 {
		depth, inner = inline, inline
	}
	p.endLine(depth)
	for _, c := range n.Children {
		p.node(c, inner)
	}
	p.comments(n, commentsLast, inner)
	p.startLine(depth)
}

func (p *printer) text(n *Node) {
	other := ""
	if p.reference != nil && n.IsRef() {
		other = p.reference(n.Text)
	}
	switch {
	case other != "":
		p.put(other)
	case p.document && n.Has(namesake):
		p.escape(path.Base(n.Text), false)
	default:
		p.escape(n.Text, false)
	}
}

func (p *printer) comments(n *Node, note string, depth int) {
	if !p.document || !n.Has(note) {
		return
	}
	for comment := range strings.SplitSeq(n.Attr(note), "--") {
		if strings.HasSuffix(comment, "-") {
			comment += " "
		}
		p.startLine(depth)
		p.put("<!--", comment, "-->")
		p.endLine(depth)
	}
}

func (p *printer) startLine(depth int) {
	for range depth {
		p.WriteString(p.indent)
	}
}

func (p *printer) endLine(depth int) {
	if depth != inline {
		p.WriteByte('\n')
	}
}

func (p *printer) put(parts ...string) {
	for _, s := range parts {
		p.WriteString(s)
	}
}

// escape writes text with no more entities than XML needs, as other tools do, so that their files compare well.
func (p *printer) escape(text string, attribute bool) {
	done := 0
	for i, c := range text {
		if c > '>' && c < '{' {
			continue
		}
		if other := p.entity(c, attribute); other != "" {
			p.put(text[done:i], other)
			done = i + utf8.RuneLen(c)
		}
	}
	p.WriteString(text[done:])
}

// entity returns what to write for a character, or "" if it can stand as it is.
func (p *printer) entity(c rune, attribute bool) string {
	switch {
	case c == '&':
		return "&amp;"
	case c == '<':
		return "&lt;"
	case c == '>':
		return "&gt;"
	case c == '\r':
		return "&#xD;"
	case c == '"' && attribute:
		return "&quot;"
	case c == '\t' && attribute:
		return "&#x9;"
	case c == '\n' && attribute:
		return "&#xA;"
	case c == '{' && !p.document: // so that only a link holds "{{"
		return "&#123;"
	case c < ' ' && c != '\t' && c != '\n', c == 0xFFFE, c == 0xFFFF:
		return "\uFFFD" // XML cannot hold it
	}
	return ""
}
