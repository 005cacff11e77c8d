package audit

import (
	"context"
	"crypto/rand"
	"fmt"
	"iter"
	"log/slog"
	"math"
	mathrand "math/rand/v2"
	"time"

	"wicket.example/wicket/internal/storage/db"
)

// NewShared returns a log that is kept in the database. Each process writes a
// chain of its own, so replicas never wait for each other.
func NewShared(store *db.Store, cfg Config) *Log {
	return &Log{store: &table{db: store, config: cfg, chain: rand.Text()[:12]}, arguments: cfg.Arguments}
}

// A table keeps each batch of lines as one row.
type table struct {
	db     *db.Store
	config Config

	chain   string
	head    link
	number  int64 // of the next row
	written int64
}

// append may meet its own earlier try, which was stored although its answer was
// lost. That holds a prefix of the same lines, so the longer one is right.
func (t *table) append(ctx context.Context, lines []byte, _ bool) error {
	sealed, head := seal(nil, t.head, header(t.head))
	sealed, head = seal(sealed, head, lines)
	t.written = max(time.Now().UnixMicro(), t.written+1)
	_, err := t.db.Exec(ctx, `INSERT INTO audit_segments (chain, number, written, lines) VALUES (?, ?, ?, ?)
		ON CONFLICT (chain, number) DO UPDATE SET lines = excluded.lines WHERE length(excluded.lines) > length(audit_segments.lines)`,
		t.chain, t.number, t.written, sealed)
	if err != nil {
		return err
	}
	t.head, t.number = head, t.number+1
	// By chance and not by count, so that short-lived processes do their share.
	if mathrand.Int64N(t.config.maxBytes()/16) < int64(len(sealed)) {
		go t.trim()
	}
	return nil
}

// trim deletes the oldest rows beyond the limit. Closing the database ends it.
func (t *table) trim() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	_, err := t.db.Exec(ctx, `DELETE FROM audit_segments WHERE written <= (
		SELECT max(written) FROM (
			SELECT written, sum(length(lines)) OVER (ORDER BY written DESC) AS newer FROM audit_segments
		) AS sizes WHERE newer > ?)`, t.config.maxBytes())
	if err != nil {
		slog.Debug("cannot rotate the audit log", "error", err)
	}
}

func (t *table) segments(ctx context.Context, newestFirst bool) iter.Seq2[segment, error] {
	type row struct {
		segment
		number, written int64
	}
	last, beyond, order := row{}, ">", "ASC"
	if newestFirst {
		last.written, beyond, order = math.MaxInt64, "<", "DESC"
	}
	query := fmt.Sprintf(`SELECT chain, number, written, lines FROM audit_segments
		WHERE (written, chain) %s (?, ?) ORDER BY written %s, chain %[2]s LIMIT 200`, beyond, order)
	return func(yield func(segment, error) bool) {
		for {
			rows, err := db.All(t.db.Query(ctx, query, last.written, last.chain), func(r *row) []any {
				return []any{&r.chain, &r.number, &r.written, &r.lines}
			})
			if err != nil {
				yield(segment{}, err)
			}
			if err != nil || len(rows) == 0 {
				return
			}
			for _, last = range rows {
				last.name = fmt.Sprintf("chain %s, row %d", last.chain, last.number)
				if !yield(last.segment, nil) {
					return
				}
			}
		}
	}
}
