package serve

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"time"
)

const (
	// mostUnread is how many bytes of replies may wait for one caller before its requests are refused.
	mostUnread = 128 << 20
	// writeSize is how much a client must accept at a time. A smaller reply is not counted.
	writeSize = 128 << 10
	// How long a client may take over one write: usually, and once it is past mostUnread.
	usualPatience = 30 * time.Second
	shortPatience = 5 * time.Second
	// revokedGrace is how long a caller whose rights have ended gets to read of that.
	revokedGrace = time.Second
)

// unread counts the bytes that are being written to each caller.
type unread struct {
	mu       sync.Mutex
	byCaller map[string]int
}

// add changes a caller's count, and returns what it was.
func (u *unread) add(caller string, size int) (before int) {
	u.mu.Lock()
	defer u.mu.Unlock()
	before = u.byCaller[caller]
	if before+size == 0 {
		delete(u.byCaller, caller)
	} else {
		u.byCaller[caller] = before + size
	}
	return before
}

func (u *unread) full(caller string) bool { return u.add(caller, 0) >= mostUnread }

// A timedWriter gives up on a client that does not read.
type timedWriter struct {
	http.ResponseWriter
	unread   *unread
	caller   string
	lifetime context.Context
}

func (w *timedWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *timedWriter) Write(data []byte) (written int, err error) {
	patience := usualPatience
	if len(data) > writeSize {
		if w.unread.add(w.caller, len(data)) >= mostUnread {
			patience = shortPatience
		}
		defer w.unread.add(w.caller, -len(data))
	}
	for part := range slices.Chunk(data, writeSize) {
		w.allow(patience)
		if w.lifetime.Err() != nil {
			w.allow(revokedGrace)
			if written > 0 {
				return written, context.Cause(w.lifetime)
			}
		}
		n, err := w.ResponseWriter.Write(part)
		written += n
		if err != nil {
			return written, err
		}
	}
	return written, nil
}

func (w *timedWriter) allow(patience time.Duration) {
	// A writer that has no deadlines is not a connection.
	_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(patience))
}

// bound makes a request and its writes end with its sender's rights. The handler must call release before it returns.
func (e *endpoint) bound(w http.ResponseWriter, r *http.Request) (_ *timedWriter, _ *http.Request, release func()) {
	timed := &timedWriter{w, &e.unread, e.options.Caller(r.Context()), lifetimeOf(r.Context())}
	ctx, cancel := context.WithCancel(r.Context())
	ended := make(chan struct{})
	stop := context.AfterFunc(timed.lifetime, func() {
		defer close(ended)
		cancel()
		timed.allow(revokedGrace)
	})
	return timed, r.WithContext(ctx), func() {
		cancel()
		if !stop() {
			<-ended
		}
	}
}
