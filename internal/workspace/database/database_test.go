package database_test

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/domaintest"
	"wicket.example/wicket/internal/storage/db/dbtest"
	"wicket.example/wicket/internal/workspace/database"
)

type params = map[string]any

func sql(text string) params { return params{"sql": text} }

// sources reads a path as the file's content.
var sources = database.Sources{File: func(_ context.Context, _ *wicket.Call, path string) ([]byte, error) { return []byte(path), nil }}

// client makes config the default database, and also offers it read-only as "ro" and with a short deadline as "quick".
func client(t *testing.T, config database.Config) *domaintest.Client {
	readOnly, quick := config, config
	config.Writable, quick.Writable, quick.Timeout = true, true, 200*time.Millisecond
	return domaintest.New(t, database.New(t.TempDir(), map[string]database.Config{"scratch": config, "ro": readOnly, "quick": quick}, sources))
}

func scratch(t *testing.T) *domaintest.Client {
	return domaintest.New(t, database.New(t.TempDir(), nil, sources))
}

func eachEngine(t *testing.T, test func(*testing.T, *domaintest.Client)) {
	run := func(t *testing.T, config database.Config) {
		c := client(t, config)
		c.Text("exec", sql("CREATE TABLE t (id bigint PRIMARY KEY, name text); CREATE INDEX by_name ON t (name); INSERT INTO t VALUES (1, 'a'), (2, NULL)"))
		test(t, c)
	}
	name := "my data #1?.db"
	if runtime.GOOS == "windows" { // which allows no question mark in a name
		name = "my data #1.db"
	}
	t.Run("sqlite", func(t *testing.T) { run(t, database.Config{Path: filepath.Join(t.TempDir(), name)}) })
	t.Run("postgres", func(t *testing.T) { run(t, database.Config{URL: dbtest.PlainRole(t)}) })
	t.Run("pgbouncer", func(t *testing.T) { run(t, database.Config{URL: dbtest.PgBouncer(t, dbtest.PlainRole(t), 2)}) })
}

func contains(t *testing.T, got string, want ...string) {
	t.Helper()
	for _, part := range want {
		if !strings.Contains(got, part) {
			t.Errorf("no %s in %.600s", part, got)
		}
	}
}

func unchanged(t *testing.T, c *domaintest.Client) {
	t.Helper()
	contains(t, c.Text("query", sql("SELECT * FROM t ORDER BY id; -- all")), `"columns":["id","name"],"rows":[[1,"a"],[2,null]]},"count":2`)
}

func TestQueryCannotWrite(t *testing.T) {
	eachEngine(t, func(t *testing.T, c *domaintest.Client) {
		for _, text := range []string{"DELETE FROM t", "WITH x AS (SELECT 1) DELETE FROM t RETURNING id", "DROP TABLE t", "COMMIT"} {
			c.Fail("query", sql(text), wicket.Refused)
		}
		c.Fail("query", sql("SELECT 1; DELETE FROM t"), wicket.Invalid)
		c.Fail("exec", params{"sql": "DELETE FROM t", "database": "ro"}, wicket.Refused)
		contains(t, c.Text("query", params{"sql": "SELECT 'delete; drop' FROM t", "database": "ro"}), `"count":2`)
		unchanged(t, c)
	})
}

func TestAScriptIsAllOrNothing(t *testing.T) {
	eachEngine(t, func(t *testing.T, c *domaintest.Client) {
		c.Fail("exec", sql("INSERT INTO t VALUES (3, 'c');\nINSERT INTO t VALUES (1, 'twice')"), wicket.Conflict)
		for _, text := range []string{"DELETE FROM t; COMMIT; SELECT nonsense", "DELETE FROM t; ROLLBACK; DELETE FROM t", "DELETE FROM t; ROLLBACK"} {
			if reply, err := c.Try("exec", sql(text)); err == nil {
				t.Errorf("%s: %s", text, reply)
			}
		}
		unchanged(t, c)
		contains(t, c.Text("exec", sql("\ufeffUPDATE t SET name = 'x';\r\nCREATE TABLE u (a int); DELETE FROM t WHERE id = 1 RETURNING id")), `{"changes":3,"columns":["id"],"rows":[[1]]}`)
		contains(t, c.Text("exec", params{"sql": "INSERT INTO u VALUES (1), (2), (3) RETURNING a", "limit": 1}), `"changes":3`, `"truncated":true`)
	})
}

func TestArgumentsStayValues(t *testing.T) {
	eachEngine(t, func(t *testing.T, c *domaintest.Client) {
		c.Text("exec", `{"sql":"INSERT INTO t (name, id) VALUES ($2, $1)","args":[9223372036854775807,"'); DROP TABLE t; --é"]}`)
		contains(t, c.Text("query", `{"sql":"SELECT * FROM t WHERE id = $1","params":[9223372036854775807]}`), `[[9223372036854775807,"'); DROP TABLE t; --é"]]`)
		c.Fail("query", `{"sql":"SELECT * FROM t WHERE id = $1"}`, wicket.Invalid)
		c.Fail("exec", `{"sql":"DELETE FROM t WHERE id = $1","args":[1,2]}`, wicket.Invalid)
	})
}

const endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "

func TestRowsAndTimeAreCapped(t *testing.T) {
	eachEngine(t, func(t *testing.T, c *domaintest.Client) {
		contains(t, c.Text("query", sql(endless+"SELECT i FROM n")), `"truncated":true`, `"count":100`, "cut after 100 rows")
		if reply := c.Text("query", params{"sql": "SELECT * FROM t", "limit": 2}); strings.Contains(reply, "cut") {
			t.Errorf("nothing was cut: %s", reply)
		}
		c.Fail("query", params{"sql": endless + "SELECT count(*) FROM n", "database": "quick"}, wicket.Unavailable)
		c.Fail("exec", params{"sql": "DELETE FROM t;" + endless + "SELECT count(*) FROM n", "database": "quick"}, wicket.Unavailable)
		unchanged(t, c)
	})
}

func TestADatabaseDescribesItself(t *testing.T) {
	eachEngine(t, func(t *testing.T, c *domaintest.Client) {
		c.Text("exec", sql("CREATE VIEW v AS SELECT id FROM t; ANALYZE t"))
		contains(t, c.Text("tables", "{}"), `[{"name":"t"},{"name":"v","view":true}]`, "set database for quick, ro")
		contains(t, c.Text("schema", `{"table":"T"}`), "id bigint", "PRIMARY KEY", "INDEX by_name", `"count":1`)
		contains(t, c.Text("stats", `{"database":"ro"}`), `"writable":false`, `"rows":{"t":2}`)
		contains(t, c.Fail("query", sql("SELECT * FROM tt"), wicket.NotFound).Hint, "the tables are t, v")
		contains(t, c.Fail("tables", `{"db":"x"}`, wicket.NotFound).Hint, "scratch, quick, ro")
	})
}

func TestSQLiteValuesStayExact(t *testing.T) {
	c := scratch(t)
	const values = `[-9223372036854775808,0.1,2.0,1e+300,null,"",{"base64":""},{"base64":"AP8="},"a\u0000b"]`
	contains(t, c.Text("query", `{"sql":"SELECT ?,?,?,?,?,?,?,?,?","args":`+values+`}`), values)
	contains(t, c.Text("query", sql("SELECT CAST(x'e9' AS text), -9e999")), `[{"base64":"6Q=="},"-Infinity"]`)
	contains(t, c.Text("query", `{"sql":"SELECT :b, @a","args":{"a":true,"b":[1]}}`), `["[1]",1]`)
	contains(t, c.Text("exec", `{"sql":"CREATE TABLE t (a); INSERT INTO t VALUES (?); INSERT INTO t VALUES (?); SELECT a FROM t","args":[1,2]}`), `[[1],[2]]`)
	c.Fail("query", `{"sql":"SELECT ?","args":[9223372036854775808]}`, wicket.Invalid)
}

func TestPostgresValuesStayExact(t *testing.T) {
	c := client(t, database.Config{URL: dbtest.PlainRole(t)})
	contains(t, c.Text("query", `{"sql":"SELECT $1::numeric, $2::bytea, $3::text, $4::text, true, 'NaN'::float8, '{\"a\": 1.10}'::jsonb, date '2020-02-01'",
		"args":[12345678901234567890.1234567890,{"base64":"AP8="},"",null]}`),
		`["12345678901234567890.1234567890",{"base64":"AP8="},"",null,true,"NaN",{"a":1.10},"2020-02-01"]`)
	c.Fail("query", sql("SELECT pg_read_file('PG_VERSION')"), wicket.Refused)
	c.Fail("query", sql("DO $$ BEGIN END $$"), wicket.Refused)
	c.Fail("exec", sql("BEGIN; CREATE TABLE t (); COMMIT"), wicket.Refused)
	if _, err := c.Try("exec", sql("CREATE TABLE t (a int); COPY t FROM STDIN")); err == nil || strings.Contains(err.Error(), "stopped") {
		t.Errorf("COPY FROM STDIN: %v", err)
	}
}

func TestASuperuserMustBeAskedFor(t *testing.T) {
	dbtest.PlainRole(t)
	admin := os.Getenv("WICKET_TEST_POSTGRES")
	contains(t, client(t, database.Config{URL: admin}).Fail("query", sql("SELECT 1"), wicket.Refused).Hint, "allowSuperuser")
	contains(t, client(t, database.Config{URL: admin, AllowSuperuser: true}).Text("query", sql("SELECT 1")), "[[1]]")
}

func TestAPasswordStaysOutOfErrors(t *testing.T) {
	failure := client(t, database.Config{URL: "postgres://me:hunter%2@[/x"}).Fail("tables", "{}", wicket.Unavailable)
	if strings.Contains(failure.Error(), "hunter") {
		t.Error(failure)
	}
}

func TestSQLiteReachesNoOtherFile(t *testing.T) {
	c, other := scratch(t), filepath.Join(t.TempDir(), "other.db")
	for _, cmd := range []string{"query", "exec"} {
		for _, text := range []string{"ATTACH '" + other + "' AS o", "VACUUM INTO '" + other + "'", "PRAGMA query_only(0)", "PRAGMA writable_schema=1", "PRAGMA max_page_count=999999"} {
			if reply, err := c.Try(cmd, sql(text)); err == nil {
				t.Errorf("%s: %s", text, reply)
			}
		}
	}
	if _, err := os.Stat(other); err == nil {
		t.Error("a file was made")
	}
}

func TestSQLiteRunsScriptsAsPeopleWriteThem(t *testing.T) {
	c := scratch(t)
	c.Text("exec", sql(`CREATE TABLE p (id INTEGER PRIMARY KEY); CREATE TABLE c (p REFERENCES p ON DELETE CASCADE); CREATE VIRTUAL TABLE f USING fts5(body);
		INSERT INTO p VALUES (1); INSERT INTO c VALUES (1); INSERT INTO f VALUES ('hello world')`))
	c.Fail("exec", sql("INSERT INTO c VALUES (2)"), wicket.Conflict)
	c.Fail("exec", sql("BEGIN; PRAGMA foreign_keys=OFF; DROP TABLE p; COMMIT"), wicket.Refused)
	c.Text("exec", sql("PRAGMA foreign_keys=OFF; BEGIN TRANSACTION; DROP TABLE p; COMMIT; PRAGMA foreign_keys=ON;"))
	contains(t, c.Text("query", sql("SELECT count(*) FROM c, json_each('[1]'), f WHERE f MATCH 'hello'")), "[[1]]")
	contains(t, c.Text("query", sql("PRAGMA table_info(c)")), `"p"`)
	contains(t, c.Text("tables", "{}"), `[{"name":"c"},{"name":"f"}]`)
	long := strings.Repeat("INSERT INTO f VALUES ('a;b'); -- c;d\n", 500) + "INSERT INTO f VALUES ('" + strings.Repeat(";", 9000) + "');\n"
	contains(t, c.Fail("exec", sql(long+"oops"), wicket.Invalid).Message, "line 502")
	contains(t, c.Text("exec", sql(long)), `"changes":501`)
}

func TestSQLiteMemoryIsCapped(t *testing.T) {
	path := filepath.Join(t.TempDir(), "db")
	c := client(t, database.Config{Path: path})
	c.Text("exec", sql("CREATE TABLE u (a)"))
	c.Fail("query", sql("SELECT zeroblob(1e9)"), wicket.TooLarge)
	big := strings.Repeat("printf('%.*c', 6e7, 'x'), ", 6)
	contains(t, c.Fail("exec", sql("CREATE TABLE t AS SELECT zeroblob(9e6); SELECT "+big+"1"), wicket.TooLarge).Message, "memory")
	if info, err := os.Stat(path); err != nil || info.Size() > 1<<20 {
		t.Errorf("the failed script still takes up space: %v", err)
	}
	contains(t, c.Text("exec", params{"sql": "CREATE TABLE t (a); SELECT zeroblob(9e6)", "detail": "full"}), "at 8 MiB")
}

func TestRepliesStayShortUnlessMoreIsAskedFor(t *testing.T) {
	c := scratch(t)
	c.Call.MaxTokens = 300
	wide := endless + "SELECT printf('%.400c', 'x') FROM n LIMIT 5"
	contains(t, c.Text("query", sql(wide)), `"count":2`, "set detail to full")
	contains(t, c.Text("query", params{"sql": wide, "detail": "full"}), `"count":5}`)
	c.Text("exec", sql("CREATE TABLE a (x); CREATE TABLE b ("+strings.Repeat("x", 1000)+")"))
	contains(t, c.Text("schema", "{}"), `"CREATE TABLE a (x)"},{"name":"b"}]`, "name one table")
	contains(t, c.Text("schema", `{"table":"b"}`), "CREATE TABLE b")
}

func TestEachWorkspaceHasItsOwnScratchDatabase(t *testing.T) {
	c := scratch(t)
	var all sync.WaitGroup
	for range 10 {
		all.Go(func() {
			if _, err := c.Try("exec", sql("CREATE TABLE IF NOT EXISTS t (a); INSERT INTO t VALUES (1)")); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	contains(t, c.Text("stats", "{}"), `"rows":{"t":10}`)
	c.Call.Workspace = "Default"
	contains(t, c.Text("tables", "{}"), `"count":0`)
}

func TestImportLoadsAllOrNothingAndTextStaysText(t *testing.T) {
	eachEngine(t, func(t *testing.T, c *domaintest.Client) {
		request := params{"table": `my "t"`, "path": "\"a\"\"); --\",n,x\n\\.,9007199254740993,1.5\n\"it's\nso\",,\n"}
		contains(t, c.Text("import", request), `"rows":2`, `"first":["\\.","9007199254740993","1.5"]`)
		contains(t, c.Text("query", sql(`SELECT * FROM "my ""t"""`)), `"columns":["a\"); --","n","x"],"rows":[["\\.",9007199254740993,1.5],["it's\nso",null,null]]`)
		contains(t, c.Fail("import", request, wicket.Conflict).Hint, "append")
		c.Fail("import", params{"table": "t", "append": true, "path": "id\n3\n1\n"}, wicket.Conflict)
		c.Fail("import", params{"table": "none", "append": true, "path": "id\n3\n"}, wicket.NotFound)
		c.Fail("import", params{"table": "u", "database": "ro", "path": "id\n3\n"}, wicket.Refused)
		unchanged(t, c)
		contains(t, c.Text("import", params{"table": "t", "append": true, "path": "name,id\nc,3\n"}), `"rows":1`)
		contains(t, c.Text("query", sql("SELECT id FROM t WHERE name = 'c'")), `[[3]]`)
	})
}
