package document

import (
	"slices"
	"strings"
)

// addTables writes each member, which must be an object, as a table at the end.
func (d *Document) addTables(keys []string, members []Member) (*Document, error) {
	text := d.breakIfNeeded()
	for i, m := range members {
		table, err := d.tableText(append(slices.Clone(keys), m.Key), m.Value)
		if err != nil {
			return nil, err
		}
		if i > 0 || len(d.text) > 0 {
			text += d.newline()
		}
		text += strings.TrimRight(table, "\r\n") + d.newline()
	}
	return d.apply(splice{len(d.text), len(d.text), text})
}

func (d *Document) tableText(keys []string, value any) (_ string, err error) {
	n, copied := value.(*Node)
	if !copied {
		if n, err = nodeOf(value); err != nil {
			return "", err
		}
	}
	var text strings.Builder
	for _, s := range n.doc.statements {
		if s.node.within(map[*Node]bool{n: true}) == nil {
			continue
		}
		if text.Len() == 0 && !s.header {
			break // its lines make sense only under another table's header
		}
		text.Write(n.doc.text[s.start:s.end])
	}
	if text.Len() > 0 {
		return text.String(), nil
	}
	for i, key := range keys {
		keys[i] = tomlKey(key)
	}
	lines := []string{"[" + strings.Join(keys, ".") + "]"}
	for _, c := range n.Children {
		lines = append(lines, tomlKey(c.Key)+" = "+c.inline())
	}
	return strings.Join(lines, d.newline()), nil
}

// inline writes n as a TOML value on one line.
func (n *Node) inline() string {
	items := make([]string, len(n.Children))
	for i, c := range n.Children {
		items[i] = c.inline()
		if n.Kind == Object {
			items[i] = tomlKey(c.Key) + " = " + items[i]
		}
	}
	switch n.Kind {
	case Object:
		return "{ " + strings.Join(items, ", ") + " }"
	case List:
		return "[" + strings.Join(items, ", ") + "]"
	case String:
		return quote(n.Text)
	}
	return n.Text
}

func tomlKey(key string) string {
	if key == "" || strings.Trim(key, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-") != "" {
		return quote(key)
	}
	return key
}

func (d *Document) removeTables(gone map[*Node]bool) (*Document, error) {
	var splices []splice
	found, done := map[*Node]bool{}, 0
	for _, s := range d.statements {
		if n := s.node.within(gone); n != nil {
			found[n] = true
			// The blank line that sets a table apart goes with it.
			if s.header && s.start > done && isBlank(d.text[d.lineStart(s.start-1):s.start]) {
				s.start = d.lineStart(s.start - 1)
			}
			splices = append(splices, splice{start: s.start, end: s.end})
		}
		done = s.end
	}
	for n := range gone {
		if !found[n] {
			return nil, n.Errorf("is inside an inline table, which Wicket cannot edit; give it a [table] of its own")
		}
	}
	return d.apply(splices...)
}

// within returns the one of the given nodes that n is, or is inside of.
func (n *Node) within(nodes map[*Node]bool) *Node {
	for n != nil && !nodes[n] {
		n = n.parent
	}
	return n
}
