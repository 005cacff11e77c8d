package database

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"

	"wicket.example/wicket"
)

type postgresSession struct{ conn *pgconn.PgConn }

// settings make values come in the forms that postgresCell reads, and have the
// server stop work that nobody waits for.
const settings = `SET LOCAL statement_timeout = %d; SET LOCAL client_encoding = UTF8; SET LOCAL bytea_output = hex;
	SET LOCAL extra_float_digits = 3; SET LOCAL DateStyle = ISO`

// privileged asks whether the role can use the server's files or programs. A
// read-only transaction does not stop that, and a statement can undo SET ROLE.
const privileged = `SELECT EXISTS (SELECT FROM pg_catalog.pg_roles
	WHERE pg_catalog.pg_has_role(session_user, oid, 'member')
	AND (rolsuper OR rolname IN ('pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program')))`

func usePostgres(ctx context.Context, config Config, work sessionWork) error {
	parsed, err := pgconn.ParseConfig(config.URL)
	if err != nil { // its text may hold the password
		return wicket.Errorf(wicket.Unavailable, `the database's "url" in the config is not valid`).
			WithHint("its form is postgres://USER:PASSWORD@HOST:PORT/NAME, with special characters percent-encoded")
	}
	conn, err := pgconn.ConnectConfig(ctx, parsed)
	if err != nil {
		return wicket.Errorf(wicket.Unavailable, "%v", err)
	}
	defer conn.Close(ctx)
	conn.Frontend().SetMaxBodyLen(maxValueBytes)

	if !config.AllowSuperuser {
		results, err := conn.Exec(ctx, privileged).ReadAll()
		if err != nil {
			return explainPostgres(err)
		}
		if string(results[0].Rows[0][0]) != "f" {
			const message = "the role %q can use the database server's files and programs, " +
				"even in a read-only transaction"
			const hint = "ask the user to connect as a plain role " +
				"(CREATE ROLE agent LOGIN PASSWORD '…' IN ROLE pg_read_all_data), " +
				`or to set "allowSuperuser" in the config`
			return wicket.Errorf(wicket.Refused, message, parsed.User).WithHint(hint)
		}
	}
	return explainPostgres(work(ctx, postgresSession{conn}))
}

func (s postgresSession) begin(ctx context.Context, start string) error {
	deadline, _ := ctx.Deadline()
	return s.conn.Exec(ctx, start+";"+fmt.Sprintf(settings, time.Until(deadline).Milliseconds()+100)).Close()
}

// query never commits. The extended protocol takes one statement only.
func (s postgresSession) query(ctx context.Context, sql string, args arguments, into *table) error {
	values, err := postgresValues(args)
	if err != nil {
		return err
	}
	if err := s.begin(ctx, "BEGIN READ ONLY"); err != nil {
		return err
	}
	statement, err := s.conn.Prepare(ctx, "", sql, nil)
	if err != nil {
		return err
	}
	if len(statement.Fields) == 0 {
		return errNotARead()
	}
	// Past the cap the rest is not read: closing the connection ends the query.
	reader := s.conn.ExecPrepared(ctx, "", values, nil, nil)
	if collect(reader, into) {
		_, err = reader.Close()
	}
	return err
}

// postgresValues returns the arguments as text, whose types the server infers.
func postgresValues(args arguments) ([][]byte, error) {
	if len(args.named) > 0 {
		return nil, wicket.Errorf(wicket.Invalid, "args: PostgreSQL takes a list, for $1, $2 and so on")
	}
	values := make([][]byte, len(args.list))
	for i, value := range args.list {
		switch text, bytes, err := argument(value); {
		case err != nil:
			return nil, wicket.Errorf(wicket.Invalid, "args: %.40s %v", value, err)
		case bytes != nil:
			values[i] = hex.AppendEncode([]byte(`\x`), bytes)
		case value.Kind() != 'n':
			values[i] = []byte(text)
		}
	}
	return values, nil
}

// collect reads rows while there is room, and reports whether it read them all.
func collect(reader *pgconn.ResultReader, into *table) bool {
	fields := reader.FieldDescriptions()
	if len(fields) == 0 {
		return true
	}
	columns := make([]string, len(fields))
	for i, field := range fields {
		columns[i] = field.Name
	}
	into.start(columns)
	cell := postgresCell
	if into.forCSV {
		cell = postgresCSVCell
	}
	for reader.NextRow() {
		if !into.add(func(i int) jsontext.Value { return cell(fields[i].DataTypeOID, reader.Values()[i]) }) {
			return false
		}
	}
	return true
}

// postgresCell leaves a numeric as a string, since JSON readers would round it.
func postgresCell(oid uint32, text []byte) jsontext.Value {
	if text == nil {
		return jsontext.Value(null)
	}
	switch oid {
	case pgtype.BoolOID:
		return fmt.Append(nil, string(text) == "t")
	case pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID, pgtype.OIDOID, pgtype.Float4OID, pgtype.Float8OID,
		pgtype.JSONOID, pgtype.JSONBOID:
		return literalCell(text)
	case pgtype.ByteaOID:
		if data, err := hex.DecodeString(strings.TrimPrefix(string(text), `\x`)); err == nil {
			return blobCell(data)
		}
	}
	return textCell(text)
}

// postgresCSVCell makes a numeric a number, which gets the file's decimal mark.
// It makes JSON text, so that none is taken for a blob or for NULL.
func postgresCSVCell(oid uint32, text []byte) jsontext.Value {
	switch {
	case text == nil:
		return jsontext.Value(null)
	case oid == pgtype.NumericOID:
		return literalCell(text)
	case oid == pgtype.JSONOID || oid == pgtype.JSONBOID:
		return textCell(text)
	}
	return postgresCell(oid, text)
}

const readOnlyTransaction = "25006"

func explainPostgres(err error) error {
	if _, ok := errors.AsType[*wicket.Error](err); ok || err == nil || errors.Is(err, errUnknownOutcome) {
		return err
	}
	if _, ok := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err); ok {
		return wicket.Errorf(wicket.TooLarge, "a row is larger than %d MiB", maxValueBytes>>20).
			WithHint("select part of it with substr")
	}
	server, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return wicket.Errorf(wicket.Unavailable, "%v", err)
	}
	code := wicket.Unavailable
	switch class := server.Code[:min(2, len(server.Code))]; {
	case server.Code == readOnlyTransaction:
		return errNotARead()
	case server.Code == "42P01" && strings.Contains(server.Message, "does not exist"):
		return noTableError{server.Message}
	case server.Routine == "exec_parse_message":
		return errManyStatements()
	case server.Code == "42501":
		code = wicket.Refused
	case class == "23" || class == "40":
		code = wicket.Conflict
	case class[0] <= '4' || class == "P0":
		code = wicket.Invalid
	}
	return wicket.Errorf(code, "PostgreSQL: %s", strings.TrimSuffix(server.Message+": "+server.Detail, ": ")).
		WithHint("%s", server.Hint)
}

// userRelations selects, as c, the tables and views that the role can read.
const userRelations = `FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
	WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm') AND NOT c.relispartition AND n.nspname !~ '^(pg_|information_schema$)'
	AND has_any_column_privilege(c.oid, 'SELECT')`

func (s postgresSession) describe(ctx context.Context) ([]relation, error) {
	return describeWith(ctx, s, `
		SELECT c.oid::regclass::text, (c.relkind IN ('v', 'm'))::int, concat_ws(E';\n',
			format('CREATE %s %s (%s)',
				CASE WHEN c.relkind IN ('v', 'm') THEN 'VIEW' ELSE 'TABLE' END,
				c.oid::regclass,
				concat_ws(', ', (`+postgresColumns+`), (`+postgresConstraints+`))),
			(`+postgresIndexes+`))
		`+userRelations+` ORDER BY 1`)
}

// stats gives the planner's estimates, since counting a large table takes minutes.
func (s postgresSession) stats(ctx context.Context) (stats, error) {
	reply := stats{Estimated: true}
	err := selectOne(ctx, s, `
		SELECT 'PostgreSQL ' || current_setting('server_version'), pg_database_size(current_database()),
			(SELECT json_object_agg(c.oid::regclass::text, nullif(c.reltuples, -1)::bigint)
				`+userRelations+` AND c.relkind <> 'v')`,
		&reply.Engine, &reply.Bytes, &reply.Rows)
	return reply, err
}

// These queries give the parts of the definition of the relation c.
const (
	postgresColumns = `SELECT string_agg(concat_ws(' ', quote_ident(attname), format_type(atttypid, atttypmod),
			CASE WHEN attnotnull THEN 'NOT NULL' END,
			CASE attidentity
				WHEN 'a' THEN 'GENERATED ALWAYS AS IDENTITY'
				WHEN 'd' THEN 'GENERATED BY DEFAULT AS IDENTITY' END,
			CASE attgenerated WHEN '' THEN 'DEFAULT ' ELSE 'GENERATED ALWAYS AS ' END || pg_get_expr(adbin, adrelid)
		), ', ' ORDER BY attnum)
		FROM pg_attribute LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
		WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped`
	postgresConstraints = `SELECT string_agg(pg_get_constraintdef(oid), ', ' ORDER BY conname)
		FROM pg_constraint WHERE conrelid = c.oid AND contype <> 'n'`
	postgresIndexes = `SELECT string_agg(pg_get_indexdef(indexrelid), E';\n' ORDER BY indexrelid)
		FROM pg_index WHERE indrelid = c.oid
		AND NOT EXISTS (SELECT FROM pg_constraint WHERE conrelid = c.oid AND conindid = indexrelid)`
)

func (s postgresSession) columnTypes(ctx context.Context, name string, into *table) error {
	return s.query(ctx, `SELECT attname, format_type(atttypid, NULL) FROM pg_attribute
		WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped`, oneArgument(quoted(name)), into)
}
