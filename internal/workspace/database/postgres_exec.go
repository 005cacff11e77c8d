package database

import (
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"io"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

// A pooler such as PgBouncer hands a server's session to another client as soon as
// it is outside a transaction, with whatever settings, locks and temporary tables
// the SQL has left. It discards one whose client goes away inside a transaction.
// So once a call has begun one, its session is never idle outside of one again.

// A script must not end the transaction, or half of it could stay. COMMIT has
// to read this cursor to its end, which fails; after ROLLBACK the cursor is
// gone and the session read-only.
const (
	guardSetting = "wicket.commit_in_script"
	guardCursor  = "wicket_transaction"
	beginGuarded = "BEGIN READ WRITE; SET default_transaction_read_only = on; COMMIT; BEGIN READ WRITE; " +
		"DECLARE " + guardCursor + " CURSOR WITH HOLD FOR SELECT pg_catalog.current_setting('" + guardSetting + "')"
)

var errUnknownOutcome = errors.New("the connection was lost during COMMIT; " +
	"look at the data before running the script again")

func (s postgresSession) exec(ctx context.Context, script string, args arguments, into *table) (int64, error) {
	values, err := postgresValues(args)
	if err != nil {
		return 0, err
	}
	if err := s.begin(ctx, beginGuarded); err != nil {
		return 0, err
	}
	var changed int64
	read := func(reader *pgconn.ResultReader) error {
		collect(reader, into)
		tag, err := reader.Close()
		if !tag.Select() {
			changed += tag.RowsAffected()
		}
		return err
	}
	if len(values) > 0 {
		// A statement that takes arguments cannot end the transaction.
		err = read(s.conn.ExecParams(ctx, script, values, nil, nil, nil))
	} else {
		err = s.runScript(ctx, script, read)
	}
	if err == nil {
		err = s.conn.Exec(ctx, "CLOSE "+guardCursor).Close()
	}
	server, fromServer := errors.AsType[*pgconn.PgError](err)
	if fromServer && (strings.Contains(server.Message, guardSetting) || strings.Contains(server.Message, guardCursor)) {
		return 0, errOwnTransaction()
	}
	if err != nil {
		return 0, err
	}
	return changed, s.commit(ctx)
}

func (s postgresSession) runScript(ctx context.Context, script string, read func(*pgconn.ResultReader) error) error {
	defer s.awaitBegin(ctx)
	// COPY FROM STDIN would wait for data until the deadline. Any other script ignores the CopyFail.
	results := s.sendThenBegin(ctx, &pgproto3.Query{String: script}, &pgproto3.CopyFail{Message: "use INSERT here"})
	var err error
	for err == nil && results.NextResult() {
		err = read(results.ResultReader())
	}
	err = cmp.Or(err, results.Close())
	server, fromServer := errors.AsType[*pgconn.PgError](err)
	if fromServer && server.Code == readOnlyTransaction && s.conn.TxStatus() == 'I' {
		return errOwnTransaction()
	}
	return err
}

func (s postgresSession) commit(ctx context.Context) error {
	defer s.awaitBegin(ctx)
	err := s.sendThenBegin(ctx, &pgproto3.Query{String: "COMMIT"}).Close()
	if _, fromServer := errors.AsType[*pgconn.PgError](err); err != nil && !fromServer && !pgconn.SafeToRetry(err) {
		return errUnknownOutcome
	}
	return err
}

// sendThenBegin sends a query that may end the transaction and, in the same write,
// a BEGIN. It returns the query's results. Call awaitBegin after reading them.
func (s postgresSession) sendThenBegin(ctx context.Context, sql ...pgproto3.FrontendMessage) *pgconn.MultiResultReader {
	for _, message := range sql {
		s.conn.Frontend().Send(message)
	}
	results := s.conn.Exec(ctx, "BEGIN")
	if ctx.Err() != nil {
		// The query may be unsent and reported so. An orderly close would still send it.
		_ = s.conn.Conn().Close()
	}
	return results
}

// awaitBegin reads the answer to sendThenBegin's BEGIN. If the connection is lost, its next use reports that.
func (s postgresSession) awaitBegin(ctx context.Context) {
	for {
		message, err := s.conn.ReceiveMessage(ctx)
		if _, ready := message.(*pgproto3.ReadyForQuery); ready || err != nil {
			return
		}
	}
}

func (s postgresSession) load(ctx context.Context, l load) (string, error) {
	create := l.create("bigint", "double precision")
	if err := s.begin(ctx, "BEGIN READ WRITE"); err != nil {
		return "", err
	}
	if err := s.conn.Exec(ctx, create).Close(); err != nil {
		return "", err
	}
	rows, written := io.Pipe()
	defer rows.Close()
	go func() {
		w := csv.NewWriter(written)
		err := l.Each(w.Write)
		w.Flush()
		written.CloseWithError(cmp.Or(err, w.Error()))
	}()
	if _, err := s.conn.CopyFrom(ctx, rows, "COPY "+l.columns(nil)+" FROM STDIN (FORMAT csv)"); err != nil {
		return "", err
	}
	return create, s.commit(ctx)
}
