package model

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/model/contract"
	"wicket.example/wicket/internal/model/pack"
	"wicket.example/wicket/internal/storage/filetx"
)

// manifestName is the file that lists what was generated into a folder.
const manifestName = ".wicket-build.json"

type manifest struct {
	Version int `json:"version"`
	// Built holds the sums of the last build's files, and Other those of the packs' commands.
	Built map[string]string `json:"built"`
	Other map[string]string `json:"other"`
}

// Write implements [pack.Host].
func (e *engine) Write(ctx context.Context, folder string, files pack.Files) (string, error) {
	return e.write(ctx, folder, files, false)
}

// write stores generated files. A build also removes those of the last build
// that it no longer makes, unless they were edited.
func (e *engine) write(ctx context.Context, folder string, files pack.Files, isBuild bool) (string, error) {
	folder, err := e.locate(cmp.Or(folder, filepath.Join(e.Dir, "build")), nil)
	if err != nil {
		return "", err
	}
	if rel := inside(resolved(e.Dir), resolved(folder)); rel != "" {
		hidden := rel != "." && !e.Terminal && slices.ContainsFunc(strings.Split(rel, "/"), contract.IsSkipped)
		if hidden || slices.ContainsFunc(slices.Collect(maps.Keys(files)), func(name string) bool { return contract.IsModelFile(path.Join(rel, name)) }) {
			return "", wicket.Errorf(wicket.Refused, "generated files can neither go into a hidden folder nor become part of the model").WithHint("choose another folder")
		}
	}
	return folder, e.commitTo(ctx, folder, func(root *os.Root) ([]filetx.Change, error) {
		index, err := filetx.Read(root, manifestName)
		if err != nil {
			return nil, err
		}
		known := manifest{Built: map[string]string{}, Other: map[string]string{}}
		if index != nil && json.Unmarshal(index.Data, &known) != nil {
			return nil, wicket.Errorf(wicket.Conflict, "%s is damaged", filepath.Join(folder, manifestName)).WithHint("empty that folder, or choose another")
		}
		now := manifest{1, map[string]string{}, map[string]string{}}
		maps.Copy(now.Other, known.Other)
		sums := now.Built
		if !isBuild {
			maps.Copy(now.Built, known.Built)
			sums = now.Other
		}
		var changes []filetx.Change
		for _, name := range slices.Sorted(maps.Keys(files)) {
			c := filetx.Change{Root: folder, Path: name, New: filetx.File(files[name])}
			if c.Old, err = filetx.Read(root, name); err != nil {
				return nil, err
			}
			if sums[name] = c.New.Sum(); c.Old.Equal(c.New) {
				continue
			}
			if c.Old != nil && known.Built[name] == "" && known.Other[name] == "" {
				return nil, wicket.Errorf(wicket.Conflict, "%s exists, and was not generated", filepath.Join(folder, name)).WithHint("move it, or choose another folder")
			}
			changes = append(changes, c)
		}
		for name, sum := range known.Built {
			if old, _ := filetx.Read(root, name); now.Built[name] == "" && now.Other[name] == "" && old != nil && old.Sum() == sum {
				changes = append(changes, filetx.Change{Root: folder, Path: name, Old: old})
			}
		}
		data, err := json.Marshal(now, json.Deterministic(true), jsontext.WithIndent(" "))
		return append(changes, filetx.Change{Root: folder, Path: manifestName, Old: index, New: filetx.File(data)}), err
	})
}

func (e *engine) commitTo(ctx context.Context, folder string, plan func(*os.Root) ([]filetx.Change, error)) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return wicket.Errorf(wicket.Unavailable, "%v", err)
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	return e.Journal.Commit(ctx, func() ([]filetx.Change, error) { return plan(root) })
}
