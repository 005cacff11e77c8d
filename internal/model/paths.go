package model

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/model/folder"
	"wicket.example/wicket/internal/model/graph"
)

// FileAccess is what the files domain decides about the paths that an agent names.
// The zero value leaves an agent all of the model's folder, and nothing else.
type FileAccess struct {
	// Roots are folders beside the model's whose files an agent may have read.
	Roots []string
	// MayUseRoots reports whether the caller could read files itself, without being asked.
	MayUseRoots func(context.Context) bool
	// Admit refuses absolute paths, in the roots or the model's folder, that are denied or guarded.
	Admit func(call *wicket.Call, modelDir string, paths []string) error
}

// absolute returns the path that an agent's stands for, with its links as they are.
func (e *engine) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(e.Dir, path)
}

// locate returns the real place of a caller's path, if that is inside the
// model's folder or one of the others.
func (e *engine) locate(path string, others []string) (string, error) {
	if e.Terminal {
		return filepath.Abs(path)
	}
	place := resolved(e.absolute(path))
	holdsPlace := func(root string) bool { return inside(resolved(root), place) != "" }
	if holdsPlace(e.Dir) || slices.ContainsFunc(others, holdsPlace) {
		return place, nil
	}
	hint := "use a path inside it"
	if others != nil {
		hint += " or inside the config's files.roots"
	}
	return "", wicket.Errorf(wicket.Refused, "%.200q is outside the model's folder", path).
		WithHint("%s, or ask the user to run `wicket model` in a terminal", hint)
}

// locateToRead is like locate, and takes in the roots for a caller who may use them.
func (e *engine) locateToRead(ctx context.Context, path string) (string, error) {
	place, err := e.locate(path, e.Files.Roots)
	if err != nil || e.Terminal || inside(resolved(e.Dir), place) != "" || e.Files.MayUseRoots(ctx) {
		return place, err
	}
	return "", wicket.Errorf(wicket.Refused, "to read %.200q is the work of files/get, which cannot run here", path).
		WithHint("use a path inside the model's folder, or ask the user to run `wicket model` in a terminal")
}

// admit refuses to read, for an agent, what the files domain would not.
func (e *engine) admit(call *wicket.Call, paths ...string) error {
	if e.Terminal || e.Files.Admit == nil {
		return nil
	}
	return e.Files.Admit(call, e.Dir, paths)
}

// resolved follows the links in as much of a path as exists.
func resolved(path string) string {
	path = filepath.Clean(path)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolved(parent), filepath.Base(path))
	}
	return path
}

// inside returns path from root, with slashes, or "" if it lies outside.
func inside(root, path string) string {
	if rel, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel)
	}
	return ""
}

// Open implements [pack.Host].
func (e *engine) Open(ctx context.Context, call *wicket.Call, path string) (*os.File, error) {
	place, err := e.locateToRead(ctx, path)
	if err != nil {
		return nil, err
	}
	if err := e.admit(call, e.absolute(path)); err != nil {
		return nil, err
	}
	info, err := os.Stat(place)
	switch {
	case err == nil && info.IsDir():
		return nil, wicket.Errorf(wicket.Invalid, "%.200q is a folder", path).WithHint("name each file in it")
	case err != nil || !info.Mode().IsRegular():
		return nil, wicket.Errorf(wicket.NotFound, "there is no file %.200q", path)
	}
	return os.Open(place)
}

// Other implements [pack.Host].
func (e *engine) Other(ctx context.Context, call *wicket.Call, folderOrRevision string) (*graph.Model, error) {
	own, c, err := e.open()
	if err != nil {
		return nil, err
	}
	place, err := e.locateToRead(ctx, folderOrRevision)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(place); err != nil || !info.IsDir() {
		return own.AtRevision(ctx, folderOrRevision)
	}
	named := e.absolute(folderOrRevision)
	if err := e.admit(call, named); err != nil {
		return nil, err
	}
	other := folder.New(place, c, e.pack.Code)
	other.Admit = func(files []string) error {
		paths := make([]string, len(files))
		for i, file := range files {
			paths[i] = filepath.Join(named, file)
		}
		if e.admit(call, paths...) != nil {
			// The guard's own words would name a file that the caller is not to know of.
			return wicket.Errorf(wicket.Refused, "%.200q holds a file that may not be read here", folderOrRevision).
				WithHint("ask the user to run `wicket model` in a terminal")
		}
		return nil
	}
	return other.Load(ctx)
}
