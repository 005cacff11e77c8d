package files

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/search/words"
	"wicket.example/wicket/internal/storage/filetx"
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

// newView returns a view that has no roots yet.
func (d *domain) newView(call *wicket.Call) *view {
	return &view{domain: d, call: call, folders: map[string]string{}, spellings: map[string]map[string][]string{}}
}

func (d *domain) open(call *wicket.Call) (*view, error) {
	v := d.newView(call)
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
		entries, err := readDir(parent)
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

// existing is like [view.file] for a file that must exist.
func (v *view) existing(at place) (*filetx.Content, error) {
	content, err := v.file(at)
	if content == nil && err == nil {
		err = v.notFound(at)
	}
	return content, err
}
