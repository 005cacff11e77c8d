package rpc

import (
	"bytes"
	"errors"
	"io"
)

// NewEventReader returns a reader of server-sent events, whose lines may end in CR, LF or both.
func NewEventReader(source io.Reader, limit int) *Reader {
	return NewReader(&lineFeeds{source: source}, limit)
}

// lineFeeds turns every line end into LF.
type lineFeeds struct {
	source  io.Reader
	afterCR bool
}

func (l *lineFeeds) Read(p []byte) (int, error) {
	n, err := l.source.Read(p)
	if !l.afterCR && bytes.IndexByte(p[:n], '\r') < 0 {
		return n, err
	}
	out := p[:0]
	for rest := p[:n]; len(rest) > 0; {
		if l.afterCR {
			rest = bytes.TrimPrefix(rest, []byte("\n"))
		}
		var line []byte
		line, rest, l.afterCR = bytes.Cut(rest, []byte("\r"))
		out = append(out, line...)
		if l.afterCR {
			out = append(out, '\n')
		}
	}
	return len(out), err
}

// An Event is a server-sent event.
type Event struct {
	Name, ID, Retry string
	Data            []byte
}

// Event returns the next event. With a *TooLargeError, its Data is for [Salvage].
func (r *Reader) Event() (e Event, tooLarge error) {
	for started := false; ; {
		line, err := r.Line()
		if err != nil && line == nil {
			if started && tooLarge == nil && len(e.Data) > 0 && errors.Is(r.err, io.EOF) {
				return e, nil // some servers end the stream in place of the event
			}
			return e, err
		}
		if err != nil {
			tooLarge = err
		}
		if len(line) == 0 && started {
			return e, tooLarge
		}
		field, value, _ := bytes.Cut(bytes.TrimPrefix(line, []byte("\ufeff")), []byte(":"))
		value = bytes.TrimPrefix(value, []byte(" "))
		switch string(field) {
		case "event":
			e.Name = string(value)
		case "id":
			e.ID = string(value)
		case "retry":
			e.Retry = string(value)
		case "data":
			if e.Data == nil {
				e.Data = value
				break
			}
			e.Data = append(append(e.Data, '\n'), value...)
			if len(e.Data) > r.limit {
				e.Data = e.Data[:min(edge, r.limit)]
				tooLarge = &TooLargeError{r.limit}
			}
		default:
			continue
		}
		started = true
	}
}
