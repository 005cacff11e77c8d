package jq

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"runtime/metrics"
	"strconv"
	"strings"
	"time"
)

const (
	maxWorkers = 4
	// A worker's heap may hold this much, and this many times its input.
	heapAllowance = 256 << 20
	heapFactor    = 24
)

// A Sandbox runs each filter in a process of its own. A few characters of jq
// can ask for gigabytes in one step that nothing interrupts, and only a process
// can be stopped there.
type Sandbox struct {
	command []string
	turns   chan struct{}
}

// NewSandbox returns a sandbox whose workers are the given command, which must
// call [Work] and exit, printing any error on stderr.
func NewSandbox(command ...string) *Sandbox {
	return &Sandbox{command: command, turns: make(chan struct{}, maxWorkers)}
}

// Run is [Filter.Run] in a worker. A nil Sandbox uses this process.
func (s *Sandbox) Run(ctx context.Context, f *Filter, input []byte) ([]byte, error) {
	if s == nil {
		return f.Run(ctx, input)
	}
	select {
	case s.turns <- struct{}{}:
		defer func() { <-s.turns }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	ctx, cancel := withTimeLimit(ctx, input)
	defer cancel()
	worker := exec.CommandContext(ctx, s.command[0], s.command[1:]...)
	worker.Env = []string{}
	worker.Stdin = io.MultiReader(strings.NewReader(strconv.Quote(f.source)+"\n"), bytes.NewReader(input))
	lines, err := worker.Output()
	if err != nil && ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		first, _, _ := strings.Cut(string(exit.Stderr), "\n")
		return nil, errors.New(first)
	}
	return lines, err
}

// Work is the worker's side of a [Sandbox]. The filter may still be running
// when it returns an error.
func Work(ctx context.Context, in io.Reader, out io.Writer) error {
	request, err := io.ReadAll(in)
	if err != nil {
		return err
	}
	quoted, input, _ := bytes.Cut(request, []byte("\n"))
	source, err := strconv.Unquote(string(quoted))
	if err != nil {
		return err
	}
	filter, err := Compile(source)
	if err != nil {
		return err
	}
	ctx, cancel := withTimeLimit(ctx, input) // the parent may die before it ends this
	defer cancel()
	done := make(chan error, 1)
	go func() {
		lines, err := filter.Run(ctx, input)
		if err == nil {
			_, err = out.Write(lines)
		}
		done <- err
	}()
	limit := uint64(heapAllowance + heapFactor*len(input))
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for watch := time.Tick(2 * time.Millisecond); ; {
		select {
		case err := <-done:
			return err
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-watch:
			if metrics.Read(heap); heap[0].Value.Uint64() > limit {
				return fmt.Errorf("it needs more than %d MB of memory", limit>>20)
			}
		}
	}
}
