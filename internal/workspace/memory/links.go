package memory

import (
	"cmp"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/workspace/record"
)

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
	n, err := s.Exec(`INSERT INTO memory_links (workspace, source, target, type) VALUES (?, ?, ?, ?)
		ON CONFLICT DO NOTHING`, link.From, link.To, link.Type)
	return link, n > 0, err
}

func (m *Store) unlink(s *record.Space, p linkParams) (*wicket.Result, error) {
	condition := `source = ? AND target = ? AND type = ?`
	args := []any{p.From, p.To, record.Fold(p.Type)}
	if p.Type == "" {
		condition = `(source = ? AND target = ? OR source = ? AND target = ?)`
		args = []any{p.From, p.To, p.To, p.From}
	}
	query := `DELETE FROM memory_links WHERE workspace = ? AND ` + condition + ` RETURNING source, type, target`
	removed, err := db.All(s.Query(query, args...), (*Link).fields)
	if err == nil && removed == nil {
		err = wicket.Errorf(wicket.NotFound, "there is no such link from %d to %d", p.From, p.To).
			WithHint("get shows a memory's links")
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
	query := side("source", "target") + ` UNION ` + side("target", "source") + ` ORDER BY 1, 3, 2 LIMIT ?`
	return db.All(s.Query(query, ids, s.Workspace, ids, limit), (*Link).fields)
}
