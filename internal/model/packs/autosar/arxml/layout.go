package arxml

import (
	"bytes"
	"encoding/xml"
	"strings"
)

// These notes hold what a file has besides its elements, and how it is laid out, so that it can be written alike.
const (
	commentsBefore = Note + "before" // several are joined by "--", which no comment can hold
	commentsLast   = Note + "last"
	commentsAfter  = Note + "after"        // on the root
	instructions   = Note + "instructions" // on the root, joined by "?>"
	indentation    = Note + "indent"       // on the root: one level, if it is not two spaces
	lineEnds       = Note + "crlf"         // on the root
	byteOrderMark  = Note + "bom"          // on the root
	emptyEnd       = Note + "empty"        // on the root: how its first empty element ends, " />" or ">"
	noLastLine     = Note + "unended"      // on the root
	encodingName   = Note + "encoding"     // on the root: its way to spell UTF-8
)

func (p *parser) noteComments(n *Node, note string) {
	if p.comments != nil {
		n.Set(note, strings.Join(p.comments, "--"))
		p.comments = nil
	}
}

// noteIndentation looks at the space before a document's first child.
func (p *parser) noteIndentation() {
	if len(p.open) > 1 || p.runs[0] != nil {
		return
	}
	blanks := p.text[bytes.LastIndexByte(p.text, '\n')+1:]
	if len(blanks) < len(p.text) && len(bytes.TrimSpace(blanks)) == 0 && string(blanks) != "  " {
		p.notes.Set(indentation, string(blanks))
	}
}

// noteEmptyEnd looks at the first empty element that has no attributes.
func (p *parser) noteEmptyEnd(selfClosing bool) {
	last := len(p.open) - 1
	if last < 0 || p.runs[last] != nil || len(p.text) > 0 || p.open[last].Attrs != nil || p.notes.Has(emptyEnd) {
		return
	}
	switch {
	case !selfClosing:
		p.notes.Set(emptyEnd, ">")
	case p.tagSize > len("<"+p.open[last].Tag+"/>"):
		p.notes.Set(emptyEnd, " />")
	default:
		p.notes.Set(emptyEnd, "/>")
	}
}

func (p *parser) instruction(t xml.ProcInst) {
	if t.Target != "xml" {
		p.notes.Set(instructions, p.notes.Attr(instructions)+t.Target+" "+string(t.Inst)+"?>")
	} else if bytes.Contains(t.Inst, []byte("utf-8")) {
		p.notes.Set(encodingName, "utf-8")
	}
}
