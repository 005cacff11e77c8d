package serve

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"sync"
	"time"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/pipe"
	"wicket.example/wicket/internal/mcp/rpc"
)

// closingGrace is how long requests may still run once the client has closed its
// end, which is how a script that pipes requests in gets its answers.
const closingGrace = 3 * time.Second

// Stdio serves one client until in ends, out fails or ctx ends, and then closes
// the server. A read of in may still be blocked when it returns.
func (s *Server) Stdio(ctx context.Context, in io.Reader, out io.Writer) error {
	if file, ok := in.(*os.File); ok {
		quick, restore := pipe.Inherited(file)
		defer restore()
		in = quick
	}
	if file, ok := out.(*os.File); ok {
		quick, restore := pipe.Inherited(file)
		defer restore()
		out = quick
	}
	c := &stdio{session: s.newSession(ctx, "", true), out: rpc.NewWriter(out)}
	ended := make(chan error, 1)
	go func() { ended <- c.read(in) }()

	var err error
	select {
	case err = <-ended:
	case <-c.ctx.Done():
	}
	s.Close()
	c.conn.Close(mcp.ErrGone)
	finished := make(chan struct{})
	go func() {
		c.busy.Lock()
		defer c.busy.Unlock()
		close(finished)
	}()
	select {
	case <-finished:
	case <-c.ctx.Done():
	case <-time.After(closingGrace):
	}
	c.close()
	select {
	case <-finished:
	case <-time.After(closingGrace): // time to record that they were cancelled
	}
	return err
}

type stdio struct {
	*session
	busy sync.RWMutex // each running request holds it for reading
	out  *rpc.Writer
}

func (c *stdio) Send(_ context.Context, m rpc.Message) error {
	if c.out.Send(m, c.conn.Crowded()) != nil {
		c.cancel()
		return mcp.ErrGone
	}
	return nil
}

func (c *stdio) reply(m rpc.Message) { _ = c.Send(c.ctx, m) }

func (c *stdio) read(in io.Reader) error {
	for lines := rpc.NewReader(in, rpc.MaxMessage); c.ctx.Err() == nil; {
		line, err := lines.Line()
		line = bytes.TrimPrefix(line, []byte("\ufeff"))
		switch {
		case err != nil && line != nil:
			c.refuse(rpc.Salvage(line), mcp.Errorf(mcp.InvalidRequest, "%v", err), c.reply)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case len(bytes.TrimSpace(line)) == 0:
		case rpc.IsBatch(line):
			c.start(func() {
				if replies := c.batch(c.ctx, line, c); replies != nil {
					_ = c.out.SendLine(replies) // the next write notices a failure
				}
			})
		default:
			c.take(line)
		}
	}
	return nil
}

func (c *stdio) start(job func()) {
	c.busy.RLock()
	c.server.spawn(func() {
		defer c.busy.RUnlock()
		job()
	})
}

func (c *stdio) take(line []byte) {
	m, ctx := c.admit(c.ctx, line, c.reply)
	switch {
	case ctx == nil:
	case m.Method == "initialize" || m.Method == "logging/setLevel": // later requests depend on these
		c.serve(ctx, m, c, c.reply)
		c.mailbox.attach(c.reply) // nothing may overtake the handshake
	default:
		c.start(func() { c.serve(ctx, m, c, c.reply) })
	}
}
