package worker

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
	"time"
)

const (
	watchInterval = 2 * time.Millisecond
	// idleHeap is how much garbage a worker may keep between requests.
	idleHeap = 48 << 20
)

// A Handler answers a worker's requests, one at a time.
type Handler interface {
	Answer(request []byte) ([]byte, error)
	// Prepare is called before each request is awaited, for work that no reply should wait for.
	Prepare() error
}

// Serve is the child's side of a [Pool]. It returns nil when the parent hangs up.
// After an error the handler may still be running, so the process must print it on stderr and exit.
func Serve(in io.Reader, out io.Writer, handler Handler) error {
	ended := make(chan error, 1)
	end := func(err error) {
		select {
		case ended <- err:
		default:
		}
	}
	go func() { end(answerAll(bufio.NewReader(in), bufio.NewWriter(out), handler, end)) }()
	if err := <-ended; !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

func answerAll(in *bufio.Reader, out *bufio.Writer, handler Handler, end func(error)) error {
	for {
		if err := handler.Prepare(); err != nil {
			return err
		}
		head, request, err := readFrame(in)
		if err != nil {
			return err
		}
		stop := watch(head.Limits, end)
		reply, failure := handler.Answer(request)
		stop()
		if failure != nil {
			reply = []byte(failure.Error())
		}
		if err := writeFrame(out, header{Failed: failure != nil}, reply); err != nil {
			return err
		}
		if heapSize() > idleHeap {
			debug.FreeOSMemory()
		}
	}
}

// watch calls end if a limit is passed before stop is called. The parent keeps the time too, but it may die first.
func watch(limits Limits, end func(error)) (stop func()) {
	var stopped atomic.Bool
	deadline := time.Now().Add(limits.Time)
	timer := time.AfterFunc(watchInterval, func() {
		for ; !stopped.Load(); time.Sleep(watchInterval) {
			if heapSize() > limits.Heap {
				end(fmt.Errorf("it needs more than %d MB of memory", limits.Heap>>20))
			}
			if time.Now().After(deadline.Add(time.Second)) {
				end(ErrTime)
			}
		}
	})
	return func() {
		stopped.Store(true)
		timer.Stop()
	}
}

func heapSize() int64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}
