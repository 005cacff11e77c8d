package document

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// A statement is a TOML table header or key = value, as whole lines of the text.
type statement struct {
	node       *Node
	start, end int
	header     bool
}

// The decoder's time grows with the square of the keys in a table.
const maxTOMLSize, maxTOMLKeys = 1 << 20, 20_000

func (d *Document) parseTOML() error {
	mostKeys := bytes.Count(d.text, []byte("=")) + bytes.Count(d.text, []byte("["))
	if len(d.text) > maxTOMLSize || mostKeys > maxTOMLKeys {
		return fmt.Errorf("%s: TOML is read up to %d MiB and %d keys", d.Path, maxTOMLSize>>20, maxTOMLKeys)
	}
	// The decoder checks all of TOML's rules, and only the parser knows positions.
	if err := toml.Unmarshal(d.text, new(map[string]any)); err != nil {
		message := strings.TrimPrefix(err.Error(), "toml: ")
		if fault, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := fault.Position()
			// The library names only a character's first byte.
			if strings.Contains(message, "U+00") && utf8.RuneCountInString(message) < len(message) {
				message = "unexpected character outside ASCII, such as a no-break space or a curly quote"
			}
			return fmt.Errorf("%s:%d:%d: %s", d.Path, line, column, message)
		}
		return fmt.Errorf("%s: %s", d.Path, message)
	}
	d.Root = &Node{Kind: Object, doc: d}
	members := tomlMembers{}
	var parser unstable.Parser
	parser.Reset(d.text)
	for table := d.Root; parser.NextExpression(); {
		e := parser.Expression()
		var node *Node
		if e.Kind == unstable.KeyValue {
			node = members.assign(table, e)
		} else {
			table = members.reach(d.Root, e)
			if e.Kind == unstable.ArrayTable {
				table.Kind = List
				table = table.adopt(&Node{Kind: Object, at: table.at})
			}
			node = table
		}
		keys := e.Key()
		keys.Next()
		start := int(keys.Node().Raw.Offset)
		end := max(start, int(e.Raw.Offset+e.Raw.Length))
		isHeader := e.Kind != unstable.KeyValue
		d.statements = append(d.statements, statement{node, d.lineStart(start), d.lineEnd(end), isHeader})
	}
	return parser.Error()
}

// tomlMembers finds a table's member by key while the tree is being built.
type tomlMembers map[tomlMember]*Node

type tomlMember struct {
	table *Node
	key   string
}

// reach follows an expression's dotted key from n, making tables on the way.
func (m tomlMembers) reach(n *Node, e *unstable.Node) *Node {
	for keys := e.Key(); keys.Next(); {
		if n.Kind == List {
			n = n.Children[len(n.Children)-1]
		}
		member := tomlMember{n, string(keys.Node().Data)}
		if m[member] == nil {
			m[member] = n.adopt(&Node{Kind: Object, Key: member.key, at: int(keys.Node().Raw.Offset)})
		}
		n = m[member]
	}
	return n
}

func (m tomlMembers) assign(table *Node, e *unstable.Node) *Node {
	n := m.reach(table, e)
	m.fill(n, e.Value())
	return n
}

func (m tomlMembers) fill(n *Node, value *unstable.Node) {
	switch value.Kind {
	case unstable.InlineTable:
		n.Kind = Object
		for members := value.Children(); members.Next(); {
			m.assign(n, members.Node())
		}
	case unstable.Array:
		n.Kind = List
		for items := value.Children(); items.Next(); {
			m.fill(n.adopt(&Node{at: max(n.at, int(items.Node().Raw.Offset))}), items.Node())
		}
	case unstable.Bool:
		n.Kind, n.Text = Bool, string(value.Data)
	case unstable.Integer, unstable.Float:
		n.Kind, n.Text = Number, strings.ReplaceAll(string(value.Data), "_", "")
	default:
		n.Kind, n.Text = String, string(value.Data)
	}
}
