package database

import (
	"wicket.example/wicket"
)

// A noTableError is an engine's complaint about an unknown table.
type noTableError struct{ message string }

func (e noTableError) Error() string { return e.message }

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
