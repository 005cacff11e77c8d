package team

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"log/slog"
	"net/http"
	"time"

	"wicket.example/wicket/internal/gate/relay"
	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/header"
	"wicket.example/wicket/internal/mcp/rpc"
	"wicket.example/wicket/internal/mcp/serve"
	"wicket.example/wicket/internal/team/limit"
)

const (
	// A request up to smallRequest is not counted by its size, and past a limit is read to see if it is a reply.
	smallRequest = 64 << 10
	// recheck is how often a token that is in use is checked.
	recheck = time.Second
)

// serveMCP passes a request on if its sender is known and within its limits.
func (s *Server) serveMCP(w http.ResponseWriter, r *http.Request) {
	cfg := s.settings.Load()
	authorization := r.Header.Get("Authorization")
	from, refused := s.authenticate(r.Context(), cfg, authorization)
	if refused != nil {
		if refused.status == http.StatusUnauthorized {
			w.Header().Set("WWW-Authenticate", cfg.challenge(authorization != ""))
		}
		s.refuse(w, r, "", refused)
		return
	}
	r.Header.Del("Authorization") // nothing further in can then pass it on

	session := from.session
	counted := limit.Request{Caller: session.Key(), Bytes: weigh(r, cfg.Limits.MaxBody())}
	listens := r.Header.Get("Mcp-Method") == "subscriptions/listen" && r.Header.Get(header.Version) == mcp.Modern
	if r.Method == http.MethodGet || listens {
		counted.Kind = limit.Stream
	}
	err := s.limiter.Admit(cfg.Limits, counted)
	if err != nil && isReply(r) {
		counted.Kind = limit.Reply
		err = s.limiter.Admit(cfg.Limits, counted)
	}
	if err != nil {
		s.refuse(w, r, session.Caller, &refusal{status: http.StatusTooManyRequests, message: err.Error()})
		return
	}
	defer s.limiter.Release(counted)

	ctx := relay.WithSession(s.cores.Enter(r.Context(), session.Workspace), session)
	if from.token.ID() != "" {
		ctx = serve.WithLifetime(ctx, s.holders.lifetime(session.Key(), from.token))
	}
	if counted.Kind == limit.Stream {
		var end context.CancelFunc
		ctx, end = context.WithCancel(ctx)
		defer end()
		go s.endWithRights(ctx, end, authorization, from)
	}
	s.endpoint.ServeHTTP(w, r.WithContext(ctx))
}

// weigh returns how many bytes a request may come to hold, or 0 for a small one.
func weigh(r *http.Request, most int64) int64 {
	size := r.ContentLength
	if size < 0 {
		body := bufio.NewReaderSize(r.Body, smallRequest)
		if _, err := body.Peek(smallRequest); err == nil {
			size = most
		}
		r.Body = io.NopCloser(body)
	}
	if size <= smallRequest {
		return 0
	}
	return min(size, most)
}

// isReply reports whether a request asks for no work. It leaves the body to be read again.
func isReply(r *http.Request) bool {
	if r.ContentLength <= 0 || r.ContentLength > smallRequest {
		return false
	}
	body, err := io.ReadAll(r.Body)
	if err != nil || rpc.IsBatch(body) {
		return false
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	m, err := rpc.Parse(body)
	return err == nil && (m.Method == "" || m.Method == "notifications/cancelled" && !m.IsRequest())
}

// endWithRights ends a stream once its token is revoked or has expired, or a
// reload has changed what its caller may see.
func (s *Server) endWithRights(ctx context.Context, end func(), authorization string, opened sender) {
	defer end()
	for awaitRecheck(ctx) {
		from, refused := s.authenticate(ctx, s.settings.Load(), authorization)
		revoked := refused != nil && refused.cause == nil // With a cause, the token could not be checked.
		if revoked || refused == nil && !from.hasRightsOf(opened) {
			return
		}
	}
}

// awaitRecheck waits until tokens are to be checked again, and reports false if ctx ends first.
func awaitRecheck(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(recheck):
		return true
	}
}

func (s *Server) refuse(w http.ResponseWriter, r *http.Request, caller string, refused *refusal) {
	s.Metrics.Refusal(refused.status)
	s.refusalLog.Do(func() {
		log := slog.With("status", refused.status, "reason", refused.message, "from", r.RemoteAddr)
		if caller != "" {
			log = log.With("caller", caller)
		}
		if refused.cause != nil {
			log = log.With("error", refused.cause)
		}
		log.Warn("request refused")
	})
	if refused.status == http.StatusTooManyRequests || refused.status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "1")
	}
	serve.Refuse(w, refused.status, "%s", refused.message)
}
