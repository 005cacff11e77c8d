package dial

import (
	"context"
	"fmt"
	"io"

	"wicket.example/wicket/internal/mcp/rpc"
)

// Stdio opens a session over a pair of streams, which it does not close. Writes
// to out should not block.
func Stdio(ctx context.Context, in io.Reader, out io.Writer, options Options) (*Session, error) {
	s := newSession(options)
	s.transport = &pipes{session: s, out: rpc.NewWriter(out)}
	go func() {
		lines := rpc.NewReader(in, s.options.MaxMessage)
		for {
			line, err := lines.Line()
			if line == nil && err != nil {
				s.fail(ErrClosed)
				return
			}
			s.receive(line, err, source{})
		}
	}()
	return s.open(ctx)
}

type pipes struct {
	session *Session
	out     *rpc.Writer
}

func (p *pipes) send(_ context.Context, m rpc.Message, _ *call) error {
	if !m.IsRequest() {
		p.session.conn.Notifying()
	}
	if err := p.out.Send(m, p.session.conn.Crowded()); err != nil {
		p.session.end(ErrClosed) // answers already on their way are still read
		return fmt.Errorf("%w: %w", ErrUnsent, ErrClosed)
	}
	return nil
}

func (*pipes) agreed(string) {}
func (*pipes) close()        {}
