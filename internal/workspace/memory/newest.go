package memory

import (
	"slices"
	"strings"

	"wicket.example/wicket/internal/workspace/fulltext"
	"wicket.example/wicket/internal/workspace/record"
)

const (
	// contenders is how many of the best hits can take the first place for being newer.
	contenders = 8
	// maxUpdates is how many updates in a row are followed.
	maxUpdates = 4
	// oneFact is the most terms in a text that is outdated once a thing that it names is given up.
	oneFact = 16
	// closeScore is the share of the best score from which a hit with the same words of the question is a close match.
	closeScore = 0.6
)

// How much of a question a later statement repeats, by the weight of its words.
const (
	wholeQuestion  = 0.95
	bulkOfQuestion = 0.7
	mostOfQuestion = 0.55
	partOfQuestion = 0.35
)

// A statement is a hit with what its text says.
type statement struct {
	hit    record.Hit
	memory Memory
	terms  []string
	change change
}

func (st *statement) holds(term string) bool { return slices.Contains(st.terms, term) }

// namesSubjectOf takes the first term of a statement for what that is about.
func (st *statement) namesSubjectOf(other *statement) bool {
	return len(other.terms) > 0 && st.holds(other.terms[0])
}

// A question is what was asked, with the hit that matches it best.
type question struct {
	terms []string
	best  record.Hit
}

func (q question) asks(term string) bool { return slices.Contains(q.terms, term) }

// newestFirst puts before the best hit a later memory that seems to update it.
// That is a guess, so what it updates stays right behind it.
func (m *Store) newestFirst(s *record.Space, text string, hits []record.Hit, where record.Where) ([]record.Hit, error) {
	// The later turns of a conversation go on from an earlier one, and do not correct it.
	if len(hits) == 0 || hits[0].InDialogue || asksAboutThePast(text) {
		return hits, nil
	}
	best, err := m.statements(s, hits[:min(len(hits), contenders)])
	if err != nil || len(best) == 0 {
		return hits, err
	}
	leader := best[0]
	q := question{fulltext.QueryTerms(text), leader.hit}
	for range maxUpdates {
		ending, err := m.givingUp(s, leader, where)
		if err != nil {
			return nil, err
		}
		update := newest(ending, leader, q.givesUpAnswer)
		if update == nil {
			update = newest(best, leader, q.answersAgain)
		}
		if update == nil {
			break
		}
		hits = slices.DeleteFunc(hits, func(hit record.Hit) bool { return hit.ID() == update.memory.ID })
		hits = slices.Insert(hits, 0, update.hit)
		leader = update
	}
	return hits, nil
}

func (m *Store) statements(s *record.Space, hits []record.Hit) (all []*statement, err error) {
	if len(hits) == 0 {
		return nil, nil
	}
	found, hits, err := m.table.Load(s, slices.Clone(hits))
	for _, hit := range hits {
		memory := found[hit.ID()]
		all = append(all, &statement{hit, memory, fulltext.Terms(memory.opening()), changeIn(memory.opening())})
	}
	return all, err
}

// givingUp returns memories that give up something that a statement names. They need share no word with the question.
func (m *Store) givingUp(s *record.Space, st *statement, where record.Where) ([]*statement, error) {
	if len(st.terms) > oneFact {
		return nil, nil
	}
	var facets []string
	for _, term := range st.terms {
		facets = append(facets, givenUpFacet(term))
	}
	hits, err := m.live.Marked(s, facets, where, 2*contenders)
	if err != nil {
		return nil, err
	}
	return m.statements(s, hits)
}

// newest returns the newest of the statements that follow an earlier one and pass a test, or nil.
func newest(all []*statement, earlier *statement, test func(later, earlier *statement) bool) (found *statement) {
	for _, later := range all {
		if later.follows(earlier) && test(later, earlier) && (found == nil || later.memory.newerThan(&found.memory)) {
			found = later
		}
	}
	return found
}

// follows reports whether a statement is later than another, and not known to be about something else.
func (st *statement) follows(earlier *statement) bool {
	a, b := &st.memory, &earlier.memory
	apart := differ(a.Project, b.Project) || differ(a.UserID, b.UserID) || differ(a.Key, b.Key)
	return a.newerThan(b) && !apart && !st.hit.InDialogue
}

// differ reports whether two fields are both set, and not to the same.
func differ(a, b string) bool { return a != b && a != "" && b != "" }

// givesUpAnswer reports whether a later statement gives up something that an
// earlier one names and the question does not, which is likely to be its answer.
func (q question) givesUpAnswer(later, earlier *statement) bool {
	return slices.ContainsFunc(later.change.givenUp, func(name []string) bool {
		return every(name, earlier.holds) && !every(name, q.asks)
	})
}

func every(terms []string, test func(string) bool) bool {
	return !slices.ContainsFunc(terms, func(term string) bool { return !test(term) })
}

// answersAgain reports whether a later statement seems to answer the question
// anew. The more signs there are of that, the less of the question it must repeat.
func (q question) answersAgain(later, earlier *statement) bool {
	if !slices.ContainsFunc(q.terms, later.holds) { // it matched by the words of one that it replaced
		return false
	}
	repeated := q.repeatedBy(later.hit)
	alike := q.answersAlike(later, earlier)
	if repeated < wholeQuestion && !later.namesSubjectOf(earlier) && !earlier.namesSubjectOf(later) {
		return false
	}
	if later.change.reported {
		return repeated >= mostOfQuestion || repeated >= partOfQuestion && alike
	}
	a, b := &later.memory, &earlier.memory
	if b.Pinned && !a.Pinned || b.Importance > a.Importance || later.hit.Score < closeScore*q.best.Score {
		return false
	}
	return repeated >= wholeQuestion || repeated >= bulkOfQuestion && alike
}

// repeatedBy returns how much of the best hit's match is in words that another hit holds too.
func (q question) repeatedBy(other record.Hit) float32 {
	var shared, all float32
	for i, weight := range q.best.ByTerm {
		all += weight
		if other.ByTerm != nil && other.ByTerm[i] > 0 {
			shared += weight
		}
	}
	if all == 0 {
		return 0
	}
	return shared / all
}

// answersAlike reports whether two statements say the same kind of thing beyond
// the question's words: both give a number, or they share a word such as a unit.
func (q question) answersAlike(a, b *statement) bool {
	isFigure := func(term string) bool { return !q.asks(term) && isNumber(term) }
	isShared := func(term string) bool { return !q.asks(term) && b.holds(term) }
	return slices.ContainsFunc(a.terms, isShared) ||
		slices.ContainsFunc(a.terms, isFigure) && slices.ContainsFunc(b.terms, isFigure)
}

func isNumber(term string) bool {
	return strings.ContainsAny(term[:1], "0123456789") ||
		slices.Contains([]string{"one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"}, term)
}
