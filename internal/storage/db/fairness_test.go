package db_test

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/storage/db/dbtest"
)

const queuedWrites = 48

func TestOneWorkspacesWaitingWritesLeaveConnectionsForOthers(t *testing.T) {
	store := dbtest.Postgres(t)
	must(0, store.Ping(t.Context()))
	var started, running sync.WaitGroup
	release := make(chan struct{})
	defer running.Wait()
	defer close(release)
	started.Add(queuedWrites)
	for range queuedWrites {
		running.Go(func() {
			started.Done()
			err := store.Write(t.Context(), "busy", func(*db.Tx) error {
				<-release
				return nil
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	started.Wait()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	for range 10 {
		if err := store.Ping(ctx); err != nil {
			t.Fatal(err)
		}
		if err := store.Write(ctx, "other", func(*db.Tx) error { return nil }); err != nil {
			t.Fatal(err)
		}
	}
}

func TestWorkspacesTakeTurnsToWriteOnSQLite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := dbtest.SQLite(t)
		must(0, store.Ping(t.Context()))
		var order []string
		var running sync.WaitGroup
		release := make(chan struct{})
		write := func(workspace string) {
			running.Go(func() {
				must(0, store.Write(t.Context(), workspace, func(*db.Tx) error {
					<-release
					order = append(order, workspace)
					return nil
				}))
			})
			synctest.Wait()
		}
		for range queuedWrites {
			write("busy")
		}
		write("other")
		close(release)
		running.Wait()
		if order[1] != "other" {
			t.Errorf("the writes ran in the order %v", order)
		}
	})
}
