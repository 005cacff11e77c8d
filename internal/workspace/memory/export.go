package memory

import (
	"bufio"
	"context"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/workspace/record"
)

// Counts is how much an export or an import carried.
type Counts struct {
	Memories int `json:"memories"`
	Links    int `json:"links"`
	// Known counts the imported memories that were there already.
	Known int `json:"known,omitzero"`
}

// Export writes the caller's memories as JSON Lines, oldest first, each as get
// gives it in full, with the links that start at it. Deleted ones are left out.
func (m *Store) Export(ctx context.Context, call *wicket.Call, w io.Writer) (counts Counts, err error) {
	s := record.Open(ctx, m.table.Store, call)
	buffer := bufio.NewWriter(w)
	encoder := jsontext.NewEncoder(buffer)
	err = s.Snapshot(func() error {
		links, err := db.All(s.Query(`SELECT source, type, target FROM memory_links l WHERE workspace = ?
			AND (SELECT deleted FROM memories m WHERE m.workspace = l.workspace AND m.id = l.target) = 0
			AND (SELECT deleted FROM memories m WHERE m.workspace = l.workspace AND m.id = l.source) = 0
			ORDER BY source, target, type`), (*Link).fields)
		if err != nil {
			return err
		}
		from := map[int64][]Link{}
		superseded := map[int64]bool{}
		for _, link := range links {
			from[link.From] = append(from[link.From], link)
			superseded[link.To] = superseded[link.To] || link.Type == supersedes
		}
		var last int64
		for {
			page, err := m.table.Select(s, `deleted = 0 AND id > ? ORDER BY id LIMIT 500`, last)
			if len(page) == 0 || err != nil {
				return err
			}
			for _, memory := range page {
				memory.Links = from[memory.ID]
				memory.Version = 0
				last = memory.ID
				if memory.ReplacedBy != 0 && !superseded[memory.ID] { // the memory between the two is deleted
					memory.Links = append(memory.Links, Link{memory.ReplacedBy, supersedes, memory.ID})
				}
				if memory.heldAt != 0 {
					memory.Date = memory.Day()
				}
				counts.Memories++
				counts.Links += len(memory.Links)
				if err := json.MarshalEncode(encoder, memory); err != nil {
					return err
				}
			}
		}
	})
	if err != nil {
		return counts, err
	}
	return counts, buffer.Flush()
}
