package serve

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/header"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/mcp/rpc"
)

// HTTPOptions say who may use a server over HTTP. Authentication comes before it.
type HTTPOptions struct {
	// Caller names the sender of a request. Nobody else can use its sessions or
	// resume its calls. If nil, all senders are one.
	Caller func(context.Context) string
	// Hosts are the names by which the server may be reached, besides localhost
	// and IP addresses, which no DNS record can take over. "*" allows any.
	Hosts []string
	// Origins are the web pages that may send requests, as scheme://host[:port],
	// besides those on loopback or on the server's own host. "*" allows any.
	Origins []string
	// MaxBody is the largest request in bytes; zero means 32 MiB.
	MaxBody int64
	// OnLimit, if set, is told the status of each request that is refused because its sender has too much to read.
	OnLimit func(status int)
}

// HTTP returns the MCP endpoint, for both eras.
func (s *Server) HTTP(options HTTPOptions) http.Handler {
	if options.Caller == nil {
		options.Caller = func(context.Context) string { return "" }
	}
	if options.MaxBody <= 0 {
		options.MaxBody = 32 << 20
	}
	return &endpoint{server: s, options: options, unread: unread{byCaller: map[string]int{}}}
}

type endpoint struct {
	server  *Server
	options HTTPOptions
	unread  unread
}

func (e *endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w, r, release := e.bound(w, r)
	defer release()
	switch origin := r.Header.Get("Origin"); {
	case !e.allowsHost(r.Host):
		Refuse(w, http.StatusForbidden, "the host %q is not one of this server's names", r.Host)
	case origin != "" && !e.allowsOrigin(origin, r.Host):
		Refuse(w, http.StatusForbidden, "requests from the origin %q are not allowed", origin)
	case r.Method == http.MethodPost:
		e.post(w, r)
	case r.Header.Get(header.Session) == "" || r.Method != http.MethodGet && r.Method != http.MethodDelete:
		w.Header().Set("Allow", http.MethodPost)
		Refuse(w, http.StatusMethodNotAllowed, "send MCP messages by POST")
	default:
		session := e.session(w, r)
		if session == nil {
			return
		}
		defer session.release()
		if r.Method == http.MethodGet {
			e.stream(w, r, session)
		} else {
			e.server.sessions.end(session)
			w.WriteHeader(http.StatusNoContent)
		}
	}
}

func (e *endpoint) post(w http.ResponseWriter, r *http.Request) {
	// A web page can send any other type without asking the server first.
	kind, _, _ := strings.Cut(r.Header.Get("Content-Type"), ";")
	if !strings.EqualFold(strings.TrimSpace(kind), "application/json") {
		Refuse(w, http.StatusUnsupportedMediaType, "the Content-Type must be application/json")
		return
	}
	body, err := rpc.ReadBody(r.Body, r.ContentLength, int(e.options.MaxBody))
	if err != nil {
		status := http.StatusBadRequest
		if errors.As(err, new(*rpc.TooLargeError)) {
			status = http.StatusRequestEntityTooLarge
			// Closing on a client that is still sending would reset the connection, and lose it the reason.
			if r.Header.Get("Expect") == "" {
				_, _ = io.CopyN(io.Discard, r.Body, rpc.MaxMessage)
			}
		}
		Refuse(w, status, "%v", err)
		return
	}
	version := r.Header.Get(header.Version)
	modern := version != "" && !slices.Contains(mcp.Versions()[1:], version)
	if !modern && rpc.IsBatch(body) {
		if e.hasRoom(w, r) {
			e.postBatch(w, r, body)
		}
		return
	}
	m, err := rpc.Parse(body)
	if err != nil {
		writeJSON(w, http.StatusBadRequest, rpc.Respond(m.ID, nil, err))
		return
	}
	if m.IsRequest() && !e.hasRoom(w, r) {
		return
	}
	meta := rawjson.Get(m.Params, "_meta")
	if !isModern(m, meta) && (!modern || m.Method == "initialize") {
		e.postLegacy(w, r, m)
		return
	}
	if !m.IsRequest() {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	client, err := modernClient(m, meta, r.Header)
	if err != nil {
		if version != mcp.Modern && !isModern(m, meta) {
			err = unsupported(version)
		}
		writeJSON(w, http.StatusBadRequest, rpc.Respond(m.ID, nil, err))
		return
	}
	out := newResponse(w)
	request := modernRequest{Message: m, client: client, caller: e.options.Caller(r.Context()), out: out}
	result, err := e.server.answerModern(r.Context(), request)
	reply := rpc.Respond(m.ID, result, err)
	out.finish(modernStatus(reply.Error), reply)
}

// hasRoom refuses a request whose sender has too many replies to read.
func (e *endpoint) hasRoom(w http.ResponseWriter, r *http.Request) bool {
	if !e.unread.full(e.options.Caller(r.Context())) {
		return true
	}
	if e.options.OnLimit != nil {
		e.options.OnLimit(http.StatusTooManyRequests)
	}
	w.Header().Set("Retry-After", "1")
	Refuse(w, http.StatusTooManyRequests, "over the limit of %d MiB of replies that you have not read", mostUnread>>20)
	return false
}

func modernStatus(err *mcp.Error) int {
	if err == nil {
		return http.StatusOK
	}
	switch err.Code {
	case mcp.MethodNotFound:
		return http.StatusNotFound
	case mcp.HeaderMismatch, mcp.MissingCapability, mcp.UnsupportedVersion:
		return http.StatusBadRequest
	}
	return http.StatusOK
}

func (e *endpoint) postLegacy(w http.ResponseWriter, r *http.Request, m rpc.Message) {
	var session *httpSession
	if m.Method == "initialize" && m.ID != nil {
		capabilities := rawjson.Get(m.Params, "capabilities")
		session = e.server.sessions.open(r.Context(), e.options.Caller(r.Context()), capabilities)
		w.Header().Set(header.Session, session.id)
	} else {
		session = e.session(w, r)
	}
	if session == nil {
		return
	}
	defer session.release()
	if !m.IsRequest() {
		session.receive(m)
		w.WriteHeader(http.StatusAccepted)
		return
	}
	// A legacy client cancels by saying so, and a lost connection does not.
	ctx, err := session.conn.Begin(detach(r.Context()), m)
	if err != nil {
		writeJSON(w, http.StatusOK, rpc.Respond(m.ID, nil, err))
		return
	}
	out := newResponse(w)
	out.onAsk = func() func() bool {
		return context.AfterFunc(r.Context(), func() { session.conn.Cancel(m.ID) }) // no answer can follow
	}
	reply := rpc.Respond(m.ID, nil, rpc.ErrCancelled)
	session.serve(ctx, m, out, func(m rpc.Message) { reply = m })
	out.finish(http.StatusOK, reply)
}

func (e *endpoint) postBatch(w http.ResponseWriter, r *http.Request, batch []byte) {
	session := e.session(w, r)
	if session == nil {
		return
	}
	defer session.release()
	replies := session.batch(r.Context(), batch, (*sessionLink)(session.session))
	if replies == nil {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(replies)
}

// session returns the session of a request, to be released, or refuses the request.
func (e *endpoint) session(w http.ResponseWriter, r *http.Request) *httpSession {
	session := e.server.sessions.find(r.Context(), e.options.Caller(r.Context()), r.Header.Get(header.Session))
	if session == nil {
		Refuse(w, http.StatusNotFound, "the session has ended; send initialize again")
	}
	return session
}

// stream carries what a session sends outside any request. A new stream takes
// the place of the last, whose connection may be dead without anyone knowing.
func (e *endpoint) stream(w http.ResponseWriter, r *http.Request, session *httpSession) {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	if last := session.stopStream.Swap(&cancel); last != nil {
		(*last)()
	}
	session.streaming.Lock()
	defer session.streaming.Unlock()
	session.renew(r.Context())
	out := &response{w: w}
	out.event(rpc.Message{})
	session.mailbox.attach(out.event)
	defer session.mailbox.attach(nil)
	ticker := time.NewTicker(keepAlive)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			session.mailbox.notify(mcp.Notification{})
			continue
		case <-ctx.Done():
		case <-session.ctx.Done():
		case <-e.server.open.Done():
		}
		return
	}
}
