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

// A respelling is new text for one name of a reference.
type respelling struct {
	Ref
	name string
}

func appendRespellings(changes []respelling, refs []Ref, name string) []respelling {
	for _, ref := range refs {
		changes = append(changes, respelling{ref, name})
	}
	return changes
}

// rewriteAddresses rewrites the addresses that a rename has changed.
func (d *Draft) rewriteAddresses(addressRefs []addressRef) {
	var changes []respelling
	for _, p := range addressRefs {
		to := p.To.owner
		if address := to.valueOf(counterpart(p.To.node, to.node)).Address(); address != p.was {
			changes = append(changes, respelling{p.Ref, address})
		}
	}
	d.rewrite(changes)
}

// A textSlot is a string in a tree: a node's key, or its text.
type textSlot struct {
	node *yamltree.Node
	key  bool
}

func (s textSlot) set(text string) {
	if s.key {
		s.node.Key = text
	} else if text != s.node.Text {
		s.node.Set(yamltree.Text(text))
	}
}

// rewrite makes the changes, and goes over each string once, however many it holds.
func (d *Draft) rewrite(changes []respelling) {
	var slots []textSlot
	bySlot := map[textSlot][]respelling{}
	for _, change := range changes {
		change.From = d.Edit(change.From)
		at := textSlot{change.From.node, change.occurrence.key}
		if bySlot[at] == nil {
			slots = append(slots, at)
		}
		bySlot[at] = append(bySlot[at], change)
	}
	shared := sharedTexts{}
	for _, at := range slots {
		first := bySlot[at][0]
		first.occurrence.node = at.node
		text := respelt(first.occurrence, bySlot[at])
		shared.note(first.From.owner, at, text)
		at.set(text)
	}
	d.followAnchors(shared)
}

// respelt returns the string at an occurrence with some of its names replaced.
func respelt(o occurrence, changes []respelling) string {
	bySpan := map[int][]respelling{}
	for _, change := range changes {
		bySpan[int(change.occurrence.span)] = append(bySpan[int(change.occurrence.span)], change)
	}
	var out strings.Builder
	whole := o.whole()
	done := 0
	for i, span := range o.ref.Spans(whole) {
		if bySpan[i] == nil {
			continue
		}
		o.text = whole[span.From:span.To]
		names := o.appendNames(nil)
		for _, change := range bySpan[i] {
			names[change.part] = change.name
		}
		out.WriteString(whole[done:span.From])
		out.WriteString(strings.Join(names, o.ref.Separator))
		done = span.To
	}
	return out.String() + whole[done:]
}

// sharedTexts holds the new text of rewritten strings that YAML aliases may share, by where they are written.
type sharedTexts map[*Element]map[yamltree.Position]string

func (shared sharedTexts) note(e *Element, at textSlot, text string) {
	origin := at.node.Origin(at.key)
	if !e.aliased || origin == (yamltree.Position{}) {
		return
	}
	if shared[e.Host()] == nil {
		shared[e.Host()] = map[yamltree.Position]string{}
	}
	shared[e.Host()][origin] = text
}

// followAnchors carries rewritten references to where the same text stands in a
// part that the contract says nothing of. That is where anchors are mostly
// kept, and the edit is then made once, with each alias left as it is.
func (d *Draft) followAnchors(shared sharedTexts) {
	for e, texts := range shared {
		var visit func(Value)
		visit = func(v Value) {
			if text, ok := texts[v.node.Origin(false)]; ok && v.node.IsScalar() && v.schema.IsFree() {
				textSlot{d.Edit(v).node, false}.set(text)
			}
			for _, item := range v.Items() {
				if text, ok := texts[item.node.Origin(true)]; ok && v.schema.IsFree() {
					textSlot{d.Edit(item).node, true}.set(text)
				}
				visit(item)
			}
		}
		visit(e.Value)
		for _, held := range e.Held {
			visit(held.Value)
		}
	}
}
