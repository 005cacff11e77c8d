package memory

import (
	"slices"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/search/vectors"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/workspace/record"
)

type relatedParams struct {
	ID      int64  `json:"id"`
	Type    string `json:"type,omitzero" alias:"relation,linkType" jsonschema:"only links of this type, and no similar memories"`
	Depth   int    `json:"depth,omitzero" jsonschema:"how many links to follow in a row: 1 (the default) to 5"`
	Similar *bool  `json:"similar,omitzero" jsonschema:"false for linked memories only"`
	record.Page
}

// A relative is a memory that related has reached.
type relative struct {
	id  int64
	via Via
}

func (m *Store) related(s *record.Space, p relatedParams) (*wicket.Result, error) {
	limit, offset, err := p.Bounds(10)
	if err != nil {
		return nil, err
	}
	if p.Depth < 0 || p.Depth > 5 {
		return nil, wicket.Errorf(wicket.Invalid, "depth: must be from 1 to 5")
	}
	memory, err := m.table.Get(s, p.ID, 0)
	if err != nil {
		return nil, err
	}
	// A link can lead to a replaced memory, which its row then says.
	where := filter{}.searched(s, record.Where{}.And("deleted = 0"))
	relatives, seen, err := follow(s, p, where)
	if err != nil {
		return nil, err
	}
	need := int(min(offset+int64(limit), record.MaxRows)) + 1
	wantsSimilar := p.Type == "" && record.UnlessFalse(p.Similar)
	if wantsSimilar && len(relatives) < need {
		hits, err := m.live.Rank(s, vectors.Query{Text: memory.text(), Like: true}, where, need+1)
		if err != nil {
			return nil, err
		}
		for _, hit := range hits {
			if !seen[hit.ID()] {
				relatives = append(relatives, relative{hit.ID(), Via{Similar: true}})
			}
		}
	}
	relatives, after := record.Window(relatives, offset, limit)
	var ids []int64
	for _, r := range relatives {
		ids = append(ids, r.id)
	}
	found, err := m.table.ByIDs(s, ids)
	if err != nil {
		return nil, err
	}
	relatives = slices.DeleteFunc(relatives, func(r relative) bool { return found[r.id].ID == 0 })
	row := func(i int) Memory {
		memory := found[relatives[i].id]
		memory.Via = &relatives[i].via
		return record.Show(memory, record.View{Detail: s.Detail})
	}
	return record.Rows(s, len(relatives), limit, row, after), nil
}

// follow walks links outward from a memory, and returns what it reaches that meets the conditions, nearest first.
func follow(s *record.Space, p relatedParams, where record.Where) ([]relative, map[int64]bool, error) {
	seen := map[int64]bool{p.ID: true}
	var relatives []relative
	var reached []int64
	edge := []int64{p.ID} // the memories that the last step reached
	for depth := 0; depth < max(1, p.Depth) && edge != nil; depth++ {
		links, err := linksOf(s, edge, 20*record.MaxRows)
		if err != nil {
			return nil, nil, err
		}
		edge = nil
		for _, link := range links {
			for _, id := range []int64{link.From, link.To} {
				switch {
				case seen[id] || p.Type != "" && link.Type != record.Fold(p.Type):
				case len(reached) == record.MaxRows:
					s.Note("only the nearest %d are followed", record.MaxRows)
				default:
					seen[id] = true
					edge = append(edge, id)
					reached = append(reached, id)
					relatives = append(relatives, relative{id, Via{From: link.From, Type: link.Type, To: link.To}})
				}
			}
		}
	}
	query := `SELECT id FROM memories WHERE workspace = ? AND id IN (?) AND ` + where.SQL()
	shown, err := db.Column[int64](s.Query(query, append([]any{reached}, where.Args...)...))
	return slices.DeleteFunc(relatives, func(r relative) bool { return !slices.Contains(shown, r.id) }), seen, err
}
