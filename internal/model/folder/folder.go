// Package folder reads a model from a folder or from git.
package folder

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/model/contract"
	"wicket.example/wicket/internal/model/graph"
)

// The limits of a model.
const (
	maxSize    = 64 << 20
	maxValues  = 2_000_000 // as [graph.File.Values] counts them
	maxEntries = 500_000   // files and folders of any kind
)

// A Folder is a model on disk. It parses again only what has changed.
type Folder struct {
	// Admit, if it is set, may refuse files before they are read. It gets their paths from the folder.
	Admit func(files []string) error

	dir      string
	contract *contract.Contract
	code     graph.Code

	mu    sync.Mutex
	model *graph.Model
	seen  map[string]fs.FileInfo // nil for a file that must be read again
	watch watch
}

// New returns the model in an absolute folder. It does no I/O.
func New(dir string, c *contract.Contract, code graph.Code) *Folder {
	return &Folder{dir: dir, contract: c, code: code, model: graph.New(c, code, nil), seen: map[string]fs.FileInfo{}}
}

// Load returns the model as it is now: the same one, if nothing has changed. A
// missing folder is an empty model.
func (f *Folder) Load(ctx context.Context) (*graph.Model, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.watch.isQuiet(f.dir) {
		return f.model, nil
	}
	return f.scan(ctx)
}

// Scan is like Load, but looks at every file whatever the system has reported.
func (f *Folder) Scan(ctx context.Context) (*graph.Model, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.scan(ctx)
}

func (f *Folder) scan(ctx context.Context) (*graph.Model, error) {
	started := time.Now()
	f.watch.begin(f.dir, len(f.seen))
	entries, err := f.listAdmitted(ctx)
	if err != nil {
		return nil, err
	}
	graph.InParallel(len(entries), func(i int) { entries[i].info, entries[i].err = entries[i].Info() })
	entries = slices.DeleteFunc(entries, func(e entry) bool { return errors.Is(e.err, fs.ErrNotExist) })
	var size int64
	for _, e := range entries {
		if e.err == nil && e.info.Size() <= contract.MaxFileSize {
			size += e.info.Size()
		}
	}
	if size > maxSize {
		return nil, errTooLarge(f.dir)
	}
	if len(entries) == len(f.seen) && !slices.ContainsFunc(entries, f.changed) {
		f.watch.end(f.dir, entries, started)
		return f.model, nil
	}

	if err := f.reload(entries); err != nil {
		return nil, err
	}
	f.seen = make(map[string]fs.FileInfo, len(entries))
	for _, e := range entries {
		f.seen[e.path] = nil
		if e.err == nil && isOlderThanATick(e.info, started) {
			f.seen[e.path] = e.info
		}
	}
	f.watch.end(f.dir, entries, started)
	return f.model, nil
}

// reload reads the entries that may have changed, and makes a new model if any has.
func (f *Folder) reload(entries []entry) error {
	var files []*graph.File
	var stale []entry
	for _, e := range entries {
		if f.changed(e) {
			stale = append(stale, e)
		} else {
			files = append(files, f.model.File(e.path))
		}
	}
	read := make([]graph.Source, len(stale))
	graph.InParallel(len(stale), func(i int) { read[i] = f.read(stale[i]) })
	var sources []graph.Source
	for _, s := range read {
		if s.Previous != nil && s.Problem == nil && s.Text != "" && s.Previous.Text == s.Text {
			files = append(files, s.Previous)
		} else {
			sources = append(sources, s)
		}
	}
	if len(sources) == 0 && len(files) == len(f.model.Files) {
		return nil
	}
	m, err := f.link(f.dir, files, sources)
	if err == nil {
		f.model = m
	}
	return err
}

// link returns the model of some files that are parsed already, and some that are not.
func (f *Folder) link(where string, files []*graph.File, sources []graph.Source) (*graph.Model, error) {
	room := maxValues
	for _, file := range files {
		room -= file.Values()
	}
	parsed, ok := graph.Parse(f.contract, sources, room)
	if !ok {
		return nil, errTooLarge(where)
	}
	return graph.New(f.contract, f.code, append(files, parsed...)), nil
}

// Expect says that the files of base are about to become those of next. If Load
// then finds them so, it returns next, and what is known of that is kept.
func (f *Folder) Expect(base, next *graph.Model) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.model != base {
		return
	}
	for _, file := range slices.Concat(base.Files, next.Files) {
		if base.File(file.Path) != next.File(file.Path) {
			f.seen[file.Path] = nil
		}
	}
	f.model = next
	f.watch.scanned = time.Time{}
}

// Fits returns an error if a model, once written, would be too large to load.
func Fits(m *graph.Model) error {
	size, values := 0, 0
	for _, file := range m.Files {
		size, values = size+len(file.Text), values+file.Values()
		if len(file.Text) > contract.MaxFileSize {
			return wicket.Errorf(wicket.TooLarge, "%s would be over %d MiB", file.Path, contract.MaxFileSize>>20).
				WithHint("put new elements in another file")
		}
	}
	if size > maxSize || values > maxValues {
		return wicket.Errorf(wicket.TooLarge, "the model would be over its limits: %s", limits())
	}
	return nil
}

func limits() string {
	return fmt.Sprintf("%d MiB of YAML, %d values and %d files", maxSize>>20, maxValues, maxEntries)
}

func errTooLarge(where string) error {
	return wicket.Errorf(wicket.TooLarge, "%s is over the limits of a model: %s", where, limits()).
		WithHint("name the folder that holds just the model, or list the rest in %s", contract.IgnoreFile)
}

// An entry is a file of the model, as a scan found it.
type entry struct {
	fs.DirEntry
	path string
	info fs.FileInfo
	err  error
}

func (f *Folder) changed(e entry) bool {
	return e.err != nil || differs(f.seen[e.path], e.info)
}

func differs(old, now fs.FileInfo) bool {
	if old == nil || now == nil {
		return true
	}
	written := !old.ModTime().Equal(now.ModTime()) || old.Size() != now.Size()
	return written || old.Mode() != now.Mode() || !sameFile(old, now)
}

// sameFile is free except on Windows, where it would open the files.
func sameFile(a, b fs.FileInfo) bool { return filepath.Separator == '\\' || os.SameFile(a, b) }

// isOlderThanATick reports whether a later edit must give the file another time. Within
// one tick of the file system's clock it would not.
func isOlderThanATick(info fs.FileInfo, now time.Time) bool {
	tick := 50 * time.Millisecond
	if info.ModTime().Nanosecond() == 0 {
		tick = 3 * time.Second
	}
	return now.Sub(info.ModTime()).Abs() > tick
}

// listAdmitted lists the model's files, unless Admit refuses one of them or the ignore file.
func (f *Folder) listAdmitted(ctx context.Context) ([]entry, error) {
	if f.Admit == nil {
		return f.list(ctx)
	}
	if _, err := os.Lstat(filepath.Join(f.dir, contract.IgnoreFile)); err == nil {
		if err := f.Admit([]string{contract.IgnoreFile}); err != nil {
			return nil, err
		}
	}
	entries, err := f.list(ctx)
	if err != nil {
		return nil, err
	}
	paths := make([]string, len(entries))
	for i, e := range entries {
		paths[i] = e.path
	}
	return entries, f.Admit(paths)
}

func (f *Folder) list(ctx context.Context) ([]entry, error) {
	ignored, err := f.Ignored()
	if err != nil {
		return nil, err
	}
	entries := make([]entry, 0, len(f.seen))
	count := 0
	for level := []string{""}; len(level) > 0; {
		f.watch.enter(f.dir, level)
		listings, errs := make([][]fs.DirEntry, len(level)), make([]error, len(level))
		graph.InParallel(len(level), func(i int) { listings[i], errs[i] = os.ReadDir(filepath.Join(f.dir, level[i])) })
		var below []string
		for i, found := range listings {
			if errs[i] != nil && !errors.Is(errs[i], fs.ErrNotExist) {
				return nil, errUnreadable(errs[i])
			}
			count += len(found)
			if count > maxEntries {
				return nil, errTooLarge(f.dir)
			}
			hasContract := slices.ContainsFunc(found, func(e fs.DirEntry) bool { return e.Name() == contract.FileName })
			for _, e := range found {
				switch name, path := e.Name(), level[i]+e.Name(); {
				case contract.IsSkipped(name), hasContract && name == contract.StarterFolder,
					ignored.Match(path, e.IsDir()):
				case e.IsDir():
					below = append(below, path+"/")
				case contract.IsModelFile(name):
					entries = append(entries, entry{DirEntry: e, path: path})
				}
			}
		}
		level = below
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	return entries, nil
}

func (f *Folder) read(e entry) graph.Source {
	source := graph.Source{Path: e.path, Previous: f.model.File(e.path)}
	switch {
	case e.err != nil:
		source.Problem = problem(graph.Error, e.err.Error())
	case !e.info.Mode().IsRegular():
		source.Problem = problem(graph.Warning, "it is a link or a special file, and is not read")
	case e.info.Size() > contract.MaxFileSize:
		source.Problem = problem(graph.Error, fmt.Sprintf("it is over %d MiB; split it", contract.MaxFileSize>>20))
	default:
		data, err := os.ReadFile(filepath.Join(f.dir, e.path))
		source.Text = string(data)
		if err != nil {
			source.Problem = problem(graph.Error, err.Error())
		}
	}
	return source
}

func problem(severity graph.Severity, message string) *graph.Fault {
	start := graph.Position{Line: 1, Column: 1}
	return &graph.Fault{Severity: severity, Rule: "unreadable", Message: message, Position: start}
}
