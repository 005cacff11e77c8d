package rpc

import (
	"bytes"
	"fmt"
	"io"
	"slices"
)

// MaxMessage is the size in bytes of the largest message.
const MaxMessage = 128 << 20

const (
	smallLine = 32 << 10
	largeLine = 2 << 20
)

// A TooLargeError says that a message was skipped. Its stream is still usable.
type TooLargeError struct{ Limit int }

func (e *TooLargeError) Error() string {
	return fmt.Sprintf("the message is larger than the limit of %g MiB", float64(e.Limit)/(1<<20))
}

// A Reader splits a stream into lines or server-sent events. It never reuses
// memory, so what it returns is the caller's to keep and is not copied first.
type Reader struct {
	source io.Reader
	limit  int
	unread []byte // its spare capacity is where the next read goes
	slab   int    // the size of the memory that unread is part of
	usual  int    // the length of the last large line
	err    error
}

// NewReader returns a reader of messages of at most limit bytes.
func NewReader(source io.Reader, limit int) *Reader { return &Reader{source: source, limit: limit} }

// Line returns the next line without its end. With a *TooLargeError it returns
// the line's two ends, for [Salvage].
func (r *Reader) Line() ([]byte, error) {
	var parts [][]byte // the start of a line too long to keep moving
	length := 0        // of what was put in parts
	end := bytes.IndexByte(r.unread, '\n')
	for end < 0 && r.err == nil {
		if have := len(r.unread); have == cap(r.unread) && have >= largeLine {
			length += have
			if length > r.limit && len(parts) > 1 {
				parts = parts[:1]
			}
			parts = append(parts, r.unread)
			r.unread = make([]byte, 0, largeLine)
		}
		searched := len(r.unread)
		r.fill()
		end = bytes.IndexByte(r.unread[searched:], '\n')
		if end >= 0 {
			end += searched
		}
	}
	if end < 0 {
		end = len(r.unread)
		if end+length == 0 {
			return nil, r.err
		}
	}
	line := r.unread[:end:end]
	r.unread = r.unread[min(end+1, len(r.unread)):]
	if r.slab > smallLine {
		// An idle stream must not hold on to a large line.
		r.usual = min(length+end, largeLine)
		if len(r.unread) < smallLine/2 {
			r.move(smallLine)
		}
	}
	tooLarge := length+end > r.limit
	if parts != nil {
		if tooLarge {
			parts = [][]byte{parts[0], parts[len(parts)-1]}
		}
		line = slices.Concat(append(parts, line)...)
	}
	line = bytes.TrimSuffix(line, []byte("\r"))
	if tooLarge {
		return line, &TooLargeError{r.limit}
	}
	return line, nil
}

func (r *Reader) fill() {
	switch have := len(r.unread); {
	case have < cap(r.unread):
	case have < smallLine/2:
		r.move(min(max(2*r.slab, 4<<10), smallLine))
	default:
		r.move(max(min(4*have, largeLine), r.usual+smallLine))
	}
	var n int
	n, r.err = r.source.Read(r.unread[len(r.unread):cap(r.unread)])
	r.unread = r.unread[:len(r.unread)+n]
}

func (r *Reader) move(size int) {
	r.unread = append(make([]byte, 0, size), r.unread...)
	r.slab = size
}

// ReadBody reads a whole HTTP body, whose length is -1 if unknown.
func ReadBody(body io.Reader, length int64, limit int) ([]byte, error) {
	if length > int64(limit) {
		return nil, &TooLargeError{limit}
	}
	if 0 <= length && length <= largeLine { // a peer that only claims more gets no memory for it
		data := make([]byte, length)
		_, err := io.ReadFull(body, data)
		return data, err
	}
	data, err := io.ReadAll(io.LimitReader(body, int64(limit)+1))
	if len(data) > limit {
		return nil, &TooLargeError{limit}
	}
	return data, err
}
