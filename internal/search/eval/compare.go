package eval

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket/internal/storage/textfile"
)

// ReadRun reads a run that was saved as JSON.
func ReadRun(path string) (*Run, error) {
	text, err := textfile.Read(path, maxFile)
	if err != nil {
		return nil, err
	}
	var run Run
	if json.Unmarshal(text, &run) != nil || run.Version != runVersion {
		return nil, fmt.Errorf("%s is not a run that this release can read; make one with --save", path)
	}
	return &run, nil
}

// A Comparison sets a run against an earlier one, on the cases that both have.
type Comparison struct {
	Shared int       `json:"shared"`
	Before Scores    `json:"before"`
	After  Scores    `json:"after"`
	Lost   []Outcome `json:"lost"` // found then, and missed now
	Won    []Outcome `json:"won"`
	// Worse names the scores that fell by more than the tolerance.
	Worse []string `json:"worse"`
}

// Compare returns how r differs from an earlier run. The tolerance is from 0 to 1.
func (r *Run) Compare(earlier *Run, tolerance float64) (*Comparison, error) {
	key := func(o Outcome) string { return fmt.Sprintf("%q%q", o.Query, o.Gold) }
	was := map[string]Outcome{}
	for _, o := range earlier.Cases {
		was[key(o)] = o
	}
	c := &Comparison{}
	var before, after []Outcome
	for _, now := range r.Cases {
		then, ok := was[key(now)]
		if !ok {
			continue
		}
		before = append(before, then)
		after = append(after, now)
		if then.Hit(r.K) && !now.Hit(r.K) {
			c.Lost = append(c.Lost, now)
		} else if now.Hit(r.K) && !then.Hit(r.K) {
			c.Won = append(c.Won, now)
		}
	}
	if before == nil {
		return nil, errors.New("the saved run has none of these cases")
	}
	c.Shared, c.Before, c.After = len(before), Score(before, r.K), Score(after, r.K)
	for i, score := range c.After.Named(r.K) {
		if score.Value < c.Before.Named(r.K)[i].Value-tolerance-1e-9 {
			c.Worse = append(c.Worse, score.Name)
		}
	}
	return c, nil
}
