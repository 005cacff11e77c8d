package backup_test

import (
	"bytes"
	"strings"
	"testing"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/domaintest"
	"wicket.example/wicket/internal/storage/backup"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/storage/db/dbtest"
	"wicket.example/wicket/internal/workspace/artifacts"
	"wicket.example/wicket/internal/workspace/docs"
	"wicket.example/wicket/internal/workspace/memory"
)

func call(t *testing.T, domain *wicket.Domain, workspace, cmd, params string) string {
	t.Helper()
	c := domaintest.New(t, domain)
	c.Call.Workspace = workspace
	return c.Text(cmd, params)
}

func fill(t *testing.T, store *db.Store, workspace string) {
	call(t, memory.New(store, nil).Domain(), workspace, "add", `{"body":"Café at 2030-01-02T03:04:05Z","pinned":true,"tags":"a"}`)
	call(t, docs.New(store, nil).Domain(), workspace, "upsert", `{"body":"# Plan\nShip it."}`)
	call(t, artifacts.New(store).Domain(), workspace, "upsert", `{"base64":"AP8A"}`)
}

func view(t *testing.T, store *db.Store, workspace string) string {
	return call(t, memory.New(store, nil).Domain(), workspace, "search", `{"query":"cafe","tags":"a","detail":"full"}`) +
		call(t, docs.New(store, nil).Domain(), workspace, "search", `{"query":"ship"}`) +
		call(t, artifacts.New(store).Domain(), workspace, "get", `{"id":3}`)
}

func save(t *testing.T, store *db.Store, workspace string) []byte {
	t.Helper()
	var file bytes.Buffer
	data := backup.Data{Store: store, Dir: t.TempDir()}
	if _, err := backup.Write(t.Context(), data, backup.Selection{Workspace: workspace}, &file); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func restore(t *testing.T, store *db.Store, file []byte, options backup.Options, failure string) {
	t.Helper()
	if _, err := backup.Restore(t.Context(), backup.Data{Store: store, Dir: t.TempDir()}, bytes.NewReader(file), options); (err == nil) != (failure == "") || err != nil && !strings.Contains(err.Error(), failure) {
		t.Fatalf("got %v, want %q", err, failure)
	}
}

func TestAWorkspaceMovesToTheOtherStoreAndBack(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, other *db.Store) {
		home := dbtest.SQLite(t)
		fill(t, home, "default")
		fill(t, other, "neighbour")
		want, neighbour := view(t, home, "default"), view(t, other, "neighbour")
		restore(t, other, save(t, home, ""), backup.Options{As: "moved"}, "")
		restore(t, home, save(t, other, "moved"), backup.Options{}, "")
		if there, back := view(t, other, "moved"), view(t, home, "moved"); there != want || back != want || strings.Contains(want, `"count":0`) {
			t.Errorf("had\n%s\nthere\n%s\nback\n%s", want, there, back)
		}
		if view(t, other, "neighbour") != neighbour {
			t.Error("another workspace changed")
		}
	})
}

func TestRestoreErasesOnlyWhenToldAndOnlyForAWholeBackup(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		fill(t, store, "w")
		before, file, memories := view(t, store, "w"), save(t, store, ""), memory.New(store, nil).Domain()
		call(t, memories, "w", "add", `{"body":"A later cafe","tags":"a"}`)
		later := view(t, store, "w")
		flipped := bytes.Clone(file)
		flipped[len(flipped)-6] ^= 1
		restore(t, store, file, backup.Options{}, "has data")
		restore(t, store, []byte("text"), backup.Options{Replace: true}, "not a Wicket backup")
		for _, damaged := range [][]byte{file[:len(file)-30], file[:len(file)-1], flipped} {
			restore(t, store, damaged, backup.Options{Replace: true}, "damaged")
		}
		if view(t, store, "w") != later {
			t.Error("a failed restore changed the workspace")
		}
		restore(t, store, file, backup.Options{Replace: true}, "")
		if got := view(t, store, "w"); got != before {
			t.Errorf("got %s, want %s", got, before)
		}
		if added := call(t, memories, "w", "add", `{"body":"Next"}`); !strings.Contains(added, `"id":5`) {
			t.Errorf("an id was given out twice: %s", added)
		}
	})
}

func TestAnotherProgramsTableIsLeftAlone(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		fill(t, store, "w")
		file := save(t, store, "")
		for _, statement := range []string{`CREATE TABLE invoices (workspace TEXT)`, `INSERT INTO invoices VALUES ('w')`} {
			if _, err := store.Exec(t.Context(), statement); err != nil {
				t.Fatal(err)
			}
		}
		restore(t, store, file, backup.Options{Replace: true}, "")
		if err := store.Query(t.Context(), `SELECT workspace FROM invoices`).Scan(new(string)); err != nil {
			t.Error(err)
		}
	})
}

func TestABackupFromANewerReleaseIsRefused(t *testing.T) {
	newer := dbtest.SQLite(t)
	if _, err := newer.Exec(t.Context(), `INSERT INTO migrations VALUES (9999)`); err != nil {
		t.Fatal(err)
	}
	restore(t, dbtest.SQLite(t), save(t, newer, ""), backup.Options{}, "newer release")
}
