package backup_test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"wicket.example/wicket/internal/storage/backup"
	"wicket.example/wicket/internal/storage/db/dbtest"
	"wicket.example/wicket/internal/storage/private"
)

const elsewhere = "in another data folder"

// replicas returns two sites with one store and a data folder each.
func replicas(t *testing.T) (a, b site) {
	a, b = newSite(t), newSite(t)
	a.Store = dbtest.Postgres(t)
	b.Store = a.Store
	return a, b
}

func (s site) answers(workspace, cmd, sql, want string) {
	s.t.Helper()
	if got := s.sql(workspace, cmd, sql); !strings.Contains(got, want) {
		s.t.Errorf("%s gave %s, want %s", sql, got, want)
	}
}

func TestAScratchDatabaseIsNeverSplitBetweenReplicas(t *testing.T) {
	a, b := replicas(t)
	b.answers("w", "query", "SELECT 1", "[[1]]")
	a.answers("w", "exec", "CREATE TABLE t AS SELECT 7", `"ok":true`)
	b.answers("w", "query", "SELECT * FROM t", elsewhere)
	b.answers("w", "exec", "CREATE TABLE t (a)", a.Dir)
	b.answers("other", "exec", "CREATE TABLE t (a)", `"ok":true`)

	// Moving the folder, or mounting it on another machine, keeps it the home.
	moved := newSite(t)
	moved.Store = a.Store
	a.check(os.Rename(filepath.Join(a.Dir, "scratch"), filepath.Join(moved.Dir, "scratch")))
	moved.answers("w", "query", "SELECT * FROM t", "[[7]]")
	a.answers("w", "query", "SELECT * FROM t", elsewhere)
}

func TestOfTwoFirstWritesOnlyOneMakesAScratchDatabase(t *testing.T) {
	a, b := replicas(t)
	for _, workspace := range strings.Fields("a b c d e f") {
		var fromA, fromB string
		var writes sync.WaitGroup
		writes.Go(func() { fromA = a.sql(workspace, "exec", "CREATE TABLE t (a)") })
		writes.Go(func() { fromB = b.sql(workspace, "exec", "CREATE TABLE t (a)") })
		writes.Wait()
		if both := fromA + fromB; strings.Count(both, `"ok":true`) != 1 || !strings.Contains(both, elsewhere) {
			t.Errorf("got %s and %s", fromA, fromB)
		}
	}
}

func TestAScratchDatabaseFromBeforeHomesStaysWhereItIs(t *testing.T) {
	a, b := replicas(t)
	a.answers("w", "exec", "CREATE TABLE t AS SELECT 7", `"ok":true`)
	for _, notice := range []func(){
		func() { a.answers("w", "query", "SELECT * FROM t", "[[7]]") },
		func() { a.check(private.Homes{Store: a.Store, Dir: a.Dir}.Announce(t.Context())) },
		func() { a.check(a.restore(a.save("w"), backup.Options{})) },
	} {
		_, err := a.Store.Exec(t.Context(), `DELETE FROM scratch_homes`)
		a.check(err)
		notice()
		b.answers("w", "exec", "CREATE TABLE t (a)", elsewhere)
	}
}

func TestABackupLacksAnotherReplicasScratchDatabaseOnlyWhenTold(t *testing.T) {
	a, b := replicas(t)
	fill(t, a.Store, "w")
	a.answers("w", "exec", "CREATE TABLE t AS SELECT 7", `"ok":true`)
	for _, workspace := range []string{"", "w"} {
		_, err := backup.Write(t.Context(), b.Data, backup.Selection{Workspace: workspace}, io.Discard)
		if err == nil || !strings.Contains(err.Error(), elsewhere) {
			t.Errorf("a backup of %q gave %v", workspace, err)
		}
	}
	var partial bytes.Buffer
	summary, err := backup.Write(t.Context(), b.Data, backup.Selection{Partial: true}, &partial)
	if err != nil || len(summary.Omitted) != 1 {
		t.Fatalf("got %+v, %v", summary, err)
	}
	for _, s := range []site{a, b} {
		s.check(s.restore(partial.Bytes(), backup.Options{Replace: true}))
		a.answers("w", "query", "SELECT * FROM t", "[[7]]")
	}
}

func TestARestoreMovesAScratchDatabaseToItsReplicaOnlyWhenTold(t *testing.T) {
	a, b := replicas(t)
	a.answers("w", "exec", "CREATE TABLE t AS SELECT 7", `"ok":true`)
	file := a.save("") // The workspace has no rows, so only its place is in the backup.
	a.answers("w", "exec", "INSERT INTO t VALUES (8)", `"ok":true`)
	b.check(b.restore(file, backup.Options{}))
	a.answers("w", "query", "SELECT * FROM t", "[[7],[8]]")
	b.check(b.restore(file, backup.Options{Replace: true}))
	b.answers("w", "query", "SELECT * FROM t", "[[7]]")
	a.answers("w", "query", "SELECT * FROM t", elsewhere)
}
