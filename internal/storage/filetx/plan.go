package filetx

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// A planner works out the steps of one commit.
type planner struct {
	roots roots
	// changes are those that change something, and those that make their missing folders.
	changes  []Change
	byPlace  map[place]Change
	exists   map[place]bool   // the folders that were found on the disk
	implicit map[place]bool   // the folders that are made only to hold something
	tempDirs map[place]string // for each change, the nearest folder above it that exists
}

func (c Change) place() place { return place{c.Root, c.Path} }

// plan drops what changes nothing, adds missing folders and puts the steps in order.
func (tx *Tx) plan(changes []Change) (*record, error) {
	p := &planner{
		roots:    tx.roots,
		byPlace:  map[place]Change{},
		exists:   map[place]bool{},
		implicit: map[place]bool{},
		tempDirs: map[place]string{},
	}
	for _, c := range changes {
		_, twice := p.byPlace[c.place()]
		switch {
		case !filepath.IsAbs(c.Root) || !fs.ValidPath(c.Path) || c.Path == ".":
			return nil, fmt.Errorf("%q is not a path inside the folder %q", c.Path, c.Root)
		case twice:
			return nil, fmt.Errorf("%s is changed twice", c.Path)
		case c.Old != nil && c.New != nil && c.Old.isFolder() != c.New.isFolder():
			return nil, &ConflictError{[]string{c.Path}}
		}
		p.byPlace[c.place()] = c
	}
	for _, c := range changes {
		if err := p.add(c); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(p.changes, func(a, b Change) int { return cmp.Compare(rank(a), rank(b)) })
	tx.changes = p.changes
	return p.record()
}

// add plans a change and, if it makes something new, the folders that are missing above it.
func (p *planner) add(c Change) error {
	if c.Old.Equal(c.New) {
		return nil
	}
	p.changes = append(p.changes, c)
	root, err := p.roots.get(c.Root)
	if err != nil {
		return err
	}
	parent := c.place().parent()
	for ; c.Old == nil && !p.exists[parent]; parent = parent.parent() {
		other, known := p.byPlace[parent]
		if known && other.Old == nil && other.New.isFolder() {
			continue
		}
		info, err := root.Stat(parent.path)
		if err == nil && info.IsDir() {
			p.exists[parent] = true
			break
		}
		if err != nil && !Missing(err) {
			return err
		}
		if err == nil || known {
			return &fs.PathError{Op: "create", Path: c.Path, Err: ErrParent}
		}
		folder := Change{Root: c.Root, Path: parent.path, New: &Content{Mode: fs.ModeDir}}
		p.byPlace[parent] = folder
		p.implicit[parent] = true
		p.changes = append(p.changes, folder)
	}
	p.tempDirs[c.place()] = parent.path
	return nil
}

// record returns the journal's record of the changes.
func (p *planner) record() (*record, error) {
	// The old contents are hashed in the background, while the loop below hashes the new ones.
	var hashing sync.WaitGroup
	defer hashing.Wait()
	hashing.Go(func() {
		for _, c := range p.changes {
			c.Old.Sum()
		}
	})
	r := &record{Version: recordVersion}
	id := strings.ToLower(rand.Text()[:10])
	for i, c := range p.changes {
		step := stepOf(c)
		step.Implicit = p.implicit[c.place()]
		hasAccess := c.Old != nil && c.Old.Mode.Type() != fs.ModeSymlink
		if hasAccess && (c.New == nil || c.New.Mode.Type() != c.Old.Mode.Type()) {
			access, err := readAccess(p.roots[c.Root], c.Path)
			if err != nil && !Missing(err) {
				return nil, err
			}
			step.Access = access
		}
		r.Steps = append(r.Steps, step)
		r.Temps = append(r.Temps, path.Join(p.tempDirs[c.place()], fmt.Sprintf("%s%s-%d", TempPrefix, id, i)))
	}
	return r, nil
}

// ErrParent means that a new path lies below a file.
var ErrParent = errors.New("a file is in the place of its folder")

// rank puts new folders first, outermost first, and removed ones last, innermost first.
func rank(c Change) int {
	const far = 1 << 30
	switch {
	case c.New.isFolder():
		return len(c.Path) - far
	case c.Old.isFolder():
		return far - len(c.Path)
	}
	return 0
}
