package serve

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
)

const (
	mostSessions = 1024      // for each caller; then the one longest unused is forgotten
	sessionIdle  = time.Hour // then it is forgotten
)

// An httpSession is a legacy session over HTTP. Its id holds the client's
// capabilities and is bound to the caller, so a replica that has never seen it,
// or has forgotten it, can take it up.
type httpSession struct {
	*session
	id    string
	users atomic.Int32
	used  atomic.Int64 // in Unix nanoseconds
	ended bool         // by the client; guarded by sessions.mu

	streaming  sync.Mutex
	stopStream atomic.Pointer[context.CancelFunc]
}

func (s *httpSession) release() {
	s.used.Store(time.Now().UnixNano())
	s.users.Add(-1)
	if s.id == "" {
		s.close()
	}
}

type sessions struct {
	server *Server

	mu       sync.Mutex
	byCaller perCaller[*httpSession]
	swept    time.Time
}

func (t *sessions) open(ctx context.Context, caller string, capabilities jsontext.Value) *httpSession {
	const longest = 512
	capabilities = mcp.Relayed(capabilities)
	if len(capabilities) > longest {
		capabilities = nil
	}
	body := rand.Text() + "." + base64.RawURLEncoding.EncodeToString(capabilities)
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.add(ctx, caller, body+"."+binding(caller, body))
}

// binding needs no secret. A caller who forges an id only gets a session of its own.
func binding(caller, body string) string {
	sum := sha256.Sum256([]byte(body + " " + caller))
	return base64.RawURLEncoding.EncodeToString(sum[:12])
}

// find returns a caller's session, or nil. A request with no id gets a session
// that lasts as long as itself.
func (t *sessions) find(ctx context.Context, caller, id string) *httpSession {
	if id == "" {
		return &httpSession{session: t.server.newSession(detach(ctx), caller, false)}
	}
	t.mu.Lock()
	if s := t.byCaller[caller][id]; s != nil {
		defer t.mu.Unlock()
		if s.ended {
			return nil
		}
		s.users.Add(1)
		return s
	}
	parts := strings.Split(id, ".")
	if len(id) > 1024 || len(parts) != 3 || parts[2] != binding(caller, parts[0]+"."+parts[1]) {
		t.mu.Unlock()
		return nil
	}
	capabilities, _ := base64.RawURLEncoding.DecodeString(parts[1])
	if !jsontext.Value(capabilities).IsValid() {
		capabilities = rawjson.Object()
	}
	s := t.add(ctx, caller, id)
	s.capabilities = capabilities // before another request can find it
	t.mu.Unlock()
	s.begin(capabilities)
	return s
}

// add makes room for a session and returns it in use. The lock is held.
func (t *sessions) add(ctx context.Context, caller, id string) *httpSession {
	if now := time.Now(); now.Sub(t.swept) > time.Minute {
		t.swept = now
		for _, own := range t.byCaller {
			for _, s := range own {
				if s.users.Load() == 0 && now.Sub(time.Unix(0, s.used.Load())) > sessionIdle {
					t.forget(s)
				}
			}
		}
	}
	if len(t.byCaller[caller]) >= mostSessions {
		var oldest *httpSession
		for _, s := range t.byCaller[caller] {
			if s.users.Load() == 0 && (oldest == nil || s.used.Load() < oldest.used.Load()) {
				oldest = s
			}
		}
		if oldest != nil {
			t.forget(oldest)
		}
	}
	s := &httpSession{session: t.server.newSession(detach(ctx), caller, false), id: id}
	s.chat, _, _ = strings.Cut(id, ".")
	s.users.Add(1)
	t.byCaller.put(caller, id, s)
	return s
}

func (t *sessions) forget(s *httpSession) {
	s.close()
	t.byCaller.remove(s.caller, s.id)
}

// end closes a session but keeps its entry, so that it is not taken up again.
func (t *sessions) end(s *httpSession) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s.ended = true
	s.close()
}

func (t *sessions) forgetCaller(caller string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, s := range t.byCaller[caller] {
		t.forget(s)
	}
}
