package graph

import (
	"strings"

	"wicket.example/wicket/internal/model/yamltree"
)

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
		for _, held := range e.held {
			visit(held.Value)
		}
	}
}
