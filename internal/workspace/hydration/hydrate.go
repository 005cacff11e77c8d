package hydration

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/search/tokens"
	"wicket.example/wicket/internal/workspace/docs"
	"wicket.example/wicket/internal/workspace/fulltext"
	"wicket.example/wicket/internal/workspace/memory"
	"wicket.example/wicket/internal/workspace/pager"
	"wicket.example/wicket/internal/workspace/record"
	"wicket.example/wicket/internal/workspace/tasks"
)

const (
	usualBudget, leastBudget, mostBudget = 2000, 100, 100000
	// envelopeTokens is what a reply costs around its data.
	envelopeTokens = 14
)

type hydrateParams struct {
	Budget     int    `json:"budget,omitzero" alias:"maxTokens,tokenBudget,budgetTokens,tokens" jsonschema:"the most tokens in the reply; 2000 by default"`
	ProjectKey string `json:"projectKey,omitzero" alias:"projectId,project" jsonschema:"only what is in this project or in none"`
	Identity   string `json:"identity,omitzero" jsonschema:"the name of one to use in place of the active one"`
	Persona    string `json:"persona,omitzero" jsonschema:"the name of one to use in place of the active one"`
}

type briefing struct {
	Identity    *described                `json:"identity,omitzero"`
	Persona     *described                `json:"persona,omitzero"`
	Preferences map[string]jsontext.Value `json:"preferences,omitempty"`
	Pinned      []memory.Memory           `json:"pinnedMemories,omitempty"`
	Recent      []memory.Memory           `json:"recentMemories,omitempty"`
	Tasks       []tasks.Task              `json:"tasks,omitempty"`
	Docs        []docs.Doc                `json:"pinnedDocs,omitempty"`
	// Omitted counts what there is of each part beyond what is shown.
	Omitted map[string]int `json:"omitted,omitempty"`
}

type described struct {
	Name string `json:"name"`
	record.Text
}

// A part is one field of a briefing, with the items that could go into it, best first.
type part struct {
	name  string
	total int
	// weight is how many items it may add in each round.
	weight int
	items  []item
}

// An item can be shown with its text cut to any size.
type item struct {
	// size is the most bytes of text that are worth showing.
	size int
	// show returns the item as it would be shown, and a function that adds it.
	show func(size int) (any, func(*briefing))
}

// text returns body, or a summary of it if it is longer than size.
func text(body string, size int) record.Text {
	switch {
	case len(body) <= size:
		return record.Text{Body: body}
	case size == 0:
		return record.Text{}
	}
	summary, _ := fulltext.Excerpt(body, "", size)
	return record.Text{Summary: summary}
}

func (d *domain) hydrate(s *record.Space, p hydrateParams) (*wicket.Result, error) {
	budget := min(cmp.Or(p.Budget, min(usualBudget, pager.MaxTokens(s.Call))), mostBudget)
	if budget < leastBudget {
		return nil, wicket.Errorf(wicket.Invalid, "budget: must be %d or more", leastBudget)
	}
	var parts []part
	err := s.Snapshot(func() (err error) { parts, err = d.gather(s, p, min(budget/8, 1000)); return err })
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(parts, func(p part) bool { return p.total > 0 }) {
		s.Note("%s", d.emptyNote(s))
	}
	// The sum of the items' costs is close to the whole's, which is then counted to be sure.
	budget -= envelopeTokens + tokens.Estimate(s.Reply(nil).Note)*3/2
	for room := budget; ; {
		b := fill(parts, room, s.Detail)
		encoded, err := json.Marshal(b, json.Deterministic(true))
		if err != nil || len(encoded) <= budget || room <= 0 {
			return s.Reply(b), err
		}
		over := tokens.Count(string(encoded)) - budget
		if over <= 0 {
			return s.Reply(b), nil
		}
		room -= max(over*room/(budget+over), room/50, 1)
	}
}

// emptyNote claims that nothing is saved only if every domain could be looked at.
func (d *domain) emptyNote(s *record.Space) string {
	for _, name := range []string{"memory", "tasks", "docs"} {
		if !d.visible(s.Ctx, name) {
			return "there is nothing to show"
		}
	}
	return "nothing is saved here yet"
}

// longestText lets no one text take more than a third of the room, at about four bytes a token.
func longestText(room int) int { return max(4*room/3, 80) }

// fill takes items from each part in turn, so that no part crowds out the
// others, and cuts a text short if only that lets it in.
func fill(parts []part, room int, detail wicket.Detail) briefing {
	b := briefing{Preferences: map[string]jsontext.Value{}, Omitted: map[string]int{}}
	for _, p := range parts {
		b.Omitted[p.name] = p.total
	}
	most := longestText(room)
	for round, left := 0, true; left; round++ {
		left = false
		for _, p := range parts {
			for i := round * p.weight; i < min((round+1)*p.weight, len(p.items)); i++ {
				left = true
				size := min(p.items[i].size, most)
				if detail == wicket.Minimal && p.name != string(identity) && p.name != string(persona) {
					size = 0
				}
				for _, size := range []int{size, min(size, max(2*room, 80))} {
					shown, add := p.items[i].show(size)
					encoded, _ := json.Marshal(shown)
					if cost := tokens.Estimate(encoded) * 4 / 5; cost <= room {
						add(&b)
						room -= cost
						b.Omitted[p.name]--
						break
					}
				}
			}
		}
	}
	for name, n := range b.Omitted {
		if n == 0 {
			delete(b.Omitted, name)
		}
	}
	return b
}

// gather returns the parts that the caller may see, with at most limit items each.
func (d *domain) gather(s *record.Space, p hydrateParams, limit int) (parts []part, err error) {
	add := func(p part, failure error) { parts, err = append(parts, p), cmp.Or(err, failure) }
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
	find := d.find
	if name != "" {
		find = d.need
	}
	t, err := find(s, k, name)
	if t == nil {
		return part{}, err
	}
	return part{string(k), 1, 1, []item{{len(t.Body), func(size int) (any, func(*briefing)) {
		shown := &described{t.Title, text(t.Body, size)}
		return shown, func(b *briefing) { set(b, shown) }
	}}}}, err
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
	p, size := part{name: "recentMemories", total: total, weight: 1}, 400
	if pinned {
		p.name, p.weight, size = "pinnedMemories", 4, record.MaxBody
	}
	for _, m := range all {
		p.items = append(p.items, item{size, func(size int) (any, func(*briefing)) {
			shown := record.Show(m, record.View{Detail: wicket.Minimal})
			if size > 0 {
				shown.Title, shown.Project, shown.Text = m.Title, m.Project, text(m.Body, size)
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
			shown.Project, shown.Priority, shown.Due, shown.Overdue, shown.BlockedBy = task.Project, task.Priority, task.Due, task.Overdue, task.BlockedBy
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
