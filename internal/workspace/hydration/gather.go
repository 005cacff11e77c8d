package hydration

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/workspace/docs"
	"wicket.example/wicket/internal/workspace/record"
)

// gather returns the parts that the caller may see, with at most limit items each.
func (d *domain) gather(s *record.Space, p hydrateParams, limit int) (parts []part, err error) {
	add := func(p part, failure error) {
		parts = append(parts, p)
		err = cmp.Or(err, failure)
	}
	where := record.Where{}.And("deleted = 0")
	if strings.TrimSpace(p.ProjectKey) != "" {
		family, err := s.Family(p.ProjectKey)
		if err != nil {
			return nil, err
		}
		where = where.And("project IN (?)", append(family, ""))
	}
	add(d.traitPart(s, identity, p.Identity, func(b *briefing, shown *described) { b.Identity = shown }))
	add(d.traitPart(s, persona, p.Persona, func(b *briefing, shown *described) { b.Persona = shown }))
	add(d.preferencesPart(s, limit))
	remembers := d.visible(s.Ctx, "memory")
	if remembers {
		add(d.memoriesPart(s, where, true, limit))
	}
	if d.visible(s.Ctx, "tasks") {
		add(d.tasksPart(s, where, p.ProjectKey != "", min(limit, max(20, limit/10))))
	}
	if d.visible(s.Ctx, "docs") {
		add(d.docsPart(s, where, min(limit, 50)))
	}
	if remembers {
		add(d.memoriesPart(s, where, false, min(limit, max(10, limit/25))))
	}
	return parts, err
}

func (d *domain) traitPart(s *record.Space, k kind, name string, set func(*briefing, *described)) (part, error) {
	find := d.traits(k).find
	if name != "" {
		find = d.traits(k).need
	}
	t, err := find(s, name)
	if t == nil {
		return part{}, err
	}
	show := func(size int) (any, func(*briefing)) {
		shown := &described{t.Title, text(t.Body, size)}
		return shown, func(b *briefing) { set(b, shown) }
	}
	return part{name: string(k), total: 1, weight: 1, items: []item{{size: len(t.Body), show: show}}}, err
}

func (d *domain) preferencesPart(s *record.Space, limit int) (part, error) {
	all, total, err := d.preferences(s, limit)
	p := part{name: "preferences", total: total, weight: 8}
	for _, t := range all {
		p.items = append(p.items, item{0, func(int) (any, func(*briefing)) {
			return []string{t.Title, t.Body}, func(b *briefing) { b.Preferences[t.Title] = jsontext.Value(t.Body) }
		}})
	}
	return p, err
}

func (d *domain) memoriesPart(s *record.Space, where record.Where, pinned bool, limit int) (part, error) {
	all, total, err := d.memories.Brief(s, where, pinned, limit)
	p := part{name: "recentMemories", total: total, weight: 1}
	size := 400
	if pinned {
		p.name = "pinnedMemories"
		p.weight = 4
		size = record.MaxBody
	}
	for _, m := range all {
		p.items = append(p.items, item{size, func(size int) (any, func(*briefing)) {
			shown := record.Show(m, record.View{Detail: wicket.Minimal})
			if size > 0 {
				shown.Title = m.Title
				shown.Project = m.Project
				shown.Text = text(m.Body, size)
				shown.Key, shown.Date = m.Key, m.Day()
			}
			return shown, func(b *briefing) {
				if pinned {
					b.Pinned = append(b.Pinned, shown)
				} else {
					b.Recent = append(b.Recent, shown)
				}
			}
		}})
	}
	return p, err
}

func (d *domain) tasksPart(s *record.Space, where record.Where, archived bool, limit int) (part, error) {
	all, total, err := d.tasks.Brief(s, where, archived, limit)
	p := part{name: "tasks", total: total, weight: 2}
	for _, task := range all {
		shown := task.Outline()
		if s.Detail != wicket.Minimal {
			shown.Project = task.Project
			shown.Priority = task.Priority
			shown.Due = task.Due
			shown.Overdue = task.Overdue
			shown.BlockedBy = task.BlockedBy
			shown.Assignee = task.Assignee
		}
		p.items = append(p.items, item{0, func(int) (any, func(*briefing)) {
			return shown, func(b *briefing) { b.Tasks = append(b.Tasks, shown) }
		}})
	}
	return p, err
}

func (d *domain) docsPart(s *record.Space, where record.Where, limit int) (part, error) {
	all, total, err := d.docs.Table.Some(s, where.And("pinned"), "updated DESC, id", limit)
	p := part{name: "pinnedDocs", total: total, weight: 1}
	for _, doc := range all {
		body, failure := d.docs.Body(s, &doc)
		// A copy of the start lets a long doc's memory go. One more byte shows that it was cut.
		body = strings.Clone(body[:min(len(body), longestText(mostBudget)+1)])
		err = cmp.Or(err, failure)
		p.items = append(p.items, item{len(body), func(size int) (any, func(*briefing)) {
			shown := docs.Doc{Head: record.Head{ID: doc.ID, Title: doc.Title}, Text: text(body, size)}
			return shown, func(b *briefing) { b.Docs = append(b.Docs, shown) }
		}})
	}
	return p, err
}
