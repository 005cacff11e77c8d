package db

import (
	"context"
	"database/sql/driver"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"wicket.example/wicket"
)

// A postgresConnector keeps settings and prepared statements in a session that
// is its own. Behind a pooler such as PgBouncer each transaction may get another
// session, which other programs get too, so there it keeps nothing.
type postgresConnector struct {
	driver.Connector // for a session of its own
	pooled           driver.Connector
}

var errPooled = errors.New("the connection leads to a pooler")

func newPostgresConnector(config pgx.ConnConfig) postgresConnector {
	stateless := config
	stateless.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	return postgresConnector{
		Connector: stdlib.GetConnector(config, afterConnect(setUpOwnSession)),
		pooled:    stdlib.GetConnector(stateless, afterConnect(checkSearchPath)),
	}
}

func (c postgresConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if errors.Is(err, errPooled) {
		return c.pooled.Connect(ctx)
	}
	return conn, err
}

// afterConnect closes a connection that setUp refuses.
func afterConnect(setUp func(context.Context, *pgx.Conn) error) stdlib.OptionOpenDB {
	return stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
		err := setUp(ctx, conn)
		if err != nil {
			_ = conn.Close(ctx)
		}
		return err
	})
}

func setUpOwnSession(ctx context.Context, conn *pgx.Conn) error {
	var process uint32
	if err := conn.QueryRow(ctx, `SELECT pg_backend_pid()`, pgx.QueryExecModeExec).Scan(&process); err != nil {
		return err
	}
	// A pooler greets its clients with a process number of its own making.
	if process != conn.PgConn().PID() {
		return errPooled
	}
	// The best plan depends on how common a word is, so none may be reused for another.
	// At the default cost of a page the planner walks most of a table to spare the index
	// a few thousand reads, and starting workers takes longer than any of these queries.
	_, err := conn.Exec(ctx, `SET plan_cache_mode = force_custom_plan; SET jit = off;
		SET random_page_cost = 1.1; SET max_parallel_workers_per_gather = 0`)
	return err
}

const searchPathHint = `take search_path out of "store", and run ALTER ROLE name SET search_path = schema on the server`

// checkSearchPath refuses a pooler that drops the URL's search_path, since the tables would land in another schema.
func checkSearchPath(ctx context.Context, conn *pgx.Conn) error {
	wanted := conn.Config().RuntimeParams["search_path"]
	if wanted == "" {
		return nil
	}
	var path string
	if err := conn.QueryRow(ctx, `SELECT current_setting('search_path')`).Scan(&path); err != nil || path == wanted {
		return err
	}
	return wicket.Errorf(wicket.Unavailable, "the store's connection pooler ignores search_path").
		WithHint(searchPathHint)
}
