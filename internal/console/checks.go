package console

import (
	"context"
	"maps"
	"sync"
)

// checks are the checks of servers that are under way. They outlast their
// requests, since a server that hangs takes a minute to be given up.
type checks struct {
	ctx    context.Context
	cancel context.CancelFunc
	group  sync.WaitGroup

	mu      sync.Mutex
	running map[string]bool
}

// start runs a server's check, unless one is under way.
func (c *checks) start(server string, check func(context.Context)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.running[server] || c.ctx.Err() != nil {
		return
	}
	if c.running == nil {
		c.running = map[string]bool{}
	}
	c.running[server] = true
	c.group.Go(func() {
		check(c.ctx)
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.running, server)
	})
}

func (c *checks) underWay() map[string]bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.running)
}

func (c *checks) stop() {
	c.mu.Lock()
	c.cancel()
	c.mu.Unlock()
	c.group.Wait()
}
