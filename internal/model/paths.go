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

// locate returns the real place of a caller's path, if that is inside the
// model's folder or one of the others.
func (e *engine) locate(path string, others []string) (string, error) {
	if e.Terminal {
		return filepath.Abs(path)
	}
	place := path
	if !filepath.IsAbs(place) {
		place = filepath.Join(e.Dir, place)
	}
	place = resolved(place)
	if slices.ContainsFunc(others, func(root string) bool { return inside(resolved(root), place) != "" }) || inside(resolved(e.Dir), place) != "" {
		return place, nil
	}
	hint := "use a path inside it"
	if others != nil {
		hint += " or inside the config's files.roots"
	}
	return "", wicket.Errorf(wicket.Refused, "%.200q is outside the model's folder", path).WithHint("%s, or ask the user to run `wicket model` in a terminal", hint)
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
func (e *engine) Open(path string) (*os.File, error) {
	place, err := e.locate(path, e.Roots)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(place); err == nil && info.IsDir() {
		return nil, wicket.Errorf(wicket.Invalid, "%.200q is a folder", path).WithHint("name each file in it")
	} else if err != nil || !info.Mode().IsRegular() {
		return nil, wicket.Errorf(wicket.NotFound, "there is no file %.200q", path)
	}
	return os.Open(place)
}

// Other implements [pack.Host].
func (e *engine) Other(ctx context.Context, folderOrRevision string) (*graph.Model, error) {
	own, c, err := e.open()
	if err != nil {
		return nil, err
	}
	place, refused := e.locate(folderOrRevision, e.Roots)
	if refused != nil {
		return nil, refused
	}
	if info, err := os.Stat(place); err == nil && info.IsDir() {
		return folder.New(place, c, e.pack.Code()).Load(ctx)
	}
	return own.AtRevision(ctx, folderOrRevision)
}
