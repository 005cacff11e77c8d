// Package kept holds on to whatever an imported element says beyond the model, or says in another way.
//
// Nothing here knows what the model lacks. [Record] compares the ARXML that the model gives with the ARXML that was
// read, and notes each difference as an edit on the nearest member. [Apply] makes those edits to what the model gives
// later. So a member's edits follow it through a rename and go with it, and a change to the model wins over them.
package kept

import (
	"cmp"
	"strconv"
	"strings"

	"wicket.example/wicket/internal/model/packs/autosar/arxml"
)

type node = arxml.Node

// steps returns the step that leads to each child of a generated node, or "" for one that has edits of its own.
// A step is a tag, with [n] after it if n siblings before it have that tag.
func steps(parent *node) []string {
	all := make([]string, len(parent.Children))
	count := map[string]int{}
	for i, child := range parent.Children {
		switch {
		case child.Kept != nil:
		case child.Tag == "SWC-TO-ECU-MAPPING": // These two move when an ECU is added or renamed.
			all[i] = child.Tag + "=" + child.Name()
		case child.Tag == "FIBEX-ELEMENT-REF-CONDITIONAL":
			all[i] = child.Tag + "=" + child.Child("FIBEX-ELEMENT-REF").String()
		default:
			all[i] = step(child.Tag, count[child.Tag])
			count[child.Tag]++
		}
	}
	return all
}

func step(tag string, earlier int) string {
	if earlier == 0 {
		return tag
	}
	return tag + "[" + strconv.Itoa(earlier) + "]"
}

// isWrapper reports whether a node means nothing but its children. The model writes one only if it has something
// to put in it, so one is made wherever an edit needs it.
func isWrapper(n *node) bool {
	return (n.IsList() || strings.HasPrefix(n.Tag, "SW-DATA-DEF-PROPS")) && !strings.ContainsAny(n.Tag, "[=")
}

// identity tells a node from its siblings of the same tag, as far as anything but their order does.
func identity(n *node) string {
	if n.IsRef() {
		return n.Text
	}
	if n.Child("COMPU-RATIONAL-COEFFS") != nil {
		return "linear"
	}
	var refs strings.Builder
	for _, child := range n.Children {
		if child.IsRef() {
			refs.WriteString(" " + child.Text)
		}
	}
	return cmp.Or(n.Name(), refs.String())
}
