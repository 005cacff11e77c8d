package change

import (
	"slices"
	"strconv"

	"wicket.example/wicket/internal/model/contract"
	"wicket.example/wicket/internal/model/yamltree"
)

// reuseNodes makes old mean the same as now, which it takes over, and keeps as many
// of its nodes as it can. Those keep their text, and so their comments.
func reuseNodes(old, now *yamltree.Node, s *contract.Schema) {
	if yamltree.Equal(old, now) {
		return
	}
	if old.Kind != now.Kind || old.IsScalar() || old.Style&yamltree.Alias != 0 {
		flow := old.Style & yamltree.Flow
		old.Set(now)
		old.Style |= flow
		return
	}
	name := func(n *yamltree.Node) string {
		switch {
		case old.Kind == yamltree.Map:
			return n.Key
		case s.Keyed():
			return s.MemberName(n)
		}
		return strconv.FormatUint(n.Hash(), 16)
	}
	was := old.Items
	places := map[string]int{}
	for i, item := range slices.Backward(was) {
		places[name(item)] = i + 1
	}
	// A map's entries stay in their order, with a new one after that which it follows in now.
	order := map[*yamltree.Node]int{}
	last := 0
	old.Items = nil
	for _, item := range now.Items {
		if place := places[name(item)]; place > 0 {
			delete(places, name(item))
			reuseNodes(was[place-1], item, s.Of(item))
			item, last = was[place-1], place
		}
		old.Append(item.Key, item)
		order[item] = last
	}
	if old.Kind == yamltree.Map {
		slices.SortStableFunc(old.Items, func(a, b *yamltree.Node) int { return order[a] - order[b] })
	}
}
