package database

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/ncruces/go-sqlite3"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/share"
)

type sqliteSession struct {
	conn *sqlite3.Conn
	sqliteGuard
}

func useSQLite(ctx context.Context, config Config, isScratch, write bool, work sessionWork) (err error) {
	// A writable file is opened so even to read, since a crash may have left it a rollback to do.
	flags := sqlite3.OPEN_READONLY
	if config.Writable {
		flags = sqlite3.OPEN_READWRITE
	}
	if isScratch || write {
		flags |= sqlite3.OPEN_CREATE
	}
	hint := `check the database's "path" in the config`
	if isScratch {
		hint = "the user must make the data folder writable, with room to spare"
		_ = os.MkdirAll(filepath.Dir(config.Path), 0o700) // if it fails, so does opening
	}
	conn, err := sqlite3.OpenFlags(config.Path, flags)
	if err != nil {
		return wicket.Errorf(wicket.Unavailable, "cannot open %s: %v", config.Path, err).WithHint("%s", hint)
	}
	paced, done := share.Paced(ctx)
	defer done() // last of all, since closing may compute too
	s := &sqliteSession{conn: conn}
	defer func() {
		// The driver panics when a connection runs out of its memory.
		if cause := recover(); cause != nil {
			if !strings.Contains(fmt.Sprint(cause), "out of memory") {
				panic(cause)
			}
			const message = "the SQL needs more than %d MiB of memory, and changed nothing"
			err = wicket.Errorf(wicket.TooLarge, message, maxMemory>>20).
				WithHint("work on fewer rows at a time")
		}
	}()
	if write {
		defer finishRollback(config.Path)
	}
	// Closing a statement that ran out of memory panics again, and must not leave the file locked.
	defer conn.Close()
	defer func() {
		for stmt := range conn.Stmts() {
			defer stmt.Close()
		}
	}()
	conn.SetInterrupt(paced)
	if err := s.confine(isScratch, write); err != nil {
		return s.explain(err)
	}
	return s.explain(work(ctx, s))
}

// finishRollback frees the space of a script that ran out of disk or memory.
// SQLite leaves that to the next reader, and until then the disk stays full.
func finishRollback(path string) {
	if info, err := os.Stat(path + "-journal"); err != nil || info.Size() == 0 {
		return
	}
	if conn, err := sqlite3.OpenFlags(path, sqlite3.OPEN_READWRITE); err == nil {
		_ = conn.Exec("PRAGMA schema_version")
		_ = conn.Close()
	}
}

func (s *sqliteSession) confine(isScratch, write bool) error {
	const pageSize = 4096
	s.conn.Limit(sqlite3.LIMIT_ATTACHED, 0)
	s.conn.Limit(sqlite3.LIMIT_LENGTH, maxValueBytes)
	if _, err := s.conn.Config(sqlite3.DBCONFIG_DEFENSIVE, true); err != nil {
		return err
	}
	setup := fmt.Sprintf("PRAGMA foreign_keys=1; PRAGMA query_only=%t;", !write)
	if isScratch {
		setup += fmt.Sprintf("PRAGMA max_page_count=%d;", maxScratchSize/pageSize)
	}
	if write {
		setup += fmt.Sprintf("PRAGMA temp.max_page_count=%d;", maxScratchSize/pageSize)
	}
	s.write = write
	// The call's deadline ends a wait for another writer.
	if err := s.conn.BusyTimeout(time.Hour); err != nil {
		return err
	}
	if err := s.addModules(); err != nil {
		return err
	}
	if err := s.conn.Exec(setup); err != nil {
		return err
	}
	return s.conn.SetAuthorizer(s.authorize)
}

// explain turns the engine's error into one that the caller can act on.
func (s *sqliteSession) explain(err error) error {
	code, ok := errors.AsType[sqlite3.ErrorCode](err)
	if !ok {
		return err
	}
	message := strings.NewReplacer("sqlite3: SQL logic error: ", "", "sqlite3: ", "").Replace(err.Error())
	failure := wicket.Errorf(wicket.Invalid, "%s", message)
	switch {
	case s.refusal != nil:
		return s.refusal
	case strings.Contains(message, "no such table: "):
		return noTableError{message}
	case strings.Contains(message, "no such module: "):
		return failure.WithHint(modulesHint)
	case strings.Contains(message, "no such column: ") && !strings.Contains(message, "string literal"),
		strings.Contains(message, "has no column named "):
		return failure.WithHint("schema shows each table's columns")
	}
	switch code {
	case sqlite3.ERROR, sqlite3.MISMATCH, sqlite3.RANGE:
	case sqlite3.TOOBIG:
		failure.Code = wicket.TooLarge
		return failure.WithHint("a value or row can have %d MiB", maxValueBytes>>20)
	case sqlite3.FULL:
		const hint = "free some space; a scratch database holds %d GiB, and so do temporary tables"
		failure.Code = wicket.TooLarge
		return failure.WithHint(hint, maxScratchSize>>30)
	case sqlite3.CONSTRAINT:
		failure.Code = wicket.Conflict
	default:
		failure.Code = wicket.Unavailable
	}
	return failure
}

// next compiles the first statement, which is nil if there is none. The driver
// copies all the text that it is given, so a long script is offered in pieces.
func (s *sqliteSession) next(script string) (stmt *sqlite3.Stmt, rest string, err error) {
	for size := 4096; ; size *= 2 {
		piece := script[:min(size, len(script))]
		s.refusal = nil
		s.setsKeys = false
		stmt, tail, err := s.conn.Prepare(piece)
		if len(piece) == len(script) || (err == nil && tail != "") {
			return stmt, script[len(piece)-len(tail):], err
		}
		_ = stmt.Close()
	}
}

func (s *sqliteSession) query(_ context.Context, sql string, args arguments, into *table) error {
	stmt, rest, err := s.next(sql)
	if err != nil {
		return err
	}
	if stmt == nil {
		return errNoSQL()
	}
	defer stmt.Close()
	if !stmt.ReadOnly() || stmt.ColumnCount() == 0 {
		return errNotARead()
	}
	if second, _, err := s.next(rest); second != nil || err != nil {
		_ = second.Close()
		return errManyStatements()
	}
	binding := binder{arguments: args}
	if err := binding.bind(stmt); err != nil {
		return err
	}
	if err := binding.leftOver(); err != nil {
		return err
	}
	return s.run(stmt, into)
}

func (s *sqliteSession) exec(_ context.Context, script string, args arguments, into *table) (int64, error) {
	binding := binder{arguments: args}
	var changed int64
	n := 0
	for rest := script; ; n++ {
		start := len(script) - len(strings.TrimLeft(rest, " \t\r\n"))
		stmt, after, err := s.next(rest)
		if stmt == nil && err == nil {
			break
		}
		// Foreign keys can be switched only before the transaction begins.
		if err == nil && !s.begun && !s.setsKeys {
			err = s.own("BEGIN IMMEDIATE")
			s.begun = true
		}
		if err == nil {
			err = binding.bind(stmt)
		}
		before := s.conn.TotalChanges()
		if err == nil {
			err = s.run(stmt, into)
		}
		_ = stmt.Close()
		if err != nil && n > 0 {
			err = fmt.Errorf("line %d, so nothing was changed: %w", 1+strings.Count(script[:start], "\n"), err)
		}
		if err != nil {
			return 0, err // closing the connection rolls back
		}
		if s.conn.TotalChanges() != before {
			changed += s.conn.Changes()
		}
		rest = after
	}
	if n == 0 {
		return 0, errNoSQL()
	}
	if err := binding.leftOver(); err != nil || !s.begun {
		return 0, err
	}
	return changed, s.own("COMMIT")
}

// own runs a statement of Wicket's own, which the guard lets through.
func (s *sqliteSession) own(sql string) error {
	s.trusted = true
	defer func() { s.trusted = false }()
	return s.conn.Exec(sql)
}

// run steps through a statement. One that writes runs to its end, however many rows it returns.
func (s *sqliteSession) run(stmt *sqlite3.Stmt, into *table) error {
	if n := stmt.ColumnCount(); n > 0 {
		columns := make([]string, n)
		for i := range columns {
			columns[i] = stmt.ColumnName(i)
		}
		into.start(columns)
	}
	for stmt.Step() {
		if !into.add(func(i int) jsontext.Value { return sqliteCell(stmt, i) }) && stmt.ReadOnly() {
			break
		}
	}
	failure := stmt.Err()
	resetFailure := stmt.Reset()
	return cmp.Or(failure, resetFailure)
}

func sqliteCell(stmt *sqlite3.Stmt, i int) jsontext.Value {
	switch stmt.ColumnType(i) {
	case sqlite3.INTEGER:
		return strconv.AppendInt(nil, stmt.ColumnInt64(i), 10)
	case sqlite3.FLOAT:
		f := stmt.ColumnFloat(i)
		if math.IsInf(f, 0) {
			return textCell([]byte(strings.NewReplacer("+", "", "Inf", "Infinity").Replace(fmt.Sprint(f))))
		}
		digits := jsontext.Float(f).String()
		if !strings.ContainsAny(digits, ".e") {
			digits += ".0" // so that it is a REAL again when it is bound
		}
		return jsontext.Value(digits)
	case sqlite3.TEXT:
		return textCell(stmt.ColumnRawText(i))
	case sqlite3.BLOB:
		return blobCell(stmt.ColumnRawBlob(i))
	}
	return jsontext.Value(null)
}

func (s *sqliteSession) describe(ctx context.Context) ([]relation, error) {
	return describeWith(ctx, s, `
		SELECT tbl_name, max(type = 'view'), group_concat(sql, ';' || char(10) ORDER BY rowid)
		FROM sqlite_schema
		WHERE sql IS NOT NULL AND tbl_name NOT GLOB 'sqlite_*'
			AND tbl_name NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow')
		GROUP BY tbl_name COLLATE NOCASE ORDER BY 1`)
}

func (s *sqliteSession) stats(ctx context.Context) (stats, error) {
	reply := stats{Rows: map[string]*int64{}}
	const query = `SELECT 'SQLite ' || sqlite_version(), page_count * page_size
		FROM pragma_page_count, pragma_page_size`
	err := selectOne(ctx, s, query, &reply.Engine, &reply.Bytes)
	if err != nil {
		return reply, err
	}
	relations, err := s.describe(ctx)
	for _, r := range relations {
		if r.View {
			continue
		}
		// A virtual table whose module is not built in cannot be counted.
		var count *int64
		err := selectOne(ctx, s, "SELECT count(*) FROM "+sqlite3.QuoteIdentifier(r.Name), &count)
		if err != nil && !errors.Is(err, sqlite3.ERROR) {
			return reply, err
		}
		reply.Rows[r.Name] = count
	}
	return reply, err
}

func (s *sqliteSession) columnTypes(ctx context.Context, name string, into *table) error {
	return s.query(ctx, `SELECT name, type FROM pragma_table_info(?)`, oneArgument(name), into)
}

func (s *sqliteSession) load(_ context.Context, l load) (string, error) {
	create := l.create("INTEGER", "REAL")
	if err := s.own("BEGIN IMMEDIATE"); err != nil {
		return "", err
	}
	if err := s.conn.Exec(create); err != nil {
		return "", err
	}
	placeholders := "?" + strings.Repeat(", ?", len(l.Columns)-1)
	insert, _, err := s.conn.Prepare("INSERT INTO " + l.columns(nil) + " VALUES (" + placeholders + ")")
	if err != nil {
		return "", err
	}
	defer insert.Close()
	err = l.Each(func(row []string) error {
		for i, text := range row {
			if err := bindCell(insert, i+1, l.Columns[i].Type, text); err != nil {
				return err
			}
		}
		return insert.Exec()
	})
	if err != nil {
		return "", err // closing the connection rolls back
	}
	return create, s.own("COMMIT")
}
