package model

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/model/change"
	"wicket.example/wicket/internal/model/folder"
	"wicket.example/wicket/internal/model/pack"
)

const (
	maxOperations = 5000 // from an agent; a pack's command may propose any number
	maxIntent     = 2000
)

type changeSetParams struct {
	Baseline   string             `json:"baseline,omitzero" jsonschema:"from read; not needed if all ops are create"`
	Intent     string             `json:"intent,omitzero"`
	Operations []change.Operation `json:"operations,omitzero" alias:"ops"`
	Commit     string             `json:"commit,omitzero" alias:"id"`
}

func (e *engine) changeSet(ctx context.Context, call *wicket.Call, in changeSetParams) (*pack.Outcome, error) {
	needsBaseline := func(op change.Operation) bool { return !strings.EqualFold(op.Op, change.Create) }
	switch {
	case in.Commit != "" && len(in.Operations) > 0:
		return nil, wicket.Errorf(wicket.Invalid,
			"commit takes the id of a change set that is staged, and no operations")
	case in.Commit != "":
		return e.resume(ctx, call, in.Commit)
	case len(in.Operations) == 0:
		return nil, wicket.Errorf(wicket.Invalid, "give operations to stage, or the id to commit")
	case len(in.Operations) > maxOperations || len(in.Intent) > maxIntent:
		return nil, wicket.Errorf(wicket.TooLarge, "a change set has at most %d operations, and its intent %d bytes",
			maxOperations, maxIntent)
	case in.Baseline == "" && slices.ContainsFunc(in.Operations, needsBaseline):
		return nil, wicket.Errorf(wicket.Invalid, "baseline: required, unless every operation is a create").
			WithHint("read what you mean to change, and pass the baseline of that reply")
	}
	m, err := e.Model(ctx)
	if err != nil {
		return nil, err
	}
	if in.Baseline != "" {
		outdated, err := e.checkBaseline(ctx, call.Workspace, in.Baseline, m, in.Operations)
		if err != nil {
			return nil, err
		}
		if outdated != nil {
			_, faults := change.Stage(m, in.Operations, false)
			return nil, refusal(wicket.Conflict, append(outdated, faults...))
		}
	}
	return e.Propose(ctx, call, pack.Proposal{Base: m, Intent: in.Intent, Operations: in.Operations})
}

// Propose implements [pack.Host].
func (e *engine) Propose(ctx context.Context, call *wicket.Call, p pack.Proposal) (*pack.Outcome, error) {
	s, faults := stage(p.Base, p.Operations, p.Lenient)
	if faults != nil {
		return nil, refusal(wicket.Refused, faults)
	}
	if len(s.Files) == 0 {
		baseline, err := e.saveBaseline(ctx, call.Workspace, p.Base)
		const summary = "the model is like that already, so nothing changed"
		return &pack.Outcome{Status: pack.Committed, Baseline: baseline, Summary: summary}, err
	}
	if err := folder.Fits(s.Model); err != nil {
		return nil, err
	}
	if err := e.checkPlaces(s.Files); err != nil {
		return nil, err
	}
	r := s.record(p)
	if err := e.saveRecord(ctx, call.Workspace, r); err != nil {
		return nil, err
	}
	e.mu.Lock()
	s.id, e.latest = r.id, s
	e.mu.Unlock()
	next := fmt.Sprintf(`check the delta, then call change_set {"commit":%q}`, r.id)
	outcome := &pack.Outcome{ID: r.id, Status: pack.Staged, Next: next}
	if e.Review != ReviewAgent {
		var err error
		if outcome, err = e.review(ctx, call, r); err != nil {
			return nil, err
		}
	}
	s.show(outcome, call.Detail)
	return outcome, nil
}

// checkPlaces refuses a new file that the model would not read, or that cannot
// be made, before anyone is asked to review it.
func (e *engine) checkPlaces(files []change.File) error {
	f, _, err := e.open()
	if err != nil {
		return err
	}
	var faults []change.Fault
	for _, file := range files {
		if file.Before != "" {
			continue
		}
		if err := f.CanHold(file.Path); err != nil {
			faults = append(faults, change.NewFault("bad-file", err.Error(), "give the new element another file"))
		}
	}
	if faults != nil {
		return refusal(wicket.Refused, faults)
	}
	return nil
}

// A Refusal is the data of the error with which a change set is refused.
type Refusal struct {
	Status pack.Status    `json:"status"`
	Faults []change.Fault `json:"faults"`
}

func refusal(code wicket.Code, faults []change.Fault) error {
	err := wicket.Errorf(code, "the change set has %s, and nothing was written", clip.Count(len(faults), "fault"))
	if len(faults) > change.MaxFaults {
		faults = faults[:change.MaxFaults]
		err.Hint = fmt.Sprintf("these are the first %d", change.MaxFaults)
	}
	for i := range faults {
		faults[i].Fault = faults[i].Explained()
	}
	err.Data = Refusal{pack.Rejected, faults}
	return err
}
