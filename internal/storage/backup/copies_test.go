package backup_test

import (
	"errors"
	"io"
	"os"
	"strings"
	"sync"
	"testing"

	"wicket.example/wicket/internal/storage/backup"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/storage/private"
)

// copied returns a replica that starts with a copy of this one's data folder.
func (s site) copied(t *testing.T) site {
	twin := newSite(t)
	twin.Store = s.Store
	twin.Dir = t.TempDir()
	s.check(os.CopyFS(twin.Dir, os.DirFS(s.Dir)))
	return twin
}

func TestACopiedDataFolderNeverSplitsAScratchDatabase(t *testing.T) {
	a, _ := replicas(t)
	a.answers("w", "exec", "CREATE TABLE t AS SELECT 7", `"ok":true`)
	a.answers("v", "exec", "CREATE TABLE t AS SELECT 7", `"ok":true`)
	b := a.copied(t)
	b.answers("w", "query", "SELECT * FROM t", "[[7]]")

	for workspace, sites := range map[string][2]site{"w": {a, b}, "v": {b, a}} {
		first, second := sites[0], sites[1]
		first.answers(workspace, "exec", "INSERT INTO t VALUES (8)", `"ok":true`)
		second.answers(workspace, "exec", "INSERT INTO t VALUES (9)", "only a copy")
		second.answers(workspace, "query", "SELECT * FROM t", first.Dir)
		first.answers(workspace, "query", "SELECT * FROM t", "[[7],[8]]")
		_, err := backup.Write(t.Context(), second.Data, backup.Selection{Workspace: workspace}, io.Discard)
		if err == nil || !strings.Contains(err.Error(), elsewhere) {
			t.Errorf("a backup of the copy gave %v", err)
		}
	}
	a.answers("new", "exec", "CREATE TABLE t (a)", `"ok":true`)
	b.answers("new", "exec", "CREATE TABLE t (a)", elsewhere)
}

func TestReplicasOnOneFolderUseAScratchDatabaseTogether(t *testing.T) {
	a, _ := replicas(t)
	a.answers("w", "exec", "CREATE TABLE t (a)", `"ok":true`)
	var calls sync.WaitGroup
	for range 20 {
		calls.Go(func() { a.answers("w", "exec", "INSERT INTO t VALUES (1)", `"ok":true`) })
		calls.Go(func() { a.answers("w", "query", "SELECT * FROM t", `"ok":true`) })
	}
	calls.Wait()
	a.answers("w", "query", "SELECT count(*) FROM t", "[[20]]")
}

func TestAMarkThatTheStoreNeverGotLocksNobodyOut(t *testing.T) {
	a, _ := replicas(t)
	a.answers("w", "exec", "CREATE TABLE t AS SELECT 7", `"ok":true`)
	b := a.copied(t)
	_ = a.Store.Write(t.Context(), "w", func(tx *db.Tx) error {
		a.check(private.Homes{Store: a.Store, Dir: a.Dir}.Claim(t.Context(), tx, private.Database("w")))
		return errors.New("the commit fails")
	})
	a.answers("w", "query", "SELECT * FROM t", "[[7]]")
	b.answers("w", "exec", "INSERT INTO t VALUES (8)", `"ok":true`)
	a.answers("w", "query", "SELECT * FROM t", "only a copy")
}
