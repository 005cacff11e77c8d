package blob

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"sync"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/db"
)

// A reader keeps the last chunk that it read, so small reads cost one query a chunk.
type reader struct {
	ctx                     context.Context
	from                    db.Querier
	bucket, workspace, hash string
	size                    int64

	mu     sync.Mutex
	number int64
	chunk  []byte
}

func (r *reader) ReadAt(p []byte, offset int64) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	n := 0
	for n < len(p) {
		at := offset + int64(n)
		if at >= r.size {
			return n, io.EOF
		}
		if err := r.load(at / chunkSize); err != nil {
			return n, err
		}
		n += copy(p[n:], r.chunk[at%chunkSize:])
	}
	return n, nil
}

func (r *reader) load(number int64) error {
	if number == r.number {
		return nil
	}
	var sum, data []byte
	const query = `SELECT checksum, data FROM blob_chunks
		WHERE workspace = ? AND bucket = ? AND hash = ? AND number = ?`
	err := r.from.Query(r.ctx, query, r.workspace, r.bucket, r.hash, number).Scan(&sum, &data)
	if err != nil && !errors.Is(err, db.ErrNoRows) {
		return err
	}
	start := number * chunkSize
	if int64(len(data)) != min(chunkSize, r.size-start) || !bytes.Equal(sum, checksum(r.hash, number, data)) {
		return wicket.Errorf(wicket.Internal, "the content stored under %s is damaged at byte %d", r.hash, start).
			WithHint("store it again, or restore a backup")
	}
	r.number, r.chunk = number, data
	return nil
}

// checksum covers a chunk's place as well as its bytes.
func checksum(hash string, number int64, data []byte) []byte {
	sum := sha256.New()
	fmt.Fprintf(sum, "%s %d\n", hash, number)
	sum.Write(data)
	return sum.Sum(nil)
}
