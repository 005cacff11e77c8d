package change

import (
	"slices"

	"wicket.example/wicket/internal/model/graph"
	"wicket.example/wicket/internal/model/yamltree"
)

// A matching knows what has become of each value of one model in another: its successor.
type matching struct {
	before, after *graph.Model
	renamed       map[*graph.Element]*graph.Element
	taken         map[*graph.Element]bool // by a renamed element, and so not the successor of its namesake
	// newNames holds the members that a change set has given other names. It is nil without a change set.
	newNames map[graph.Value]string
	known    map[graph.Value]map[graph.Value]graph.Value // the successors of each collection's items
}

func newMatching(before, after *graph.Model) *matching {
	return &matching{
		before:  before,
		after:   after,
		renamed: map[*graph.Element]*graph.Element{},
		taken:   map[*graph.Element]bool{},
		known:   map[graph.Value]map[graph.Value]graph.Value{},
	}
}

func (m *matching) noteRename(old, now *graph.Element) {
	m.renamed[old] = now
	m.taken[now] = true
}

// guessMatching takes an element for renamed if just one that went differs from it in nothing but its name.
func guessMatching(before, after *graph.Model) *matching {
	m := newMatching(before, after)
	gone := map[uint64][]*graph.Element{}
	for _, old := range before.Elements() {
		if after.Namesake(old) == nil {
			hash := hashWithout(old.Value, old.Identity().Name)
			gone[hash] = append(gone[hash], old)
		}
	}
	for _, now := range after.Elements() {
		if before.Namesake(now) != nil {
			continue
		}
		same := gone[hashWithout(now.Value, now.Identity().Name)]
		if len(same) == 1 && same[0].Kind == now.Kind && m.renamed[same[0]] == nil {
			m.noteRename(same[0], now)
		}
	}
	return m
}

// hashWithout returns the hash that a value would have without the field at a path.
func hashWithout(v graph.Value, path []string) uint64 {
	root := v.Node().Clone()
	if field := root.Get(path...); field != nil && field != root {
		field.Remove()
	}
	return root.Hash()
}

// matchingOf returns the matching of a draft that has been written and read again as after.
func matchingOf(before *graph.Model, draft *graph.Draft, after *graph.Model) *matching {
	m := newMatching(before, after)
	m.newNames = map[graph.Value]string{}
	for _, e := range draft.Edits {
		old := e.Original(before)
		if e.Removed && e.Before != nil && e.Place.IsNamedByFile() {
			m.noteNewPositions(draft, e.File.Path)
		}
		if e.Before == nil || e.Removed || old == nil {
			continue
		}
		if now := after.Namesake(e.Element); now != nil && (e.Was.Name != e.Name || e.Was.Namespace != e.Namespace) {
			m.noteRename(old, now)
		}
		if old.Node() == e.Before {
			m.noteNewNames(old.Value, e.Value)
		}
	}
	return m
}

// noteNewPositions takes the documents of a file that go by their position for renamed, where one before them has gone.
func (m *matching) noteNewPositions(draft *graph.Draft, file string) {
	nameless := func(in *graph.Model) []*graph.Element {
		return slices.DeleteFunc(in.Elements(), func(e *graph.Element) bool {
			return !e.Place.IsNamedByFile() || e.File == nil || e.File.Path != file
		})
	}
	left, now := nameless(draft.Model), nameless(m.after)
	for i, e := range left[:min(len(left), len(now))] {
		if e.Name != now[i].Name {
			m.noteRename(m.before.Namesake(e), now[i])
		}
	}
}

// noteNewNames finds the renamed members in an edited value, by the places in the text that they still remember.
func (m *matching) noteNewNames(old, edited graph.Value) {
	if old.Node().Kind != edited.Node().Kind || yamltree.Equal(old.Node(), edited.Node()) {
		return
	}
	writtenAt := func(v graph.Value) [2]yamltree.Position { return [...]yamltree.Position{v.Node().KeyAt, v.Node().At} }
	byPosition := map[[2]yamltree.Position]graph.Value{}
	for _, item := range edited.Items() {
		byPosition[writtenAt(item)] = item
	}
	for _, item := range old.Items() {
		now := byPosition[writtenAt(item)]
		if !now.Exists() {
			continue
		}
		if haveNames(old, edited) && now.Key() != item.Key() {
			m.newNames[item] = now.Key()
		}
		m.noteNewNames(item, now)
	}
}

// successorOfElement returns what an element has become, or nil.
func (m *matching) successorOfElement(old *graph.Element) *graph.Element {
	if now := m.renamed[old]; now != nil {
		return now
	}
	if now := m.after.Namesake(old); !m.taken[now] {
		return now
	}
	return nil
}

// successor returns what a value has become, which may be absent.
func (m *matching) successor(old graph.Value) graph.Value {
	switch {
	case !old.Exists():
		return old
	case !old.IsElement():
		return m.successors(old.Parent(), m.successor(old.Parent()))[old]
	}
	if now := m.successorOfElement(old.Owner()); now != nil {
		return now.Value
	}
	return graph.Value{}
}

// successors returns the successor in now of each item of old that has one.
func (m *matching) successors(old, now graph.Value) map[graph.Value]graph.Value {
	if successors := m.known[old]; successors != nil {
		return successors
	}
	p := pairing{successors: map[graph.Value]graph.Value{}, old: old.Items(), now: now.Items()}
	m.known[old] = p.successors
	key := graph.Value.Key
	if !haveNames(old, now) {
		pairBy(&p, hashOf, hashOf)
		if len(p.old) == len(p.now) { // each that differs was edited where it stands
			for i, item := range p.old {
				p.successors[item] = p.now[i]
			}
		}
		return p.successors
	}
	pairBy(&p, func(item graph.Value) string { return m.newNames[item] }, key)
	p.old = slices.DeleteFunc(p.old, func(item graph.Value) bool { return m.newNames[item] != "" })
	pairBy(&p, key, key)
	if m.newNames == nil {
		m.guessSuccessors(&p, old, now)
	}
	return p.successors
}

// origins is the reverse of successors: it returns the item of old that each item of now was.
func (m *matching) origins(old, now graph.Value) map[graph.Value]graph.Value {
	origins := map[graph.Value]graph.Value{}
	for item, successor := range m.successors(old, now) {
		origins[successor] = item
	}
	return origins
}

// guessSuccessors pairs the references to an element that is renamed, and then the
// one member that went with the one that came if they differ in name alone.
func (m *matching) guessSuccessors(p *pairing, old, now graph.Value) {
	if old.Schema().IsSet() {
		pairBy(p, func(item graph.Value) graph.Value { return m.successor(item.Target()) }, graph.Value.Target)
		return
	}
	if len(p.old) != 1 || len(p.now) != 1 || old.Schema().FieldIndex(p.old[0].Key()) >= 0 {
		return
	}
	was, item := p.old[0], p.now[0]
	var name []string
	if old.IsList() {
		name = old.Schema().Key
	}
	inPlace := slices.Index(old.Items(), was) == slices.Index(now.Items(), item)
	if inPlace && len(name) <= 1 && hashWithout(was, name) == hashWithout(item, name) {
		p.successors[was] = item
	}
}

func hashOf(v graph.Value) uint64 { return v.Node().Hash() }

// A pairing holds the successors that are found, and the items that are left on both sides.
type pairing struct {
	successors map[graph.Value]graph.Value
	old, now   []graph.Value
}

// pairBy pairs the items that have the same mark, other than the zero one.
func pairBy[Mark comparable](p *pairing, ofOld, ofNow func(graph.Value) Mark) {
	var none Mark
	marked := map[Mark][]graph.Value{}
	paired := map[graph.Value]bool{}
	for _, item := range p.now {
		if mark := ofNow(item); mark != none {
			marked[mark] = append(marked[mark], item)
		}
	}
	for _, item := range p.old {
		mark := ofOld(item)
		if same := marked[mark]; len(same) > 0 {
			p.successors[item] = same[0]
			marked[mark] = same[1:]
			paired[item], paired[same[0]] = true, true
		}
	}
	isPaired := func(item graph.Value) bool { return paired[item] }
	p.old, p.now = slices.DeleteFunc(p.old, isPaired), slices.DeleteFunc(p.now, isPaired)
}
