package rpc

import (
	"io"
	"runtime"
	"sync"
)

// A Writer puts messages on a stream, a line each. It is safe for concurrent use.
type Writer struct {
	out io.Writer

	mu      sync.Mutex
	pending []byte
	writes  int // of pending, that succeeded
	err     error
}

// NewWriter returns a writer to out.
func NewWriter(out io.Writer) *Writer { return &Writer{out: out} }

// Send returns when m is written. If others are likely to follow at once, it
// lets them, since one write for all saves CPU when many calls run at once.
func (w *Writer) Send(m Message, crowded bool) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !crowded || len(w.pending)+len(m.Params)+len(m.Result) > smallLine {
		w.flush()
		if w.err == nil {
			w.err = m.Write(w.out, "", "\n")
		}
		return w.err
	}
	w.pending = append(m.Append(w.pending), '\n')
	before := w.writes
	w.mu.Unlock()
	runtime.Gosched() // other senders may add to pending, and one of them may write it all
	w.mu.Lock()
	if w.writes != before {
		return nil
	}
	w.flush()
	return w.err
}

// SendLine writes a line of JSON that is already encoded.
func (w *Writer) SendLine(line []byte) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.flush()
	if w.err == nil {
		_, w.err = w.out.Write(append(line, '\n'))
	}
	return w.err
}

func (w *Writer) flush() {
	if len(w.pending) > 0 && w.err == nil {
		_, w.err = w.out.Write(w.pending)
		if w.err == nil {
			w.writes++
		}
	}
	w.pending = w.pending[:0]
}
