package database_test

import (
	"testing"

	"wicket.example/wicket/internal/storage/db/dbtest"
	"wicket.example/wicket/internal/workspace/database"
)

func TestACallLeavesNothingInAPooledSession(t *testing.T) {
	address := dbtest.PgBouncer(t, dbtest.PlainRole(t), 1)
	before := dbtest.SessionState(t, address)
	c := client(t, database.Config{URL: address})
	const lasting = `SET work_mem = '5MB'; PREPARE p AS SELECT 1; LISTEN news; SELECT pg_advisory_lock(1612);
		CREATE TEMP TABLE mine (); DECLARE held CURSOR WITH HOLD FOR SELECT 1;`
	for _, call := range []struct {
		cmd    string
		params params
		fails  bool
	}{
		{"exec", sql("CREATE TABLE t (a int UNIQUE DEFERRABLE INITIALLY DEFERRED)"), false},
		{"exec", params{"sql": "INSERT INTO t VALUES ($1)", "args": []int{1}}, false},
		{"exec", params{"sql": "SELECT set_config('work_mem', $1, false)", "args": []string{"6MB"}}, false},
		{"exec", sql(lasting), false},
		{"exec", sql(lasting + "SELECT nonsense"), true},
		{"exec", sql(lasting + "COMMIT"), true},
		{"exec", sql(lasting + "ROLLBACK"), true},
		{"exec", sql(lasting + "ROLLBACK; DELETE FROM t"), true},
		{"exec", sql(lasting + "COPY t FROM STDIN"), true},
		{"exec", sql(lasting + "INSERT INTO t VALUES (1)"), true}, // It fails at the commit.
		{"query", sql("SELECT pg_advisory_lock(1612), set_config('work_mem', '7MB', false)"), false},
		{"import", params{"path": "a,b\n1,2\n", "table": "loaded"}, false},
		{"stats", params{}, false},
	} {
		if _, err := c.Try(call.cmd, call.params); (err != nil) != call.fails {
			t.Errorf("%s %v gave %v", call.cmd, call.params, err)
		}
		if after := dbtest.SessionState(t, address); after != before {
			t.Fatalf("after %s %v the next client gets %s, want %s", call.cmd, call.params, after, before)
		}
	}
	contains(t, c.Text("query", sql("SELECT * FROM t, loaded")), "[[1,1,2]]")
}
