package database

import (
	"errors"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/fts5"
	"github.com/ncruces/go-sqlite3/ext/rtree"

	"wicket.example/wicket/internal/workspace/database/oldfts"
)

// modulesHint goes with the engine's complaint about a module that it lacks.
const modulesHint = "this SQLite has fts5, rtree and geopoly, and reads fts3 and fts4; other tables still work"

// addModules gives the connection its kinds of virtual table. It must come before the guard.
func (s *sqliteSession) addModules() error {
	for _, register := range []func(*sqlite3.Conn) error{fts5.Register, rtree.Register, oldfts.Register} {
		if err := register(s.conn); err != nil {
			return err
		}
	}
	if s.write {
		return nil
	}
	// On its first use an R*Tree prepares the statements with which it would write, and the guard of a read
	// would refuse those. Asking for the tables' columns has them do that now.
	tables, _, err := s.conn.Prepare(`SELECT name FROM sqlite_schema
		WHERE type = 'table' AND rootpage = 0 AND (sql LIKE '%rtree%' OR sql LIKE '%geopoly%')`)
	if err != nil {
		return err
	}
	defer tables.Close()
	for tables.Step() {
		err := s.conn.Exec("PRAGMA table_info(" + sqlite3.QuoteIdentifier(tables.ColumnText(0)) + ")")
		// A damaged table need fail only the statements that use it.
		if err != nil && !errors.Is(err, sqlite3.ERROR) && !errors.Is(err, sqlite3.CORRUPT) {
			return err
		}
	}
	return tables.Err()
}
