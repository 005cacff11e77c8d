// Package hydration is the domain that loads an agent's context in one call,
// and keeps the identities, personas and preferences that are part of them.
package hydration

import (
	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/workspace/docs"
	"wicket.example/wicket/internal/workspace/memory"
	"wicket.example/wicket/internal/workspace/record"
	"wicket.example/wicket/internal/workspace/tasks"
)

type domain struct {
	table    *record.Table[trait, *trait]
	memories *memory.Store
	tasks    *tasks.Store
	docs     *docs.Store
	visible  record.Visible
}

// New returns the domain "hydration". It does no I/O.
func New(
	store *db.Store, memories *memory.Store, tasks *tasks.Store, docs *docs.Store, visible record.Visible,
) *wicket.Domain {
	traits := &record.Table[trait, *trait]{Store: store, Name: "traits", Noun: "identity, persona or preference"}
	d := &domain{traits, memories, tasks, docs, visible}
	hydrate := record.Op(store, "hydrate", wicket.Read,
		"Load identity, persona, preferences, pinned and recent memories, open tasks and pinned docs, "+
			"within a token budget.", d.hydrate)
	hydrate.Keywords = "context start resume briefing"
	operations := []*wicket.Operation{hydrate}
	operations = append(operations, d.commands(identity, "who the agent or its user is")...)
	operations = append(operations, d.commands(persona, "how the agent behaves and speaks")...)
	return &wicket.Domain{
		Name:        "hydration",
		Description: "Load context as a chat starts",
		Instructions: "There can be many identities and personas, each with a name. " +
			"The one that was set last is active, and hydrate returns it.",
		Operations: append(operations,
			record.Op(store, "preferences_set", wicket.Write,
				"Set one of the user's preferences, or several, and leave the others alone.",
				record.Atomic(d.setPreferences)).Common("key", "value"),
			record.Unlisted(record.Op(store, "preferences_get", wicket.Read,
				"Read one preference, or all.", d.getPreferences)),
			record.Unlisted(record.Op(store, "preferences_list", wicket.Read,
				"List preferences with their ids and versions, newest first.", d.lister(preference))),
			record.Unlisted(record.Op(store, "preferences_delete", wicket.Write,
				"Delete a preference. restore undoes it.", record.Atomic(d.deleter(preference)))),
			record.Unlisted(record.HistoryOp(d.table)),
			record.RestoreOp[record.ByID](d.table),
			record.PurgeOp[record.ByID](d.table),
		),
	}
}

func (d *domain) commands(k kind, meaning string) []*wicket.Operation {
	store, name := d.table.Store, string(k)
	return []*wicket.Operation{
		record.Op(store, name+"_set", wicket.Write,
			"Set the "+name+": "+meaning+".", record.Atomic(d.setter(k))).Common("body"),
		record.Unlisted(record.Op(store, name+"_get", wicket.Read,
			"Read the active "+name+", or the one with a name.", d.getter(k))),
		record.Unlisted(record.Op(store, name+"_list", wicket.Read, "List every "+name+", newest first.", d.lister(k))),
		record.Unlisted(record.Op(store, name+"_delete", wicket.Write,
			"Delete one "+name+". restore undoes it.", record.Atomic(d.deleter(k)))),
	}
}
