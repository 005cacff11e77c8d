// Package database is the domain that runs an agent's SQL, on a scratch SQLite
// database of its own or on one that the config names.
package database

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/private"
	"wicket.example/wicket/internal/storage/share"
	"wicket.example/wicket/internal/workspace/pager"
)

const (
	scratch        = "scratch" // the database that a call gets if it names none
	defaultRows    = 100
	maxRows        = 10_000
	maxReplyBytes  = 8 << 20
	maxValueBytes  = 64 << 20
	maxSQLBytes    = 16 << 20
	maxMemory      = 256 << 20 // the SQLite driver's own cap on a connection
	maxScratchSize = 1 << 30
	defaultTimeout = 15 * time.Second
)

// A session is one call's own connection, so that no call leaves state for another.
type session interface {
	// query runs one statement that cannot write.
	query(ctx context.Context, sql string, args arguments, into *table) error
	// exec runs a script in one transaction. The table gets the last rows that it returned.
	exec(ctx context.Context, script string, args arguments, into *table) (changed int64, err error)
	// load adds rows in one transaction, and returns the statement that made their table.
	load(ctx context.Context, rows load) (create string, err error)
	// columnTypes lists a table's columns, each with its declared type. It is empty if there is no such table.
	columnTypes(ctx context.Context, name string, into *table) error
	// describe lists the tables and views.
	describe(ctx context.Context) ([]relation, error)
	stats(ctx context.Context) (stats, error)
}

// sessionWork is what one call does with its session.
type sessionWork func(context.Context, session) error

type domain struct {
	dataDir string
	named   map[string]Config
	sources Sources
	running *share.Calls
}

// New returns the domain. Scratch databases are kept in the data folder.
func New(dataDir string, named map[string]Config, sources Sources) *wicket.Domain {
	d := &domain{dataDir: dataDir, named: named, sources: sources, running: share.NewCalls()}
	description := "SQL and CSV; scratch SQLite by default"
	query := wicket.Op("query", wicket.Read,
		"Run one read-only SQL statement, such as a SELECT, and get its rows.", d.query).Common()
	if len(named) > 0 {
		description = "SQL and CSV; databases: " + strings.Join(d.names(), ", ")
		query.Common("database")
	}
	return &wicket.Domain{
		Name:        "database",
		Description: description,
		Instructions: `Without "database", calls use your own scratch SQLite database. ` +
			`Bind values with args: ? or :name in SQLite, $1 in PostgreSQL. A blob is {"base64":"…"}, both ways.`,
		Operations: []*wicket.Operation{
			query,
			wicket.Op("exec", wicket.Destructive,
				"Run SQL statements that create tables or insert, update or delete rows, in one transaction.",
				d.exec).Common(),
			wicket.Op("import", wicket.Destructive,
				"Load a CSV file or artifact into a new table, in one transaction.", d.importCSV).Common("path"),
			wicket.Op("export", wicket.Write,
				"Save a query's rows as a CSV file or artifact that is safe to open in a spreadsheet.", d.exportCSV),
			wicket.Op("schema", wicket.Read,
				"Show the columns, keys and indexes of one table or of all, as SQL.", d.schema),
			wicket.Op("tables", wicket.Read, "List a database's tables and views.", d.tables),
			wicket.Op("stats", wicket.Read, "Show a database's engine, size and row counts.", d.stats),
		},
	}
}

func (d *domain) names() []string {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(d.named)), func(name string) bool { return name == scratch })
	return append([]string{scratch}, names...)
}

// A target is the parameter that all commands share.
type target struct {
	Database string `json:"database,omitzero" alias:"db" jsonschema:"a name from the config; scratch by default"`
}

func (t target) name() string { return cmp.Or(t.Database, scratch) }

// run is [domain.use] for the caller's own SQL, which may name a table that is not there.
func (d *domain) run(ctx context.Context, call *wicket.Call, t target, write bool, work sessionWork) error {
	err := d.use(ctx, call, t, write, work)
	if _, ok := errors.AsType[noTableError](err); !ok {
		return err
	}
	relations, _ := d.describe(ctx, call, t)
	return wicket.Errorf(wicket.NotFound, "%v", err).WithHint("%s", d.offer(t, relations))
}

// use opens the target and runs work on it, within the limits.
func (d *domain) use(ctx context.Context, call *wicket.Call, t target, write bool, work sessionWork) error {
	config, named := d.named[t.name()]
	switch {
	case !named && t.name() != scratch:
		return wicket.Errorf(wicket.NotFound, "no database %q", t.name()).
			WithHint("use one of %s", strings.Join(d.names(), ", "))
	case !named:
		config = Config{Path: filepath.Join(d.dataDir, private.Database(call.Workspace)), Writable: true}
	case write && !config.Writable:
		return wicket.Errorf(wicket.Refused, "the database %q is read-only", t.name()).
			WithHint(`use query, or ask the user to set "writable" for it in the config`)
	}
	if !named && d.sources.EnterScratch != nil {
		if err := d.sources.EnterScratch(ctx, call.Workspace, write); err != nil {
			return err
		}
	}
	timeout := cmp.Or(config.Timeout, defaultTimeout)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	release, err := d.running.Take(ctx, share.Owner{Workspace: call.Workspace, Caller: call.Caller})
	if err != nil {
		const hint = "try again; %d run at once for each caller, %d for each workspace, and %d in all"
		return wicket.Errorf(wicket.Unavailable, "other SQL calls are still running, so this one did not start").
			WithHint(hint, share.CallsPerCaller, share.CallsPerWorkspace, share.CallsInAll)
	}
	defer release()
	if config.URL != "" {
		err = usePostgres(ctx, config, work)
	} else {
		err = useSQLite(ctx, config, !named, write, work)
	}
	if err != nil && ctx.Err() != nil && !errors.Is(err, errUnknownOutcome) {
		return wicket.Errorf(wicket.Unavailable, "the SQL was stopped before it finished, and changed nothing").
			WithHint("a call has %v; narrow it or add an index", timeout)
	}
	return err
}

type sqlParams struct {
	SQL  string    `json:"sql" alias:"query,statement,script"`
	Args arguments `json:"args,omitzero" alias:"params,parameters,values" jsonschema:"values for ?, $1 or, as an object, :name"`
	target
	Limit int `json:"limit,omitzero" alias:"maxRows" jsonschema:"the most rows to return; 100 by default"`
}

// newTable returns a table for as many rows as the call asks for.
func (p sqlParams) newTable(call *wicket.Call) (*table, error) {
	if p.Limit < 0 || p.Limit > maxRows {
		return nil, wicket.Errorf(wicket.Invalid, "limit: must be between 1 and %d", maxRows)
	}
	rows := &table{limit: cmp.Or(p.Limit, defaultRows), maxBytes: maxReplyBytes}
	if p.Limit <= defaultRows && call.Detail != wicket.Full {
		rows.replyTo = call
	}
	return rows, nil
}

// checkSQL returns SQL as the engine is to get it.
func checkSQL(sql string) (string, error) {
	switch {
	case len(sql) > maxSQLBytes:
		return "", wicket.Errorf(wicket.TooLarge, "the SQL is longer than %d MiB", maxSQLBytes>>20).
			WithHint("send it in parts")
	case strings.ContainsRune(sql, 0):
		return "", wicket.Errorf(wicket.Invalid, "sql: holds a NUL character, at which the engine would stop reading").
			WithHint("pass such text in args")
	}
	return strings.TrimPrefix(sql, "\ufeff"), nil
}

// replyBudget returns the room in a call's reply.
func replyBudget(call *wicket.Call) *pager.Budget {
	if call.Detail == wicket.Full {
		return pager.OfBytes(maxReplyBytes)
	}
	return pager.For(call)
}

func (d *domain) query(ctx context.Context, call *wicket.Call, p sqlParams) (*wicket.Result, error) {
	rows, err := p.newTable(call)
	if err != nil {
		return nil, err
	}
	if err := d.read(ctx, call, p, rows); err != nil {
		return nil, err
	}
	return &wicket.Result{Data: rows, Count: new(len(rows.Rows)), Note: rows.note()}, nil
}

// read runs the statement of a query or an export.
func (d *domain) read(ctx context.Context, call *wicket.Call, p sqlParams, into *table) error {
	sql, err := checkSQL(p.SQL)
	if err != nil {
		return err
	}
	return d.run(ctx, call, p.target, false, func(ctx context.Context, s session) error {
		return s.query(ctx, sql, p.Args, into)
	})
}

type execReply struct {
	Changes int64 `json:"changes"`
	*table
}

func (d *domain) exec(ctx context.Context, call *wicket.Call, p sqlParams) (*wicket.Result, error) {
	rows, err := p.newTable(call)
	if err != nil {
		return nil, err
	}
	sql, err := checkSQL(p.SQL)
	if err != nil {
		return nil, err
	}
	var reply execReply
	err = d.run(ctx, call, p.target, true, func(ctx context.Context, s session) (err error) {
		reply.Changes, err = s.exec(ctx, sql, p.Args, rows)
		return err
	})
	if err != nil {
		return nil, err
	}
	if rows.Columns != nil {
		reply.table = rows
	}
	return &wicket.Result{Data: reply, Note: rows.note()}, nil
}
