package graph

import (
	"cmp"
	"slices"
	"strings"

	"wicket.example/wicket/internal/model/contract"
	"wicket.example/wicket/internal/model/yamltree"
)

// RenameElement gives an element another identity, which must be free, and
// rewrites the references to it and, if its namespace changes, from it.
func (d *Draft) RenameElement(e *Element, namespace, name string) {
	if e.External() {
		d.renameExternal(e, name)
		return
	}
	in := d.search()
	refs := in.referencesTo(e.Value, e.Name)
	if namespace != e.Namespace {
		refs = append(refs, slices.DeleteFunc(e.Refs(), func(ref Ref) bool { return ref.site.ref.To == nil || ref.To.owner == e })...)
	}
	followers := make([][]Ref, len(refs))
	for i, ref := range refs {
		followers[i] = in.followers(ref, 0)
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
	refs := d.search().referencesTo(e.Value, was.name)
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
	in := d.search()
	refs := in.referencesTo(v, v.Key())
	for _, ref := range refs {
		refs = append(refs, in.followers(ref, 0)...)
	}
	switch parent := d.Edit(v).Parent(); { // its name may be a reference too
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

// A search finds references in a draft for as long as that does not change.
type search struct {
	*Draft
	done  map[uint64]bool // by nameKey
	found map[place][]Ref // by target
}

// A place identifies a value.
type place struct {
	owner *Element
	node  *yamltree.Node
}

func (d *Draft) search() search {
	if d.mentions == nil {
		d.mentions, d.touched = make(map[uint64][]*Element, len(d.elements)), slices.Clone(d.elements)
	}
	for _, e := range slices.Compact(d.touched) {
		keys := e.document.mentions
		if e.edited {
			keys = mentionsOf(d.Contract, e.sites())
		}
		for _, key := range keys {
			if in := d.mentions[key]; in == nil || in[len(in)-1] != e {
				d.mentions[key] = append(in, e)
			}
		}
	}
	d.touched = nil
	return search{d, map[uint64]bool{}, map[place][]Ref{}}
}

// nameKey stands for a name, whatever its kind and namespace.
func nameKey(c *contract.Contract, name string) uint64 { return c.External.Key("", name) }

// mentionsOf returns the [nameKey] of each target of some references, in order.
func mentionsOf(c *contract.Contract, sites []site) []uint64 {
	keys := make([]uint64, 0, len(sites))
	for _, s := range sites {
		for _, name := range s.appendNames(make([]string, 0, 4)) {
			if s.ref.To != nil {
				name = spell(c, name).name
			}
			keys = append(keys, nameKey(c, name))
		}
	}
	return keys
}

// referencesTo finds the references to a value, all of which hold its name.
func (s search) referencesTo(v Value, name string) []Ref {
	if key := nameKey(s.Contract, name); !s.done[key] {
		s.done[key] = true
		seen := map[*Element]bool{}
		for _, e := range s.mentions[key] {
			if edit := s.edits[e]; !seen[e] && (edit == nil || !edit.Removed) {
				seen[e] = true
				s.gather(e, key)
			}
		}
	}
	return slices.Clone(s.found[place{v.owner, v.node}])
}

// gather notes where an element's references lead by one name.
func (s search) gather(e *Element, key uint64) {
	for _, at := range e.sites() {
		keys := mentionsOf(s.Contract, []site{at})
		if !slices.Contains(keys, key) {
			continue
		}
		for _, ref := range e.appendRefs(nil, at) {
			if to := (place{ref.To.owner, ref.To.node}); keys[ref.part] == key {
				s.found[to] = append(s.found[to], ref)
			}
		}
	}
}

// followers returns the references to a member whose own name is the given
// reference, and which is therefore renamed with that reference's target.
func (s search) followers(ref Ref, depth int) []Ref {
	member := ref.From
	if list := member.Parent().Parent(); !ref.site.key && list.IsList() && list.schema.Keyed() && slices.Equal(list.schema.Key, []string{member.node.Key}) {
		member = member.Parent()
	} else if !ref.site.key && !member.Parent().IsList() {
		return nil
	}
	if !s.Contract.HasScopes || len(ref.site.appendNames(nil)) > 1 || depth > maxHops {
		return nil
	}
	refs := s.referencesTo(member, member.Key())
	for _, next := range refs {
		refs = append(refs, s.followers(next, depth+1)...)
	}
	return refs
}

// rewrite replaces one name of a reference.
func (d *Draft) rewrite(ref Ref, name string) {
	s := ref.site
	s.node = d.Edit(ref.From).node
	names := s.appendNames(nil)
	names[ref.part] = name
	if text := strings.Join(names, s.ref.Separator); s.key {
		s.node.Key = text
	} else if text != s.node.Text {
		s.node.Set(yamltree.Text(text))
	}
}
