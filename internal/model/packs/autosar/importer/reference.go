package importer

import (
	"path"
	"slices"
	"strings"

	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

// target takes the reference in a child of n and returns what it means, which
// is a new external if nothing is at its path. It returns nil, and leaves the
// reference, if that is not of one of the kinds.
func (r *importer) target(n *node, tag string, kinds ...swc.Kind) swc.Definition {
	ref := n.Child(tag)
	d := r.at(ref.String(), ref.Attr("DEST"), kinds...)
	if d != nil {
		ref.Take()
	}
	return d
}

// at is like target, for a path and the tag that a reference gives it.
func (r *importer) at(at, dest string, kinds ...swc.Kind) swc.Definition {
	d, known := r.byPath[at]
	if !known && validPath(at) {
		d = swc.ForTag(dest)
	}
	if d == nil || !slices.Contains(kinds, d.Head().Kind) {
		return nil
	}
	if head := d.Head(); !known {
		head.External = true
		head.Package = path.Dir(at)
		head.ShortName = path.Base(at)
		r.enter(d)
		r.externals = append(r.externals, d)
	}
	return d
}

// ref is like target, and returns the name.
func (r *importer) ref(n *node, tag string, kinds ...swc.Kind) string {
	if d := r.target(n, tag, kinds...); d != nil {
		return d.Head().Name
	}
	return ""
}

// below takes a reference to something directly below the given path, and returns its name.
func below(ref *node, parent string) string {
	if name, ok := strings.CutPrefix(ref.String(), parent+"/"); ok && swc.IsIdentifier(name) {
		ref.Take()
		return name
	}
	return ""
}
