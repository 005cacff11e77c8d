package audit

import (
	"context"
	"crypto/rand"
	"fmt"
	"iter"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"wicket.example/wicket"
)

const (
	// maxBacklog is how much may wait for a store that is down. Past it even
	// reads are refused, so that no call goes unrecorded.
	maxBacklog   = 32 << 20
	writeTimeout = 5 * time.Second
	retryPause   = 500 * time.Millisecond
	// pace is the least time between background writes. At 4 ms they are a fifth of what a small call costs.
	pace = 25 * time.Millisecond
)

// A Store holds the sealed lines.
type Store interface {
	// Append seals lines and adds all of them or none. After a failure it is
	// given the same lines again, followed by any new ones.
	Append(ctx context.Context, lines []byte, durable bool) error
	// Resize sets how much is kept. It is never called during an Append.
	Resize(Config)
	// Segments yields the log, oldest first or newest first.
	Segments(ctx context.Context, newestFirst bool) iter.Seq2[Segment, error]
}

// A Segment is a run of one chain's lines, starting with a header.
type Segment struct {
	Name  string // for a message
	Chain string
	Lines []byte
}

// A Log records calls. A nil Log records nothing.
type Log struct {
	store     Store
	arguments atomic.Bool
	observe   func(Record, Outcome, time.Duration)
	failing   atomic.Bool
	backedUp  atomic.Bool

	mu      sync.Mutex
	queue   []byte // unsealed lines
	queued  uint64 // lines ever queued
	needed  uint64 // how many of them must be durable
	timer   *time.Timer
	waiting bool // whether the timer is set
	closed  bool

	ticking sync.Mutex // held by a background write, so that none outlasts Close

	writing sync.Mutex // guards the rest
	batch   []byte     // lines taken from the queue and not yet stored
	durable uint64
	failure error // of the last write
	failed  time.Time
}

// New returns a log that is kept in files under dataDir. Any number of
// processes may share them.
func New(dataDir string, cfg Config) *Log {
	return NewIn(newFolder(dataDir, cfg), cfg)
}

// NewIn returns a log that is kept in a store.
func NewIn(store Store, cfg Config) *Log {
	l := &Log{store: store}
	l.arguments.Store(cfg.Arguments)
	return l
}

// Configure puts other settings in force.
func (l *Log) Configure(cfg Config) {
	l.arguments.Store(cfg.Arguments)
	l.writing.Lock()
	defer l.writing.Unlock()
	l.store.Resize(cfg)
}

// Observe has fn told of each call that ends. Call it before the log is used.
func (l *Log) Observe(fn func(Record, Outcome, time.Duration)) { l.observe = fn }

// Failing reports whether the last write failed.
func (l *Log) Failing() bool { return l.failing.Load() }

// An Entry is a call that has begun.
type Entry struct {
	log    *Log
	record Record
	began  time.Time
}

// Begin starts the record of a call. Unless the call is a read, the record is
// durable when Begin returns. After an error the call must not run.
func (l *Log) Begin(ctx context.Context, r Record) (Entry, error) {
	if l == nil {
		return Entry{}, nil
	}
	if l.backedUp.Load() {
		return Entry{}, unrecorded()
	}
	e := Entry{log: l, record: r, began: time.Now()}
	if r.Effect == wicket.Read {
		return e, nil
	}
	if r.ID == "" {
		e.record.ID = rand.Text()[:16]
	}
	if err := l.write(ctx, l.add(&e, "", nil)); err != nil {
		e.End(Failed, unrecorded())
		return Entry{}, unrecorded()
	}
	return e, nil
}

func unrecorded() error {
	const hint = "check that the data folder is writable and has room, or that the store is up; " +
		"Wicket's stderr has the cause"
	return wicket.Errorf(wicket.Unavailable, "the call was not run, as the audit log cannot be written").WithHint(hint)
}

// End records how the call ended. It does not wait for the store.
func (e Entry) End(outcome Outcome, err error) {
	if e.log == nil {
		return
	}
	e.log.add(&e, outcome, err)
	if e.log.observe != nil {
		e.log.observe(e.record, outcome, time.Since(e.began))
	}
}

// Refuse records a call that will not run.
func (l *Log) Refuse(r Record, outcome Outcome, err error) {
	if l != nil && !l.backedUp.Load() {
		Entry{log: l, record: r, began: time.Now()}.End(outcome, err)
	}
}

// Close writes what is still queued. A call that ends later is written at once.
func (l *Log) Close() error {
	if l == nil {
		return nil
	}
	l.mu.Lock()
	l.closed = true
	if l.timer != nil {
		l.timer.Stop()
	}
	l.mu.Unlock()
	err := l.write(context.Background(), 0)
	l.ticking.Lock()
	defer l.ticking.Unlock()
	return err
}

// add queues a call's line and returns its number.
func (l *Log) add(e *Entry, outcome Outcome, err error) uint64 {
	return l.enqueue(e.appendLine(make([]byte, 0, 512), outcome, err), outcome == "")
}

// enqueue returns the line's number. The caller must write one that is to be durable.
func (l *Log) enqueue(line []byte, durable bool) uint64 {
	l.mu.Lock()
	l.queue = append(l.queue, line...)
	l.queued++
	number, closed := l.queued, l.closed
	if durable {
		l.needed = number
	} else {
		l.schedule(0)
	}
	l.mu.Unlock()
	if closed {
		_ = l.write(context.Background(), 0) // write has logged it
	}
	return number
}

// schedule sets the timer, unless it is set. The caller holds mu.
func (l *Log) schedule(after time.Duration) {
	switch {
	case l.waiting || l.closed:
	case l.timer == nil:
		l.timer = time.AfterFunc(after, l.tick)
	default:
		l.timer.Reset(after)
	}
	l.waiting = true
}

// tick writes the queue, and goes on doing so at its pace until it finds
// it empty. So a lone call is written at once, and a burst in batches.
func (l *Log) tick() {
	l.ticking.Lock()
	defer l.ticking.Unlock()
	l.mu.Lock()
	idle, closed := len(l.queue) == 0, l.closed
	l.mu.Unlock()
	if closed {
		return
	}
	err := l.write(context.Background(), 0)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.waiting = false
	if err != nil {
		l.schedule(retryPause)
	} else if !idle || len(l.queue) > 0 {
		l.schedule(pace)
	}
}

// write stores all that is queued, unless another caller has meanwhile made the
// line with the given number durable: concurrent calls share one sync.
func (l *Log) write(ctx context.Context, number uint64) error {
	asked := time.Now()
	l.writing.Lock()
	defer l.writing.Unlock()
	if number > 0 && number <= l.durable {
		return nil
	}
	if l.failure != nil && l.failed.After(asked) {
		return l.failure // else each waiter would sit through a timeout in turn
	}
	l.mu.Lock()
	if len(l.batch) == 0 {
		l.batch, l.queue = l.queue, l.batch
	} else {
		l.batch, l.queue = append(l.batch, l.queue...), l.queue[:0]
	}
	upTo, durable := l.queued, l.needed > l.durable
	l.mu.Unlock()
	if len(l.batch) == 0 {
		return nil
	}

	// The batch holds others' lines too, so one caller's leaving does not stop it.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeTimeout)
	defer cancel()
	err := l.store.Append(ctx, l.batch, durable)
	l.failing.Store(err != nil)
	l.backedUp.Store(err != nil && len(l.batch) > maxBacklog)
	if err != nil {
		if l.failure == nil {
			slog.Error("cannot write the audit log", "error", err)
		}
		l.failure, l.failed = fmt.Errorf("cannot write the audit log: %w", err), time.Now()
		return l.failure
	}
	l.failure, l.batch = nil, l.batch[:0]
	if cap(l.batch) > 1<<20 {
		l.batch = nil
	}
	if durable {
		l.durable = upTo
	}
	return nil
}
