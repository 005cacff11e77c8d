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
	table := &record.Table[trait, *trait]{Store: store, Name: "traits", Noun: "identity, persona or preference"}
	d := &domain{table, memories, tasks, docs, visible}
	hydrate := record.ReadOp(store, "hydrate",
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
			record.WriteOp(store, "preferences_set",
				"Set one of the user's preferences, or several, and leave the others alone.",
				d.setPreferences).Common("key", "value"),
			record.Unlisted(record.ReadOp(store, "preferences_get",
				"Read one preference, or all.", d.getPreferences)),
			record.Unlisted(record.ReadOp(store, "preferences_list",
				"List preferences with their ids and versions, newest first.", d.traits(preference).list)),
			record.Unlisted(record.WriteOp(store, "preferences_delete",
				"Delete a preference. restore undoes it.", d.traits(preference).delete)),
			record.HistoryOp(d.table),
			record.RestoreOp[record.ByID](d.table),
			record.PurgeOp[record.ByID](d.table),
		),
	}
}

func (d *domain) commands(k kind, meaning string) []*wicket.Operation {
	store, name := d.table.Store, string(k)
	all := d.traits(k)
	return []*wicket.Operation{
		record.WriteOp(store, name+"_set",
			"Set the "+name+": "+meaning+".", all.set).Common("body"),
		record.Unlisted(record.ReadOp(store, name+"_get",
			"Read the active "+name+", or the one with a name.", all.get)),
		record.Unlisted(record.ReadOp(store, name+"_list", "List every "+name+", newest first.", all.list)),
		record.Unlisted(record.WriteOp(store, name+"_delete",
			"Delete one "+name+". restore undoes it.", all.delete)),
	}
}
