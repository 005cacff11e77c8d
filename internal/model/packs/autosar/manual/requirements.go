package manual

import (
	"slices"
	"strconv"

	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

// A trace is a link to a requirement, with its place.
type trace struct {
	in      swc.Definition
	member  string
	to      *swc.Requirement
	version int
}

func (t trace) stale() bool { return !t.to.External && t.version != t.to.Version }

func (t trace) derived() bool { return t.in.Head().Kind == swc.KindRequirement }

// The states of a requirement, from the worst.
const (
	uncovered = iota
	stale
	covered
)

var coverageNames = []string{"not covered", "stale", "covered"}

// coverage holds the links to each requirement.
type coverage struct {
	links  map[*swc.Requirement][]trace
	states map[*swc.Requirement]int
}

// state says how well a requirement is covered: by the best link from the architecture, or
// else by the worst of the requirements that are derived from it.
func (c coverage) state(r *swc.Requirement) int {
	if state, known := c.states[r]; known {
		return state
	}
	c.states[r] = uncovered // validation reports a cycle
	direct := uncovered
	var derived []int
	for _, t := range c.links[r] {
		state := covered
		if t.stale() {
			state = stale
		}
		if child, ok := t.in.(*swc.Requirement); ok {
			derived = append(derived, min(state, c.state(child)))
		} else {
			direct = max(direct, state)
		}
	}
	if derived != nil {
		direct = max(direct, slices.Min(derived))
	}
	c.states[r] = direct
	return direct
}

func (p *page) requirements() {
	c := coverage{map[*swc.Requirement][]trace{}, map[*swc.Requirement]int{}}
	var outdated []trace
	for _, d := range swc.Each[swc.Definition](p.Model) {
		swc.Traces(d, func(member string, link swc.Trace) {
			name, version := link.Split()
			if to, ok := p.Get(swc.KindRequirement, name).(*swc.Requirement); ok {
				t := trace{d, member, to, version}
				c.links[to] = append(c.links[to], t)
				if t.stale() {
					outdated = append(outdated, t)
				}
			}
		})
	}
	all := sorted[*swc.Requirement](p.Model, swc.KindRequirement)
	count := make([]int, len(coverageNames))
	for _, r := range all {
		count[c.state(r)]++
	}
	p.paragraph("# Requirements")
	p.paragraph("%d of %d are covered, %d only by stale links, and %d not at all.",
		count[covered], len(all), count[stale], count[uncovered])
	table(p, "Requirement|Version|ASIL|Text|Coverage|Satisfied by|Refined by", all, func(r *swc.Requirement) []string {
		from := func(derived bool) string {
			links := slices.DeleteFunc(slices.Clone(c.links[r]), func(t trace) bool { return t.derived() != derived })
			return joined(links, p.tracer)
		}
		state := coverageNames[c.state(r)]
		return []string{
			p.text(r.Name), strconv.Itoa(r.Version), string(r.ASIL), p.text(r.Text), state, from(false), from(true),
		}
	})
	if outdated != nil {
		p.paragraph("## Stale links")
	}
	table(p, "From|Requirement|Confirmed for version|Now at", outdated, func(t trace) []string {
		confirmed := "none"
		if t.version > 0 {
			confirmed = strconv.Itoa(t.version)
		}
		return []string{p.tracer(t), p.text(t.to.Name), confirmed, strconv.Itoa(t.to.Version)}
	})
}

func (p *page) tracer(t trace) string {
	return p.link(t.in.Head().Kind, t.in.Head().Name) + given(p.text(t.member), ".%s")
}
