package private

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"wicket.example/wicket/internal/storage/filetx"
)

// A mark says which state of a scratch database is meant. The store has one, and so has
// a file beside the database. Both get a new one before each write, which a copy of the folder misses.
type mark struct {
	folder string // random, from when a folder got the database; copies of the folder have it too
	writes int64
	stamp  string // random, so that two copies cannot reach the same mark
}

// markFormat has one width, so that a mark overwrites all of the one before.
const markFormat = "%26s %20d %26s\n"

func firstMark() mark { return mark{folder: rand.Text()} }

func (m mark) next() mark { return mark{m.folder, m.writes + 1, rand.Text()} }

// covers reports whether a folder with this mark has every write that the store knows of.
// The folder is ahead if the store failed to commit, or came back from an older backup.
func (m mark) covers(recorded mark) bool {
	return m == recorded || m.folder == recorded.folder && m.writes > recorded.writes
}

func markFile(database string) string { return database + ".home" }

// readMark returns the zero mark for a database that has never been at home here.
func readMark(database string) (m mark, err error) {
	text, err := os.ReadFile(markFile(database))
	if errors.Is(err, fs.ErrNotExist) {
		return m, nil
	}
	if err != nil {
		return m, err
	}
	if _, err := fmt.Sscan(string(text), &m.folder, &m.writes, &m.stamp); err != nil {
		return mark{}, nil //nolint:nilerr // A crash cut the first mark short, and the store never got it.
	}
	return m, nil
}

// save puts the mark on the disk before the store can refer to it. It writes in place,
// since other machines on a network disk may go on seeing a file that a rename has replaced.
func (m mark) save(database string) error {
	folder := filepath.Dir(database)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(markFile(database), os.O_WRONLY|os.O_CREATE|os.O_SYNC, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(file, markFormat, m.folder, m.writes, m.stamp)
	if err := errors.Join(err, file.Close()); err != nil || m.writes > 1 {
		return err
	}
	return filetx.SyncFolder(folder)
}
