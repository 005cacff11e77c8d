package worker

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
)

// ErrTime says that a request was stopped at its time limit.
var ErrTime = errors.New("it ran out of time")

// A process is one child, with no environment.
type process struct {
	command *exec.Cmd
	in      *bufio.Writer
	out     *bufio.Reader
	outPipe io.Closer

	exited  chan struct{}
	failure error // why it exited
}

func start(command []string) (*process, error) {
	// The pipe is not the command's own, which would be closed with a reply still unread.
	out, childOut, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childOut.Close()
	var stderr firstLine
	child := exec.Command(command[0], command[1:]...)
	child.Env = []string{"TZ=UTC"}
	child.Stdout = childOut
	child.Stderr = &stderr
	in, err := child.StdinPipe()
	if err == nil {
		err = child.Start()
	}
	if err != nil {
		return nil, errors.Join(err, out.Close())
	}
	p := &process{
		command: child,
		in:      bufio.NewWriter(in),
		out:     bufio.NewReader(out),
		outPipe: out,
		exited:  make(chan struct{}),
	}
	go func() {
		defer close(p.exited)
		p.failure = stderr.explain(child.Wait())
	}()
	return p, nil
}

func (p *process) ask(ctx context.Context, limits Limits, request [][]byte) ([]byte, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limits.Time, ErrTime)
	defer cancel()
	spare := context.AfterFunc(ctx, p.kill)
	head, reply, err := p.exchange(limits, request)
	if !spare() {
		<-p.exited
		return nil, context.Cause(ctx)
	}
	if err != nil {
		p.kill()
		return nil, p.failure
	}
	if head.Failed {
		return nil, errors.New(string(reply))
	}
	return reply, nil
}

func (p *process) exchange(limits Limits, request [][]byte) (header, []byte, error) {
	if err := writeFrame(p.in, header{Limits: limits}, request...); err != nil {
		return header{}, nil, err
	}
	return readFrame(p.out)
}

func (p *process) alive() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// kill ends the process and waits for it. It may be called again.
func (p *process) kill() {
	_ = p.command.Process.Kill() // it may have exited
	<-p.exited
	_ = p.outPipe.Close()
}

// A firstLine keeps the start of what is written to it.
type firstLine struct{ start []byte }

func (f *firstLine) Write(text []byte) (int, error) {
	const kept = 1 << 10
	f.start = append(f.start, text[:min(len(text), kept-len(f.start))]...)
	return len(text), nil
}

// explain returns what the process said as it ended, or else how it ended.
func (f *firstLine) explain(exit error) error {
	if line, _, _ := strings.Cut(string(f.start), "\n"); line != "" {
		return errors.New(line)
	}
	if exit == nil {
		return errors.New("its process ended")
	}
	return fmt.Errorf("its process ended: %w", exit)
}
