package child

import (
	"errors"
	"sync"

	"wicket.example/wicket/internal/mcp/pipe"
)

// mostUnread is how many bytes may wait for a program that does not read them.
const mostUnread = 256 << 20

// An outbox writes to a pipe at once as far as there is room, and the rest in
// the background, so that a call to a stuck program can still time out.
type outbox struct {
	pipe pipe.Pipe

	mu       sync.Mutex
	queue    []byte
	draining bool
	err      error
}

func (o *outbox) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	written := 0
	if o.err == nil && !o.draining {
		written, o.err = o.pipe.WriteNow(p)
	}
	if o.err == nil && len(o.queue)+len(p) > mostUnread {
		o.err = errors.New("the program is not reading its input")
	}
	if o.err != nil || written == len(p) {
		return written, o.err
	}
	o.queue = append(o.queue, p[written:]...)
	if !o.draining {
		o.draining = true
		go o.drain()
	}
	return len(p), nil
}

func (o *outbox) drain() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.queue) > 0 && o.err == nil {
		next := o.queue
		o.queue = nil
		o.mu.Unlock()
		_, err := o.pipe.Write(next)
		o.mu.Lock()
		if err != nil {
			o.err = err
		}
	}
	o.queue, o.draining = nil, false
}
