package model

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/model/change"
	"wicket.example/wicket/internal/model/graph"
	"wicket.example/wicket/internal/model/pack"
	"wicket.example/wicket/internal/storage/filetx"
)

// maxShown is the most of a delta, and of a diff, that a reply holds unless its detail is full.
const maxShown = 16 << 10

// A staging is a staged change set with its whole diff.
type staging struct {
	*change.Staged
	id   string
	diff string
}

func stage(m *graph.Model, operations []change.Operation, lenient bool) (*staging, []change.Fault) {
	staged, faults := change.Stage(m, operations, lenient)
	if faults != nil {
		return nil, faults
	}
	diffs := make([]string, len(staged.Files))
	for i, f := range staged.Files {
		diffs[i] = f.Diff
	}
	return &staging{Staged: staged, diff: strings.Join(diffs, "")}, nil
}

func (s *staging) changes(dir string) (changes []filetx.Change) {
	for _, f := range s.Files {
		c := filetx.Change{Root: dir, Path: f.Path}
		if s.Base.File(f.Path) != nil {
			c.Old = filetx.File([]byte(f.Before))
		}
		if f.After != "" {
			c.New = filetx.File([]byte(f.After))
		}
		changes = append(changes, c)
	}
	return changes
}

func digestOf(text string) string {
	hash := sha256.New()
	// The text goes through a small buffer, so that a large file is not copied.
	buffer := make([]byte, min(len(text)+1, 32<<10))
	_, _ = io.CopyBuffer(hash, struct{ io.Reader }{strings.NewReader(text)}, buffer)
	return hex.EncodeToString(hash.Sum(nil))
}

// delta returns the delta as lines. The diff has what whole elements hold.
func (s *staging) delta() string {
	var out strings.Builder
	for _, d := range s.Delta {
		out.WriteString(brief(d).String() + "\n")
	}
	return out.String()
}

// brief drops the values from the delta of a whole element.
func brief(d change.Delta) change.Delta {
	if strings.Count(d.At, "/") == 1 {
		d.Before, d.After = nil, nil
	}
	return d
}

// edits identifies what a reviewer approves: the delta, the lines that go and
// come and the new faults, but not line numbers or context, which other edits may move.
func (s *staging) edits() string {
	hash := sha256.New()
	out := bufio.NewWriter(hash)
	_, _ = out.WriteString(s.delta())
	for line := range strings.Lines(s.diff) {
		if line[0] == '+' || line[0] == '-' {
			_, _ = out.WriteString(line)
		}
	}
	for _, fault := range s.Faults {
		if fault.Severity == graph.Error {
			_, _ = out.WriteString(fault.Address + fault.Message)
		}
	}
	_ = out.Flush() // a hash takes every write
	return hex.EncodeToString(hash.Sum(nil))
}

func (s *staging) summary() string {
	count := map[string]int{}
	for _, d := range s.Delta {
		count[d.Op]++
	}
	var parts []string
	for _, op := range []string{change.Create, change.Update, change.Remove, change.Rename} {
		if count[op] > 0 {
			parts = append(parts, fmt.Sprint(count[op], " ", op, "d"))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "edits of duplicates") + " in " + clip.Count(len(s.Files), "file")
}

// record returns what is stored of the change set, with the text that its reviewer sees.
func (s *staging) record(p pack.Proposal) *record {
	r := &record{
		Operations: p.Operations,
		Lenient:    p.Lenient,
		Edits:      s.edits(),
		Addressed:  map[uint64]uint64{},
		Results:    map[string]string{},
		Title:      cmp.Or(strings.Join(strings.Fields(p.Intent), " "), "Change the model"),
	}
	eachAddressed(s.Base, p.Operations, func(_ int, a graph.Address, hash uint64) { r.Addressed[identityOf(a)] = hash })
	for _, f := range s.Files {
		r.Results[f.Path] = digestOf(f.After)
	}
	if s.Weakens != nil {
		count := clip.Count(len(s.Weakens), "check")
		r.Title = "Weakens " + count + ": " + r.Title
		r.Body = fmt.Appendf(nil, "This weakens %s:\n! %s\n\n", count, strings.Join(s.Weakens, "\n! "))
	}
	r.Body = fmt.Appendf(r.Body, "%s:\n%s\n", s.summary(), s.delta())
	for _, fault := range s.Faults {
		text := change.EscapeBreaks(cmp.Or(fault.Address, fault.File) + ": " + fault.Message)
		r.Body = fmt.Appendf(r.Body, "new %s: %s\n", fault.Severity, text)
	}
	if len(s.Faults) > 0 {
		r.Body = append(r.Body, '\n')
	}
	r.Body = append(r.Body, s.diff...)
	return r
}

// show adds to an outcome as much of the change as the caller wants.
func (s *staging) show(out *pack.Outcome, detail wicket.Detail) {
	const shownFaults = 20
	for _, fault := range s.Faults[:min(len(s.Faults), shownFaults)] {
		out.Faults = append(out.Faults, fault.Explained())
	}
	out.Weakens = s.Weakens
	if more := len(s.Weakens) - shownFaults; more > 0 && detail != wicket.Full {
		out.Weakens = append(s.Weakens[:shownFaults:shownFaults], fmt.Sprintf("and %d more", more))
	}
	if detail == wicket.Full {
		out.Delta, out.Diff = s.Delta, s.diff
	}
	// Once a person has seen the diff and decided, the delta says enough.
	undecided := out.Status == pack.Staged
	if detail == wicket.Standard && undecided && len(s.diff) <= maxShown {
		out.Diff = s.diff
	}
	if detail == wicket.Standard && len(s.delta()) <= maxShown {
		for _, d := range s.Delta {
			out.Delta = append(out.Delta, brief(d))
		}
	}
	if out.Delta == nil || out.Diff == "" || len(s.Faults) > shownFaults {
		out.Summary = s.summary()
		if len(s.Faults) > shownFaults {
			out.Summary += fmt.Sprintf(", with %d new faults", len(s.Faults))
		}
		if detail == wicket.Standard && undecided {
			out.Summary += `; the same call with "detail":"full" shows all of it`
		}
	}
}
