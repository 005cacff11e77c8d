package audit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// A folder keeps one chain in numbered files. Processes take turns under a
// lock, and each reads the chain's head from the end of the newest file.
type folder struct {
	dir          string
	maxBytes     int64
	segmentBytes int64
	newest       int // the file last written, or 0
}

func newFolder(dataDir string, cfg Config) *folder {
	f := &folder{dir: filepath.Join(dataDir, "audit")}
	f.Resize(cfg)
	return f
}

func (f *folder) Resize(cfg Config) {
	f.maxBytes = cfg.MaxBytes()
	f.segmentBytes = cfg.segmentBytes()
}

func (f *folder) path(number int) string {
	return filepath.Join(f.dir, fmt.Sprintf("%08d.jsonl", number))
}

// numbers lists the files, oldest first.
func (f *folder) numbers() ([]int, error) {
	entries, err := os.ReadDir(f.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var numbers []int
	for _, entry := range entries {
		name, ok := strings.CutSuffix(entry.Name(), ".jsonl")
		if number, err := strconv.Atoi(name); ok && err == nil && number > 0 {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	return numbers, err
}

func (f *folder) Append(ctx context.Context, lines []byte, durable bool) error {
	if err := os.MkdirAll(f.dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(f.dir, "lock"))
	if _, err := lock.TryLockContext(ctx, time.Millisecond); err != nil {
		return fmt.Errorf("locking %s: %w", lock.Path(), err)
	}
	defer lock.Close()

	if err := f.findNewest(); err != nil {
		return err
	}
	file, err := os.OpenFile(f.path(f.newest), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	end, err := readEnd(file)
	if err != nil {
		return err
	}
	var opening []byte
	if end.size == 0 {
		if end.head, err = f.headOf(f.newest - 1); err != nil {
			return err
		}
		opening = header(end.head)
	}
	if len(end.torn) > 0 {
		// A crash cut this line short. It is replaced by a record that quotes it.
		opening = append(appendText(opening, `{"torn":`, string(end.torn), maxMessage), '\n')
		if err := file.Truncate(end.size); err != nil {
			return err
		}
	}
	sealed, head := seal(nil, end.head, opening)
	sealed, _ = seal(sealed, head, lines)
	_, err = file.WriteAt(sealed, end.size)
	// A full file is synced too: the next one must not outlive its end.
	if err == nil && (durable || end.size+int64(len(sealed)) >= f.segmentBytes) {
		err = file.Sync()
	}
	if err != nil {
		return errors.Join(err, file.Truncate(end.size))
	}
	if end.size == 0 {
		f.afterNewFile()
	}
	return nil
}

// findNewest sets the file to append to, which may not exist yet. Only a full
// file is ever left for another, so the folder is seldom listed.
func (f *folder) findNewest() error {
	if f.newest > 0 && f.hasRoom(f.newest) && !exists(f.path(f.newest+1)) {
		return nil
	}
	numbers, err := f.numbers()
	if err != nil {
		return err
	}
	f.newest = slices.Max(append(numbers, 0))
	if !f.hasRoom(f.newest) {
		if end, err := f.endOf(f.newest); err != nil || len(end.torn) == 0 {
			f.newest++
		}
	}
	return nil
}

func (f *folder) hasRoom(number int) bool {
	info, err := os.Stat(f.path(number))
	return err == nil && info.Size() < f.segmentBytes
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// afterNewFile makes the new name durable and deletes
// the oldest files beyond the limit. Neither failing harms a record.
func (f *folder) afterNewFile() {
	if dir, err := os.Open(f.dir); err == nil {
		_ = dir.Sync() // Windows cannot
		dir.Close()
	}
	numbers, _ := f.numbers()
	total := f.segmentBytes
	for _, number := range slices.Backward(numbers) {
		if info, err := os.Stat(f.path(number)); err == nil && number != f.newest {
			total += info.Size()
			if total > f.maxBytes {
				os.Remove(f.path(number))
			}
		}
	}
}

// A fileEnd is where a file's chain goes on.
type fileEnd struct {
	head link
	size int64  // of the whole lines
	torn []byte // what follows them
}

func readEnd(file *os.File) (fileEnd, error) {
	info, err := file.Stat()
	if err != nil {
		return fileEnd{}, err
	}
	for window := int64(256); ; window *= 64 {
		tail := make([]byte, min(window, info.Size()))
		if _, err := file.ReadAt(tail, info.Size()-int64(len(tail))); err != nil {
			return fileEnd{}, err
		}
		if head, found := lastLink(tail); found || window >= info.Size() {
			torn := tail[bytes.LastIndexByte(tail, '\n')+1:]
			return fileEnd{head: head, size: info.Size() - int64(len(torn)), torn: torn}, nil
		}
	}
}

func (f *folder) endOf(number int) (fileEnd, error) {
	file, err := os.Open(f.path(number))
	if err != nil {
		return fileEnd{}, err
	}
	defer file.Close()
	return readEnd(file)
}

func (f *folder) headOf(number int) (link, error) {
	end, err := f.endOf(number)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return end.head, err
}

func (f *folder) Segments(ctx context.Context, newestFirst bool) iter.Seq2[Segment, error] {
	return func(yield func(Segment, error) bool) {
		numbers, err := f.numbers()
		if err != nil {
			yield(Segment{}, err)
			return
		}
		if newestFirst {
			slices.Reverse(numbers)
		}
		for _, number := range numbers {
			lines, err := os.ReadFile(f.path(number))
			if errors.Is(err, fs.ErrNotExist) {
				continue // rotated away since the listing
			}
			if !yield(Segment{Name: f.path(number), Lines: lines}, errors.Join(err, ctx.Err())) {
				return
			}
		}
	}
}
