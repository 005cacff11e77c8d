package backup_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
	"testing"

	"wicket.example/wicket/internal/storage/backup"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/storage/db/dbtest"
	"wicket.example/wicket/internal/workspace/docs"
)

const versions = 9

func textAt(version int) string {
	return strings.Repeat("Déjà vu. ", 100) + fmt.Sprint("Draft ", version)
}

// backupOfWholeVersions returns a backup as 0.1 and 0.2 wrote them, of one doc.
func backupOfWholeVersions(t *testing.T) []byte {
	t.Helper()
	var file bytes.Buffer
	w := gzip.NewWriter(&file)
	fmt.Fprintln(w, `{"format":"wicket-backup","version":1,"migrations":[1,2,3,4,5,6,7,8,9],"workspaces":["default"]}`)
	fmt.Fprintln(w, `{"table":"doc_revisions","columns":["workspace","doc","version","created","title","size","body"]}`)
	for version := 1; version <= versions; version++ {
		fmt.Fprintf(w, `["default",1,%d,1000,"Plan",%d,%q]`+"\n", version, len(textAt(version)), textAt(version))
	}
	fmt.Fprintln(w, `{"table":"docs","columns":["workspace","id","version","title","project","tags","created",
		"updated","deleted","name","name_key","pinned","size","summary","revision"]}`)
	fmt.Fprintf(w, `["default",1,%d,"Plan","","[]",1000,1000,0,"","",false,0,"",%[1]d]`+"\n", versions)
	fmt.Fprintf(w, `{"rows":%d}`+"\n", versions+1)
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestWholeVersionsInAnOldBackupArePackedAndStayExact(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		domain := docs.New(store, nil).Domain()
		restore(t, store, backupOfWholeVersions(t), backup.Options{As: "old"}, "")
		call(t, domain, "old", "upsert", fmt.Sprintf(`{"id":1,"body":%q}`, textAt(versions+1)))
		restore(t, store, save(t, store, "old"), backup.Options{As: "copy"}, "")
		for version := 1; version <= versions+1; version++ {
			got := call(t, domain, "copy", "get", fmt.Sprintf(`{"id":1,"version":%d}`, version))
			if !strings.Contains(got, fmt.Sprintf("%q", textAt(version))) {
				t.Errorf("version %d is %s", version, got)
			}
		}
		var whole int
		const query = `SELECT count(*) FROM past_texts WHERE workspace = 'copy' AND base = 0`
		err := store.Query(t.Context(), query).Scan(&whole)
		if err != nil || whole != 1 {
			t.Errorf("%d versions are stored whole: %v", whole, err)
		}
	})
}
