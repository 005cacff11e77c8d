package model

import (
	"context"
	"slices"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/model/change"
	"wicket.example/wicket/internal/model/graph"
)

type validateParams struct {
	At       string `json:"at,omitzero" jsonschema:"only faults at or below this address"`
	Severity string `json:"severity,omitzero" enum:"error,warning"`
	Paging
}

// A Validation is the reply of validate. Errors come before warnings.
type Validation struct {
	Valid    bool          `json:"valid"`
	Elements int           `json:"elements"`
	Errors   int           `json:"errors"`
	Warnings int           `json:"warnings"`
	Faults   []graph.Fault `json:"faults,omitempty"`
}

func (e *engine) validate(ctx context.Context, _ *wicket.Call, in validateParams) (*wicket.Result, error) {
	m, err := e.existing(ctx)
	if err != nil {
		return nil, err
	}
	faults := m.Faults()
	if in.At != "" {
		prefix, err := canonical(m, in.At)
		if err != nil {
			return nil, err
		}
		isElsewhere := func(f graph.Fault) bool { return !strings.HasPrefix(f.Address+"/", prefix+"/") }
		faults = slices.DeleteFunc(slices.Clone(faults), isElsewhere)
	}
	errs, warnings := withSeverity(faults, graph.Error), withSeverity(faults, graph.Warning)
	out := Validation{Valid: errs == nil, Elements: len(m.Elements()), Errors: len(errs), Warnings: len(warnings)}
	faults = append(errs, warnings...)
	if in.Severity != "" {
		faults = withSeverity(faults, graph.Severity(in.Severity))
	}
	shown, next, err := page(faults, in.Paging)
	for i := range min(len(shown), change.MaxFaults) {
		shown[i] = shown[i].Explained()
	}
	out.Faults = shown
	return &wicket.Result{Data: out, Count: new(len(shown)), Next: next}, err
}

// canonical returns the address of a kind or value as faults and deltas spell it.
func canonical(m *graph.Model, address string) (string, error) {
	if kind := m.Contract.Kind(strings.Trim(address, "/")); kind != nil {
		return kind.Name, nil
	}
	v, err := m.At(address)
	return v.Address(), err
}

func withSeverity(faults []graph.Fault, severity graph.Severity) (kept []graph.Fault) {
	for _, f := range faults {
		if f.Severity == severity {
			kept = append(kept, f)
		}
	}
	return kept
}
