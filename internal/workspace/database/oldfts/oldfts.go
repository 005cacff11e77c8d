// Package oldfts reads the rows of FTS3 and FTS4 tables, for which the SQLite driver has no module.
//
// Such a table keeps its text in an ordinary table beside its index. Searching and writing would need the index.
package oldfts

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/ncruces/go-sqlite3"
)

// Covers reports whether this package stands in for a module.
func Covers(module string) bool {
	return strings.EqualFold(module, "fts3") || strings.EqualFold(module, "fts4")
}

// Register adds the modules fts3 and fts4 to a connection. Its authorizer must refuse to drop their
// tables, whose text would stay behind: the driver does not survive a module that refuses that itself.
//
//nolint:staticcheck // the method that replaces CreateModule needs a later Go
func Register(conn *sqlite3.Conn) error {
	return errors.Join(
		sqlite3.CreateModule(conn, "fts3", create, connect),
		sqlite3.CreateModule(conn, "fts4", create, connect),
	)
}

type table struct {
	conn    *sqlite3.Conn
	name    string
	module  string
	columns int
	// rows selects the id and then the columns.
	rows string
	// stepping is set while a row is fetched, to catch a table whose content leads back to itself.
	stepping bool
}

func create(_ *sqlite3.Conn, module, _, _ string, _ ...string) (*table, error) {
	return nil, fmt.Errorf("%s tables cannot be created here; use fts5", module)
}

func connect(conn *sqlite3.Conn, module, schema, name string, arguments ...string) (*table, error) {
	t := &table{conn: conn, name: name, module: strings.ToLower(module)}
	columns, options := parseArguments(t.module, arguments)
	t.columns = len(columns)
	list := strings.Join(columns, ", ")
	from := " FROM " + sqlite3.QuoteIdentifier(schema) + "."
	switch content, external := options["content"]; {
	case options["compress"] != "":
		const message = "%s is compressed with the function %s, which is missing here"
		return nil, fmt.Errorf(message, name, options["compress"])
	case external && content == "":
		return nil, fmt.Errorf("%s holds only an index, and the %s module is missing here", name, module)
	case external:
		t.rows = "SELECT rowid, " + list + from + sqlite3.QuoteIdentifier(content)
	default:
		t.rows = "SELECT *" + from + sqlite3.QuoteIdentifier(name+"_content")
	}
	if err := conn.VTabConfig(sqlite3.VTAB_INNOCUOUS); err != nil { // or no view could use it
		return nil, err
	}
	// The hidden column with the table's name is there for MATCH.
	hidden := sqlite3.QuoteIdentifier(name) + " HIDDEN, docid HIDDEN"
	return t, conn.DeclareVTab("CREATE TABLE x (" + list + ", " + hidden + ")")
}

// firstName matches a name at the start of a text, in any of SQLite's quotes or in none.
var firstName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("^(?:\"(?:[^\"]|\"\")*\"|'(?:[^']|'')*'|`[^`]*`|\\[[^]]*]|[^\\s=(]+)")
})

// cutName returns the name that a text starts with, without its quotes, and the rest.
func cutName(text string) (name, rest string) {
	text = strings.TrimSpace(text)
	name = firstName().FindString(text)
	rest = strings.TrimSpace(text[len(name):])
	if len(name) < 2 || !strings.Contains("\"'`[", name[:1]) {
		return name, rest
	}
	quote := name[len(name)-1:]
	return strings.ReplaceAll(name[1:len(name)-1], quote+quote, quote), rest
}

// parseArguments returns a table's columns, in quotes, and its options.
func parseArguments(module string, arguments []string) (columns []string, options map[string]string) {
	options = map[string]string{}
	for _, argument := range arguments {
		name, rest := cutName(argument)
		value, isOption := strings.CutPrefix(rest, "=")
		switch {
		case strings.EqualFold(name, "tokenize") && rest != "":
		case isOption && module == "fts4":
			options[strings.ToLower(name)], _ = cutName(value)
		default:
			columns = append(columns, sqlite3.QuoteIdentifier(name))
		}
	}
	if columns == nil {
		columns = []string{"content"}
	}
	return columns, options
}

// Rename refuses, since the table would lose its text.
func (t *table) Rename(string) error { return t.missing("renamed") }

// Update refuses, since the index would go stale.
func (t *table) Update(...sqlite3.Value) (int64, error) { return 0, t.missing("changed") }

func (t *table) missing(action string) error {
	return fmt.Errorf("%s can be read but not %s, since the %s module is missing here", t.name, action, t.module)
}

// The ways to go through a table.
const (
	everyRow = iota
	byID
)

// BestIndex implements [sqlite3.VTab].
func (t *table) BestIndex(index *sqlite3.IndexInfo) error {
	index.EstimatedCost = 1e6
	for i, constraint := range index.Constraint {
		isID := constraint.Column < 0 || constraint.Column == t.columns+1
		switch {
		case constraint.Op == sqlite3.INDEX_CONSTRAINT_MATCH || constraint.Column == t.columns:
			return fmt.Errorf("%w; use LIKE", t.missing("searched with MATCH"))
		case isID && constraint.Usable && constraint.Op == sqlite3.INDEX_CONSTRAINT_EQ && index.IdxNum == everyRow:
			index.ConstraintUsage[i].ArgvIndex = 1
			index.IdxNum = byID
			index.EstimatedCost = 1
		}
	}
	return nil
}

// Open implements [sqlite3.VTab].
func (t *table) Open() (sqlite3.VTabCursor, error) { return &cursor{table: t}, nil }

type cursor struct {
	table *table
	rows  *sqlite3.Stmt
	ended bool
}

func (c *cursor) Filter(way int, _ string, arguments ...sqlite3.Value) (err error) {
	if err := c.Close(); err != nil {
		return err
	}
	sql := c.table.rows
	if way == byID {
		sql += " WHERE rowid = ?"
	}
	if c.rows, _, err = c.table.conn.Prepare(sql); err != nil {
		return err
	}
	if way == byID {
		if err := c.rows.BindValue(1, arguments[0]); err != nil {
			return err
		}
	}
	return c.Next()
}

func (c *cursor) Next() error {
	if c.table.stepping {
		return fmt.Errorf("%s takes its content from itself", c.table.name)
	}
	c.table.stepping = true
	c.ended = !c.rows.Step()
	c.table.stepping = false
	return c.rows.Err()
}

func (c *cursor) EOF() bool { return c.ended }

func (c *cursor) RowID() (int64, error) { return c.rows.ColumnInt64(0), nil }

func (c *cursor) Column(result sqlite3.Context, n int) error {
	switch {
	case n < c.table.columns:
		result.ResultValue(c.rows.ColumnValue(n + 1))
	case n > c.table.columns:
		result.ResultInt64(c.rows.ColumnInt64(0))
	}
	return nil
}

func (c *cursor) Close() error { return c.rows.Close() }
