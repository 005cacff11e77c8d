package serve

import (
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"wicket.example/wicket/internal/mcp"
)

// parkedCalls holds the calls that wait for input, by caller and state. A state is random and good once.
type parkedCalls struct {
	lifetime time.Duration

	mu     sync.Mutex
	calls  perCaller[*backgroundCall]
	closed bool
}

var errClosing = errors.New("the server is shutting down")

func (p *parkedCalls) park(caller string, call *backgroundCall) (state string, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.closed:
		return "", errClosing
	case len(p.calls[caller]) >= mostParked:
		return "", mcp.Errorf(mcp.InternalError, "%d calls are waiting for your input already", mostParked)
	}
	state = rand.Text()
	p.calls.put(caller, state, call)
	call.expiry = time.AfterFunc(p.lifetime, func() {
		if p.take(caller, state, func(*backgroundCall) bool { return true }) != nil {
			call.cancel(errors.New("the client did not send the input that it was asked for"))
		}
	})
	return state, nil
}

func (p *parkedCalls) take(caller, state string, fits func(*backgroundCall) bool) *backgroundCall {
	p.mu.Lock()
	defer p.mu.Unlock()
	call := p.calls[caller][state]
	if call == nil || !fits(call) {
		return nil
	}
	call.expiry.Stop()
	p.calls.remove(caller, state)
	return call
}

func (p *parkedCalls) forget(caller string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, call := range p.calls[caller] {
		call.expiry.Stop()
	}
	delete(p.calls, caller)
}

func (p *parkedCalls) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, calls := range p.calls {
		for _, call := range calls {
			call.expiry.Stop()
			call.cancel(errClosing)
		}
	}
	p.calls = nil
	p.closed = true
}
