package database

import (
	"context"
	"errors"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/share"
)

// A noTableError is an engine's complaint about an unknown table.
type noTableError struct{ message string }

func (e noTableError) Error() string { return e.message }

// pointToTables adds to a noTableError which tables there are.
func (d *domain) pointToTables(ctx context.Context, call *wicket.Call, t target, err error) error {
	if _, ok := errors.AsType[noTableError](err); !ok {
		return err
	}
	relations, _ := d.describe(ctx, call, t)
	return wicket.Errorf(wicket.NotFound, "%v", err).WithHint("%s", d.offer(t, relations))
}

func errNoSQL() error { return wicket.Errorf(wicket.Invalid, "sql: holds no statement") }

func errNotARead() error {
	return wicket.Errorf(wicket.Refused, "query only runs statements that read rows").
		WithHint("use exec to change data")
}

func errManyStatements() error {
	return wicket.Errorf(wicket.Invalid, "sql: only one statement is allowed here").
		WithHint("send each in a call of its own")
}

func errOwnTransaction() error {
	const message = "a script already runs in one transaction, and cannot end it; nothing was changed"
	return wicket.Errorf(wicket.Refused, message).WithHint("leave out BEGIN, COMMIT and ROLLBACK")
}

func errNoPlace() error {
	const hint = "try again; %d run at once for each caller, %d for each workspace, and %d in all"
	return wicket.Errorf(wicket.Unavailable, "other SQL calls are still running, so this one did not start").
		WithHint(hint, share.CallsPerCaller, share.CallsPerWorkspace, share.CallsInAll)
}
