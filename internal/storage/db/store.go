// Package db is the store behind everything that Wicket keeps: embedded SQLite
// for one machine, or PostgreSQL for replicas.
//
// One SQL text runs on both. Write ? for an argument, and IN (?) for a []int64
// or a []string. All that differs between the two is in scrub.go and the files
// named for them.
package db

import (
	"context"
	"database/sql"
	"errors"
	"math"
	"runtime"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/share"
)

// A dialect is what one database does in its own way.
type dialect interface {
	// name is the suffix of migration files that are for this dialect alone.
	name() string
	connect(ctx context.Context) (*sql.DB, error)
	// prepare readies a database that is known not to be from a newer release.
	prepare(ctx context.Context, pool *sql.DB) error
	// begin starts a transaction that excludes all others with the same scope.
	begin(ctx context.Context, pool *sql.DB, scope string) (*sql.Tx, error)
	// lock gives a transaction from begin one more scope.
	lock(ctx context.Context, tx *Tx, scope string) error
	// snapshot returns the options of a transaction that sees one moment.
	snapshot() *sql.TxOptions
	// placeholder writes the nth argument. For a list it writes the whole of
	// "IN (?)", and returns the list in the form that the driver takes.
	placeholder(n int, arg any) (string, any)
	// schema translates a migration's column types.
	schema(ddl string) string
	// match returns the query behind [Store.Matches], and its first argument.
	match(groups [][]string) (query, expression string)
	// columns is a query for the table, name and type of each column of stored data.
	columns() string
	// transient reports whether trying again later may succeed.
	transient(err error) bool
	// repair says what a person must do about a failure of the disk, or else "".
	repair(err error) string
}

// A Store is a database that is opened and migrated at first use. It is safe
// for concurrent use, also by several processes.
type Store struct {
	dialect dialect
	pool    atomic.Pointer[sql.DB]
	opening *semaphore.Weighted // a lock that a context can stop waiting for
	closed  bool                // guarded by opening
	// writers queues this process's writes before they take a connection, one at a time for each
	// scope. Waiting in the database would hold a connection, and on SQLite would mean polling.
	writers *share.Limit
	// searchers keeps one workspace's searches from taking every connection and processor.
	searchers *share.Limit
	scrubber  scrubber
}

// searchesEach is the most searches that one workspace runs at once.
const searchesEach = 4

// AwaitSearchTurn waits until a workspace may run one more search. Unless it fails, call done once.
func (s *Store) AwaitSearchTurn(ctx context.Context, workspace string) (done func(), err error) {
	leave, err := s.searchers.Take(ctx, workspace)
	if err != nil || s.Shared() {
		return leave, err
	}
	// SQLite searches on this process's own cores.
	return share.TakeAlso(ctx, leave, share.TakeCore)
}

// New returns the PostgreSQL store at storeURL or, if that is empty, the SQLite
// store in dataDir. It does no I/O.
func New(dataDir, storeURL string) *Store {
	s := &Store{
		dialect:   postgres{storeURL},
		opening:   semaphore.NewWeighted(1),
		writers:   share.NewLimit(postgresWriters, 1),
		searchers: share.NewLimit(math.MaxInt64, int64(min(runtime.NumCPU(), searchesEach))),
		scrubber:  scrubber{semaphore.NewWeighted(1), semaphore.NewWeighted(1), make(chan struct{})},
	}
	if storeURL == "" {
		s.dialect = sqlite{dataDir}
		s.writers = share.NewLimit(1, 1)
	}
	return s
}

// Shared reports whether the store is PostgreSQL, which other machines see too.
func (s *Store) Shared() bool {
	_, shared := s.dialect.(postgres)
	return shared
}

// Ping opens the store and checks that it answers.
func (s *Store) Ping(ctx context.Context) error {
	return s.Query(ctx, `SELECT 1`).Scan(new(int))
}

// Close closes the store for good.
func (s *Store) Close() error {
	_ = s.opening.Acquire(context.Background(), 1)
	defer s.opening.Release(1)
	s.closed = true
	if pool := s.pool.Swap(nil); pool != nil {
		s.scrubber.close()
		return pool.Close()
	}
	return nil
}

// open returns the pool. A failure is not remembered, so the next call tries again.
func (s *Store) open(ctx context.Context) (*sql.DB, error) {
	if pool := s.pool.Load(); pool != nil {
		return pool, nil
	}
	if err := s.opening.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer s.opening.Release(1)
	if pool := s.pool.Load(); pool != nil {
		return pool, nil
	}
	if s.closed {
		return nil, wicket.Errorf(wicket.Unavailable, "the store is closed")
	}
	pool, err := s.dialect.connect(ctx)
	if err != nil {
		return nil, s.explain(err)
	}
	if err := s.migrate(ctx, pool); err != nil {
		pool.Close()
		return nil, s.explain(err)
	}
	s.pool.Store(pool)
	if !s.Shared() {
		if owed, _ := s.owedScrub(ctx, pool); owed > 0 {
			s.startScrub(pool)
		}
	}
	return pool, nil
}

// on returns a Tx whose every statement is a transaction of its own.
func (s *Store) on(pool *sql.DB) *Tx { return &Tx{store: s, conn: pool} }

// Exec runs one statement as a transaction of its own, and returns the number
// of rows that it changed.
func (s *Store) Exec(ctx context.Context, query string, args ...any) (int64, error) {
	pool, err := s.open(ctx)
	if err != nil {
		return 0, err
	}
	release, err := s.writers.TakeAny(ctx)
	if err != nil {
		return 0, err
	}
	defer release()
	return s.on(pool).Exec(ctx, query, args...)
}

// Query runs one query outside any transaction. A SELECT is tried again if the
// connection turns out to be lost.
func (s *Store) Query(ctx context.Context, query string, args ...any) Rows {
	pool, err := s.open(ctx)
	if err != nil {
		return Rows{err: err}
	}
	if !strings.HasPrefix(query, "SELECT") {
		return s.on(pool).Query(ctx, query, args...)
	}
	rows := Rows{store: s}
	query, args, rows.err = bind(s.dialect, query, args)
	if rows.err == nil {
		rows.err = s.retry(ctx, func() (err error) {
			rows.rows, err = pool.QueryContext(ctx, query, args...)
			return err
		})
	}
	return rows
}

// Write runs fn once, in a transaction that is durable when Write returns nil.
// Transactions with the same scope, usually a workspace's name, run one at a
// time across all processes, so fn may read and then write. It must use tx and
// not the Store, and should not wait for anything else.
func (s *Store) Write(ctx context.Context, scope string, fn func(tx *Tx) error) error {
	pool, err := s.open(ctx)
	if err != nil {
		return err
	}
	return s.write(ctx, pool, scope, fn)
}

func (s *Store) write(ctx context.Context, pool *sql.DB, scope string, fn func(*Tx) error) error {
	release, err := s.writers.Take(ctx, scope)
	if err != nil {
		return err
	}
	defer release()
	return s.transact(ctx, pool, fn, func() (*sql.Tx, error) { return s.dialect.begin(ctx, pool, scope) })
}

// Read runs fn on a snapshot of the store. It does not hold up writers.
func (s *Store) Read(ctx context.Context, fn func(tx *Tx) error) error {
	pool, err := s.open(ctx)
	if err != nil {
		return err
	}
	return s.transact(ctx, pool, fn, func() (*sql.Tx, error) { return pool.BeginTx(ctx, s.dialect.snapshot()) })
}

func (s *Store) transact(ctx context.Context, pool *sql.DB, fn func(*Tx) error, begin func() (*sql.Tx, error)) error {
	var tx *sql.Tx
	err := s.retry(ctx, func() (err error) {
		tx, err = begin()
		return err
	})
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it does nothing after a commit
	inside := &Tx{store: s, conn: tx}
	if err := fn(inside); err != nil {
		return err
	}
	err = tx.Commit()
	if err == nil && inside.freed > 0 {
		s.shrink(ctx, pool, inside.freed)
	}
	if inside.scrubs {
		s.startScrub(pool)
	}
	if errors.Is(err, sql.ErrTxDone) && ctx.Err() != nil {
		return ctx.Err()
	}
	return s.explain(err)
}
