package files

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/filetx"
	"wicket.example/wicket/internal/storage/ignore"
)

// A selection is the parameters with which list and search choose files.
type selection struct {
	Path    string `json:"path,omitzero" alias:"dir,directory,folder" jsonschema:"a folder or a file; the root by default"`
	Glob    string `json:"glob,omitzero" alias:"include,pattern" jsonschema:"such as *.go at any depth, or src/**/*.{js,ts} below path"`
	Ignored bool   `json:"ignored,omitzero" jsonschema:"also take what .gitignore leaves out"`
}

// A walker visits what is below a place, in the order of [comparePaths]. It follows no link.
type walker struct {
	view    *view
	start   place
	single  fs.DirEntry // set if start is not a folder
	glob    string      // relative to start; empty for all
	depth   int         // how many levels to go down
	from    string      // the first path to visit
	ignored bool
	// unreadable lists the folders and names that had to be left out.
	unreadable []string
}

// walker prepares a walk to any depth. A path that is not there may be a glob.
func (v *view) walker(s selection) (*walker, error) {
	start, err := v.resolve(s.Path, look)
	if err != nil {
		return nil, err
	}
	w := &walker{view: v, start: start, glob: s.Glob, depth: math.MaxInt, ignored: s.Ignored}
	info, err := start.root.Lstat(start.path)
	if err != nil && s.Glob == "" && strings.ContainsAny(s.Path, "*?[{") {
		s.Path, w.glob = doublestar.SplitPattern(s.Path)
		if w.start, err = v.resolve(s.Path, look); err != nil {
			return nil, err
		}
		info, err = w.start.root.Lstat(w.start.path)
	} else if w.glob != "" && !strings.Contains(w.glob, "/") {
		w.glob = "**/" + w.glob
	}
	switch {
	case filetx.Missing(err):
		return nil, v.notFound(w.start)
	case err != nil:
		return nil, err
	case !isValidGlob(w.glob):
		const message = "glob: is not valid, or has more than %d bytes or %d braces"
		return nil, wicket.Errorf(wicket.Invalid, message, maxPatternBytes, maxBraces)
	case !info.IsDir():
		w.single = fs.FileInfoToDirEntry(info)
	}
	// A glob that repeats the path, or the root, can only have meant what follows it.
	for _, prefix := range []string{".", w.start.path, filepath.ToSlash(w.start.absolute())} {
		if _, err := w.start.root.Lstat(path.Join(w.start.path, prefix)); prefix == "." || err != nil {
			w.glob = strings.TrimPrefix(w.glob, prefix+"/")
		}
	}
	if w.glob != "" && !strings.Contains(w.glob, "**") {
		w.depth = 1 + strings.Count(w.glob, "/")
	}
	return w, nil
}

const (
	maxPatternBytes = 1024 // of a glob or a query
	maxBraces       = 6
)

func isValidGlob(glob string) bool {
	small := len(strings.TrimPrefix(glob, "**/")) <= maxPatternBytes && strings.Count(glob, "{") <= maxBraces
	return small && doublestar.ValidatePattern(glob)
}

// A visitor is called for each file and folder of a walk.
type visitor func(place, fs.DirEntry) error

// walk stops at visit's first error, and takes fs.SkipAll for none.
func (w *walker) walk(ctx context.Context, visit visitor) (err error) {
	var rules ignore.Rules
	if !w.ignored {
		if rules, err = rulesAbove(w.start); err != nil {
			return err
		}
	}
	if w.single != nil {
		err = visit(w.start, w.single)
	} else {
		err = w.descend(ctx, w.start, w.depth, rules, visit)
	}
	if errors.Is(err, fs.SkipAll) {
		return nil
	}
	return err
}

func (w *walker) descend(ctx context.Context, dir place, depth int, rules ignore.Rules, visit visitor) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	entries, err := readDir(dir)
	if err != nil && dir == w.start {
		return err
	}
	if err != nil && !filetx.Missing(err) {
		w.unreadable = append(w.unreadable, w.view.show(dir))
	}
	if !w.ignored && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".gitignore" }) {
		if rules, err = withIgnoreFile(rules, dir.absolute(), ".gitignore"); err != nil {
			return err
		}
	}
	for _, entry := range entries {
		p := dir.child(entry.Name())
		passed := w.from != "" && comparePaths(p.path, w.from) < 0
		if passed && !within(w.from, p.path) {
			continue
		}
		ignored := entry.Name() == ".git" || rules.Match(filepath.ToSlash(p.absolute()), entry.IsDir())
		if ignored || w.view.guard.refuses(p, look) != "" {
			continue
		}
		if !utf8.ValidString(entry.Name()) {
			w.unreadable = append(w.unreadable, strconv.Quote(w.view.show(p)))
			continue
		}
		if !passed && w.selects(p) {
			if err := visit(p, entry); err != nil {
				return err
			}
		}
		if entry.IsDir() && depth > 1 {
			if err := w.descend(ctx, p, depth-1, rules, visit); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *walker) selects(p place) bool {
	below := strings.TrimPrefix(p.path, w.start.path+"/")
	return w.glob == "" || doublestar.MatchUnvalidated(plain(w.glob), plain(below))
}

func readDir(dir place) ([]os.DirEntry, error) { return fs.ReadDir(dir.root.FS(), dir.path) }

// comparePaths orders paths name by name, so that a folder's content follows it directly.
func comparePaths(a, b string) int {
	return slices.Compare(strings.Split(a, "/"), strings.Split(b, "/"))
}

func (w *walker) note() string { return noteOn("could not read ", w.unreadable) }

// pageSize applies the default and the cap to a limit.
func pageSize(limit, usual, most int) (int, error) {
	if limit < 0 || limit > most {
		return 0, wicket.Errorf(wicket.Invalid, "limit: must be between 1 and %d", most)
	}
	return cmp.Or(limit, usual), nil
}
