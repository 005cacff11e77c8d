package catalog

import (
	"context"
	"maps"

	"wicket.example/wicket"
)

// A Source gives domains that can change while Wicket runs. It says when they
// have changed by calling [Live.Invalidate].
type Source interface {
	// Domains returns the same pointer for a domain until that changes.
	Domains() []*wicket.Domain
}

// A Loader is a source whose domains take time to load, and can fail to.
// Its methods ignore the names of other sources' domains.
type Loader interface {
	Source
	// Wait returns when the named domains, or all, have loaded or failed.
	Wait(ctx context.Context, names ...string)
	// Missing says, by domain, why its operations are not known.
	Missing() map[string]error
	// Retry loads a domain that failed once more, and waits for the outcome.
	Retry(ctx context.Context, name string)
}

// A PerCaller is a source whose domains can differ from caller to caller.
type PerCaller interface {
	Source
	// Own returns, by caller's key, the domains that it has in place of the common ones.
	Own() map[string][]*wicket.Domain
}

// Wait returns when the named domains, or all, have loaded or failed, or ctx has ended.
func (l *Live) Wait(ctx context.Context, names ...string) {
	for _, loader := range l.loaders {
		loader.Wait(ctx, names...)
	}
}

// Missing says, by domain, why its operations are not known.
func (l *Live) Missing() map[string]error {
	missing := map[string]error{}
	for _, loader := range l.loaders {
		maps.Copy(missing, loader.Missing())
	}
	return missing
}

// Retry loads a domain that failed once more, and waits for the outcome.
func (l *Live) Retry(ctx context.Context, name string) {
	for _, loader := range l.loaders {
		loader.Retry(ctx, name)
	}
}
