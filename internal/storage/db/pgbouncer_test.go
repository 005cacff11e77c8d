package db_test

import (
	"strings"
	"sync"
	"testing"

	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/storage/db/dbtest"
)

func countOne(t *testing.T, store *db.Store, workspace string) error {
	return store.Write(t.Context(), workspace, func(tx *db.Tx) error {
		_, err := tx.Next(t.Context(), workspace, "n", 1)
		return err
	})
}

func TestTheStoreLeavesNothingInAPooledSession(t *testing.T) {
	address := dbtest.PgBouncer(t, dbtest.PlainRole(t), 1)
	before := dbtest.SessionState(t, address)
	store := db.New("", address)
	defer store.Close()
	must(0, countOne(t, store, "w"))
	must(store.Matches(t.Context(), [][]string{{"word"}}, 10))
	if after := dbtest.SessionState(t, address); after != before {
		t.Errorf("the next client gets %.500s, want %s", after, before)
	}
}

func TestProcessesShareAStoreThroughPgBouncer(t *testing.T) {
	const processes, writes = 4, 25
	address := dbtest.PgBouncer(t, dbtest.PlainRole(t), 3)
	var running sync.WaitGroup
	for range processes {
		running.Go(func() {
			store := db.New("", address)
			defer store.Close()
			for range writes {
				if err := countOne(t, store, "w"); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	running.Wait()
	store := db.New("", address)
	defer store.Close()
	var counted int
	err := store.Query(t.Context(), `SELECT value FROM counters WHERE workspace = ?`, "w").Scan(&counted)
	if err != nil || counted != processes*writes {
		t.Errorf("counted %d writes of %d: %v", counted, processes*writes, err)
	}
}

func TestASearchPathThatPgBouncerDoesNotPassOnIsRefused(t *testing.T) {
	for _, setting := range []string{"", "ignore_startup_parameters = search_path"} {
		store := db.New("", dbtest.PgBouncer(t, dbtest.PlainRole(t), 1, setting)+"&search_path=wicket")
		err := store.Ping(t.Context())
		store.Close()
		if err == nil || !strings.Contains(err.Error(), "ALTER ROLE") {
			t.Errorf("with %q, got %v", setting, err)
		}
	}
}

func TestADirectConnectionHasThePlannersSettings(t *testing.T) {
	var jit string
	must(0, dbtest.Postgres(t).Query(t.Context(), `SELECT source FROM pg_settings WHERE name = 'jit'`).Scan(&jit))
	if jit != "session" {
		t.Errorf("jit is set by %s", jit)
	}
}
