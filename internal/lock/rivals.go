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
	old := make([]bool, len(c.Entries))
	for i, e := range c.Entries {
		all[i], old[i] = tools.Tool{Domain: e.Domain, Operation: e.Operation}, added[e.ID] == nil
	}
	index := tools.NewIndex(all, nil)
	for i, e := range c.Entries {
		if old[i] {
			continue
		}
		for _, rival := range index.Rivals(i, func(j int) bool { return old[j] }) {
			added[e.ID].Rivals = append(added[e.ID].Rivals, c.Entries[rival].ID)
		}
	}
}
