package upstream

import (
	"context"
	"errors"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/dial"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/mcp/rpc"
)

// ErrNotRun marks an error of [Options.Transport] after which the server is known not to have acted.
var ErrNotRun = errors.New("the call was not run")

// Request passes a request that changes nothing on to a server.
func (p *Pool) Request(ctx context.Context, caller, name string, r mcp.Request) (jsontext.Value, error) {
	s := p.server(name)
	if s == nil {
		return nil, unavailable(name, errRetired)
	}
	return s.call(ctx, dial.Request{Request: r, Caller: caller}, nil)
}

// call relays one request, for a tool or for nil. It is sent a second time only
// if the server is known not to have acted on the first.
func (s *server) call(ctx context.Context, r dial.Request, t *tool) (jsontext.Value, error) {
	effect := wicket.Read
	if t != nil {
		effect = t.Effect
	}
	modern := s.wantsModern(mcp.ClientFrom(ctx))
	for attempt := 1; ; attempt++ {
		in, err := s.acquireIn(ctx, r.Caller, modern)
		if errors.Is(err, errRetired) && !s.pool.approved(ctx) {
			if next := s.pool.server(s.Name); next != nil && next != s {
				return next.call(ctx, r, t)
			}
		}
		if ctx.Err() != nil && err != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			return nil, unavailable(s.Name, err)
		}
		result, err := in.call(ctx, r, t)
		if err != nil && attempt == 1 && errors.Is(err, dial.ErrUnsent) {
			s.release(in)
			continue
		}
		// A server of both eras may have tasks only in the modern one.
		if err != nil && !modern && !in.session.Modern() && mcp.WantsTasks(err) {
			s.release(in)
			modern = true
			continue
		}
		if err != nil {
			err = in.failure(ctx, err, effect)
		}
		s.release(in)
		return result, err
	}
}

func (in *instance) call(ctx context.Context, r dial.Request, t *tool) (jsontext.Value, error) {
	s := in.server
	s.mu.Lock()
	timedOut := in.timedOut && in.users == 1
	in.used = true
	if timedOut {
		in.timedOut = false
	}
	listed := in.domain
	s.mu.Unlock()
	if timedOut && !in.responds(ctx) {
		in.fail(in.explain(errors.New("it stopped answering")))
		in.stop(errReplaced)
		return nil, dial.ErrUnsent
	}
	if err := t.checkUnchanged(listed); err != nil {
		return nil, err
	}
	r.Definition = t.definitionIn(listed)
	result, err := in.session.Call(in.withoutRoots(ctx), r)
	err = in.fromHost(err)
	if err == nil {
		s.mu.Lock()
		in.failures, s.err = 0, nil
		s.mu.Unlock()
		s.recordSuccess()
		if result.Kind() != '{' {
			return nil, &dial.UnreadableError{Why: errors.New("a result must be a JSON object")}
		}
		if mcp.IsError(result) { // any other result is the caller's data, and stays as it is
			result = in.secrets.JSON(result)
		}
	}
	return result, err
}

// withoutRoots keeps a caller's roots from a shared legacy server. That is told of none,
// but may ask all the same, and would keep them for the next caller.
func (in *instance) withoutRoots(ctx context.Context) context.Context {
	client := mcp.ClientFrom(ctx)
	if !in.server.Shared || in.session.Modern() || !client.Can(mcp.Request{Method: mcp.ListRoots}) || client.Sole {
		return ctx
	}
	rootless := *client
	rootless.Capabilities = rawjson.With(client.Capabilities, rawjson.Member{Name: "roots"})
	return mcp.WithClient(ctx, &rootless)
}

// definitionIn returns the tool as an instance lists it, which the saved catalog may not know.
func (t *tool) definitionIn(listed *wicket.Domain) jsontext.Value {
	if t == nil {
		return nil
	}
	if listed != nil && listed != t.domain {
		for _, op := range listed.Operations {
			if op.Name == t.Name {
				return op.Definition
			}
		}
	}
	return t.Definition
}

// responds tells a server that was slow over one call from one that is stuck.
func (in *instance) responds(ctx context.Context) bool {
	patient, cancel := context.WithTimeout(ctx, min(max(in.server.Timeout, time.Second), 5*time.Second))
	defer cancel()
	return in.session.Ping(patient) == nil || ctx.Err() != nil
}

// failure words the error of a call for the model that made it.
func (in *instance) failure(ctx context.Context, err error, effect wicket.Effect) error {
	s := in.server
	if relayed, ok := errors.AsType[*mcp.Error](err); ok {
		message, data := in.secrets.Text(relayed.Message), in.secrets.JSON(relayed.Data)
		return &mcp.Error{Code: relayed.Code, Message: message, Data: data}
	}
	if refusal, ok := errors.AsType[*wicket.Error](err); ok && (refusal.Code == wicket.Conflict || in.link != nil) {
		return refusal
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if unreadable, ok := errors.AsType[*dial.UnreadableError](err); ok {
		if errors.As(unreadable.Why, new(*rpc.TooLargeError)) {
			return wicket.Errorf(wicket.TooLarge, "%s: %v", s.Name, err).WithHint("the call did run; ask for less")
		}
		return wicket.Errorf(wicket.Unavailable, "%s: %s", s.Name, in.secrets.Text(err.Error())).
			WithHint("the call did run; this is a fault of the server")
	}
	explained := in.explain(err)
	switch {
	case errors.Is(err, dial.ErrTimeout):
		s.mu.Lock()
		in.timedOut = true
		s.mu.Unlock()
		in.recordFailure(explained)
	case s.Command != "" && in.session.Err() != nil && in.ctx.Err() == nil:
		in.fail(explained)
	case s.Command == "": // the session may well be good, but the server is not healthy
		s.mu.Lock()
		s.err = explained
		s.mu.Unlock()
		in.recordFailure(explained)
	}
	failure := wicket.Errorf(wicket.Unavailable, "%s failed: %v", s.Name, explained)
	if effect != wicket.Read && !dial.NotRun(err) && !errors.Is(err, ErrNotRun) {
		failure.Hint = "the call may have taken effect, so check before you repeat it"
	}
	return failure
}

func unavailable(name string, err error) error {
	return wicket.Errorf(wicket.Unavailable, "%s is not available: %v", name, err)
}
