// Package record is what the workspace's domains have in common: ids, versions,
// levels of detail, filters, cursors, search, and deletes that can be undone.
package record

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/workspace/pager"
)

// A Space is one workspace, as one call sees it. It lasts no longer than the call.
type Space struct {
	Ctx context.Context
	*wicket.Call
	// Tx is the transaction in progress, if there is one.
	Tx  *db.Tx
	Now Time

	store     *db.Store
	notes     []string
	committed []func()
}

// Open returns the caller's workspace, for reading.
func Open(ctx context.Context, store *db.Store, call *wicket.Call) *Space {
	return &Space{Ctx: ctx, Call: call, Now: Time(time.Now().UnixMilli()), store: store}
}

// Write runs fn in a transaction that no other write to the workspace overlaps.
func (s *Space) Write(fn func() error) error {
	return s.Join(func(inside func(*db.Tx) error) error { return s.store.Write(s.Ctx, s.Workspace, inside) }, fn)
}

// Join is like Write for a transaction that something else starts.
func (s *Space) Join(transact func(inside func(*db.Tx) error) error, fn func() error) error {
	err := transact(func(tx *db.Tx) error {
		s.Tx = tx
		s.Now = Time(time.Now().UnixMilli())
		return fn()
	})
	committed := s.committed
	s.Tx, s.committed = nil, nil
	if err != nil {
		return err
	}
	for _, then := range committed {
		then()
	}
	return nil
}

// Snapshot runs fn with all its queries seeing one moment.
func (s *Space) Snapshot(fn func() error) error {
	return s.Join(func(inside func(*db.Tx) error) error { return s.store.Read(s.Ctx, inside) }, fn)
}

// AfterCommit runs fn once the write in progress is durable.
func (s *Space) AfterCommit(fn func()) { s.committed = append(s.committed, fn) }

// Query runs a query whose first argument is the workspace.
func (s *Space) Query(query string, args ...any) db.Rows {
	args = append([]any{s.Workspace}, args...)
	if s.Tx != nil {
		return s.Tx.Query(s.Ctx, query, args...)
	}
	return s.store.Query(s.Ctx, query, args...)
}

// Exec runs, within a write, a statement whose first argument is the workspace.
func (s *Space) Exec(query string, args ...any) (int64, error) {
	return s.Tx.Exec(s.Ctx, query, append([]any{s.Workspace}, args...)...)
}

// Count returns how many of the workspace's rows in a table meet the conditions.
func (s *Space) Count(table string, where Where) (n int, err error) {
	err = s.Query(`SELECT count(*) FROM `+table+` WHERE workspace = ? AND `+where.SQL(), where.Args...).Scan(&n)
	return n, err
}

// Note adds something that the caller must know to the reply.
func (s *Space) Note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); note != "" && !slices.Contains(s.notes, note) {
		s.notes = append(s.notes, note)
	}
}

// Budget returns the room that the notes so far leave in the reply.
func (s *Space) Budget() *pager.Budget {
	room := pager.For(s.Call)
	room.Spend(s.notes)
	return room
}

// Reply returns data with the notes.
func (s *Space) Reply(data any) *wicket.Result {
	return &wicket.Result{Data: data, Note: strings.Join(s.notes, "; ")}
}

// A Command is a function of the caller's workspace and its parameters.
type Command[In any] = func(*Space, In) (*wicket.Result, error)

// Op makes an operation from a command.
func Op[In any](store *db.Store, name string, effect wicket.Effect, about string, fn Command[In]) *wicket.Operation {
	run := func(ctx context.Context, call *wicket.Call, in In) (*wicket.Result, error) {
		return fn(Open(ctx, store, call), in)
	}
	return wicket.Op(name, effect, about, run)
}

// ReadOp is [Op] for an operation that only reads.
func ReadOp[In any](store *db.Store, name, description string, fn Command[In]) *wicket.Operation {
	return Op(store, name, wicket.Read, description, fn)
}

// WriteOp is [Op] for an operation that runs in one write.
func WriteOp[In any](store *db.Store, name, description string, fn Command[In]) *wicket.Operation {
	return Op(store, name, wicket.Write, description, Atomic(fn))
}

// Atomic makes fn run in one write.
func Atomic[In any](fn Command[In]) Command[In] {
	return func(s *Space, in In) (result *wicket.Result, err error) {
		err = s.Write(func() error {
			result, err = fn(s, in)
			return err
		})
		return result, err
	}
}

// Unlisted keeps a rare operation out of its facade's description.
func Unlisted(op *wicket.Operation) *wicket.Operation {
	op.Unlisted = true
	return op
}

// Visible reports whether the caller may read a domain, so that one domain does
// not show what the caller is denied in another.
type Visible func(ctx context.Context, domain string) bool
