package db

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestMigratingWholeVersionsGivesTheirRoomBack(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	old := New(dir, "")
	pool, err := old.dialect.connect(ctx)
	if err != nil {
		t.Fatal(err)
	}
	run := func(statement string, args ...any) {
		t.Helper()
		if _, err := pool.ExecContext(ctx, statement, args...); err != nil {
			t.Fatal(err)
		}
	}
	run(`CREATE TABLE migrations (version BIGINT PRIMARY KEY)`)
	const release02 = 11
	for version := int64(1); version <= release02; version++ {
		for _, name := range migrationFiles(old.dialect) {
			if versionOf(name) != version {
				continue
			}
			ddl, _ := migrations.ReadFile(name)
			run(string(ddl))
		}
		run(`INSERT INTO migrations VALUES (?)`, version)
	}
	run(`INSERT INTO counters VALUES ('w', 'id', 1)`)
	for version := 1; version <= 40; version++ {
		text := strings.Repeat("A line of the doc.\n", 5000) + fmt.Sprint(version)
		run(`INSERT INTO doc_revisions VALUES ('w', 1, ?, 0, 'Doc', ?, ?)`, version, len(text), text)
	}
	pool.Close()

	store := New(dir, "")
	defer store.Close()
	var versions int
	if err := store.Query(ctx, `SELECT count(*) FROM past_texts`).Scan(&versions); err != nil || versions != 40 {
		t.Fatalf("%d versions are left: %v", versions, err)
	}
	file, err := os.Stat(filepath.Join(dir, File))
	if err != nil {
		t.Fatal(err)
	}
	if file.Size() > 1<<20 {
		t.Errorf("the store has %d bytes", file.Size())
	}
}
