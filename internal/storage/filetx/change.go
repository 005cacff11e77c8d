package filetx

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"
	"syscall"
	"time"
)

// A Change turns one path from Old into New. Nil stands for "not there", so a
// change without Old creates and one without New removes.
type Change struct {
	Root     string // an absolute folder, which the change cannot leave
	Path     string // relative to Root, with slashes
	Old, New *Content
}

// Content is what a path holds: a file, a folder, or a link whose Data is its
// target. Data must not change once it is set.
type Content struct {
	Data []byte
	// Mode gives the kind, and the permissions of something new. With none,
	// those are the usual ones; a file that is replaced keeps its own.
	Mode fs.FileMode

	access   *Access   // of something that moves, or was removed and comes back
	modified time.Time // of a file that moves
	summed   sync.Once
	sum      string
}

// File returns the content of a regular file.
func File(data []byte) *Content { return &Content{Data: data} }

// Sum identifies the content. For a file it is the SHA-256 in hex, and for nil it is empty.
func (c *Content) Sum() string {
	switch {
	case c == nil:
		return ""
	case c.Mode.IsDir():
		return folderSum
	}
	c.summed.Do(func() {
		hash := sha256.Sum256(c.Data)
		c.sum = hex.EncodeToString(hash[:])
		if !c.Mode.IsRegular() {
			c.sum = "link " + c.sum
		}
	})
	return c.sum
}

const folderSum = "folder"

func (c *Content) isFolder() bool { return c != nil && c.Mode.IsDir() }

// Equal reports whether c and other, which may be nil, hold the same.
func (c *Content) Equal(other *Content) bool {
	if c == nil || other == nil {
		return c == other
	}
	return c.Mode.Type() == other.Mode.Type() && bytes.Equal(c.Data, other.Data)
}

// MaxFileSize is the size of the largest file that [Read] returns.
const MaxFileSize = 64 << 20

// Errors of [Read].
var (
	ErrTooLarge = fmt.Errorf("larger than %d MiB", MaxFileSize>>20)
	ErrSpecial  = errors.New("not a file, folder or link")
)

// Read returns what is at path, or nil if nothing is. It does not follow a
// link in the last place.
func Read(root *os.Root, path string) (*Content, error) {
	info, err := root.Lstat(path)
	switch {
	case Missing(err):
		return nil, nil
	case err != nil:
		return nil, err
	case info.IsDir():
		return &Content{Mode: info.Mode()}, nil
	case info.Mode().Type() == fs.ModeSymlink:
		target, err := root.Readlink(path)
		return &Content{Data: []byte(target), Mode: fs.ModeSymlink}, err
	case !info.Mode().IsRegular():
		return nil, &fs.PathError{Op: "read", Path: path, Err: ErrSpecial}
	case info.Size() > MaxFileSize:
		return nil, &fs.PathError{Op: "read", Path: path, Err: ErrTooLarge}
	}
	data, err := root.ReadFile(path)
	if Missing(err) {
		return nil, nil
	}
	return &Content{Data: data, Mode: info.Mode()}, err
}

// Moved returns c, which was read from path, as the content of a new path. It
// takes along its mode, its [Access] and, if it is a file, the time of its last change.
func (c *Content) Moved(root *os.Root, path string) (*Content, error) {
	moved := &Content{Data: c.Data, Mode: c.Mode}
	if c.Mode.Type() == fs.ModeSymlink {
		return moved, nil
	}
	info, err := root.Lstat(path)
	if err != nil {
		return nil, err
	}
	moved.modified = info.ModTime()
	moved.access, err = readAccess(root, path)
	return moved, err
}

// WithData returns content that has c's mode and [Access], and other data.
func (c *Content) WithData(data []byte) *Content {
	return &Content{Data: data, Mode: c.Mode, access: c.access}
}

// Missing reports whether err means that nothing is at a path.
func Missing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// A ConflictError lists the paths that do not hold what a change expected.
// Nothing was written.
type ConflictError struct{ Paths []string }

func (e *ConflictError) Error() string {
	return "changed in the meantime: " + strings.Join(e.Paths, ", ")
}

// A Step is a change that keeps only what it takes to go back. The old data is
// the new data's first Head bytes, then Lost, then its last Tail bytes.
type Step struct {
	Root     string      `json:"root"`
	Path     string      `json:"path"`
	Old      string      `json:"old,omitzero"` // the Sum before
	New      string      `json:"new,omitzero"` // the Sum after
	Mode     fs.FileMode `json:"mode,omitzero"`
	Access   *Access     `json:"access,omitzero"` // of what is removed
	Head     int         `json:"head,omitzero"`
	Tail     int         `json:"tail,omitzero"`
	Lost     []byte      `json:"lost,omitzero"`
	Implicit bool        `json:"implicit,omitzero"` // a folder made only to hold something
}

func stepOf(c Change) Step {
	s := Step{Root: c.Root, Path: c.Path, New: c.New.Sum(), Old: c.Old.Sum()}
	if c.Old == nil {
		return s
	}
	s.Mode, s.Lost = c.Old.Mode, c.Old.Data
	if c.New != nil {
		s.Head, s.Tail = commonEnds(c.Old.Data, c.New.Data)
		s.Lost = s.Lost[s.Head : len(s.Lost)-s.Tail]
	}
	return s
}

// commonEnds measures a shared start and end, in whole blocks for speed.
func commonEnds(a, b []byte) (head, tail int) {
	const block = 256
	n := min(len(a), len(b))
	for head+block <= n && bytes.Equal(a[head:head+block], b[head:head+block]) {
		head += block
	}
	for head+tail+block <= n && bytes.Equal(a[len(a)-tail-block:len(a)-tail], b[len(b)-tail-block:len(b)-tail]) {
		tail += block
	}
	return head, tail
}

// Revert returns the change that takes the step back, given what its path
// holds now. It reports false if that is not what the step left there.
func (s Step) Revert(now *Content) (Change, bool) {
	back := Change{Root: s.Root, Path: s.Path, Old: now}
	if now.Sum() != s.New {
		return back, false
	}
	if s.Old == "" {
		return back, true
	}
	back.New = &Content{Data: s.Lost, Mode: s.Mode, access: s.Access}
	if now != nil {
		if min(s.Head, s.Tail) < 0 || max(s.Head, s.Tail) > len(now.Data) {
			return back, false
		}
		back.New.Data = bytes.Join([][]byte{now.Data[:s.Head], s.Lost, now.Data[len(now.Data)-s.Tail:]}, nil)
	}
	return back, back.New.Sum() == s.Old
}
