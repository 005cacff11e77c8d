package graph

import (
	"cmp"
	"fmt"
	"strings"

	"wicket.example/wicket/internal/model/contract"
	"wicket.example/wicket/internal/model/yamltree"
)

const ignoreIt = "list the file in " + contract.IgnoreFile + " if it is no part of the model"

// templateAt returns the document as one that some other tool fills in.
func (d *document) templateAt(at yamltree.Position) *document {
	fault := faultAt(at, Warning, "not-an-element", "this is a template, and is passed over", ignoreIt)
	return &document{foreign: true, values: d.values, faults: []Fault{fault}}
}

// identify sets the document's kind, namespace and name, if it is an element.
func (d *document) identify(c *contract.Contract, file string) bool {
	fail := func(severity Severity, at *yamltree.Node, rule, message, hint string) bool {
		d.faults = []Fault{faultAt(at.At, severity, rule, message, hint)}
		d.unreadable = severity == Error
		return false
	}
	tag := d.root.Get(c.Identity.Kind...)
	kind := c.Kind(tag.Scalar())
	mismatch := c.Mismatch(d.root)
	if kind != nil && !kind.Tagged {
		kind = nil
	}
	layout := c.LayoutOf(file, d.root)
	switch {
	case tag == nil && d.root.Get(c.External.Identity.Name...).Scalar() != "":
		kind = c.External
	case layout != nil && (kind == nil || mismatch != nil):
		d.place, kind = layout.Place, layout.Place.Kind
	case !c.HasTags:
		return false
	case mismatch != nil && kind != nil && d.root.Get(c.Identity.Name...) != nil:
		// One that only lacks the field is an element, and its schema says so.
		if field := d.root.Get(mismatch...); field != nil {
			message := fmt.Sprintf("with the %s %.80s, this %s is no part of the model",
				mismatch, field.JSON(), kind.Name)
			return fail(Warning, field, "not-an-element", message, "correct that, or "+ignoreIt)
		}
	case mismatch != nil,
		tag == nil && d.root.Get("format") != nil && d.root.Get("kinds") != nil: // a pack that is kept in its model
		return false
	case tag == nil:
		message := "this document has no " + c.Identity.Kind.String() + ", so it is passed over"
		return fail(Warning, d.root, "not-an-element", message, "give it one, or "+ignoreIt)
	case kind == nil:
		kinds := strings.Join(contract.KindNames(c.Kinds[:len(c.Kinds)-1]), ", ")
		hint := "use one of " + kinds + "; or " + ignoreIt
		return fail(Error, tag, "unknown-kind", "there is no kind "+string(tag.JSON()), hint)
	}
	id := identityAt(kind, d.place)
	d.namespace, d.name = nameOf(id, d.root)
	if d.name == "" && !d.place.IsNamedByFile() {
		return fail(Error, d.root, "required", "this "+kind.Name+" has no "+id.Name.String(), "give it a name")
	}
	d.kind = kind
	d.key = kind.Key(d.namespace, d.name)
	return true
}

// identityAt returns how an element of a kind is named at a place, which may be nil.
func identityAt(kind *contract.Kind, place *contract.Place) *contract.Identity {
	if place != nil {
		return place.Identity
	}
	return kind.Identity
}

// nameOf returns what an element's tree says of its identity. That of a whole document has no key.
func nameOf(id *contract.Identity, root *yamltree.Node) (namespace, name string) {
	if id.Namespaced {
		namespace = id.DefaultNamespace
	}
	if id.Namespace != nil {
		namespace = cmp.Or(root.Get(id.Namespace...).Scalar(), namespace)
	}
	if id.Name == nil {
		return namespace, root.Key
	}
	return namespace, root.Get(id.Name...).Scalar()
}

// unfilledName returns the value, if any, that keeps a document from having a name until some other tool fills it in.
func unfilledName(c *contract.Contract, root *yamltree.Node) *yamltree.Node {
	if !c.HasTags {
		return nil
	}
	n := root
	for _, step := range c.Identity.Name {
		n = n.Get(step)
		if n == nil || c.IsPlaceholder(n) {
			return n
		}
	}
	if c.IsTemplate(n.Text) {
		return n
	}
	return nil
}
