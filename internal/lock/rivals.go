package lock

import (
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/search/tools"
)

// NameRivals fills in which of the tools that were there before each added tool competes with.
func NameRivals(changes []Change, c *catalog.Catalog) {
	added := map[string]*Change{}
	for i, change := range changes {
		if change.Kind == Added {
			added[change.Name()] = &changes[i]
		}
	}
	all := make([]tools.Tool, len(c.Entries))
	for i, e := range c.Entries {
		all[i] = tools.Tool{Domain: e.Domain, Operation: e.Operation}
	}
	isOld := func(i int) bool { return added[c.Entries[i].ID] == nil }
	index := tools.NewIndex(all, nil)
	for i, e := range c.Entries {
		if isOld(i) {
			continue
		}
		for _, rival := range index.Rivals(i, isOld) {
			added[e.ID].Rivals = append(added[e.ID].Rivals, c.Entries[rival].ID)
		}
	}
}
