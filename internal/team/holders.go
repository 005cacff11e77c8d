package team

import (
	"context"
	"errors"
	"maps"
	"sync"

	"wicket.example/wicket/internal/team/token"
)

// holders are the callers who have come with an issued token that is still good.
type holders struct {
	mu    sync.Mutex
	byKey map[string]holder
}

type holder struct {
	token    token.Token
	lifetime context.Context
	end      context.CancelCauseFunc
}

// lifetime returns a context that ends when the caller's token does.
func (h *holders) lifetime(key string, t token.Token) context.Context {
	h.mu.Lock()
	defer h.mu.Unlock()
	known, ok := h.byKey[key]
	if !ok {
		known.token = t
		known.lifetime, known.end = context.WithCancelCause(context.Background())
		h.byKey[key] = known
	}
	return known.lifetime
}

// endInvalid ends the lifetimes of the callers whose tokens are revoked or have expired, and returns their keys.
// While the store cannot be read there are none.
func (h *holders) endInvalid(tokens *token.Verifier) (keys []string) {
	h.mu.Lock()
	all := maps.Clone(h.byKey)
	h.mu.Unlock()
	for key, known := range all {
		err := tokens.Recheck(known.token)
		if err == nil {
			continue
		}
		if !errors.Is(err, token.ErrInvalid) {
			break
		}
		h.mu.Lock()
		delete(h.byKey, key)
		h.mu.Unlock()
		known.end(err)
		keys = append(keys, key)
	}
	return keys
}

// forgetRevoked ends all that is kept for a token soon after the token has ended, until ctx ends.
func (s *Server) forgetRevoked(ctx context.Context) {
	for awaitRecheck(ctx) {
		for _, key := range s.holders.endInvalid(s.tokens) {
			s.options.MCP.Forget(key)
			s.options.Forget(key)
		}
	}
}
