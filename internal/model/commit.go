package model

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/model/change"
	"wicket.example/wicket/internal/model/folder"
	"wicket.example/wicket/internal/model/graph"
	"wicket.example/wicket/internal/model/pack"
	"wicket.example/wicket/internal/storage/filetx"
)

// allowCommit lets a command that proposes be called with {"commit": id}, which
// is how an approval resumes it.
func (e *engine) allowCommit(op *wicket.Operation) {
	bind := op.Bind
	op.Bind = func(arguments jsontext.Value) (wicket.Func, error) {
		var in struct {
			Commit string `json:"commit"`
		}
		if json.Unmarshal(arguments, &in, json.RejectUnknownMembers(true)) != nil || in.Commit == "" {
			return bind(arguments)
		}
		return func(ctx context.Context, call *wicket.Call) (*wicket.Result, error) {
			outcome, err := e.resume(ctx, call, in.Commit)
			return &wicket.Result{Data: outcome}, err
		}, nil
	}
}

// resume takes a stored change set as far as it can go now, and returns its state.
func (e *engine) resume(ctx context.Context, call *wicket.Call, id string) (*pack.Outcome, error) {
	r, err := e.loadRecord(ctx, call.Workspace, id)
	switch {
	case err != nil:
		return nil, err
	case r.status == pack.Staged && e.Review == ReviewAgent:
		return e.commit(ctx, call.Workspace, r)
	case r.status == pack.Staged:
		return e.review(ctx, call, r)
	}
	return &pack.Outcome{ID: id, Status: r.status}, nil
}

// review asks a person, and acts on what they have decided so far.
func (e *engine) review(ctx context.Context, call *wicket.Call, r *record) (*pack.Outcome, error) {
	resume := fmt.Appendf(nil, `{"commit":%q}`, r.id)
	verdict, err := call.Review(ctx, wicket.Review{ID: r.id, Title: r.Title, Body: string(r.Body), Resume: resume})
	switch {
	case err != nil:
		return nil, err
	case verdict == wicket.Approved:
		return e.commit(ctx, call.Workspace, r)
	case verdict == wicket.Rejected:
		const next = "a person rejected it, and nothing was written"
		rejected := &pack.Outcome{ID: r.id, Status: pack.Rejected, Next: next}
		return rejected, e.conclude(ctx, call.Workspace, r, pack.Rejected)
	}
	next := "nothing is written until a person approves it: ask the user to run `wicket approve " + r.id + "`"
	return &pack.Outcome{ID: r.id, Status: pack.Staged, Next: next}, nil
}

// commit writes a change set if, on the model as it is under the lock, it is
// still valid and makes exactly the edits that were reviewed.
func (e *engine) commit(ctx context.Context, workspace string, r *record) (*pack.Outcome, error) {
	if err := os.MkdirAll(e.Dir, 0o777); err != nil {
		return nil, err
	}
	f, _, err := e.open()
	if err != nil {
		return nil, err
	}
	var after *graph.Model
	var refused bool
	err = e.Journal.Commit(ctx, func() (_ []filetx.Change, err error) {
		after, err = f.Scan(ctx)
		if err != nil || r.isWrittenIn(after) {
			return nil, err
		}
		s, err := e.restage(after, r)
		refused = err != nil
		if refused {
			return nil, err
		}
		after = s.Model
		f.Expect(s.Base, s.Model)
		return s.changes(e.Dir), nil
	})
	if conflict, ok := errors.AsType[*filetx.ConflictError](err); ok {
		return nil, wicket.Errorf(wicket.Conflict, "nothing was written: %v", conflict).WithHint("commit it again")
	}
	if refused {
		// Its reply says rejected, so it must not go through at some later time.
		if err := e.conclude(ctx, workspace, r, pack.Rejected); err != nil {
			return nil, err
		}
	}
	if err != nil {
		return nil, err
	}
	if err := e.conclude(ctx, workspace, r, pack.Committed); err != nil {
		return nil, fmt.Errorf("the change set %s is committed, but that could not be recorded: %w", r.id, err)
	}
	// With no baseline the caller reads for one; the commit stands either way.
	outcome := &pack.Outcome{ID: r.id, Status: pack.Committed}
	if baseline, err := e.saveBaseline(ctx, workspace, after); err == nil {
		outcome.Baseline = baseline
	}
	return outcome, nil
}

// isWrittenIn is true after another process, or one that then crashed, has committed it.
func (r *record) isWrittenIn(m *graph.Model) bool {
	for path, sum := range r.Results {
		text := ""
		if f := m.File(path); f != nil {
			text = f.Text
		}
		if digestOf(text) != sum {
			return false
		}
	}
	return true
}

// covers reports whether a staging is what was reviewed: it makes the same edits,
// or leaves the very same files, as when an earlier release worded its delta otherwise.
func (r *record) covers(s *staging) bool {
	sameFiles := len(s.Files) == len(r.Results) && !slices.ContainsFunc(s.Files, func(f change.File) bool {
		return digestOf(f.After) != r.Results[f.Path]
	})
	return s.edits() == r.Edits || sameFiles && withSeverity(s.Faults, graph.Error) == nil
}

// restage stages a record's operations on the model as it is now, unless this process has just done so.
func (e *engine) restage(m *graph.Model, r *record) (*staging, error) {
	e.mu.Lock()
	s := e.latest
	e.latest = nil
	e.mu.Unlock()
	if s != nil && s.id == r.id && s.Base == m {
		return s, nil
	}
	if faults := stale(r.Addressed, m, r.Operations); faults != nil {
		return nil, refusal(wicket.Conflict, faults)
	}
	s, faults := stage(m, r.Operations, r.Lenient)
	if faults == nil && !r.covers(s) {
		const message = "the model has changed, and the change set would now make other edits than were reviewed"
		faults = []change.Fault{change.NewFault(staleBaseline, message, "stage it again")}
	}
	if faults != nil {
		return nil, refusal(wicket.Conflict, faults)
	}
	return s, folder.Fits(s.Model)
}
