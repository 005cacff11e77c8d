package db_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/storage/db/dbtest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestOneTextRunsOnBothStores(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		ctx := t.Context()
		for i, name := range []string{"b", "B", "a?", "é"} {
			must(store.Exec(ctx, `INSERT INTO counters VALUES ('it''s?', ?, ?)`, name, int64(i)<<40))
		}
		names := must(db.Column[string](store.Query(ctx, `SELECT name FROM counters WHERE value IN (?) OR name IN (?) ORDER BY name`,
			[]int64{0, 1 << 40}, []string{"a?"})))
		if want := []string{"B", "a?", "b"}; !slices.Equal(names, want) {
			t.Errorf("got %q, want %q", names, want)
		}
		if err := store.Query(ctx, `SELECT value FROM counters WHERE value IN (?)`, []int64(nil)).Scan(new(int)); !errors.Is(err, db.ErrNoRows) {
			t.Errorf("an empty list gave %v", err)
		}
		if all := must(db.Column[string](store.Query(ctx, `SELECT name FROM counters WHERE NOT (name IN (?))`, []string(nil)))); len(all) != 4 {
			t.Errorf("%d of 4 rows are not in an empty list", len(all))
		}
		if _, err := store.Exec(ctx, `INSERT INTO counters VALUES (?, '', 0)`, "a\x00b"); err == nil || !strings.Contains(err.Error(), "NUL") {
			t.Errorf("a NUL gave %v", err)
		}
	})
}

func TestStoresMigrateTogetherAndLoseNoUpdate(t *testing.T) {
	dbtest.EachShared(t, func(t *testing.T, open func() *db.Store) {
		ctx := t.Context()
		var writers sync.WaitGroup
		for range 6 {
			store := open()
			writers.Go(func() {
				for range 10 {
					err := store.Write(ctx, "w", func(tx *db.Tx) error {
						var rows int
						if err := tx.Query(ctx, `SELECT count(*) FROM counters`).Scan(&rows); err != nil {
							return err
						}
						_, err := tx.Next(ctx, "w", strings.Repeat("x", rows), 1)
						return err
					})
					if err != nil {
						t.Error(err)
					}
				}
			})
		}
		writers.Wait()
		if got := must(db.Column[int](open().Query(ctx, `SELECT count(*) FROM counters`))); got[0] != 60 {
			t.Errorf("%d of 60 writes saw the one before", got[0])
		}
	})
}

func TestAFailedWriteLeavesNothing(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		failure := errors.New("no")
		for _, outcome := range []error{failure, nil} {
			err := store.Write(t.Context(), "w", func(tx *db.Tx) error {
				if first := must(tx.Next(t.Context(), "w", "id", 5)); first != 1 {
					t.Errorf("the counter gave %d, want 1", first)
				}
				return outcome
			})
			if !errors.Is(err, outcome) {
				t.Errorf("got %v, want %v", err, outcome)
			}
		}
	})
}

func TestNewerDataIsRefusedAndUntouched(t *testing.T) {
	dbtest.EachShared(t, func(t *testing.T, open func() *db.Store) {
		must(open().Exec(t.Context(), `INSERT INTO migrations VALUES (9999)`))
		if err := open().Ping(t.Context()); err == nil || !strings.Contains(err.Error(), "newer release") {
			t.Errorf("got %v", err)
		}
	})
	dir := t.TempDir()
	newer, older := db.New(dir, ""), db.New(dir, "")
	must(newer.Exec(t.Context(), `INSERT INTO migrations VALUES (9999)`))
	newer.Close()
	before := must(os.ReadFile(filepath.Join(dir, db.File)))
	_ = older.Ping(t.Context())
	older.Close()
	if !bytes.Equal(before, must(os.ReadFile(filepath.Join(dir, db.File)))) {
		t.Error("the file changed")
	}
}

func TestFilesAppearAtFirstUseAndArePrivate(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "my données #1 100%")
	store := db.New(dir, "")
	defer store.Close()
	if _, err := os.Stat(dir); err == nil {
		t.Error("New made the folder")
	}
	if err := store.Ping(t.Context()); err != nil {
		t.Fatal(err)
	}
	for _, entry := range must(os.ReadDir(dir)) {
		if mode := must(entry.Info()).Mode().Perm(); mode != 0o600 && !strings.HasSuffix(entry.Name(), "-shm") && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %o", entry.Name(), mode)
		}
	}
}

func TestABadAddressDoesNotShowItsPassword(t *testing.T) {
	err := db.New("", "postgres://u:sec ret@host:port/db").Ping(t.Context())
	if err == nil || strings.Contains(err.Error(), "sec ret") {
		t.Errorf("got %v", err)
	}
}

func TestAFailureOfTheDiskSaysHowToRepairIt(t *testing.T) {
	ctx, blocked, damaged := t.Context(), t.TempDir(), t.TempDir()
	if err := errors.Join(os.Mkdir(filepath.Join(blocked, db.File), 0o700), os.WriteFile(filepath.Join(damaged, db.File), bytes.Repeat([]byte("x"), 4096), 0o600)); err != nil {
		t.Fatal(err)
	}
	full := dbtest.SQLite(t).Write(ctx, "w", func(tx *db.Tx) error {
		must(tx.Exec(ctx, `PRAGMA max_page_count = 1`))
		_, err := tx.Exec(ctx, `INSERT INTO counters VALUES ('w', ?, 1)`, strings.Repeat("x", 1<<20))
		return err
	})
	for want, err := range map[string]error{"free some space": full, "able to write to " + blocked: db.New(blocked, "").Ping(ctx), "wicket restore": db.New(damaged, "").Ping(ctx)} {
		if failure, ok := errors.AsType[*wicket.Error](err); !ok || failure.Code != wicket.Unavailable || !strings.Contains(failure.Hint, want) {
			t.Errorf("got %v, want a hint with %q", err, want)
		}
	}
}

func TestOneWorkspacesSearchesLeaveAnotherItsTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := db.New(t.TempDir(), "")
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		running := 0
		for ; running < 48; running++ {
			if _, err := store.AwaitSearchTurn(ctx, "busy"); err != nil {
				break
			}
		}
		if running < 1 || running > 4 {
			t.Errorf("%d searches of one workspace run at once", running)
		}
		must(store.AwaitSearchTurn(t.Context(), "other"))()
	})
}
