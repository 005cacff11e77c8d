package autosar

import (
	"slices"
	"strings"

	"wicket.example/wicket/internal/model/change"
	"wicket.example/wicket/internal/model/graph"
	"wicket.example/wicket/internal/model/packs/autosar/kept"
	"wicket.example/wicket/internal/model/packs/autosar/rules"
	"wicket.example/wicket/internal/model/packs/autosar/swc"
	"wicket.example/wicket/internal/model/yamltree"
)

// visitKept visits each text in an element that is ARXML to be written again.
func visitKept(v graph.Value, visit func(text graph.Value)) {
	for _, item := range v.Items() {
		if !item.Node().IsScalar() {
			visitKept(item, visit)
		} else if key := item.Node().Key; key == "xml" || key == "verbatim" && v.IsElement() {
			visit(item)
		}
	}
}

// linksOf returns the links of an element that go on beyond their address.
func linksOf(e *graph.Element, d swc.Definition) (links []rules.Link) {
	if d.Head().Source == nil && d.Head().Verbatim == "" {
		return nil
	}
	visitKept(e.Value, func(text graph.Value) {
		for _, l := range kept.Links(text.String()) {
			if l.Rest != "" {
				at := strings.TrimPrefix(text.Parent().Address(), e.Address())
				links = append(links, rules.Link{Link: l, In: d, At: at})
			}
		}
	})
	return links
}

// relink returns the updates that tie what earlier imports kept to what this one defines.
func relink(base *graph.Model, replaced []string, link func(path string) string) (updates []change.Operation) {
	slices.Sort(replaced)
	for _, e := range base.Elements() {
		if _, gone := slices.BinarySearch(replaced, e.Address()); gone {
			continue
		}
		visitKept(e.Value, func(text graph.Value) {
			if linked := kept.Relink(text.String(), link); linked != text.String() {
				value := yamltree.Text(linked).JSON()
				updates = append(updates, change.Operation{Op: change.Update, At: text.Address(), Value: value})
			}
		})
	}
	return updates
}
