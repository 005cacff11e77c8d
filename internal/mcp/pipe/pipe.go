// Package pipe reads and writes pipes with as little work for the kernel and
// the scheduler as it can. That work is most of what a small relayed call costs.
package pipe

import "io"

// A Pipe is one end of a pipe or a socket, for one goroutine at a time.
type Pipe interface {
	io.ReadWriter
	// WriteNow writes as much as can be written without waiting, which may be nothing.
	WriteNow([]byte) (int, error)
}

// plain is a file or a socket as the standard library handles it.
type plain struct{ io.ReadWriter }

func (plain) WriteNow([]byte) (int, error) { return 0, nil }
