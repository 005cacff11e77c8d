package graph

import (
	"slices"

	"wicket.example/wicket/internal/model/contract"
	"wicket.example/wicket/internal/model/yamltree"
)

// split cuts the elements that a document holds out of its tree, with any map or list that held nothing else.
func (d *document) split(c *contract.Contract) {
	if d.place == nil {
		return
	}
	isCut := func(item *yamltree.Node) bool { return item.Parent == nil }
	for _, place := range d.place.Layout.Holds {
		container := d.root.Get(place.In...)
		if container == nil || container.Kind != yamltree.Null && container.Kind != containerKind(place) {
			continue
		}
		for _, entry := range HeldIn(d.root, place) {
			entry.Parent = nil
			held := &document{root: entry, kind: place.Kind, place: place, aliased: d.aliased}
			held.namespace, held.name = nameOf(place.Identity, entry)
			held.key = held.kind.Key(held.namespace, held.name)
			held.examine(c)
			d.held = append(d.held, held)
		}
		container.Items = slices.DeleteFunc(container.Items, isCut)
		if len(container.Items) == 0 && container != d.root {
			container.Remove()
		}
	}
}

func containerKind(place *contract.Place) yamltree.Kind {
	if place.IsNamedByKey() {
		return yamltree.Map
	}
	return yamltree.List
}

// HeldIn returns the values in a document's tree that are elements at a place:
// those that have a name, and are no fields of the document's own kind.
func HeldIn(root *yamltree.Node, place *contract.Place) []*yamltree.Node {
	container := root.Get(place.In...)
	own := place.Layout.Place.Schema()
	if container == nil || container.Kind != containerKind(place) {
		return nil
	}
	for _, step := range place.In {
		own = own.Entry(step)
	}
	var entries []*yamltree.Node
	for _, item := range container.Items {
		if _, name := nameOf(place.Identity, item); name != "" && own.FieldIndex(item.Key) < 0 && place.Admits(item) {
			entries = append(entries, item)
		}
	}
	return entries
}

// Join puts held elements back into the tree of their document, each where its
// text stands, and new ones last. written is the document as its file has it, or nil.
func Join(root, written *yamltree.Node, place *contract.Place, entries []*yamltree.Node) {
	if entries == nil && written.Get(place.In...) == nil {
		return
	}
	container := root
	for _, step := range place.In {
		written = written.Get(step)
		if container.Get(step) == nil {
			empty := yamltree.NewMap()
			if written != nil {
				*empty = *written
			}
			empty.Key, empty.Items = step, nil
			container.Restore(empty)
		}
		container = container.Get(step)
	}
	if entries != nil && len(container.Items) == 0 {
		container.Kind = containerKind(place)
	}
	for _, entry := range entries {
		container.Restore(entry)
	}
}
