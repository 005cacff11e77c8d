// Package auditdb keeps the audit log in the database, for replicas that share one.
package auditdb

import (
	"context"
	"crypto/rand"
	"fmt"
	"iter"
	"log/slog"
	"math"
	mathrand "math/rand/v2"
	"time"

	"wicket.example/wicket/internal/step/audit"
	"wicket.example/wicket/internal/storage/db"
)

// New returns a log that is kept in the database. Each process writes a
// chain of its own, so replicas never wait for each other.
func New(store *db.Store, cfg audit.Config) *audit.Log {
	return audit.NewIn(newTable(store, cfg), cfg)
}

func newTable(store *db.Store, cfg audit.Config) *table {
	return &table{db: store, maxBytes: cfg.MaxBytes(), chain: rand.Text()[:12]}
}

// A table keeps each batch of lines as one row.
type table struct {
	db       *db.Store
	maxBytes int64

	chain   string
	head    string // the hash that the chain ends with
	number  int64  // of the next row
	written int64
}

func (t *table) Resize(cfg audit.Config) { t.maxBytes = cfg.MaxBytes() }

// Append may meet its own earlier try, which was stored although its answer was
// lost. That holds a prefix of the same lines, so the longer one is right.
func (t *table) Append(ctx context.Context, lines []byte, _ bool) error {
	sealed, head := audit.SealSegment(t.head, lines)
	t.written = max(time.Now().UnixMicro(), t.written+1)
	_, err := t.db.Exec(ctx, `INSERT INTO audit_segments (chain, number, written, lines) VALUES (?, ?, ?, ?)
		ON CONFLICT (chain, number) DO UPDATE SET lines = excluded.lines
		WHERE length(excluded.lines) > length(audit_segments.lines)`,
		t.chain, t.number, t.written, sealed)
	if err != nil {
		return err
	}
	t.head, t.number = head, t.number+1
	// By chance and not by count, so that short-lived processes do their share.
	if mathrand.Int64N(t.maxBytes/16) < int64(len(sealed)) {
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
		) AS sizes WHERE newer > ?)`, t.maxBytes)
	if err != nil {
		slog.Debug("cannot rotate the audit log", "error", err)
	}
}

func (t *table) Segments(ctx context.Context, newestFirst bool) iter.Seq2[audit.Segment, error] {
	type row struct {
		audit.Segment
		number, written int64
	}
	last, beyond, order := row{}, ">", "ASC"
	if newestFirst {
		last.written, beyond, order = math.MaxInt64, "<", "DESC"
	}
	query := fmt.Sprintf(`SELECT chain, number, written, lines FROM audit_segments
		WHERE (written, chain) %s (?, ?) ORDER BY written %s, chain %[2]s LIMIT 200`, beyond, order)
	return func(yield func(audit.Segment, error) bool) {
		for {
			rows, err := db.All(t.db.Query(ctx, query, last.written, last.Chain), func(r *row) []any {
				return []any{&r.Chain, &r.number, &r.written, &r.Lines}
			})
			if err != nil {
				yield(audit.Segment{}, err)
			}
			if err != nil || len(rows) == 0 {
				return
			}
			for _, last = range rows {
				last.Name = fmt.Sprintf("chain %s, row %d", last.Chain, last.number)
				if !yield(last.Segment, nil) {
					return
				}
			}
		}
	}
}
