package jq

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strconv"

	"wicket.example/wicket/internal/storage/share"
	"wicket.example/wicket/internal/worker"
)

// A worker's heap may hold this much, and this many times its input.
const (
	heapAllowance = 256 << 20
	heapFactor    = 24
)

// RunIn is [Filter.Run] in one of an owner's workers, which also limits memory.
// The pool's command must call [Work]. With a nil pool it runs in this process.
func (f *Filter) RunIn(ctx context.Context, pool *worker.Pool, owner share.Owner, input []byte) ([]byte, error) {
	if pool == nil {
		return f.Run(ctx, input)
	}
	w, err := pool.Take(ctx, owner)
	if err != nil {
		return nil, err
	}
	defer w.Release()
	limits := worker.Limits{Time: timeLimit(input), Heap: heapAllowance + heapFactor*int64(len(input))}
	lines, err := w.Ask(ctx, limits, []byte(strconv.Quote(f.source)+"\n"), input)
	if errors.Is(err, worker.ErrTime) {
		return nil, tooSlow(input)
	}
	return lines, err
}

// Work runs filters for a parent, as [worker.Serve] does.
func Work(in io.Reader, out io.Writer) error { return worker.Serve(in, out, filterer{}) }

type filterer struct{}

func (filterer) Prepare() error { return nil }

func (filterer) Answer(request []byte) ([]byte, error) {
	quoted, input, _ := bytes.Cut(request, []byte("\n"))
	source, err := strconv.Unquote(string(quoted))
	if err != nil {
		return nil, err
	}
	filter, err := Compile(source)
	if err != nil {
		return nil, err
	}
	return filter.Run(context.Background(), input)
}
