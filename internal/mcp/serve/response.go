package serve

import (
	"io"
	"net/http"
	"time"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rpc"
)

// keepAlive is how long a response stays silent at most, lest a proxy give it up.
const keepAlive = 20 * time.Second

// A response is plain JSON, unless something is sent before the answer: then it
// is a stream of events.
type response struct {
	mailbox
	w         http.ResponseWriter
	streaming bool
	silence   *time.Timer
	// onAsk, unless nil, is called when a request is sent, and what it returns at the end.
	onAsk func() func() bool
	stop  func() bool
}

func newResponse(w http.ResponseWriter) *response {
	r := &response{w: w}
	r.to = r.event
	r.mu.Lock() // the timer's function takes it before it sees the timer
	defer r.mu.Unlock()
	r.silence = time.AfterFunc(keepAlive, func() { r.notify(mcp.Notification{}) })
	return r
}

// event sends a message as an event, or for the zero message a comment.
func (r *response) event(m rpc.Message) {
	if !r.streaming {
		r.streaming = true
		r.w.Header().Set("Content-Type", "text/event-stream")
		r.w.Header().Set("Cache-Control", "no-store")
		r.w.Header().Set("X-Accel-Buffering", "no")
	}
	if m.IsRequest() && r.onAsk != nil && r.stop == nil {
		r.stop = r.onAsk()
	}
	// A failed write ends the request's context, which is what its server watches.
	control := http.NewResponseController(r.w)
	if m.ID == nil && m.Method == "" {
		_, _ = io.WriteString(r.w, ":\n\n")
	} else {
		_ = m.Write(r.w, "event: message\ndata: ", "\n\n")
	}
	_ = control.Flush()
	_ = control.SetWriteDeadline(time.Time{})
	if r.silence != nil {
		r.silence.Reset(keepAlive)
	}
}

func (r *response) finish(status int, reply rpc.Message) {
	r.seal()
	if r.streaming {
		r.event(reply)
	} else {
		writeJSON(r.w, status, reply)
	}
	r.silence.Stop()
	if r.stop != nil {
		r.stop()
	}
}

func writeJSON(w http.ResponseWriter, status int, m rpc.Message) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = m.Write(w, "", "") // there is nobody left to tell of a failure
}

// Refuse answers an HTTP request with a status and a JSON-RPC error.
func Refuse(w http.ResponseWriter, status int, format string, args ...any) {
	writeJSON(w, status, rpc.Respond(nil, nil, mcp.Errorf(mcp.InvalidRequest, format, args...)))
}
