// Package change applies a change set's operations to a copy of a model, writes
// the touched elements, validates the result, and says exactly what differs.
package change

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/model/graph"
)

// MaxFaults is how many faults one reply explains, since the search for near names takes time.
const MaxFaults = 100

// An Operation is one step of a change set.
type Operation struct {
	Op    string         `json:"op" enum:"create,update,remove,rename"`
	At    string         `json:"at"`
	Value jsontext.Value `json:"value,omitzero"`
	To    string         `json:"to,omitzero" jsonschema:"new name"`
	File  string         `json:"file,omitzero"`
}

const (
	Create = "create"
	Update = "update"
	Remove = "remove"
	Rename = "rename"
)

// A Fault is a reason to refuse a change set.
type Fault struct {
	Operation int `json:"operation,omitzero"` // from 1; absent if no one operation is the cause
	graph.Fault
}

// NewFault returns a fault of a change set as a whole.
func NewFault(rule, message, hint string) Fault {
	return Fault{Fault: graph.Fault{Rule: rule, Message: message, Hint: hint}}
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
		chosen: map[*graph.Element]string{},
		placed: map[*graph.Element]string{},
	}
	for _, op := range operations {
		s.apply(op)
	}
	staged := s.finish(lenient)
	slices.SortStableFunc(s.faults, func(a, b Fault) int { return a.Operation - b.Operation })
	return staged, s.faults
}

// finish writes the draft, reads it again and validates it. It returns nil if there is any fault. Those of
// the operations do not stop it early, so that a refusal has all its reasons.
func (s *stager) finish(lenient bool) *Staged {
	ofOperations := len(s.faults)
	failed := func() bool { return len(s.faults) > ofOperations }
	s.refuseLostIdentities()
	if failed() {
		return nil
	}
	files := s.write()
	edited, warnings := s.relist(files)
	if edited && !failed() {
		files = s.write()
	}
	if failed() {
		return nil
	}
	texts := map[string]string{}
	for _, f := range files {
		texts[f.Path] = f.After
	}
	after := s.base.With(texts)
	s.refuseMisplaced(after)
	if !failed() && after.Sum() != s.draft.Sum() {
		s.blame(graph.Fault{
			Rule:    "layout",
			Message: "the files are laid out in a way that cannot be edited safely",
			Hint:    "make this change by hand",
		})
	}
	if failed() {
		return nil
	}
	tolerated := s.checkNewFaults(after, lenient)
	if s.faults != nil {
		return nil
	}
	c := comparison{matching: matchingOf(s.base, s.draft, after)}
	staged := &Staged{Base: s.base, Model: after, Files: files, Delta: c.run()}
	staged.Faults = slices.Concat(s.warnOfDuplicates(), s.warnOfLeftovers(after), warnings, tolerated)
	for _, w := range c.weakenings {
		staged.Weakens = append(staged.Weakens, EscapeBreaks(w.at+" "+w.how))
	}
	return staged
}

// refuseLostIdentities refuses each value with which its document would no longer be read as its element.
func (s *stager) refuseLostIdentities() {
	for _, e := range s.draft.Edits {
		if e.Place != nil {
			s.refuseHeldValues(e)
			continue
		}
		path := s.base.Contract.Mismatch(e.Node())
		if e.External() {
			path = s.base.Contract.Identity.Kind
		}
		if path != nil && !e.Removed && e.Get(path...).Exists() {
			fault := e.Get(path...).Errorf("identity",
				"with this value the document would no longer be read as this element")
			s.blame(fault.WithHint("keep to what discover shows"))
		}
	}
}
