package model

import (
	"bytes"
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
		isModelFile := func(name string) bool { return contract.IsModelFile(path.Join(rel, name)) }
		if hidden || slices.ContainsFunc(slices.Collect(maps.Keys(files)), isModelFile) {
			return "", wicket.Errorf(wicket.Refused,
				"generated files can neither go into a hidden folder nor become part of the model").
				WithHint("choose another folder")
		}
	}
	return folder, e.commitTo(ctx, folder, func(root *os.Root) ([]filetx.Change, error) {
		index, err := filetx.Read(root, manifestName)
		if err != nil {
			return nil, err
		}
		known := manifest{Version: 1}
		if index != nil && json.Unmarshal(index.Data, &known) != nil {
			return nil, wicket.Errorf(wicket.Conflict, "%s is damaged", filepath.Join(folder, manifestName)).
				WithHint("empty that folder, or choose another")
		}
		changes, sums, err := known.overwrite(root, folder, files)
		if err != nil {
			return nil, err
		}
		if isBuild {
			changes = append(changes, known.prune(root, folder, files)...)
			known.Built = merged(known.Built, sums)
		} else {
			known.Other = merged(known.Other, sums)
		}
		data, err := json.Marshal(known, json.Deterministic(true), jsontext.WithIndent(" "))
		return append(changes, filetx.Change{Root: folder, Path: manifestName, Old: index, New: filetx.File(data)}), err
	})
}

func merged(old, now map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, old)
	maps.Copy(all, now)
	return all
}

// made reports whether a file is as it was generated, but for the line ends that git may give it.
func (m manifest) made(name string, file *filetx.Content) bool {
	is := func(sum string) bool { return sum == m.Built[name] || sum == m.Other[name] }
	return is(file.Sum()) || is(filetx.File(bytes.ReplaceAll(file.Data, []byte("\r\n"), []byte("\n"))).Sum())
}

// overwrite returns the changes that store files, and their sums.
func (m manifest) overwrite(
	root *os.Root, folder string, files pack.Files,
) (changes []filetx.Change, sums map[string]string, err error) {
	sums = map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		c := filetx.Change{Root: folder, Path: name, New: filetx.File(files[name])}
		c.Old, err = filetx.Read(root, name)
		sums[name] = c.New.Sum()
		switch {
		case err != nil:
			return nil, nil, wicket.Errorf(wicket.Conflict, "%v", err).
				WithHint("remove it from %s, or choose another folder", folder)
		case c.Old.Equal(c.New):
		case c.Old != nil && !m.made(name, c.Old):
			return nil, nil, wicket.Errorf(wicket.Conflict, "%s was not generated, or has been edited since",
				filepath.Join(folder, name)).
				WithHint("move or remove it, or choose another folder")
		default:
			changes = append(changes, c)
		}
	}
	return changes, sums, nil
}

// prune forgets what the last build made and this one does not, and returns the changes
// that remove it. A subfolder that this build has no part in is left as it is.
func (m manifest) prune(root *os.Root, folder string, files pack.Files) (changes []filetx.Change) {
	part := func(name string) string { return name[:strings.IndexByte(name, '/')+1] }
	parts := map[string]bool{}
	for name := range files {
		parts[part(name)] = true
	}
	for name := range m.Built {
		if _, again := files[name]; again || !parts[part(name)] {
			continue
		}
		if old, _ := filetx.Read(root, name); old != nil && m.Other[name] == "" && m.made(name, old) {
			changes = append(changes, filetx.Change{Root: folder, Path: name, Old: old})
		}
		delete(m.Built, name)
	}
	return changes
}

// commitTo makes a folder, and there makes all the changes that plan returns or none.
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
