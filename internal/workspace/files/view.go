package files

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/search/words"
	"wicket.example/wicket/internal/storage/filetx"
	"wicket.example/wicket/internal/storage/tilde"
)

// A view is one call's access to the disk.
type view struct {
	*domain
	call         *wicket.Call
	roots        []*root // relative paths start at the first
	private      bool    // the root is the workspace's own folder
	undoing      bool    // the call takes a change back, which an undo with no id then passes over
	hidesContent bool    // get is held back, so no reply may hold what is in a file
	guard        *guard
	folders      map[string]string // folders whose links are already resolved
	// spellings holds, by folder, what namesIn has read.
	spellings map[string]map[string][]string
}

type root struct {
	*os.Root
	given string // as the config has it; Name has links resolved
}

// A place is a path inside a root, with no link on the way to it.
type place struct {
	root *root
	path string // with slashes; "." is the root itself
}

func (p place) absolute() string { return filepath.Join(p.root.Name(), p.path) }

func (p place) child(name string) place { return place{p.root, path.Join(p.path, name)} }

func (p place) change(old, now *filetx.Content) filetx.Change {
	return filetx.Change{Root: p.root.Name(), Path: p.path, Old: old, New: now}
}

func (d *domain) open(call *wicket.Call) (*view, error) {
	v := &view{domain: d, call: call, folders: map[string]string{}, spellings: map[string]map[string][]string{}}
	dirs, err := v.rootNames()
	if err != nil {
		return nil, err
	}
	for _, dir := range dirs {
		opened, err := os.OpenRoot(v.real(dir))
		if err != nil {
			v.close()
			return nil, wicket.Errorf(wicket.Unavailable, "cannot use the root: %v", err).
				WithHint(`check "files.roots" in the config`)
		}
		v.roots = append(v.roots, &root{opened, dir})
	}
	v.guard = v.newGuard()
	return v, nil
}

func (v *view) close() {
	for _, r := range v.roots {
		_ = r.Close()
	}
}

// maxLinks bounds a chain of links. What is left of a loop fails when it is opened.
const maxLinks = 40

// real resolves the links in an absolute path, of which the end need not exist.
func (v *view) real(name string) string {
	for range maxLinks {
		name = v.realParent(name)
		info, err := os.Lstat(name)
		if err != nil {
			break
		}
		if info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) == 0 {
			return longName(name)
		}
		target, err := os.Readlink(name)
		if err != nil {
			break
		}
		if resolved, err := filepath.EvalSymlinks(name); err == nil {
			return resolved
		}
		name = filepath.Join(filepath.Dir(name), target)
		if filepath.IsAbs(target) {
			name = filepath.Clean(target)
		}
	}
	return name
}

// realParent is like real, but leaves a link in the last place.
func (v *view) realParent(name string) string {
	parent := filepath.Dir(name)
	if parent == name {
		return name
	}
	if _, known := v.folders[parent]; !known {
		v.folders[parent] = parent // ends a loop of links
		v.folders[parent] = v.real(parent)
	}
	return filepath.Join(v.folders[parent], filepath.Base(name))
}

// longName spells out a short name such as GIT~1, which Windows keeps beside the real one.
func longName(name string) string {
	if strings.Contains(filepath.Base(name), "~") {
		if long, err := filepath.EvalSymlinks(name); err == nil {
			return long
		}
	}
	return name
}

// An access is what a call means to do with a path.
type access int

const (
	look   access = iota // see that it is there
	read                 // see what it holds
	write                // change it, through a link if it is one
	remove               // change the name itself
)

// Every step into a folder is checked from the root, so a path's cost is the square of its depth.
const maxPathBytes, maxPathDepth = 4096, 128

// resolve finds the place that name stands for, relative to the first root.
func (v *view) resolve(name string, need access) (place, error) {
	return v.resolveIn(v.roots[0], name, need)
}

// resolveIn finds the place that a caller means, who may have typed a name that only looks like the disk's.
func (v *view) resolveIn(base *root, name string, need access) (place, error) {
	given, err := pathOf(base, name)
	if err != nil {
		return place{}, err
	}
	given, lookalikes := v.respell(given)
	p, err := v.admit(base, name, given, need)
	if err == nil && lookalikes != nil {
		err = wicket.Errorf(wicket.Conflict, "%s could mean several names that look alike: %s", name, some(lookalikes)).
			WithHint("spell one exactly")
	}
	return p, err
}

// resolveRecorded finds a path that a manifest or an undo record holds, which is spelled exactly.
func (v *view) resolveRecorded(base *root, name string, need access) (place, error) {
	return v.admit(base, name, filepath.Join(base.Name(), name), need)
}

// pathOf returns the absolute path that a caller's name stands for.
func pathOf(base *root, name string) (string, error) {
	if len(name) > maxPathBytes || strings.ContainsRune(name, 0) {
		return "", wicket.Errorf(wicket.Invalid, "a path has at most %d bytes, and no NUL", maxPathBytes)
	}
	given := absolute(base, name)
	if strings.Count(strings.ReplaceAll(given, `\`, "/"), "/") > maxPathDepth {
		return "", wicket.Errorf(wicket.Invalid, "a path is at most %d folders deep", maxPathDepth)
	}
	if _, err := os.Lstat(given); strings.Contains(name, `\`) && err != nil {
		given = absolute(base, strings.ReplaceAll(name, `\`, "/"))
	}
	return given, nil
}

// admit checks both an absolute path and where its links lead. Its errors call the path by name.
func (v *view) admit(base *root, name, given string, need access) (place, error) {
	resolved := longName(v.realParent(given))
	if need != remove {
		resolved = v.real(given)
	}
	p, inside := v.locate(base, resolved)
	if !inside {
		return p, wicket.Errorf(wicket.Refused, "%s is outside the root, or leads out of it", name).
			WithHint("%s", v.describeRoots())
	}
	reason := v.guard.refuses(p, need)
	if named, inside := v.locate(base, given); reason == "" && inside && named != p {
		reason = v.guard.refuses(named, need)
	}
	if reason != "" {
		return p, wicket.Errorf(wicket.Refused, "%s %s", name, reason)
	}
	return p, nil
}

func absolute(base *root, name string) string {
	if name != "~" { // which may be a file's name
		name = tilde.Expand(name)
	}
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(base.Name(), name)
}

// locate finds the root that holds an absolute path.
func (v *view) locate(preferred *root, name string) (place, bool) {
	for _, r := range append([]*root{preferred}, v.roots...) {
		for _, dir := range []string{r.Name(), r.given} {
			if rel, err := filepath.Rel(dir, name); err == nil && filepath.IsLocal(rel) {
				return place{r, filepath.ToSlash(rel)}, true
			}
		}
	}
	return place{}, false
}

// rootNamed returns the root that a stored record names, if it still is one.
func (v *view) rootNamed(dir string) (*root, error) {
	for _, r := range v.roots {
		if r.Name() == dir {
			return r, nil
		}
	}
	return nil, wicket.Errorf(wicket.Refused, "that belongs to a folder which is not a root here").
		WithHint("%s", v.describeRoots())
}

// refuseHidden refuses a stored record's path that this view may not know of, and does not name it.
// The record may be from a chat with another config.
func (v *view) refuseHidden(p place) error {
	if v.guard.refuses(p, look) != "" {
		return wicket.Errorf(wicket.Refused, "that holds a file which is out of reach here")
	}
	return nil
}

// show returns the name by which the caller can reach p.
func (v *view) show(p place) string {
	if p.root == v.roots[0] {
		return p.path
	}
	return filepath.ToSlash(p.absolute())
}

func (v *view) describeRoots() string {
	text := "the root is " + v.roots[0].given
	if v.private {
		text += `, a private folder; the user can name others as "files.roots" in the config`
	}
	for _, r := range v.roots[1:] {
		text += "; use absolute paths for " + r.given
	}
	return text
}

// file returns the content of the regular file at p, or nil if nothing is there.
func (v *view) file(p place) (*filetx.Content, error) {
	content, err := filetx.Read(p.root.Root, p.path)
	switch {
	case err != nil || content == nil || content.Mode.IsRegular():
		return content, err
	case content.Mode.IsDir():
		return nil, wicket.Errorf(wicket.Invalid, "%s is a folder", v.show(p))
	}
	return nil, wicket.Errorf(wicket.Refused, "%s is a link that leads nowhere", v.show(p))
}

// notFound suggests names from the nearest folder that exists.
func (v *view) notFound(p place) error {
	failure := wicket.Errorf(wicket.NotFound, "%s does not exist", v.show(p)).
		WithHint("%s; list with a glob finds files by name", v.describeRoots())
	for missing := p.path; missing != "."; missing = path.Dir(missing) {
		parent := place{p.root, path.Dir(missing)}
		entries, err := fs.ReadDir(p.root.FS(), parent.path)
		if err != nil {
			continue
		}
		var names []string
		for _, entry := range entries {
			if v.guard.refuses(parent.child(entry.Name()), look) == "" {
				names = append(names, entry.Name())
			}
		}
		near := words.Near(path.Base(missing), names, 3)
		for i, name := range near {
			near[i] = v.show(parent.child(name))
		}
		if len(near) > 0 {
			failure.Hint = "did you mean " + strings.Join(near, " or ") + "?"
		}
		break
	}
	return failure
}

// readable returns the file that name stands for, which must be there.
func (v *view) readable(name string) (place, *filetx.Content, error) {
	at, err := v.resolve(name, read)
	if err != nil {
		return at, nil, err
	}
	content, err := v.file(at)
	if content == nil && err == nil {
		err = v.notFound(at)
	}
	return at, content, err
}
