// Package script is the operation that runs a caller's JavaScript, so that a whole job takes one call.
//
// Package run drives a script and keeps its journal, package engine is the process in
// which it runs, and package turn is what those two say to each other.
package script

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/script/run"
	"wicket.example/wicket/internal/step/results"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/storage/share"
	"wicket.example/wicket/internal/worker"
)

const (
	// MaxSource is the size of the longest script.
	MaxSource = 1 << 20
	// RouteTerminal is the route of a script that is told to go on by a command, not by a tool.
	RouteTerminal = "terminal"
	timeLimit     = 10 * time.Second
)

// A Runner runs scripts.
type Runner struct {
	// Workers must run package engine.
	Workers *worker.Pool
	// Store keeps the scripts that wait for an approval.
	Store *db.Store
	// Results keeps a list of writes that is too long for a reply.
	Results    *results.Store
	ConfigPath string

	once             sync.Once
	reading, writing *catalog.Entry
}

// Params are the arguments of a [Runner.Target].
type Params struct {
	Script    string         `json:"script,omitzero"`
	Arguments jsontext.Value `json:"arguments,omitzero"`
	Resume    string         `json:"resume,omitzero"`
}

// Target returns the operation that runs a script. It is in no catalog, so a script cannot call it.
// It needs no right of its own, since each of its calls is checked.
func (r *Runner) Target(access dispatch.Access, readsOnly bool) dispatch.Target {
	r.once.Do(func() { r.reading, r.writing = r.entry(wicket.Read), r.entry(wicket.Write) })
	if readsOnly || !access.Sees(r.writing) {
		return dispatch.Target{Name: "script", Entry: r.reading}
	}
	return dispatch.Target{Name: "script", Entry: r.writing}
}

func (r *Runner) entry(effect wicket.Effect) *catalog.Entry {
	op := wicket.Op("run", effect, "Run a script.", r.run)
	op.Schema = nil // a mistake in one of its calls must not show this signature
	e := catalog.NewEntry(&wicket.Domain{Name: "script"}, op)
	e.Granted, e.NeedsShortening = true, true
	return e
}

func (r *Runner) run(ctx context.Context, call *wicket.Call, p Params) (*wicket.Result, error) {
	running := dispatch.Running(ctx)
	if err := p.check(); err != nil {
		return nil, err
	}
	w, err := r.Workers.Take(ctx, share.Owner{Workspace: running.Session.Workspace, Caller: running.Session.Key()})
	if err != nil {
		return nil, wicket.Errorf(wicket.Unavailable, "the script did not start: %v", err)
	}
	defer w.Release()
	s, err := r.begin(ctx, running, p)
	if err != nil {
		return nil, err
	}
	calls := &caller{running: running, rights: s.Rights, progress: call.Progress, reported: time.Now()}
	outcome := run.Script(ctx, w, s.Journal, timeLimit, calls.call)
	if outcome.Failure == nil && outcome.Waiting == nil {
		return success(outcome, s.Journal.Writes), nil
	}
	// Writes have run, so what tells of them is saved even if the caller has gone.
	ctx = context.WithoutCancel(ctx)
	data := r.detailsOf(ctx, call, s.Journal.Writes)
	if outcome.Failure != nil {
		return nil, failure(outcome, data)
	}
	if err := r.pause(ctx, running.Session, s); err != nil {
		return nil, notPaused(outcome, data, err)
	}
	return nil, pending(outcome, s.ID, running.Route == RouteTerminal, data)
}

func (p Params) check() error {
	switch {
	case p.Resume != "" && p.Script != "":
		return wicket.Errorf(wicket.Invalid, "give script or resume, not both")
	case p.Resume == "" && strings.TrimSpace(p.Script) == "":
		return wicket.Errorf(wicket.Invalid, "the script is empty")
	case len(p.Script) > MaxSource:
		return wicket.Errorf(wicket.TooLarge, "the script is over %d MB", MaxSource>>20).
			WithHint("give its data in arguments, which it has as args")
	}
	return nil
}

// begin returns a new script's state, or that of the one to be resumed.
func (r *Runner) begin(ctx context.Context, running *dispatch.Call, p Params) (*state, error) {
	rights := running.Rights()
	if p.Resume != "" {
		return r.paused(running.Session).take(ctx, p.Resume, rights)
	}
	if p.Arguments == nil {
		p.Arguments = jsontext.Value("{}")
	}
	s := &state{Journal: run.NewJournal(p.Script, p.Arguments), Rights: rights}
	if rights.ReadsOnly {
		return s, nil
	}
	return s, r.paused(running.Session).refuseRepeat(ctx, s.Journal)
}

func (r *Runner) pause(ctx context.Context, session dispatch.Session, s *state) error {
	if !s.Journal.Whole() {
		return errors.New("its results so far are too large to keep")
	}
	if s.ID == "" {
		s.ID = "s" + strings.ToLower(rand.Text()[:12])
	}
	return r.paused(session).put(ctx, s)
}
