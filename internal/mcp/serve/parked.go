package serve

import (
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"wicket.example/wicket/internal/mcp"
)

// A lot holds parked calls by caller and state. A state is random and good once.
type lot struct {
	lifetime time.Duration

	mu     sync.Mutex
	calls  map[string]map[string]*parkable
	closed bool
}

var errClosing = errors.New("the server is shutting down")

func (l *lot) park(caller string, call *parkable) (state string, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.closed:
		return "", errClosing
	case len(l.calls[caller]) >= mostParked:
		return "", mcp.Errorf(mcp.InternalError, "%d calls are waiting for your input already", mostParked)
	case l.calls == nil:
		l.calls = map[string]map[string]*parkable{}
	}
	if l.calls[caller] == nil {
		l.calls[caller] = map[string]*parkable{}
	}
	state = rand.Text()
	l.calls[caller][state] = call
	call.expiry = time.AfterFunc(l.lifetime, func() {
		if l.take(caller, state, func(*parkable) bool { return true }) != nil {
			call.cancel(errors.New("the client did not send the input that it was asked for"))
		}
	})
	return state, nil
}

func (l *lot) take(caller, state string, fits func(*parkable) bool) *parkable {
	l.mu.Lock()
	defer l.mu.Unlock()
	call := l.calls[caller][state]
	if call == nil || !fits(call) {
		return nil
	}
	call.expiry.Stop()
	if delete(l.calls[caller], state); len(l.calls[caller]) == 0 {
		delete(l.calls, caller)
	}
	return call
}

func (l *lot) forget(caller string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, call := range l.calls[caller] {
		call.expiry.Stop()
	}
	delete(l.calls, caller)
}

func (l *lot) clear() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, calls := range l.calls {
		for _, call := range calls {
			call.expiry.Stop()
			call.cancel(errClosing)
		}
	}
	l.calls, l.closed = nil, true
}
