package memory

import (
	"slices"

	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/workspace/record"
)

const (
	// mostSimilar is how many memories an add names, of the similarCandidates that it weighs.
	mostSimilar, similarCandidates = 3, 24
	// leastShare is how much of a new memory's words another must hold to be named.
	leastShare = 0.15
	// similarSize is about how many bytes of a similar memory's text are shown.
	similarSize = 120
	// comparedSize is how many bytes from the start of a memory are compared with others.
	comparedSize = 2000
)

// A Similar is a stored memory that a new one may outdate.
type Similar struct {
	ID      int64  `json:"id"`
	Project string `json:"projectKey,omitempty"`
	Date    string `json:"date"`
	Summary string `json:"summary"`
}

// opening returns as much of a memory's text as is compared with others.
func (m *Memory) opening() string {
	text := m.text()
	return text[:min(len(text), comparedSize)]
}

// nameSimilar fills in the memories that are most like a new one. That is saved
// by now, so a failure here must not pass for a failure to add it.
func (m *Store) nameSimilar(s *record.Space, memory *Memory) {
	if m.Visible == nil || !m.Visible(s.Ctx, "memory") {
		return
	}
	var err error
	memory.Similar, err = m.similarTo(s, memory)
	switch {
	case err != nil:
		s.Note("it is saved, but similar memories could not be looked up: %v", err)
	case memory.Similar != nil:
		s.Note(`if it outdates one: link {"from":%d,"to":ID,"type":"supersedes"}`, memory.ID)
	}
}

// similarTo goes by words alone, since a model would make every add wait for it.
func (m *Store) similarTo(s *record.Space, memory *Memory) (similar []Similar, err error) {
	where := Current(s, record.Where{}.And("deleted = 0 AND id <> ? AND user_id = ?", memory.ID, memory.UserID))
	hits, err := m.live.Glance(s, memory.opening(), where.Is("user_id", memory.UserID), similarCandidates)
	hits = slices.DeleteFunc(hits, func(hit record.Hit) bool { return hit.Share < leastShare })
	if err != nil || len(hits) == 0 {
		return nil, err
	}
	best := hits[0].Score
	hits = hits[:min(len(hits), mostSimilar)]
	hits = slices.DeleteFunc(hits, func(hit record.Hit) bool { return hit.Score < best/2 })
	found, hits, err := m.table.Load(s, hits)
	for _, hit := range hits {
		other := found[hit.ID()]
		similar = append(similar, Similar{other.ID, other.Project, other.Day(), clip.Line(other.text(), similarSize)})
	}
	return similar, err
}
