package vectors

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"wicket.example/wicket/internal/storage/db"
)

const (
	// minIndexed is the size at which a space gets an index. Below it, the exact
	// search in memory is faster and takes about a megabyte.
	minIndexed = 2000
	// pgvector's own limits for HNSW.
	maxIndexedDimensions = 2000
	maxBreadth           = 1000
)

// pgvector searches a large space inside PostgreSQL, so that replicas need not
// each hold it. The index is over an expression of the ordinary table: the data,
// and so backups, are the same with the extension and without.
type pgvector struct {
	search atomic.Pointer[string] // the query, once there is an index
}

// prepare builds the index if it is due and the server has the extension.
func (p *pgvector) prepare(ctx context.Context, s space) {
	if p.search.Load() != nil {
		return
	}
	var available, count, size int
	err := s.db.Query(ctx, `SELECT (SELECT count(*) FROM pg_available_extensions WHERE name = 'vector'),
		count(*), coalesce(max(length(vector)), 0)
		FROM (SELECT vector FROM vectors WHERE workspace = ? AND space = ? LIMIT ?) AS sample`,
		s.workspace, s.id, minIndexed).Scan(&available, &count, &size)
	if err != nil || available == 0 || count < minIndexed || size-scaleSize > maxIndexedDimensions {
		return
	}
	var search string
	err = s.db.Write(ctx, "/pgvector", func(tx *db.Tx) (err error) {
		search, err = index(ctx, tx, s.id, size-scaleSize)
		return err
	})
	if err == nil {
		p.search.Store(&search)
	} else if ctx.Err() == nil {
		slog.Debug("pgvector is not used", "error", err)
	}
}

// index makes a space's index unless it exists, and returns the query that uses it.
func index(ctx context.Context, tx *db.Tx, space int64, dimensions int) (search string, err error) {
	if _, err := tx.Exec(ctx, `CREATE EXTENSION IF NOT EXISTS vector`); err != nil {
		return "", err
	}
	name := fmt.Sprintf("vectors_%016x", uint64(space))
	var schema string
	var exists bool
	err = tx.Query(ctx, `SELECT extnamespace::regnamespace::text, to_regclass(?) IS NOT NULL
			FROM pg_extension WHERE extname = 'vector'`, name).Scan(&schema, &exists)
	if err != nil {
		return "", err
	}
	kind := fmt.Sprintf("%s.vector(%d)", schema, dimensions)
	rows := fmt.Sprintf("space = %d AND length(vector) = %d", space, scaleSize+dimensions)
	if !exists {
		_, err = tx.Exec(ctx, fmt.Sprintf(`CREATE OR REPLACE FUNCTION vector_numbers(v bytea) RETURNS real[]
			LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 10000
				RETURN ARRAY(SELECT ((get_byte(v, i) + 128) %% 256 - 128)::real
					FROM generate_series(%d, length(v) - 1) AS i)`, scaleSize))
	}
	if !exists && err == nil {
		_, err = tx.Exec(ctx, fmt.Sprintf(`CREATE INDEX %s ON vectors
				USING hnsw ((vector_numbers(vector)::%s) %s.vector_cosine_ops) WHERE %s`, name, kind, schema, rows))
	}
	return fmt.Sprintf(`SELECT text_key FROM vectors WHERE %s
		ORDER BY vector_numbers(vector)::%s OPERATOR(%s.<=>) CAST(?::text AS %[2]s) LIMIT ?`, rows, kind, schema), err
}

// candidates returns the keys among which the nearest are, or false if the
// search has to be done in memory.
func (p *pgvector) candidates(ctx context.Context, s space, v vector, q Query) (keys []Key, ok bool) {
	search := p.search.Load()
	if search == nil || q.Within != nil {
		return q.Within, search != nil
	}
	steps := make([]string, len(v)-scaleSize)
	for i, step := range v[scaleSize:] {
		steps[i] = strconv.Itoa(int(int8(step)))
	}
	// A text may have several passages among the nearest.
	limit := min(max(2*q.Limit, 100), maxBreadth)
	err := s.db.Read(ctx, func(tx *db.Tx) error {
		const useIndex = `SELECT set_config('hnsw.ef_search', ?, true), set_config('enable_sort', 'off', true)`
		_, err := tx.Exec(ctx, useIndex, strconv.Itoa(limit))
		if err == nil {
			keys, err = db.Column[Key](tx.Query(ctx, *search, "["+strings.Join(steps, ",")+"]", limit))
		}
		return err
	})
	if err != nil && ctx.Err() == nil {
		p.search.Store(nil) // the extension may have been dropped; the next scan looks again
	}
	slices.Sort(keys)
	return slices.Compact(keys), err == nil
}
