package dial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"sync"
	"time"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/header"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/mcp/rpc"
)

// streamable is the transport on which each message is a POST of its own.
type streamable struct {
	Remote
	session *Session
	// life outlasts the session's context, so that calls under way when a session
	// expires can finish.
	life context.Context
	stop context.CancelFunc

	mu          sync.Mutex
	id, version string
}

func openStreamable(ctx context.Context, remote Remote, options Options) (*Session, error) {
	s := newSession(options)
	s.callerJars = remote.callerJars
	t := &streamable{Remote: remote, session: s}
	t.life, t.stop = context.WithCancel(context.Background())
	s.transport = t
	if _, err := s.open(ctx); err != nil {
		return nil, err
	}
	if !s.Modern() {
		opened := make(chan struct{})
		go t.keepStream(sync.OnceFunc(func() { close(opened) }))
		select {
		case <-opened:
		case <-ctx.Done():
		case <-time.After(briefWait / 8): // some servers send no headers until they have news
		}
	}
	return s, nil
}

func (t *streamable) agreed(version string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.version = version
}

func (t *streamable) headers(accept string) http.Header {
	t.mu.Lock()
	defer t.mu.Unlock()
	h := http.Header{"Accept": {accept}}
	if t.id != "" {
		h.Set(header.Session, t.id)
	}
	if t.version != "" {
		h.Set(header.Version, t.version)
	}
	return h
}

func (t *streamable) send(ctx context.Context, m rpc.Message, from *call) error {
	err := t.post(ctx, m, from)
	status, ok := errors.AsType[*StatusError](err)
	if !ok {
		return err
	}
	if m.IsRequest() && t.expired(ctx, status, from) {
		t.session.end(errExpired)
		if NotRun(status) {
			return fmt.Errorf("%w: %s", ErrUnsent, status.Error())
		}
		return status
	}
	if status.answer != nil && !status.denied() {
		return status.answer
	}
	return status
}

// post sends one message, and hands what comes back to the session.
func (t *streamable) post(ctx context.Context, m rpc.Message, from *call) error {
	h := t.headers("application/json, text/event-stream")
	h.Set("Content-Type", "application/json")
	if m.Method == "server/discover" || h.Get(header.Version) == mcp.Modern {
		if m.Method == mcp.Cancelled {
			return nil // ending the request has said it
		}
		h.Set(header.Version, mcp.Modern)
		header.Set(h, mcp.Request{Method: m.Method, Params: m.Params})
		if from != nil {
			if params, err := header.ParamsOf(from.Schema); err == nil && params != nil {
				params.Set(h, rawjson.Get(m.Params, "arguments"))
			}
		}
	}
	if m.Method == mcp.Cancelled {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, briefWait)
		defer cancel()
	}

	// The exchange may outlive ctx by a moment, so that its connection can be used again.
	exchange, end := context.WithCancel(t.life)
	detach := context.AfterFunc(ctx, end)
	defer detach()
	remote := t.onBehalfOf(from, t.URL)
	//nolint:bodyclose // release closes it
	response, err := remote.do(exchange, http.MethodPost, t.URL, h, m.Append(nil))
	if err != nil {
		end()
		return err
	}
	defer release(response, end)
	if response.StatusCode >= http.StatusMultipleChoices {
		return refusal(response, h)
	}
	// A legacy server may give the session its id late, or give it another.
	if id := response.Header.Get(header.Session); id != "" && h.Get(header.Version) != mcp.Modern {
		t.mu.Lock()
		t.id = id
		t.mu.Unlock()
	}
	switch {
	case !m.IsRequest():
		return nil
	case isEvents(response):
		return t.await(exchange, response.Body, m, from)
	case response.StatusCode == http.StatusAccepted && h.Get(header.Session) != "":
		return nil // the answer is to come on the standing stream
	}
	body, err := rpc.ReadBody(response.Body, response.ContentLength, t.session.options.MaxMessage)
	if errors.As(err, new(*rpc.TooLargeError)) {
		return &UnreadableError{err}
	}
	if err == nil {
		t.session.receive(body, nil, source{m.ID, from})
	}
	return cmp.Or(err, errNoAnswer) // which counts only if the call is still waiting
}

// release reads the little that follows an answer, off the caller's time.
func release(response *http.Response, end context.CancelFunc) {
	go func() {
		defer end()
		defer response.Body.Close()
		defer time.AfterFunc(briefWait, end).Stop()
		_, _ = io.CopyN(io.Discard, response.Body, 4<<10)
	}()
}

func refusal(response *http.Response, sent http.Header) *StatusError {
	body := errorBody(response)
	status := statusError(response, body)
	m, _ := rpc.Parse(body)
	if rawjson.Get(body, "jsonrpc") != nil && (m.ID != nil || sent.Get(header.Version) == mcp.Modern) {
		status.answer = m.Error
	}
	return status
}

// A position is where a stream of events has got to.
type position struct {
	lastID string
	retry  time.Duration
}

// read hands a stream's events to the session, to its end or, for a request's stream, its first response.
func (t *streamable) read(body io.Reader, at *position, from source) (responded bool) {
	for events := rpc.NewEventReader(body, t.session.options.MaxMessage); ; {
		event, ok, tooLarge := nextEvent(events)
		if !ok || event.Name == "endpoint" { // a server of the old transport may take a POST for a GET
			return false
		}
		at.lastID = cmp.Or(event.ID, at.lastID)
		if ms, err := strconv.Atoi(event.Retry); err == nil {
			at.retry = time.Duration(min(ms, 60_000)) * time.Millisecond
		}
		if len(event.Data) == 0 || cmp.Or(event.Name, "message") != "message" {
			continue
		}
		if t.session.receive(event.Data, tooLarge, from) && from.id != nil {
			return true
		}
	}
}

// await reads a request's stream up to its answer. A legacy server may break
// the stream off and have it picked up again, which repeats nothing.
func (t *streamable) await(ctx context.Context, body io.Reader, m rpc.Message, from *call) error {
	const mostFruitless = 5
	at := position{retry: time.Second}
	responded := t.read(body, &at, source{m.ID, from})
	for fruitless := 0; !responded && at.lastID != "" && fruitless < mostFruitless; fruitless++ {
		if !sleep(ctx, at.retry) {
			break
		}
		response, err := t.get(ctx, at, from)
		if err != nil {
			continue
		}
		if !isEvents(response) {
			response.Body.Close()
			break
		}
		before := at.lastID
		responded = t.read(response.Body, &at, source{m.ID, from})
		response.Body.Close()
		if at.lastID != before {
			fruitless = -1 // the count starts again
		}
	}
	if m.Method == "initialize" || m.Method == "server/discover" {
		return errNoAnswer
	}
	return ErrClosed // which counts only if the call is still waiting
}

func (t *streamable) get(ctx context.Context, at position, from *call) (*http.Response, error) {
	h := t.headers("text/event-stream")
	if at.lastID != "" {
		h.Set("Last-Event-ID", at.lastID)
	}
	return t.onBehalfOf(from, t.URL).do(ctx, http.MethodGet, t.URL, h, nil)
}

// keepStream keeps open the stream on which a legacy server speaks unasked, if it has one.
func (t *streamable) keepStream(opened func()) {
	ctx := t.session.ctx
	var at position
	var pause backoff
	for worked := false; ; {
		response, err := t.get(ctx, at, nil)
		opened()
		if err == nil {
			streams := isEvents(response)
			if streams {
				worked = true
				t.read(response.Body, &at, source{})
			}
			response.Body.Close()
			switch code := response.StatusCode; {
			case streams, code >= http.StatusInternalServerError:
			case code == http.StatusConflict, code == http.StatusTooManyRequests:
			case at.lastID != "": // the server may be unable to resume, and still able to start afresh
				at.lastID = ""
			default:
				if worked && t.expired(ctx, &StatusError{Code: code}, nil) {
					t.session.end(errExpired)
				}
				return
			}
		}
		if !sleep(ctx, at.retry) || !pause.wait(ctx) {
			return
		}
	}
}

func (t *streamable) close() {
	defer t.stop()
	if h := t.headers("*/*"); h.Get(header.Session) != "" && t.session.Err() == nil {
		ctx, cancel := context.WithTimeout(t.life, briefWait/2)
		defer cancel()
		if response, err := t.do(ctx, http.MethodDelete, t.URL, h, nil); err == nil {
			response.Body.Close()
		}
	}
}
