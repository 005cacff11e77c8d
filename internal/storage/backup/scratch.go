package backup

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/ncruces/go-sqlite3"
)

// lockWait is longer than any call may hold a scratch database.
const lockWait = time.Minute

// A transfer copies one SQLite database over another, under SQLite's own locks
// and journal, so that both may be in use. Until commit, the target is as it was.
type transfer struct {
	source *sqlite3.Conn
	pages  *sqlite3.Backup
	done   bool
}

// beginTransfer locks the target and leaves the source's pages to be copied.
func beginTransfer(from, to string) (*transfer, error) {
	to, err := filepath.Abs(to)
	if err != nil {
		return nil, err
	}
	source, err := sqlite3.OpenFlags(from, sqlite3.OPEN_READWRITE)
	if err != nil {
		return nil, err
	}
	t := &transfer{source: source}
	escaped := url.PathEscape(filepath.ToSlash(to))
	target := fmt.Sprintf("file:%s?_pragma=busy_timeout(%d)", escaped, lockWait.Milliseconds())
	t.pages, err = source.BackupInit("main", target)
	if err == nil {
		err = source.BusyTimeout(lockWait)
	}
	if err == nil {
		t.done, err = t.pages.Step(0)
	}
	if err != nil {
		t.close()
		return nil, err
	}
	return t, nil
}

// prepare copies all but the last page, so that a full disk shows before anything changes.
func (t *transfer) prepare() (err error) {
	if left := t.pages.Remaining(); left > 1 {
		t.done, err = t.pages.Step(left - 1)
	}
	return err
}

func (t *transfer) commit() (err error) {
	if !t.done {
		t.done, err = t.pages.Step(-1)
	}
	return err
}

// close may be repeated.
func (t *transfer) close() {
	_ = t.pages.Close()
	_ = t.source.Close()
	t.pages, t.source = nil, nil
}

// database adds one moment of a scratch database. It goes through a copy, so
// that a slow reader of the backup holds up no writer.
func (w *fileWriter) database(ctx context.Context, dir string, p place) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	temp, err := os.MkdirTemp("", "wicket-backup-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temp)
	snapshot := filepath.Join(temp, "scratch.db")
	t, err := beginTransfer(p.in(dir), snapshot)
	if err == nil {
		err = t.commit()
		t.close()
	}
	if err != nil {
		return fmt.Errorf("copy %s to %s: %w", p.in(dir), temp, err)
	}
	return w.file(file{Place: p, Mode: 0o600}, snapshot)
}

// stageEmpty makes name a database with one page and no table, unless it is a
// database already. A transfer from one with no page would commit at once.
func stageEmpty(name string) error {
	if info, err := os.Stat(name); err == nil && info.Size() > 0 {
		return nil
	}
	conn, err := sqlite3.OpenFlags(name, sqlite3.OPEN_READWRITE|sqlite3.OPEN_CREATE)
	if err != nil {
		return err
	}
	return errors.Join(conn.Exec(`PRAGMA user_version = 0`), conn.Close())
}
