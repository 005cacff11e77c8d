package dial

import (
	"context"
	"time"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
)

// rootsDelay is how long a server gets to act on new roots. Nothing tells when it
// has, and a server that a call has just started gets that call at once.
const rootsDelay = 250 * time.Millisecond

// roots tracks a legacy server that asks for roots once and keeps them. It may
// have asked before any client was there to answer.
type roots struct {
	owed    bool          // the last request for them went unanswered
	pending chan struct{} // unless nil, closed when the request that is due has been answered
	given   time.Time     // when it last got them
}

func (s *Session) askedForRoots() (answered func(ok bool)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.roots.pending == nil {
		s.roots.pending = make(chan struct{})
	}
	return func(ok bool) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.roots.pending != nil {
			close(s.roots.pending)
		}
		s.roots = roots{owed: !ok}
		if ok {
			s.roots.given = time.Now()
		}
	}
}

// tellRoots lets a server that is waiting for roots have them before a call.
func (s *Session) tellRoots(ctx context.Context, c *call) {
	for prompted := false; ; { // a request under way may yet go unanswered
		s.mu.Lock()
		owed := s.roots.owed && s.roots.pending == nil
		prompt := owed && !prompted && c.client.Can(mcp.Request{Method: mcp.ListRoots})
		if prompt {
			s.roots, prompted = roots{pending: make(chan struct{})}, true
		}
		now := s.roots
		s.mu.Unlock()
		if now.pending == nil {
			if left := time.Until(now.given.Add(rootsDelay)); left > 0 {
				sleep(ctx, left)
			}
			return
		}
		if prompt && s.notify(ctx, mcp.RootsChanged) != nil {
			return
		}
		if !s.awaitRoots(ctx, c, now.pending) {
			return
		}
	}
}

func (s *Session) awaitRoots(ctx context.Context, c *call, pending chan struct{}) bool {
	for {
		select {
		case <-pending:
			return true
		case <-ctx.Done():
			return false
		case <-time.After(briefWait):
		}
		if !s.calls.isAsking(c) {
			s.mu.Lock()
			defer s.mu.Unlock()
			if s.roots.pending == pending {
				s.roots.pending = nil
			}
			return false
		}
	}
}

// RootsChanged tells a legacy server that the client's roots have changed.
func (s *Session) RootsChanged() {
	if !s.Modern() && rawjson.Get(s.options.Capabilities, "roots") != nil {
		_ = s.notify(s.ctx, mcp.RootsChanged) // a broken transport fails the next call
	}
}
