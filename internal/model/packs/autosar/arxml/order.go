package arxml

import (
	_ "embed"
	"math"
	"slices"
	"strings"
	"sync"
)

// orderText has a paragraph for each family of elements whose children the model can add to: their
// tags, a colon, and the order that the schema gives their children after those in identifiable.
//
//go:embed order.txt
var orderText string

// identifiable is how every element with a short name starts.
var identifiable = []string{
	"SHORT-NAME", "SHORT-NAME-FRAGMENTS", "LONG-NAME", "DESC", "CATEGORY", "ADMIN-DATA", "INTRODUCTION", "ANNOTATIONS",
}

var orders = sync.OnceValue(func() map[string][]string {
	all := map[string][]string{}
	for paragraph := range strings.SplitSeq(strings.ReplaceAll(orderText, "\r", ""), "\n\n") {
		parents, children, _ := strings.Cut(paragraph, ":")
		for _, parent := range strings.Fields(parents) {
			all[parent] = strings.Fields(children)
		}
	}
	return all
})

// IsList reports whether the node holds any number of items, and not one child for each of its properties.
// The schema names a list in the plural, and only a few other tags end in S.
func (n *Node) IsList() bool {
	ends := func(suffix string) bool { return strings.HasSuffix(n.Tag, suffix) }
	others := []string{"PROPS", "PROPS-VARIANTS", "CONSTRS", "PHYS", "COEFFS", "-ACCESS"}
	return ends("S") && !slices.ContainsFunc(others, ends)
}

// Place adds a child where the schema wants it, or else at the end, and returns that child.
func (n *Node) Place(child *Node) *Node {
	at := len(n.Children)
	if !n.IsList() {
		order := orders()[n.Tag]
		wanted := position(order, child.Tag)
		for at > 0 && position(order, n.Children[at-1].Tag) > wanted {
			at--
		}
	}
	n.Children = slices.Insert(n.Children, at, child)
	return child
}

func position(order []string, tag string) int {
	if i := slices.Index(order, tag); i >= 0 {
		return len(identifiable) + i
	}
	if i := slices.Index(identifiable, tag); i >= 0 {
		return i
	}
	return math.MaxInt
}
