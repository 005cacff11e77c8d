package backup_test

import (
	"bytes"
	"compress/gzip"
	"os"
	"strings"
	"testing"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/backup"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/storage/db/dbtest"
	"wicket.example/wicket/internal/workspace/artifacts"
	"wicket.example/wicket/internal/workspace/docs"
	"wicket.example/wicket/internal/workspace/memory"
)

// backupOf02 returns a backup that release 0.2 wrote. Its memories 1, 2, 3 and 6
// supersede each other in that order, 2 and 6 are deleted, and 4 and 5 form a circle.
func backupOf02(t *testing.T) []byte {
	t.Helper()
	text, err := os.ReadFile("testdata/0.2.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	var file bytes.Buffer
	zipped := gzip.NewWriter(&file)
	if _, err := zipped.Write(text); err != nil {
		t.Fatal(err)
	}
	if err := zipped.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func expectOne(t *testing.T, domain *wicket.Domain, query, want string) {
	t.Helper()
	got := call(t, domain, "old", "search", `{"query":"`+query+`"}`)
	if !strings.Contains(got, want) || !strings.Contains(got, `"count":1`) {
		t.Errorf("%s: got %s, want only %s", query, got, want)
	}
}

func TestTheRowsOfAnOlderBackupAreBroughtUpToDate(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		memories := memory.New(store, nil).Domain()
		for range 2 {
			restore(t, store, backupOf02(t), backup.Options{As: "old", Replace: true}, "")
			expectOne(t, memories, "database", "SQLite it is")
			expectOne(t, memories, "C++", "The engine")
			expectOne(t, memories, "C#", "The mailer")
			expectOne(t, memories, "write", "The engine")
			expectOne(t, docs.New(store, nil).Domain(), "1.10", "Build it")
			expectOne(t, artifacts.New(store).Domain(), "F#", "Ported")
		}
	})
}
