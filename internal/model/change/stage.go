package change

import (
	"slices"

	"wicket.example/wicket/internal/model/graph"
)

// Explained is how many faults of one reply are worth the search for near names.
const Explained = 100

// A Fault is a reason to refuse a change set.
type Fault struct {
	Operation int `json:"operation,omitzero"` // from 1; absent if no one operation is the cause
	graph.Fault
}

// Staged is a change set that has been applied to a copy of a model.
type Staged struct {
	Base, Model *graph.Model
	Files       []File // that change, by path
	Delta       []Delta
	// Weakens has a line for each change that the contract says weakens a check.
	Weakens []string
	// Faults are the new ones that do not block it.
	Faults []graph.Fault
}

// A File is the text of a file before and after. It is empty where there is no file.
type File struct{ Path, Before, After, Diff string }

// Stage applies operations in order, and validates the whole result. If it
// returns faults, they are all the reasons to refuse. Errors that the model had
// before are none, and if lenient is set, nor are those against the pack's rules.
func Stage(base *graph.Model, operations []Operation, lenient bool) (*Staged, []Fault) {
	s := &stager{
		base:   base,
		draft:  base.Draft(),
		files:  map[*graph.Element]string{},
		placed: map[*graph.Element]string{},
	}
	for _, op := range operations {
		s.apply(op)
	}
	applied := len(s.faults)
	s.refuseEscapes()
	if len(s.faults) > applied {
		return nil, s.sorted()
	}
	files, texts := s.write(), map[string]string{}
	edited, warnings := s.relist(files)
	if edited && len(s.faults) == applied {
		files = s.write()
	}
	if len(s.faults) > applied {
		return nil, s.sorted()
	}
	for _, f := range files {
		texts[f.Path] = f.After
	}
	staged := &Staged{Base: base, Model: base.With(texts), Files: files}
	if s.refuseMisplaced(staged.Model) {
		return nil, s.sorted()
	}
	if staged.Model.Sum() != s.draft.Sum() {
		s.blame(graph.Fault{
			Rule:    "layout",
			Message: "the files are laid out in a way that cannot be edited safely",
			Hint:    "make this change by hand",
		})
		return nil, s.sorted()
	}
	warnings = slices.Concat(s.warnOfDuplicates(), s.warnOfLeftovers(staged.Model), warnings)
	staged.Faults = slices.Concat(warnings, s.judge(staged.Model, lenient))
	if s.faults != nil {
		return nil, s.sorted()
	}
	c := comparison{matching: matchingOf(base, s.draft, staged.Model)}
	staged.Delta = c.run()
	for _, w := range c.weakenings {
		staged.Weakens = append(staged.Weakens, EscapeBreaks(w.at+" "+w.how))
	}
	return staged, nil
}

// refuseEscapes refuses each value with which its document would no longer be read as its element.
func (s *stager) refuseEscapes() {
	for _, e := range s.draft.Edits {
		if e.Place() != nil {
			s.refuseHeldValues(e)
			continue
		}
		path := s.base.Contract.Mismatch(e.Node())
		if e.External() {
			path = s.base.Contract.Identity.Kind
		}
		if path != nil && !e.Removed && e.Get(path...).Exists() {
			s.blame(e.Get(path...).Errorf("identity",
				"with this value the document would no longer be read as this element").
				WithHint("keep to what discover shows"))
		}
	}
}

// warnOfDuplicates tells of each edited element that is defined a second time, where the edit does not reach.
func (s *stager) warnOfDuplicates() (warnings []graph.Fault) {
	for _, e := range s.draft.Edits {
		if was := e.Original(s.base); e.Before != nil && was.Duplicate() != nil && was.Node() == e.Before {
			other := was.Duplicate().File.Path
			warning := was.Warnf("duplicate", "it is defined again in %s, which stays as it is", other)
			warnings = append(warnings, warning.WithHint("rename or remove this one, and the address means the other"))
		}
	}
	return warnings
}

func (s *stager) sorted() []Fault {
	slices.SortStableFunc(s.faults, func(a, b Fault) int { return a.Operation - b.Operation })
	return s.faults
}
