package backup_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"wicket.example/wicket/internal/storage/backup"
	"wicket.example/wicket/internal/storage/db/dbtest"
	"wicket.example/wicket/internal/storage/private"
)

func TestRestoringALostStoreKeepsNewerTablesAndFiles(t *testing.T) {
	s := newSite(t)
	fill(t, s.Store, "w")
	s.put("w", "old")
	s.put("gone", "old")
	rows, file := view(t, s.Store, "w"), s.save("")
	s.put("w", "new")
	s.check(os.Remove(filepath.Join(s.Dir, private.Database("gone"))))

	s.Store = dbtest.SQLite(t)
	for _, options := range []backup.Options{{}, {Replace: true, KeepFiles: true}} {
		s.check(s.restore(file, options))
		s.expect("w", "new new")
		s.expect("gone", "old old")
		if got := view(t, s.Store, "w"); got != rows {
			t.Errorf("got %s, want %s", got, rows)
		}
	}
}

func TestRestoringOverADamagedScratchDatabaseSaysWhatToDo(t *testing.T) {
	s := newSite(t)
	s.put("w", "old")
	file, scratch := s.save("w"), filepath.Join(s.Dir, private.Database("w"))
	s.check(os.WriteFile(scratch, []byte(strings.Repeat("damaged ", 2000)), 0o600))
	s.refuse(file, backup.Options{Replace: true}, "move it aside")
	s.check(os.Remove(scratch))
	s.check(s.restore(file, backup.Options{}))
	s.expect("w", "old old")
}
