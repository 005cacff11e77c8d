package document

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/search/words"
)

// A Kind is the type of a value, worded for an error message.
type Kind string

// The kinds.
const (
	Null   Kind = "null"
	Bool   Kind = "true or false"
	Number Kind = "a number"
	String Kind = "a string"
	List   Kind = "a list"
	Object Kind = "an object"
)

// A Node is one value in a document.
type Node struct {
	Kind Kind
	// Key is the node's name in its object.
	Key string
	// Text is a string's contents, or a number or boolean as written.
	Text string
	// Children are an object's members or a list's items, in the file's order.
	Children []*Node

	doc    *Document
	parent *Node
	// Offsets in the text: where the key starts, and in JSON the value's extent
	// and the comma after it, if any.
	at, start, end, comma int
}

func (n *Node) adopt(child *Node) *Node {
	child.doc, child.parent = n.doc, n
	n.Children = append(n.Children, child)
	return child
}

// Get returns the node that the keys lead to, or nil. n may be nil.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		if !n.Is(Object) {
			return nil
		}
		i := slices.IndexFunc(n.Children, func(c *Node) bool { return c.Key == key })
		if i < 0 {
			return nil
		}
		n = n.Children[i]
	}
	return n
}

// Is reports whether n exists and is of the given kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// Expect returns an error unless n is of the given kind. An object must also
// name no key twice, since readers differ on which one counts.
func (n *Node) Expect(kind Kind) error {
	if n.Kind != kind {
		return n.Errorf("must be %s, not %s", kind, n.Kind)
	}
	if kind != Object {
		return nil
	}
	seen := make(map[string]*Node, len(n.Children))
	for _, c := range n.Children {
		if first := seen[c.Key]; first != nil {
			return c.Errorf("already given on line %d; keep one of them", first.Line())
		}
		seen[c.Key] = c
	}
	return nil
}

// Strings returns the strings in a list, and nothing for any other node or nil.
func (n *Node) Strings() []string {
	if !n.Is(List) {
		return nil
	}
	texts := []string{}
	for _, c := range n.Children {
		if c.Kind == String {
			texts = append(texts, c.Text)
		}
	}
	return texts
}

// Items returns a list's items or an object's members. n may be nil.
func (n *Node) Items() []*Node {
	if n == nil {
		return nil
	}
	return n.Children
}

// Says reports whether n exists and is a string, number or boolean with this text.
func (n *Node) Says(text string) bool { return n != nil && n.Text == text }

// JSON returns n's value as compact JSON, whatever the format of its file.
func (n *Node) JSON() jsontext.Value {
	items := make([]string, len(n.Children))
	for i, c := range n.Children {
		if n.Kind == Object {
			items[i] = quote(c.Key) + ":"
		}
		items[i] += string(c.JSON())
	}
	switch {
	case n.Kind == Object:
		return jsontext.Value("{" + strings.Join(items, ",") + "}")
	case n.Kind == List:
		return jsontext.Value("[" + strings.Join(items, ",") + "]")
	case n.Kind == Null:
		return jsontext.Value("null")
	case n.Kind == String || !jsontext.Value(n.Text).IsValid():
		return jsontext.Value(quote(n.Text))
	}
	return jsontext.Value(n.Text)
}

// Keys returns the keys that lead from the root to n. An item's key is its index.
func (n *Node) Keys() []string {
	switch {
	case n.parent == nil:
		return nil
	case n.parent.Kind == List:
		return append(n.parent.Keys(), strconv.Itoa(slices.Index(n.parent.Children, n)))
	}
	return append(n.parent.Keys(), n.Key)
}

// SamePlace reports whether two nodes stand at one place in one file, even if that was read twice.
func (n *Node) SamePlace(other *Node) bool {
	return n.at == other.at && n.Kind == other.Kind && n.doc.Path == other.doc.Path
}

// Line returns the line on which n starts, from 1.
func (n *Node) Line() int { return n.doc.line(n.at) }

// Errorf returns an error that starts with n's file, line and key.
func (n *Node) Errorf(format string, args ...any) error {
	return &fault{n, fmt.Errorf(format, args...)}
}

// A fault finds its place only when it is shown, since that takes a pass over the file.
type fault struct {
	node  *Node
	cause error
}

func (f *fault) Unwrap() error { return f.cause }

func (f *fault) Error() string {
	where := fmt.Sprintf("%s:%d", f.node.doc.Path, f.node.Line())
	if f.node.parent != nil {
		where += ": " + strings.Join(f.node.Keys(), ".")
	}
	return where + ": " + f.cause.Error()
}

// maxFaults is how many mistakes [Join] names.
const maxFaults = 20

// Join is [errors.Join] for mistakes in a file: it names the first, and counts the rest.
func Join(faults []error) error {
	if more := len(faults) - maxFaults; more > 0 {
		faults = append(faults[:maxFaults:maxFaults], fmt.Errorf("and %d more mistakes", more))
	}
	return errors.Join(faults...)
}

// Unknown returns the error for a key that is none of the known ones.
func (n *Node) Unknown(known []string) error {
	if near := words.Near(n.Key, known, 1); len(near) > 0 {
		return n.Errorf("unknown key; did you mean %q?", near[0])
	}
	return n.Errorf("unknown key; the keys here are %s", strings.Join(known, ", "))
}

// Misspells returns the error of [Node.Unknown] if n's key is a slip or two away
// from a known one, and nil if it may well be some other program's.
func (n *Node) Misspells(known []string) error {
	for _, name := range known {
		slips := 1 + len(name)/8
		if words.Distance(words.Squash(n.Key), words.Squash(name), slips) <= slips {
			return n.Unknown([]string{name})
		}
	}
	return nil
}
