package upstream

import (
	"context"
	"errors"
	"fmt"

	"wicket.example/wicket/internal/source/upstream/serverlog"
)

// A State is how a server stands.
type State string

// The states.
const (
	Loading State = "loading" // its tools are not known yet
	Saved   State = "saved"   // its tools are known, and it starts when called
	Running State = "running"
	Failed  State = "failed" // it could not start or list its tools, or it crashed
)

// A Status describes one server.
type Status struct {
	Name     string
	State    State
	Tools    int
	Protocol string // the revision last agreed with it
	Err      error  // why it failed
	// LastFailure is set if the server has failed, in any process, since it last worked. State and Err
	// tell of this process alone.
	LastFailure *serverlog.Failure
}

// Status returns the status of every server, without starting any.
func (p *Pool) Status() []Status {
	servers := p.all()
	statuses := make([]Status, len(servers))
	for i, s := range servers {
		statuses[i] = s.status()
	}
	return statuses
}

func (s *server) status() Status {
	lastFailure := s.pool.Log(s.Name).LastFailure()
	s.mu.Lock()
	defer s.mu.Unlock()
	status := Status{Name: s.Name, State: Loading, Tools: len(s.domain.Load().Operations), Err: s.err}
	status.LastFailure = lastFailure
	if s.catalog != nil {
		status.State, status.Protocol = Saved, s.catalog.Protocol
	}
	if s.err != nil {
		status.State = Failed
		return status
	}
	for _, in := range s.instances {
		if in.live() {
			status.State = Running
		}
	}
	return status
}

// Check connects to a server, unless it is connected, and has it list its tools.
func (p *Pool) Check(ctx context.Context, name string) Status {
	s := p.server(name)
	if s == nil {
		return Status{Name: name, State: Failed, Err: fmt.Errorf("there is no server %q", name)}
	}
	err := s.listTools(ctx)
	status := s.status()
	if err != nil {
		status.State, status.Err = Failed, err
	}
	return status
}

// Retry is [Pool.Check] for a server whose tools are not known.
func (p *Pool) Retry(ctx context.Context, name string) {
	s := p.server(name)
	if s == nil {
		return
	}
	p.expect()
	p.load([]*server{s})
	if s.missing() != nil {
		_ = s.listTools(ctx) // Missing tells
	}
}

// Missing says, by server, why its tools are not known.
func (p *Pool) Missing() map[string]error {
	missing := map[string]error{}
	for _, s := range p.all() {
		if err := s.missing(); err != nil {
			missing[s.Name] = err
		}
	}
	return missing
}

func (s *server) missing() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.catalog != nil:
		return nil
	case s.err != nil:
		return s.err
	}
	for _, in := range s.instances {
		return in.explain(errStarting)
	}
	return errStarting
}

var errStarting = errors.New("it is still starting")
