package rpc

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestEventsMayEndTheirLinesInAnyWay(t *testing.T) {
	for _, end := range []string{"\n", "\r", "\r\n"} {
		text := strings.ReplaceAll("data: a\ndata: b\n\nid: 2\ndata: c\n\n", "\n", end)
		for _, source := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
			events := NewEventReader(source, MaxMessage)
			first, _ := events.Event()
			second, _ := events.Event()
			if string(first.Data) != "a\nb" || string(second.Data) != "c" || second.ID != "2" {
				t.Errorf("%q: got %q and %q", end, first, second)
			}
		}
	}
}
