package memory

import (
	"cmp"
	"slices"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/search/vectors"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/workspace/record"
)

// maxRelated is the most memories that related goes through.
const maxRelated = 1000

// A Link says how one memory stands to another.
type Link struct {
	From int64  `json:"from"`
	Type string `json:"type"`
	To   int64  `json:"to"`
}

// A Via is why a memory is related: a link, or its likeness.
type Via struct {
	From    int64  `json:"from,omitzero"`
	Type    string `json:"type,omitempty"`
	To      int64  `json:"to,omitzero"`
	Similar bool   `json:"similar,omitzero"`
}

type linkParams struct {
	From int64  `json:"from" alias:"id,fromId,source,sourceId" jsonschema:"a memory's id"`
	To   int64  `json:"to" alias:"toId,target,targetId" jsonschema:"another memory's id"`
	Type string `json:"type,omitzero" alias:"relation,linkType,kind" jsonschema:"supersedes, or in your own words; link's default is related, and unlink's is every type, both ways"`
}

func (m *Store) link(s *record.Space, p linkParams) (*wicket.Result, error) {
	if p.From == p.To {
		return nil, wicket.Errorf(wicket.Invalid, "from and to must be two different memories")
	}
	for _, id := range []int64{p.From, p.To} {
		if _, err := m.table.Get(s, id, 0); err != nil {
			return nil, err
		}
	}
	link, added, err := saveLink(s, Link{p.From, p.Type, p.To})
	if err == nil && added && link.Type == supersedes {
		err = m.supersede(s, link)
	}
	return s.Reply(link), err
}

func saveLink(s *record.Space, link Link) (_ Link, added bool, err error) {
	if err := record.SetLabel(&link.Type, &link.Type, "type"); err != nil {
		return link, false, err
	}
	link.Type = cmp.Or(link.Type, "related")
	n, err := s.Exec(`INSERT INTO memory_links (workspace, source, target, type) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING`, link.From, link.To, link.Type)
	return link, n > 0, err
}

func (m *Store) unlink(s *record.Space, p linkParams) (*wicket.Result, error) {
	condition, args := `source = ? AND target = ? AND type = ?`, []any{p.From, p.To, record.Fold(p.Type)}
	if p.Type == "" {
		condition, args = `(source = ? AND target = ? OR source = ? AND target = ?)`, []any{p.From, p.To, p.To, p.From}
	}
	removed, err := db.All(s.Query(`DELETE FROM memory_links WHERE workspace = ? AND `+condition+` RETURNING source, type, target`, args...), (*Link).fields)
	if err == nil && removed == nil {
		err = wicket.Errorf(wicket.NotFound, "there is no such link from %d to %d", p.From, p.To).WithHint("get shows a memory's links")
	}
	if err == nil {
		err = followLinks(s, p.From, p.To)
	}
	return s.Reply(map[string][]Link{"removed": removed}), err
}

func (l *Link) fields() []any { return []any{&l.From, &l.Type, &l.To} }

// linksOf returns the links between some memories and any that are not deleted, either way.
func linksOf(s *record.Space, ids []int64, limit int) ([]Link, error) {
	side := func(near, far string) string {
		return `SELECT source, type, target FROM memory_links l WHERE workspace = ? AND ` + near + ` IN (?)
			AND (SELECT deleted FROM memories m WHERE m.workspace = l.workspace AND m.id = l.` + far + `) = 0`
	}
	return db.All(s.Query(side("source", "target")+` UNION `+side("target", "source")+` ORDER BY 1, 3, 2 LIMIT ?`, ids, s.Workspace, ids, limit), (*Link).fields)
}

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
	if need := int(min(offset+int64(limit), maxRelated)) + 1; len(relatives) < need && p.Type == "" && (p.Similar == nil || *p.Similar) {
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
	return record.Rows(s, len(relatives), limit, func(i int) Memory {
		row := found[relatives[i].id]
		row.Via = &relatives[i].via
		return record.Show(row, record.View{Detail: s.Detail})
	}, after), nil
}

// follow walks links outward from a memory, and returns what it reaches that meets the conditions, nearest first.
func follow(s *record.Space, p relatedParams, where record.Where) (relatives []relative, seen map[int64]bool, err error) {
	seen = map[int64]bool{p.ID: true}
	var reached []int64
	for depth, edge := 0, []int64{p.ID}; depth < max(1, p.Depth) && edge != nil; depth++ {
		links, err := linksOf(s, edge, 20*maxRelated)
		if err != nil {
			return nil, nil, err
		}
		edge = nil
		for _, link := range links {
			for _, id := range []int64{link.From, link.To} {
				switch {
				case seen[id] || p.Type != "" && link.Type != record.Fold(p.Type):
				case len(reached) == maxRelated:
					s.Note("only the nearest %d are followed", maxRelated)
				default:
					seen[id], edge, reached = true, append(edge, id), append(reached, id)
					relatives = append(relatives, relative{id, Via{From: link.From, Type: link.Type, To: link.To}})
				}
			}
		}
	}
	shown, err := db.Column[int64](s.Query(`SELECT id FROM memories WHERE workspace = ? AND id IN (?) AND `+where.SQL(), append([]any{reached}, where.Args...)...))
	return slices.DeleteFunc(relatives, func(r relative) bool { return !slices.Contains(shown, r.id) }), seen, err
}
