package graph

import (
	"cmp"
	"slices"
	"strings"

	"wicket.example/wicket/internal/model/yamltree"
)

// RenameElement gives an element, with its further parts, another identity, which must be free, and
// rewrites the references to it and, if its namespace changes, from it.
func (d *Draft) RenameElement(e *Element, namespace, name string) {
	if e.External() {
		d.renameExternal(e, name)
		return
	}
	d.Edit(e.Value)
	in := d.search()
	refs := in.referencesTo(e.Value, e.Name)
	if namespace != e.Namespace {
		stays := func(ref Ref) bool { return !ref.occurrence.namesElement() || ref.To.owner == e }
		refs = append(refs, slices.DeleteFunc(e.Refs(), stays)...)
	}
	followers := make([][]Ref, len(refs))
	for i, ref := range refs {
		followers[i] = in.followers(ref, 0)
	}
	addressRefs := in.addressRefs(e, slices.Concat(refs, slices.Concat(followers...)))
	home := e.Namespace
	for _, part := range e.Parts() {
		d.move(part, namespace, name)
	}
	var changes []respelling
	for i, ref := range refs {
		changes = appendRespellings(changes, append(followers[i], ref), d.respell(ref, e, home))
	}
	d.rewrite(changes)
	d.rewriteAddresses(addressRefs)
}

// respell returns the text of a reference to or from an element that was renamed, and was in the namespace home.
func (d *Draft) respell(ref Ref, renamed *Element, home string) string {
	from, to := ref.From.owner, ref.To.owner
	s := ref.occurrence.spelling(d.Contract)
	switch {
	case to == renamed && s.namespace != "" && to.Namespace != home:
		s.namespace, s.name = to.Namespace, to.Name
	case to == renamed:
		s.name = to.Name
	case s.namespace == "" && to.External():
		s.namespace = home
	}
	if ref.occurrence.ref.To == nil || ref.occurrence.isBare(d.Contract) {
		return s.name
	}
	// The spelling stays as short as it was, unless that now means something else.
	for _, s = range []spelling{
		s,
		{s.kind, to.Namespace, s.name},
		{to.Kind.Name, s.namespace, s.name},
		{to.Kind.Name, to.Namespace, s.name},
	} {
		respelled := occurrence{ref: ref.occurrence.ref, text: s.String()}
		if found, _ := from.resolveElement(respelled); found == to || to.External() {
			break
		}
	}
	return s.String()
}

func (d *Draft) move(e *Element, namespace, name string) {
	d.Edit(e.Value)
	d.unindex(e)
	e.Namespace = namespace
	e.Name = name
	e.key = e.Kind.Key(namespace, name+e.part)
	e.Stamp()
	d.index(e)
}

// renameExternal follows a rename that was made elsewhere. A pattern's references stay.
func (d *Draft) renameExternal(e *Element, name string) {
	was, now := spell(d.Contract, e.Name), spell(d.Contract, name)
	in := d.search()
	refs := in.referencesTo(e.Value, was.name)
	if strings.Contains(e.Name+name, "*") {
		refs = nil
	}
	addressRefs := in.addressRefs(e, refs)
	d.move(e, "", name)
	var changes []respelling
	for _, ref := range refs {
		if ref.occurrence.isBare(d.Contract) {
			changes = append(changes, respelling{ref, now.name})
			continue
		}
		s := spell(d.Contract, ref.occurrence.text)
		s.name = now.name
		if now.namespace != was.namespace {
			s.namespace = cmp.Or(now.namespace, d.Contract.Identity.DefaultNamespace)
		}
		changes = append(changes, respelling{ref, s.String()})
	}
	d.rewrite(changes)
	d.rewriteAddresses(addressRefs)
}

// RenameMember gives a map's entry, or a member of a list with one key, another
// name, and rewrites the references to it.
func (d *Draft) RenameMember(v Value, name string) {
	v = d.Edit(v)
	in := d.search()
	refs := in.referencesTo(v, v.Key())
	for _, ref := range refs {
		refs = append(refs, in.followers(ref, 0)...)
	}
	addressRefs := in.addressRefs(v.owner, refs)
	switch parent := d.Edit(v).Parent(); { // its name may be a reference too
	case parent.IsMap():
		v.node.Key = name
	case v.node.IsScalar():
		v.node.Set(yamltree.Text(name))
	default:
		v.node.Get(parent.schema.Key[0]).Set(yamltree.Text(name))
	}
	d.rewrite(appendRespellings(nil, refs, name))
	d.rewriteAddresses(addressRefs)
}
