package serve

import "context"

type lifetimeKey struct{}

// WithLifetime returns a request's context with the lifetime of its sender's rights. When that ends, so does
// all that the request has begun, even what outlasts the request. [Server.Forget] then frees what is left.
func WithLifetime(ctx, lifetime context.Context) context.Context {
	return context.WithValue(ctx, lifetimeKey{}, lifetime)
}

func lifetimeOf(ctx context.Context) context.Context {
	if lifetime, ok := ctx.Value(lifetimeKey{}).(context.Context); ok {
		return lifetime
	}
	return context.Background()
}

// detach returns a context that has a request's values, and ends only with its sender's rights.
func detach(ctx context.Context) context.Context {
	return detached{lifetimeOf(ctx), context.WithoutCancel(ctx)}
}

type detached struct {
	context.Context
	values context.Context
}

func (d detached) Value(key any) any {
	if value := d.values.Value(key); value != nil {
		return value
	}
	return d.Context.Value(key)
}

// Forget drops the sessions, parked calls and tasks of a caller whose lifetime has ended.
func (s *Server) Forget(caller string) {
	s.sessions.forgetCaller(caller)
	s.parked.forget(caller)
	s.tasks.forget(caller)
}
