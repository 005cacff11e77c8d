package database_test

import (
	"path/filepath"
	"testing"

	"github.com/ncruces/go-sqlite3"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/workspace/database"
)

func TestAnRTreeIsWrittenAndReadButNotWrittenByAQuery(t *testing.T) {
	c := client(t, database.Config{Path: filepath.Join(t.TempDir(), "a.db")})
	c.Text("exec", sql("CREATE VIRTUAL TABLE boxes USING rtree(id, x0, x1, +name); INSERT INTO boxes VALUES (1, 0, 2, 'a'), (2, 5, 6, 'b')"))
	contains(t, c.Text("query", params{"database": "ro", "sql": "SELECT name FROM boxes WHERE x0 < 1 AND x1 > 1"}), `[["a"]]`)
	contains(t, c.Text("stats", `{}`), `"rows":{"boxes":2}`)
	c.Fail("query", sql("DELETE FROM boxes"), wicket.Refused)
	c.Text("exec", sql("DROP TABLE boxes"))
}

func TestTablesOfMissingModulesAreReadAsFarAsTheyCanBe(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.db")
	conn, err := sqlite3.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	// The driver cannot create such tables, so their definitions are written straight into the schema.
	err = conn.Exec(`
		CREATE TABLE notes_content (docid INTEGER PRIMARY KEY, "c0my title", c1body);
		INSERT INTO notes_content VALUES (7, 'a', 'hello'), (8, 'b', 'world');
		CREATE TABLE pages (id INTEGER PRIMARY KEY, other, text);
		INSERT INTO pages VALUES (8, 0, 'page');
		PRAGMA writable_schema = 1;
		INSERT INTO sqlite_schema SELECT 'table', column1, column1, 0, 'CREATE VIRTUAL TABLE ' || column1 || ' USING ' || column2
		FROM (VALUES ('notes', 'fts4("my title", body TEXT, tokenize=porter, prefix="2,4")'), ('found', 'FTS4(content="pages", text)'),
			('bare', 'fts4(content="", a)'), ('loop', 'fts4(content=loop, a)'), ('vectors', 'vec0(a float[2])'));
		CREATE VIEW bodies AS SELECT body FROM notes`)
	if err != nil || conn.Close() != nil {
		t.Fatal(err)
	}
	c := client(t, database.Config{Path: path})
	contains(t, c.Text("query", sql("SELECT * FROM notes")), `"columns":["my title","body"],"rows":[["a","hello"],["b","world"]]`)
	contains(t, c.Text("query", sql("SELECT n.docid, body, text FROM notes n JOIN found f ON f.rowid = n.docid")), `[[8,"world","page"]]`)
	contains(t, c.Text("query", sql("SELECT * FROM bodies")), `[["hello"],["world"]]`)
	for statement, want := range map[string]string{
		"SELECT * FROM notes WHERE notes MATCH 'hello'": "the fts4 module is missing here; use LIKE",
		"SELECT * FROM notes WHERE body MATCH 'hello'":  "the fts4 module is missing here; use LIKE",
		"SELECT * FROM bare":                            "holds only an index",
		"SELECT * FROM vectors":                         "no such module: vec0; this SQLite has",
		"SELECT * FROM loop":                            "from itself",
		"DELETE FROM notes":                             "not changed",
		"ALTER TABLE notes RENAME TO other":             "not renamed",
		"CREATE VIRTUAL TABLE more USING fts4(a)":       "use fts5",
	} {
		contains(t, c.Fail("exec", sql(statement), wicket.Invalid).Error(), want)
	}
	c.Fail("exec", sql("DROP TABLE notes"), wicket.Refused)
	contains(t, c.Text("stats", `{}`), `"notes":2`, `"vectors":null`)
}
