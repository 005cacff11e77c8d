package document

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A Member is something to add to an object.
type Member struct {
	Key string
	// Value is a Go value to marshal, or a *Node to copy as it is written from
	// a document of the same format.
	Value any
}

// A splice replaces the text from start to end.
type splice struct {
	start, end int
	text       string
}

// Add returns the document with members added to the object that keys lead to,
// which is made if it is missing. No other byte changes but a comma.
func (d *Document) Add(keys []string, members ...Member) (*Document, error) {
	switch object := d.Root.Get(keys...); {
	case len(members) == 0:
		return d, nil
	case d.IsTOML():
		return d.addTables(keys, members)
	case d.Root.end == 0: // a blank file
		made, err := d.apply(splice{len(d.text), len(d.text), d.breakIfNeeded() + "{}" + d.newline()})
		if err != nil {
			return nil, err
		}
		return made.Add(keys, members...)
	case object == nil:
		last := len(keys) - 1
		made, err := d.Add(keys[:last], Member{keys[last], struct{}{}})
		if err != nil {
			return nil, err
		}
		return made.Add(keys, members...)
	case object.Kind != Object:
		return nil, object.Expect(Object)
	default:
		return d.addMembers(object, members)
	}
}

// Append returns a JSON document with texts added to the list that keys lead to, which is made if it is missing.
func (d *Document) Append(keys []string, texts ...string) (*Document, error) {
	list, last := d.Root.Get(keys...), len(keys)-1
	switch {
	case len(texts) == 0:
		return d, nil
	case list == nil:
		return d.Add(keys[:last], Member{keys[last], texts})
	case list.Kind != List:
		return nil, list.Expect(List)
	}
	items := make([]Member, len(texts))
	for i, text := range texts {
		items[i].Value = text
	}
	return d.addMembers(list, items)
}

// addMembers writes members after the last of an object or list, in the style of the file.
func (d *Document) addMembers(object *Node, members []Member) (*Document, error) {
	closing, newline := object.end-1, d.newline()
	unit := "  "
	if len(d.Root.Children) > 0 {
		unit = cmp.Or(d.indent(d.Root.Children[0].at), unit)
	}
	outer := d.indent(object.start)
	inner := outer + unit
	var last *Node
	if n := len(object.Children); n > 0 {
		last = object.Children[n-1]
		if d.startsLine(last.at) {
			inner = d.indent(last.at)
		}
	}
	oneLine := last != nil && !d.startsLine(closing)
	if oneLine {
		unit = ""
	}
	texts := make([]string, len(members))
	for i, m := range members {
		if object.Kind == Object {
			texts[i] = quote(m.Key) + ": "
		}
		value, copied := m.Value.(*Node)
		if copied {
			texts[i] += string(value.doc.text[value.start:value.end])
			continue
		}
		value, err := nodeOf(m.Value)
		if err != nil {
			return nil, err
		}
		texts[i] += value.layOut(newline+inner, unit)
	}
	if oneLine {
		return d.apply(splice{last.end, last.end, ", " + strings.Join(texts, ", ")})
	}
	lines := inner + strings.Join(texts, ","+newline+inner)
	if !d.startsLine(closing) {
		return d.apply(splice{closing, closing, newline + lines + newline + outer})
	}
	at := d.lineStart(closing)
	switch {
	case last == nil:
		return d.apply(splice{at, at, lines + newline})
	case last.comma > 0:
		return d.apply(splice{at, at, lines + "," + newline})
	}
	return d.apply(splice{last.end, last.end, ","}, splice{at, at, lines + newline})
}

func nodeOf(value any) (*Node, error) {
	text, err := json.Marshal(value, json.Deterministic(true))
	if err != nil {
		return nil, err
	}
	d := &Document{text: text}
	err = d.parseJSON()
	return d.Root, err
}

// layOut writes n as JSON. Each member of an object gets a line, which starts
// with margin and unit, unless unit is empty. A list stays on one line.
func (n *Node) layOut(margin, unit string) string {
	items := make([]string, len(n.Children))
	for i, c := range n.Children {
		items[i] = c.layOut(margin+unit, unit)
		if n.Kind == Object {
			items[i] = quote(c.Key) + ": " + items[i]
		}
	}
	switch {
	case n.Kind == List:
		return "[" + strings.Join(items, ", ") + "]"
	case n.Kind != Object:
		return string(n.doc.text[n.start:n.end])
	case unit == "" || len(items) == 0:
		return "{" + strings.Join(items, ", ") + "}"
	}
	return "{" + margin + unit + strings.Join(items, ","+margin+unit) + margin + "}"
}

// Remove returns the document without the given members of its objects or, in JSON, items of its lists. The
// comments around them stay.
func (d *Document) Remove(members ...*Node) (*Document, error) {
	gone := map[*Node]bool{}
	for _, n := range members {
		gone[n] = true
	}
	if d.IsTOML() {
		return d.removeTables(gone)
	}
	var splices []splice
	for n := range gone {
		cut := splice{start: n.at, end: n.end}
		switch {
		case n.comma > 0 && isBlank(d.text[n.end:n.comma]):
			cut.end = n.comma + 1
		case n.comma > 0:
			splices = append(splices, splice{start: n.comma, end: n.comma + 1})
		default: // the last member: the new last must not keep its comma
			for _, before := range slices.Backward(n.parent.Children) {
				if !gone[before] {
					splices = append(splices, splice{start: before.comma, end: before.comma + 1})
					break
				}
			}
		}
		if end := d.lineEnd(cut.end); d.startsLine(cut.start) && isBlank(d.text[cut.end:end]) {
			cut.start, cut.end = d.lineStart(cut.start), end
		} else if n.parent.Kind == List && !d.startsLine(cut.start) && d.text[cut.start-1] == ' ' {
			cut.start-- // the space after the comma before it
		}
		splices = append(splices, cut)
	}
	return d.apply(splices...)
}

// Replace returns a JSON document in which strings have other texts.
func (d *Document) Replace(texts map[*Node]string) (*Document, error) {
	if len(texts) == 0 {
		return d, nil
	}
	var splices []splice
	for n, text := range texts {
		splices = append(splices, splice{n.start, n.end, quote(text)})
	}
	return d.apply(splices...)
}

// apply makes splices that do not overlap, and parses the result.
func (d *Document) apply(splices ...splice) (*Document, error) {
	slices.SortFunc(splices, func(a, b splice) int { return cmp.Compare(a.start, b.start) })
	var data []byte
	if mark := []byte("\ufeff"); bytes.HasPrefix(d.data, mark) {
		data = mark
	}
	done := 0
	for _, s := range splices {
		data = append(data, d.text[done:s.start]...)
		data = append(data, s.text...)
		done = s.end
	}
	edited, err := Parse(d.Path, append(data, d.text[done:]...))
	if err != nil {
		return nil, fmt.Errorf("%s is written in a way that Wicket cannot edit; change it by hand", d.Path)
	}
	return edited, nil
}

func (d *Document) newline() string {
	if bytes.Contains(d.text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

// breakIfNeeded returns what ends the file's last line, if nothing does yet.
func (d *Document) breakIfNeeded() string {
	if d.lineStart(len(d.text)) == len(d.text) {
		return ""
	}
	return d.newline()
}

func (d *Document) indent(offset int) string {
	line := d.text[d.lineStart(offset):offset]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

func (d *Document) startsLine(offset int) bool { return isBlank(d.text[d.lineStart(offset):offset]) }

func isBlank(text []byte) bool { return len(bytes.TrimLeft(text, " \t\r\n")) == 0 }

// quote writes a string for JSON or TOML.
func quote(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text) // bytes that are not UTF-8 become U+FFFD
	return string(quoted)
}
