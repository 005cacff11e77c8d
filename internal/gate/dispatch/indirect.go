package dispatch

import (
	"context"
	"slices"
	"strings"
	"sync"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/policy"
)

// Some built-in operations do the work of others: one reads another domain's
// records, or a file's text. This file keeps that from being a way round a scope or a prompt.

// consent says who was asked before a call ran.
type consent int

const (
	nobodyAsked consent = iota
	clientAsked         // the client prompted its user, by its own rules
	wicketAsked         // a person approved the exact call
)

// An activeCall is a call under way, as the operation's own questions to dispatch see it.
type activeCall struct {
	consent consent

	mu      sync.Mutex
	leftOut []string // the operations whose work it went without, though the caller can see them
}

type activeCallKey struct{}

func activeCallFrom(ctx context.Context) *activeCall {
	if e, ok := ctx.Value(activeCallKey{}).(*activeCall); ok {
		return e
	}
	return &activeCall{}
}

// annotate says what a result lacks, so that its absence is not taken for "there is none".
func (e *activeCall) annotate(result *wicket.Result) {
	if e.leftOut == nil {
		return
	}
	if result.Note != "" {
		result.Note += "; "
	}
	result.Note += "left out, since it needs the user's approval: what " + strings.Join(e.leftOut, ", ") + " would give"
}

// MayRun reports whether the call under way may do the work of the built-in
// operation id: the caller can see that, and nothing holds it back.
func (d *Dispatcher) MayRun(ctx context.Context, id string) bool {
	e := d.Catalog.Current().Entry(id)
	if e == nil || e.Definition != nil || !CallerFrom(ctx).Sees(e) {
		return false
	}
	if !d.HoldsBack(ctx, id) {
		return true
	}
	running := activeCallFrom(ctx)
	running.mu.Lock()
	defer running.mu.Unlock()
	if !slices.Contains(running.leftOut, id) {
		running.leftOut = append(running.leftOut, id)
	}
	return false
}

// HoldsBack reports whether the built-in operation id is denied outright, or
// needs a consent that the call under way did not get.
func (d *Dispatcher) HoldsBack(ctx context.Context, id string) bool {
	e, profile := d.Catalog.Current().Entry(id), CallerFrom(ctx).Profile
	if e == nil {
		return true
	}
	given := activeCallFrom(ctx).consent
	switch standing := profile.Rules().Of(e.ID, e.Effect); {
	case standing == policy.Denied, profile.Forbids(e.ID, e.Effect):
		return true
	case standing == policy.Pinned, profile.Asks(e.ID, e.Effect):
		return given < wicketAsked
	case profile.Rules().Prompts(e.ID, e.Effect):
		return given < clientAsked
	}
	return false
}
