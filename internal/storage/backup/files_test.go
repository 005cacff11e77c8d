package backup_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"wicket.example/wicket/internal/domaintest"
	"wicket.example/wicket/internal/storage/backup"
	"wicket.example/wicket/internal/storage/db/dbtest"
	"wicket.example/wicket/internal/storage/filetx"
	"wicket.example/wicket/internal/storage/private"
	"wicket.example/wicket/internal/workspace/database"
)

// A site is a store with its data folder.
type site struct {
	backup.Data
	t *testing.T
}

func newSite(t *testing.T) site {
	s := site{backup.Data{Store: dbtest.SQLite(t), Dir: filepath.Join(t.TempDir(), "dätä #1 %20")}, t}
	s.check(os.Mkdir(s.Dir, 0o700))
	return s
}

func (s site) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Error(err)
	}
}

func (s site) sql(workspace, cmd, sql string) string {
	sources := database.Sources{EnterScratch: private.Homes{Store: s.Store, Dir: s.Dir}.Enter}
	c := domaintest.New(s.t, database.New(s.Dir, nil, sources))
	c.Call.Workspace = workspace
	text, err := c.Try(cmd, map[string]string{"sql": sql})
	if err != nil {
		return err.Error()
	}
	return text
}

// put gives two files and two tables the same value, each pair at once.
func (s site) put(workspace, value string) {
	root := filepath.Join(s.Dir, private.Folder(workspace))
	s.check(os.MkdirAll(root, 0o700))
	s.check(filetx.New(s.Dir).Commit(s.t.Context(), func() (changes []filetx.Change, err error) {
		for _, path := range []string{"a", "é/b"} {
			change := filetx.Change{Root: root, Path: path, New: filetx.File([]byte(value))}
			if old, err := os.ReadFile(filepath.Join(root, path)); err == nil {
				change.Old = filetx.File(old)
			}
			changes = append(changes, change)
		}
		return changes, nil
	}))
	script := fmt.Sprintf(`DROP TABLE IF EXISTS a; DROP TABLE IF EXISTS b; CREATE TABLE a AS SELECT '%s' v, zeroblob(300000); CREATE TABLE b AS SELECT v FROM a`, value)
	if got := s.sql(workspace, "exec", script); !strings.Contains(got, `"ok":true`) {
		s.t.Error(got)
	}
}

// holds returns the value of the files and of the tables, or "" for none.
func (s site) holds(workspace string) string {
	a, _ := os.ReadFile(filepath.Join(s.Dir, private.Folder(workspace), "a"))
	b, _ := os.ReadFile(filepath.Join(s.Dir, private.Folder(workspace), "é/b"))
	reply := s.sql(workspace, "query", `SELECT v FROM a JOIN b USING (v), pragma_integrity_check WHERE integrity_check = 'ok'`)
	_, rows, found := strings.Cut(reply, `[["`)
	if !bytes.Equal(a, b) || !found && !strings.Contains(reply, "no such table") {
		s.t.Errorf("torn: %q, %q, %s", a, b, reply)
	}
	value, _, _ := strings.Cut(rows, `"`)
	return strings.TrimSpace(string(a) + " " + value)
}

func (s site) expect(workspace, want string) {
	s.t.Helper()
	if got := s.holds(workspace); got != want {
		s.t.Errorf("%s holds %q, want %q", workspace, got, want)
	}
}

func (s site) save(workspace string) []byte {
	var file bytes.Buffer
	_, err := backup.Write(s.t.Context(), s.Data, backup.Selection{Workspace: workspace}, &file)
	s.check(err)
	return file.Bytes()
}

func (s site) restore(file []byte, options backup.Options) error {
	_, err := backup.Restore(s.t.Context(), s.Data, bytes.NewReader(file), options)
	if left, _ := filepath.Glob(filepath.Join(s.Dir, "restoring")); left != nil {
		s.t.Errorf("left %s", left)
	}
	return err
}

func (s site) refuse(file []byte, options backup.Options, want string) {
	s.t.Helper()
	if err := s.restore(file, options); err == nil || !strings.Contains(err.Error(), want) {
		s.t.Errorf("got %v, want %q", err, want)
	}
}

func TestScratchDatabasesAndFilesGoWithTheirWorkspace(t *testing.T) {
	from, all, one := newSite(t), newSite(t), newSite(t)
	from.put("default", "mine")
	from.put("oidc:a/b", "theirs")
	all.check(all.restore(from.save(""), backup.Options{}))
	all.expect("default", "mine mine")
	all.expect("oidc:a/b", "theirs theirs")
	one.refuse(from.save(""), backup.Options{As: "moved"}, "one workspace")
	one.check(one.restore(from.save("oidc:a/b"), backup.Options{As: "moved"}))
	one.expect("moved", "theirs theirs")
	one.expect("oidc:a/b", "")
	one.expect("default", "")
}

func TestFilesAndTablesAreErasedOnlyWhenToldAndOnlyForAWholeBackup(t *testing.T) {
	s := newSite(t)
	fill(t, s.Store, "w")
	bare := s.save("w")
	s.put("w", "old")
	file := s.save("w")
	s.put("w", "new")
	s.put("neighbour", "theirs")
	s.refuse(file, backup.Options{}, "has data")
	for _, length := range []int{len(file) / 3, len(file) - 1} {
		s.refuse(file[:length], backup.Options{Replace: true}, "damaged")
	}
	s.expect("w", "new new")
	s.check(s.restore(file, backup.Options{Replace: true}))
	s.expect("w", "old old")
	s.check(s.restore(bare, backup.Options{Replace: true}))
	s.expect("w", "")
	s.expect("neighbour", "theirs theirs")

	s.sql("tables only", "exec", `CREATE TABLE t (a)`)
	s.refuse(file, backup.Options{As: "tables only"}, "scratch database")
}

func TestAKilledRestoreIsFinishedOrDroppedAsTheStoreDecided(t *testing.T) {
	s := newSite(t)
	s.put("default", "old")
	file := s.save("")
	for _, c := range []struct {
		length int
		want   string
	}{{len(file) - 1, "new new"}, {len(file), "old old"}} {
		s.put("default", "new")
		if err := backup.RestoreAndDie(t.Context(), s.Data, bytes.NewReader(file[:c.length]), backup.Options{Replace: true}); (err == nil) != (c.length == len(file)) {
			t.Fatal(err)
		}
		s.expect("default", "new new")
		s.check(s.Recover(t.Context()))
		s.expect("default", c.want)
		if _, err := os.Stat(filepath.Join(s.Dir, "restoring")); err == nil {
			t.Error("the staging folder is left")
		}
	}
}

func TestBackupAndRestoreBesideAWriterAreNeverTorn(t *testing.T) {
	live, copied := newSite(t), newSite(t)
	live.put("default", "0")
	var writer sync.WaitGroup
	writer.Go(func() {
		for i := range 20 {
			live.put("default", fmt.Sprint(i))
		}
	})
	for range 4 {
		file := live.save("")
		copied.check(copied.restore(file, backup.Options{Replace: true}))
		if got := copied.holds("default"); len(strings.Fields(got)) != 2 {
			t.Errorf("got %q", got)
		}
		live.check(live.restore(file, backup.Options{Replace: true}))
	}
	writer.Wait()
	live.holds("default")
}

func TestAFileOutsideItsWorkspaceIsRefused(t *testing.T) {
	s, folder := newSite(t), private.Folder("w")
	for _, text := range []string{
		`"places":["wicket.db"]}`,
		`"places":[]}{"file":{"place":"` + private.Folder("other") + `","path":"YQ==","mode":384}}`,
		`"places":[]}{"file":{"place":"` + folder + `","path":"Li4vYQ==","mode":384}}`, // ../a
	} {
		var file bytes.Buffer
		zipped := gzip.NewWriter(&file)
		_, _ = io.WriteString(zipped, `{"format":"wicket-backup","version":1,"workspaces":["w"],`+text+`{"rows":0}`)
		s.check(zipped.Close())
		s.refuse(file.Bytes(), backup.Options{}, "damaged")
	}
}
