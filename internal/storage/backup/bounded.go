package backup

import (
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

// maxValue is more than any value of the store takes in base64.
const maxValue = 200 << 20

// boundedDecoder returns a decoder that fails at a value past the limit, which it would hold whole.
func boundedDecoder(source io.Reader, limit int64) *jsontext.Decoder {
	b := &bounded{source: source, limit: limit}
	b.decoder = jsontext.NewDecoder(b)
	return b.decoder
}

type bounded struct {
	source      io.Reader
	decoder     *jsontext.Decoder
	read, limit int64
}

func (b *bounded) Read(p []byte) (int, error) {
	if b.read-b.decoder.InputOffset() > b.limit {
		return 0, fmt.Errorf("it holds a value of over %d MiB", b.limit>>20)
	}
	n, err := b.source.Read(p)
	b.read += int64(n)
	return n, err
}
