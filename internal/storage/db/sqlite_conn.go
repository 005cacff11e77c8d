package db

import (
	"context"
	"database/sql/driver"
	"errors"

	"github.com/ncruces/go-sqlite3"
	sqlitedriver "github.com/ncruces/go-sqlite3/driver"
)

// A sqliteConnector makes connections that keep their compiled statements, since
// compiling one costs more than most take to run. A [sql.Stmt] would need a
// second connection whenever a transaction met a new statement.
type sqliteConnector struct {
	driver.Connector
	setUp func(*sqlite3.Conn) error
}

const maxKeptStatements = 256

type driverConn interface {
	sqlitedriver.Conn
	driver.Validator
	driver.SessionResetter
	driver.ExecerContext
	driver.NamedValueChecker
}

type driverStmt interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
	driver.NamedValueChecker
}

func (c sqliteConnector) Connect(ctx context.Context) (driver.Conn, error) {
	opened, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	conn := &sqliteConn{opened.(driverConn), map[string]driverStmt{}}
	old := conn.Raw().SetInterrupt(ctx)
	err = c.setUp(conn.Raw())
	conn.Raw().SetInterrupt(old)
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

type sqliteConn struct {
	driverConn
	idle map[string]driverStmt
}

func (c *sqliteConn) PrepareContext(ctx context.Context, query string) (driver.Stmt, error) {
	if stmt, kept := c.idle[query]; kept {
		delete(c.idle, query)
		return keptStmt{stmt, c, query}, nil
	}
	stmt, err := c.driverConn.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	return keptStmt{stmt.(driverStmt), c, query}, nil
}

func (c *sqliteConn) closeIdle() {
	for _, stmt := range c.idle {
		_ = stmt.Close() // it only repeats the error of its last run
	}
	clear(c.idle)
}

func (c *sqliteConn) Close() error {
	c.closeIdle()
	return c.driverConn.Close()
}

// A keptStmt goes back to its connection when it is closed. The driver has reset it by then.
type keptStmt struct {
	driverStmt
	conn  *sqliteConn
	query string
}

func (s keptStmt) Close() error {
	if _, twin := s.conn.idle[s.query]; twin || len(s.conn.idle) == maxKeptStatements {
		s.conn.closeIdle()
	}
	s.conn.idle[s.query] = s.driverStmt
	return nil
}
