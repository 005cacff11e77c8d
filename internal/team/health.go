package team

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// health is what readiness is judged by.
type health struct {
	draining atomic.Bool

	mu     sync.Mutex
	pinged time.Time
	down   bool
}

// serveReadiness leaves upstreams out: one that is down is down for every
// replica, and the others are still worth serving.
func (s *Server) serveReadiness(w http.ResponseWriter) {
	switch {
	case s.health.draining.Load():
		http.Error(w, "draining", http.StatusServiceUnavailable)
	case s.options.Audit.Failing():
		http.Error(w, "the audit log cannot be written", http.StatusServiceUnavailable)
	case s.storeIsDown():
		http.Error(w, "the store is not answering", http.StatusServiceUnavailable)
	default:
		fmt.Fprintln(w, "ok")
	}
}

// storeIsDown reuses a recent answer, as anyone may ask.
func (s *Server) storeIsDown() bool {
	h := &s.health
	h.mu.Lock()
	defer h.mu.Unlock()
	if time.Since(h.pinged) > 250*time.Millisecond {
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
		defer cancel()
		err := s.options.Store.Ping(ctx)
		if err != nil && !h.down {
			slog.Error("the store is not answering", "error", err)
		} else if err == nil && h.down {
			slog.Info("the store is answering again")
		}
		h.pinged = time.Now()
		h.down = err != nil
	}
	return h.down
}
