package files

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/filetx"
)

type moveParams struct {
	Path     string `json:"path" alias:"from,source,src,oldPath"`
	To       string `json:"to" alias:"destination,dest,target,newPath" jsonschema:"a new path, or a folder to move it into"`
	IfSHA256 string `json:"ifSha256,omitzero" jsonschema:"go ahead only if the file has this hash"`
}

type moveReply struct {
	Path string `json:"path"`
	To   string `json:"to"`
	Undo int64  `json:"undo"`
}

func (v *view) move(ctx context.Context, p moveParams) (reply moveReply, err error) {
	reply.Undo, err = v.commit(ctx, func() ([]filetx.Change, error) {
		m, err := v.planMove(v.roots[0], p.Path, p.To)
		if err != nil {
			return nil, err
		}
		if err := (target{p.Path, p.IfSHA256}).check(m.removed[0].Old); err != nil {
			return nil, err
		}
		if m.taken {
			return nil, wicket.Errorf(wicket.Conflict, "nothing was moved, since %s exists", v.show(m.to)).
				WithHint("delete it first, or choose another name")
		}
		reply.Path = v.show(m.from)
		reply.To = v.show(m.to)
		return m.changes(), nil
	})
	return reply, err
}

// A relocation is a move as one commit: all that is at and below from is created at to, and removed.
type relocation struct {
	from, to place
	taken    bool // something is at to already
	// The first of each is for from or to itself.
	created, removed []filetx.Change
}

// changes creates before it removes, so that a reader never misses a file in both places.
func (m *relocation) changes() []filetx.Change { return append(m.created, m.removed...) }

// planMove asks the guard about every path on both sides, so that a new name neither frees nor plants anything.
func (v *view) planMove(base *root, name, newName string) (*relocation, error) {
	from, err := v.resolveIn(base, name, remove)
	if err != nil {
		return nil, err
	}
	m := &relocation{from: from}
	if m.removed, err = v.planRemoval(from, true); err != nil {
		return nil, err
	}
	if m.to, err = v.destination(base, from, m.removed[0].Old.Mode, newName); err != nil {
		return nil, err
	}
	_, err = m.to.root.Lstat(m.to.path)
	if err != nil && !filetx.Missing(err) {
		return nil, err
	}
	m.taken = err == nil
	for _, gone := range m.removed {
		to := m.to.child(strings.TrimPrefix(gone.Path, from.path))
		if reason := v.guard.refuses(to, remove); reason != "" {
			return nil, wicket.Errorf(wicket.Refused, "nothing was moved, since %s %s", v.show(to), reason)
		}
		moved, err := gone.Old.Moved(from.root.Root, gone.Path)
		if err != nil {
			return nil, err
		}
		m.created = append(m.created, to.change(nil, moved))
	}
	return m, nil
}

// destination reads a new name as mv does: into a folder that exists, the file or folder keeps its own name.
func (v *view) destination(base *root, from place, kind fs.FileMode, name string) (place, error) {
	if name == "" {
		return place{}, wicket.Errorf(wicket.Invalid, "to: must not be empty")
	}
	folder, err := v.resolveIn(base, name, look)
	if err == nil && folder != from {
		if isOneFile(from, folder) {
			return place{}, wicket.Errorf(wicket.Invalid, "this disk takes %s and %s for one name", v.show(from), name).
				WithHint("move it to a third name first")
		}
		info, err := folder.root.Lstat(folder.path)
		if (err == nil && info.IsDir()) || (!kind.IsDir() && strings.HasSuffix(name, "/")) {
			name += "/" + path.Base(from.path)
		}
	}
	to, err := v.resolveIn(base, name, remove)
	if err == nil && to == from { // only its spelling is to change
		given, _ := pathOf(base, name)
		to, err = v.resolveRecorded(from.root, path.Join(path.Dir(from.path), filepath.Base(given)), remove)
	}
	newName := path.Base(to.path)
	switch {
	case err != nil:
		return to, err
	case to == from, within(fold(filepath.Dir(to.absolute())), fold(from.absolute())):
		return to, wicket.Errorf(wicket.Invalid, "%s cannot move to or into itself", v.show(from))
	case kind.Type() == fs.ModeSymlink && strings.HasPrefix(newName, ".") && newName != path.Base(from.path):
		// As .vscode, say, it would make settings of files that are open to writes under their own names.
		return to, wicket.Errorf(wicket.Refused, "a link cannot take a name that starts with a dot")
	}
	return to, nil
}

// isOneFile reports whether two places are spellings of one name, as on a disk that ignores letter case.
func isOneFile(a, b place) bool {
	if fold(a.absolute()) != fold(b.absolute()) {
		return false
	}
	first, errFirst := a.root.Lstat(a.path)
	second, errSecond := b.root.Lstat(b.path)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}
