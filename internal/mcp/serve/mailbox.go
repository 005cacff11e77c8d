package serve

import (
	"bytes"
	"context"
	"slices"
	"sync"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rpc"
)

// How many notifications wait for a client that is not reading, and how large they may be together.
const (
	mostQueued      = 4096
	mostQueuedBytes = 16 << 20
)

// A mailbox takes messages without blocking, so that a slow client holds up
// nobody else, and passes them on in order while it has somewhere to send them.
type mailbox struct {
	mu       sync.Mutex
	queue    []rpc.Message
	queued   int // bytes
	to       func(rpc.Message)
	draining chan struct{} // nil unless messages are on their way; then closed at the end
	sealed   bool
}

// Send queues a message. A change that is still queued is not queued again.
func (b *mailbox) Send(_ context.Context, m rpc.Message) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.sealed {
		return mcp.ErrGone
	}
	full := len(b.queue) >= mostQueued || b.queued >= mostQueuedBytes
	if m.ID == nil && (full || b.holdsChange(m)) {
		return nil
	}
	b.queue = append(b.queue, m)
	b.queued = b.queued + len(m.Params)
	b.drain()
	return nil
}

// holdsChange reports whether m tells of a change that is queued already. The lock is held.
func (b *mailbox) holdsChange(m rpc.Message) bool {
	if m.Method == mcp.Logged || m.Method == mcp.Progressed {
		return false
	}
	return slices.ContainsFunc(b.queue, func(queued rpc.Message) bool {
		return queued.Method == m.Method && bytes.Equal(queued.Params, m.Params)
	})
}

func (b *mailbox) notify(n mcp.Notification) { _ = b.Send(context.Background(), rpc.Notify(n)) }

// drain starts passing the queue on. The lock is held.
func (b *mailbox) drain() {
	if b.draining != nil || b.to == nil || len(b.queue) == 0 {
		return
	}
	b.draining = make(chan struct{})
	go func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		for len(b.queue) > 0 {
			m := b.queue[0]
			to := b.to
			b.queue[0] = rpc.Message{}
			b.queue = b.queue[1:]
			b.queued = b.queued - len(m.Params)
			b.mu.Unlock()
			to(m)
			b.mu.Lock()
		}
		close(b.draining)
		b.queue = nil
		b.draining = nil
	}()
}

// attach says where messages go from now on. With nil they wait, once those on
// their way have gone.
func (b *mailbox) attach(to func(rpc.Message)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for b.draining != nil {
		done := b.draining
		b.mu.Unlock()
		<-done
		b.mu.Lock()
	}
	b.to = to
	b.drain()
}

func (b *mailbox) attached() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.to != nil
}

// seal refuses further messages, and waits until the others have gone.
func (b *mailbox) seal() {
	b.mu.Lock()
	b.sealed = true
	b.mu.Unlock()
	b.attach(nil)
}
