package memory

import (
	"cmp"
	"maps"
	"slices"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/workspace/record"
)

type stats struct {
	// Total counts those that are neither replaced, archived, expired nor deleted.
	Total      int            `json:"total"`
	Pinned     int            `json:"pinned,omitzero"`
	Replaced   int            `json:"replaced,omitzero"`
	Archived   int            `json:"archived,omitzero"`
	Expired    int            `json:"expired,omitzero"`
	Deleted    int            `json:"deleted,omitzero"`
	Links      int            `json:"links,omitzero"`
	Unembedded int            `json:"unembedded,omitzero"`
	ByType     map[string]int `json:"byType,omitempty"`
	ByProject  map[string]int `json:"byProject,omitempty"`
}

func (m *Store) stats(s *record.Space, p record.Filter) (*wicket.Result, error) {
	where, err := narrow(s, p, "TRUE")
	if err != nil {
		return nil, err
	}
	var out stats
	var group Memory
	var n int
	types, projects := map[string]int{}, map[string]int{}
	// These are the columns of an index, in its order, so one pass over that counts all.
	const state = `expires, archived, pinned, deleted, project, type, replaced_by`
	query := `SELECT ` + state + `, count(*) FROM memories
		WHERE workspace = ? AND ` + where.SQL() + ` GROUP BY ` + state
	err = s.Query(query, where.Args...).Each(func() error {
		switch {
		case group.Deleted != 0:
			out.Deleted += n
		case group.ReplacedBy != 0:
			out.Replaced += n
		case group.expired(s):
			out.Expired += n
		case group.Archived:
			out.Archived += n
		default:
			if group.Pinned {
				out.Pinned += n
			}
			out.Total += n
			types[group.Type] += n
			projects[group.Project] += n
		}
		return nil
	}, &group.Expires, &group.Archived, &group.Pinned, &group.Deleted,
		&group.Project, &group.Type, &group.ReplacedBy, &n)
	if err != nil || s.Detail == wicket.Minimal {
		return s.Reply(out), err
	}
	out.ByType = commonest(types)
	out.ByProject = commonest(projects)
	where = Current(s, where.And("deleted = 0"))
	query = `SELECT count(*) FROM memory_links l WHERE workspace = ? AND
		EXISTS (SELECT 1 FROM memories m WHERE m.workspace = l.workspace AND id = source AND ` + where.SQL() + `)`
	err = s.Query(query, where.Args...).Scan(&out.Links)
	if err == nil {
		out.Unembedded, err = m.live.Dense.Missing(s.Ctx, s.Workspace)
	}
	return s.Reply(out), err
}

// commonest keeps the 50 highest counts that have a name.
func commonest(counts map[string]int) map[string]int {
	delete(counts, "")
	commonestFirst := func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }
	names := slices.SortedFunc(maps.Keys(counts), commonestFirst)
	for _, name := range names[min(len(names), 50):] {
		delete(counts, name)
	}
	return counts
}
