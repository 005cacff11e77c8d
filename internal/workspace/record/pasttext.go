package record

import (
	"cmp"
	"errors"
	"math"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/storage/delta"
)

// Keep adds a row to a record's history, which must have none of a later version.
// The text is stored as its difference from the one before, where that is smaller.
func Keep(s *Space, id int64, past Past) error {
	changes, err := past.Changes.Value()
	if err != nil {
		return err
	}
	base, difference, err := asDelta(s, id, past.Body)
	if err != nil {
		return err
	}
	whole := past.Body
	if base != 0 {
		whole = ""
	}
	_, err = s.Exec(`INSERT INTO past_texts
		(workspace, id, version, replaced, title, body, changes, author, size, base, delta)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		id, past.Version, int64(s.Now), past.Title, whole, changes, past.Author, len(past.Body), base, difference)
	return err
}

// asDelta returns the delta for a record's next text and the version at which its chain starts,
// or zeros if the text is to be stored whole.
func asDelta(s *Space, id int64, text string) (base int64, difference []byte, err error) {
	if len(text) < delta.MinText {
		return 0, nil, nil
	}
	var last Past
	err = s.Query(`SELECT version, base FROM past_texts WHERE workspace = ? AND id = ? AND size > 0
		ORDER BY version DESC LIMIT 1`, id).Scan(&last.Version, &last.base)
	if errors.Is(err, db.ErrNoRows) {
		return 0, nil, nil
	}
	if err != nil {
		return 0, nil, err
	}
	chain, err := last.chain(s, id)
	if err != nil {
		return 0, nil, err
	}
	difference = chain.Add(text)
	if difference == nil {
		return 0, nil, nil
	}
	return cmp.Or(last.base, last.Version), difference, nil
}

// chain reads the rows that lead to this one's text.
func (p *Past) chain(s *Space, id int64) (delta.Chain, error) {
	type link struct {
		whole string
		delta []byte
	}
	base := cmp.Or(p.base, p.Version)
	rows := s.Query(`SELECT body, delta FROM past_texts WHERE workspace = ? AND id = ? AND version BETWEEN ? AND ?
		AND (version = ? OR base > 0) ORDER BY version`, id, base, p.Version, base)
	links, err := db.All(rows, func(l *link) []any { return []any{&l.whole, &l.delta} })
	if err != nil {
		return delta.Chain{}, err
	}
	if len(links) == 0 {
		return delta.Chain{}, errPurged(id)
	}
	var deltas [][]byte
	for _, l := range links[1:] {
		deltas = append(deltas, l.delta)
	}
	return delta.Replay(links[0].whole, deltas)
}

func errPurged(id int64) error {
	return wicket.Errorf(wicket.NotFound, "record %d has just been purged", id)
}

// readBody fills in the text of a row that [Versions] returned.
func (p *Past) readBody(s *Space, id int64) error {
	if p.Size == 0 {
		return nil
	}
	chain, err := p.chain(s, id)
	p.Body = chain.Text
	return err
}

// Versions returns up to limit rows of a record's history without their texts,
// newest first, from before a version unless that is 0.
func Versions(s *Space, id, before int64, limit int) ([]Past, error) {
	rows := s.Query(`SELECT version, title, changes, author, replaced, size, base FROM past_texts
		WHERE workspace = ? AND id = ? AND version < ? ORDER BY version DESC LIMIT ?`,
		id, cmp.Or(before, math.MaxInt64), limit)
	return db.All(rows, func(p *Past) []any {
		return []any{&p.Version, &p.Title, &p.Changes, &p.Author, &p.Replaced, &p.Size, &p.base}
	})
}

// PastOf is like [Versions], with the texts.
func PastOf(s *Space, id, before int64, limit int) ([]Past, error) {
	history, err := Versions(s, id, before, limit)
	if err != nil {
		return nil, err
	}
	for i := range history {
		if err := history[i].readBody(s, id); err != nil {
			return nil, err
		}
	}
	return history, nil
}

// PastAt returns the newest row of a record's history that is not later than a version.
func PastAt(s *Space, id, version int64) (Past, error) {
	history, err := PastOf(s, id, version+1, 1)
	if err != nil {
		return Past{}, err
	}
	if len(history) == 0 {
		return Past{}, errPurged(id)
	}
	return history[0], nil
}
