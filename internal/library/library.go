// Package library wires the gate for a Go program, as app does for the wicket command. The public
// packages server and mcpsdk are built on it. It links no SQL, tokenizer, jq or embeddings.
package library

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/gate/policy"
	"wicket.example/wicket/internal/gate/surface"
	"wicket.example/wicket/internal/mcp/serve"
	"wicket.example/wicket/internal/step/approval"
	"wicket.example/wicket/internal/step/audit"
)

// Config is what package server's options come to.
type Config struct {
	Info     serve.Info
	Hosts    []string
	Layout   surface.Layout
	Steps    []wicket.Step
	DataDir  string
	Scopes   Scopes
	ScopesOf func(caller, workspace string) Scopes // may be nil
}

// A Gate is a program's scopes, steps and audit log, and the domains that it serves.
type Gate struct {
	config   Config
	steps    dispatch.Steps
	audit    *audit.Log
	profiles profiles
	common   *policy.Profile // of a caller with no scopes of its own
	tools    *Tools
	http     *serve.Server

	open  context.Context // ends with Close
	close context.CancelFunc
}

// New returns a gate that serves the domains. Close it when done.
func New(config Config, domains []*wicket.Domain) (*Gate, error) {
	if slices.ContainsFunc(config.Steps, func(step wicket.Step) bool { return step == nil }) {
		return nil, errors.New("a step is nil")
	}
	// No step shapes results: only a process of its own can cap a filter's memory, and a library cannot start one.
	g := &Gate{config: config, steps: dispatch.Steps{Approve: approval.Approver{}.Step, Added: config.Steps}}
	if config.DataDir != "" {
		g.audit = audit.New(config.DataDir, audit.Config{})
		g.steps.Audit = g.audit
	}
	var err error
	if g.tools, err = g.Offer(domains); err != nil {
		return nil, err
	}
	if g.common, err = g.profiles.of(config.Scopes); err != nil {
		return nil, err
	}
	g.open, g.close = context.WithCancel(context.Background())
	g.http = g.newTransport()
	return g, nil
}

// Tools are some domains as a gate lists and runs them.
type Tools struct {
	*surface.Surface
	dispatcher *dispatch.Dispatcher
}

// Offer puts domains behind the gate, apart from those that it serves itself.
func (g *Gate) Offer(domains []*wicket.Domain) (*Tools, error) {
	contents, err := g.admit(domains)
	if err != nil {
		return nil, err
	}
	dispatcher := dispatch.New(catalog.NewLive(contents), g.steps)
	return &Tools{surface.New(dispatcher, g.config.Layout), dispatcher}, nil
}

// SetDomains replaces the domains that the gate serves.
func (g *Gate) SetDomains(domains []*wicket.Domain) error {
	contents, err := g.admit(domains)
	if err != nil {
		return err
	}
	g.tools.dispatcher.Catalog.Replace(contents)
	return nil
}

// admit checks that domains can be served, and lets scopes name them.
func (g *Gate) admit(domains []*wicket.Domain) (catalog.Contents, error) {
	seen := map[string]bool{}
	for _, domain := range domains {
		if err := domain.Check(); err != nil {
			return catalog.Contents{}, err
		}
		if seen[domain.Name] {
			return catalog.Contents{}, fmt.Errorf("two domains have the name %q", domain.Name)
		}
		seen[domain.Name] = true
	}
	g.profiles.learn(domains)
	return catalog.Contents{Builtin: slices.Clone(domains)}, nil
}

// Session returns a caller's session, with its scopes of the moment.
func (g *Gate) Session(caller, workspace string) (dispatch.Session, error) {
	profile := g.common
	if g.config.ScopesOf != nil {
		var err error
		profile, err = g.profiles.of(g.config.Scopes.with(g.config.ScopesOf(caller, workspace)))
		if err != nil {
			return dispatch.Session{}, fmt.Errorf("the scopes of %q: %w", caller, err)
		}
	}
	holder := fmt.Sprintf("%q %q", caller, workspace)
	return dispatch.Session{Caller: caller, Workspace: workspace, Holder: holder, Grant: policy.Fixed(profile)}, nil
}

// Close ends the clients' open streams and writes out the audit log.
func (g *Gate) Close() error {
	g.close()
	g.http.Close()
	return g.audit.Close()
}
