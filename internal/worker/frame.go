package worker

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"time"
)

// MaxMessage is the size of the largest request or reply.
const MaxMessage = 1 << 30

// Limits bound the work on one request.
type Limits struct {
	Time time.Duration
	Heap int64 // in bytes
}

// A header goes before each message.
type header struct {
	Size   int64
	Limits Limits // of a request
	Failed bool   // set if a reply is the text of an error
}

func writeFrame(w *bufio.Writer, head header, parts ...[]byte) error {
	for _, part := range parts {
		head.Size += int64(len(part))
	}
	if err := binary.Write(w, binary.LittleEndian, head); err != nil {
		return err
	}
	for _, part := range parts {
		if _, err := w.Write(part); err != nil {
			return err
		}
	}
	return w.Flush()
}

func readFrame(r io.Reader) (head header, message []byte, err error) {
	if err := binary.Read(r, binary.LittleEndian, &head); err != nil {
		return head, nil, err
	}
	if head.Size < 0 || head.Size > MaxMessage {
		return head, nil, fmt.Errorf("a message of %d bytes is too large", head.Size)
	}
	message = make([]byte, head.Size)
	_, err = io.ReadFull(r, message)
	return head, message, err
}
