package dispatch

import (
	"context"
	"slices"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/policy"
)

// Some built-in operations do the work of others without calling them: one reads another
// domain's records in its own transaction. This file keeps that from being a way round a scope or a prompt.

// MayRun reports whether the call under way may do the work of the built-in
// operation id: the caller can see that, and nothing holds it back.
func MayRun(ctx context.Context, id string) bool {
	c := Running(ctx)
	if c == nil {
		return false
	}
	e := c.access.Catalog.Entry(id)
	if e == nil || e.Foreign || !c.access.Sees(e) {
		return false
	}
	if !HoldsBack(ctx, id) {
		return true
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if !slices.Contains(c.leftOut, id) {
		c.leftOut = append(c.leftOut, id)
	}
	return false
}

// HoldsBack reports whether the built-in operation id is denied outright, or
// needs a consent that the call under way did not get.
func HoldsBack(ctx context.Context, id string) bool {
	c := Running(ctx)
	if c == nil {
		return true
	}
	e, profile := c.access.Catalog.Entry(id), c.access.Profile
	if e == nil || profile.Rules().Of(e.ID, e.Effect) == policy.Denied || profile.Forbids(e.ID, e.Effect) {
		return true
	}
	return needsMoreThan(c.Consent, profile, e)
}

// needsMoreThan reports whether an operation needs more consent than was given.
func needsMoreThan(given Consent, profile *policy.Profile, e *catalog.Entry) bool {
	switch {
	case profile.Rules().Of(e.ID, e.Effect) == policy.Pinned, profile.Asks(e.ID, e.Effect):
		return given < WicketAsked
	case profile.Rules().Prompts(e.ID, e.Effect):
		return given < ClientAsked
	}
	return false
}

// noteLeftOut says what a result lacks, so that its absence is not taken for "there is none".
func (c *Call) noteLeftOut(result *wicket.Result) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.leftOut == nil {
		return
	}
	if result.Note != "" {
		result.Note += "; "
	}
	result.Note += "left out, since it needs the user's approval: what " + strings.Join(c.leftOut, ", ") + " would give"
}
