package importer

import (
	"math"
	"strings"

	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

// Each function here takes a child only if it can read it.

func member(n *node) swc.Member {
	m := swc.Member{Name: n.Take().Take("SHORT-NAME").String(), UUID: n.TakeAttr("UUID")}
	text := n.Take("DESC", "L-2")
	if language := text.Attr("L"); language == "EN" || language == "FOR-ALL" {
		text.TakeAttr("L")
	}
	m.Description = strings.Join(strings.Fields(text.String()), " ")
	return m
}

// members reads the named nodes of a list. One whose name is unfit or
// repeated, or for which read returns nil, is left.
func members[T any](list *node, read func(swc.Member, *node) *T) []*T {
	var all []*T
	seen := map[string]bool{}
	for _, n := range list.All() {
		if name := n.Name(); swc.IsIdentifier(name) && !seen[name] {
			if item := read(member(n), n); item != nil {
				all = append(all, item)
				seen[name] = true
			} else {
				n.Leave()
			}
		}
	}
	return all
}

func number(n *node, tag string) swc.Number {
	child := n.Child(tag)
	value := parse(child.String())
	if value != "" {
		child.Take()
	}
	return value
}

func parse(text string) swc.Number {
	switch text {
	case "true":
		return "1"
	case "false":
		return "0"
	}
	return swc.ParseNumber(text)
}

// nonNegative reads a number that is not below 0, such as a time.
func nonNegative(n *node, tag string) swc.Number {
	if parse(n.Child(tag).String()).Or(0) < 0 {
		return ""
	}
	return number(n, tag)
}

// natural reads a whole number that is not negative.
func natural(n *node, tag string) swc.Number {
	if x := parse(n.Child(tag).String()).Or(0); x != math.Trunc(x) {
		return ""
	}
	return nonNegative(n, tag)
}

func count(n *node, tag string) int {
	if parse(n.Child(tag).String()).Or(0) > math.MaxInt32 {
		return 0
	}
	return int(natural(n, tag).Or(0))
}

func flag(n *node, tag string) bool { return number(n, tag) == "1" }

func word(n *node, tag string, words swc.Vocabulary) string {
	w, ok := words.Word(n.Child(tag).String())
	if ok {
		n.Take(tag)
	}
	return w
}

// category reads one that is written as the standard's own are.
func category(n *node) string {
	if text := n.Child("CATEGORY").String(); swc.IsIdentifier(text) && text == strings.ToUpper(text) {
		return n.Take("CATEGORY").String()
	}
	return ""
}

// limit reads one end of an interval, which is "" if it is infinite.
func limit(n *node, tag string) (value swc.Number, open bool) {
	child := n.Child(tag)
	interval := strings.ToUpper(child.TakeAttr("INTERVAL-TYPE"))
	if interval == "INFINITE" || strings.TrimLeft(child.String(), "+-") == "INF" {
		child.Take()
		return "", false
	}
	value = number(n, tag)
	return value, value != "" && interval == "OPEN"
}

// first takes the first child of n.
func first(n *node) *node {
	if len(n.All()) == 0 {
		return nil
	}
	return n.Children[0].Take()
}
