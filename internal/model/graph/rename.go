package graph

import (
	"cmp"
	"slices"
	"strings"

	"wicket.example/wicket/internal/model/yamltree"
)

// RenameElement gives an element another identity, which must be free, and
// rewrites the references to it and, if its namespace changes, from it.
func (d *Draft) RenameElement(e *Element, namespace, name string) {
	if e.External() {
		d.renameExternal(e, name)
		return
	}
	refs := d.referencesTo(e.Value, e.Name)
	if namespace != e.Namespace {
		refs = append(refs, slices.DeleteFunc(e.Refs(), func(ref Ref) bool { return ref.site.ref.To == nil || ref.To.owner == e })...)
	}
	followers := make([][]Ref, len(refs))
	for i, ref := range refs {
		followers[i] = d.followers(ref, 0)
	}
	home := e.Namespace
	d.move(e, namespace, name)
	for i, ref := range refs {
		from, to := ref.From.owner, ref.To.owner
		s := spell(d.Contract, ref.site.text())
		switch {
		case to == e && s.namespace != "" && namespace != home:
			s.namespace, s.name = namespace, name
		case to == e:
			s.name = name
		case s.namespace == "" && to.External():
			s.namespace = home
		}
		// The spelling stays as short as it was, unless that now means something else.
		for _, s = range []spelling{s, {s.kind, to.Namespace, s.name}, {to.Kind.Name, s.namespace, s.name}, {to.Kind.Name, to.Namespace, s.name}} {
			if found, _ := from.resolveElement(ref.site.ref, s.String()); found == to || to.External() {
				break
			}
		}
		for _, ref := range append(followers[i], ref) {
			d.rewrite(ref, s.String())
		}
	}
}

func (d *Draft) move(e *Element, namespace, name string) {
	d.Edit(e.Value)
	d.unindex(e)
	e.Namespace, e.Name, e.key = namespace, name, e.Kind.Key(namespace, name)
	e.Stamp()
	d.index(e)
}

// renameExternal follows a rename that was made elsewhere. A pattern's references stay.
func (d *Draft) renameExternal(e *Element, name string) {
	was, now := spell(d.Contract, e.Name), spell(d.Contract, name)
	refs := d.referencesTo(e.Value, was.name)
	if strings.Contains(e.Name+name, "*") {
		refs = nil
	}
	d.move(e, "", name)
	for _, ref := range refs {
		s := spell(d.Contract, ref.site.text())
		if s.name = now.name; now.namespace != was.namespace {
			s.namespace = cmp.Or(now.namespace, d.Contract.Identity.DefaultNamespace)
		}
		d.rewrite(ref, s.String())
	}
}

// RenameMember gives a map's entry, or a member of a list with one key, another
// name, and rewrites the references to it.
func (d *Draft) RenameMember(v Value, name string) {
	v = d.Edit(v)
	refs := d.referencesTo(v, v.Key())
	for _, ref := range refs {
		refs = append(refs, d.followers(ref, 0)...)
	}
	switch parent := v.Parent(); {
	case parent.IsMap():
		v.node.Key = name
	case v.node.IsScalar():
		v.node.Set(yamltree.Text(name))
	default:
		v.node.Get(parent.schema.Key[0]).Set(yamltree.Text(name))
	}
	for _, ref := range refs {
		d.rewrite(ref, name)
	}
}

// referencesTo finds the references to a value, all of which hold its name.
func (d *Draft) referencesTo(v Value, name string) []Ref {
	var refs []Ref
	name = d.Contract.Identity.Fold(name)
	direct := !v.owner.External() && !d.Contract.Identity.AnyNamespace // only its own key can lead to it
	for _, e := range d.elements {
		for _, s := range e.sites() {
			if direct && s.likely != 0 && s.likely != v.owner.key || !strings.Contains(d.Contract.Identity.Fold(s.text()), name) {
				continue
			}
			for _, ref := range e.appendRefs(nil, s) {
				if ref.To.node == v.node && ref.To.owner == v.owner {
					refs = append(refs, ref)
				}
			}
		}
	}
	return refs
}

// followers returns the references to a member whose own name is the given
// reference, and which is therefore renamed with that reference's target.
func (d *Draft) followers(ref Ref, depth int) []Ref {
	member := ref.From
	if list := member.Parent().Parent(); !ref.site.key && list.IsList() && list.schema.Keyed() && slices.Equal(list.schema.Key, []string{member.node.Key}) {
		member = member.Parent()
	} else if !ref.site.key && !member.Parent().IsList() {
		return nil
	}
	if !d.Contract.HasScopes || len(ref.site.names()) > 1 || depth > maxHops {
		return nil
	}
	refs := d.referencesTo(member, member.Key())
	for _, next := range refs {
		refs = append(refs, d.followers(next, depth+1)...)
	}
	return refs
}

// rewrite replaces one name of a reference.
func (d *Draft) rewrite(ref Ref, name string) {
	s := ref.site
	s.node = d.Edit(ref.From).node
	names := s.names()
	names[ref.part] = name
	if text := strings.Join(names, s.ref.Separator); s.key {
		s.node.Key = text
	} else if text != s.node.Text {
		s.node.Set(yamltree.Text(text))
	}
}
