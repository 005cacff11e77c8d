package hydration

import (
	"cmp"
	"maps"
	"slices"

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
	usualBudget = 2000
	leastBudget = 100
	mostBudget  = 100_000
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
	err := s.Snapshot(func() (err error) {
		parts, err = d.gather(s, p, min(budget/8, record.MaxRows))
		return err
	})
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(parts, func(p part) bool { return p.total > 0 }) {
		s.Note("%s", d.emptyNote(s))
	}
	// The sum of the items' costs is close to the whole's, which is then counted to be sure.
	budget -= envelopeTokens + tokens.Estimate(s.Reply(nil).Note)*3/2
	room := budget
	for {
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
	longest := longestText(room)
	for round, more := 0, true; more; round++ {
		more = false
		for _, p := range parts {
			for _, it := range p.inRound(round) {
				more = true
				size := min(it.size, longest)
				if detail == wicket.Minimal && p.name != string(identity) && p.name != string(persona) {
					size = 0
				}
				if cost, added := it.addTo(&b, size, room); added {
					room -= cost
					b.Omitted[p.name]--
				}
			}
		}
	}
	maps.DeleteFunc(b.Omitted, func(_ string, count int) bool { return count == 0 })
	return b
}

// inRound returns the items that the part may add in one round.
func (p part) inRound(round int) []item {
	rest := p.items[min(round*p.weight, len(p.items)):]
	return rest[:min(p.weight, len(rest))]
}

// addTo adds the item with size bytes of text, or else with fewer, if that fits in room tokens.
func (it item) addTo(b *briefing, size, room int) (cost int, added bool) {
	for _, size := range []int{size, min(size, max(2*room, 80))} {
		shown, add := it.show(size)
		encoded, _ := json.Marshal(shown)
		if cost := tokens.Estimate(encoded) * 4 / 5; cost <= room {
			add(b)
			return cost, true
		}
	}
	return 0, false
}
