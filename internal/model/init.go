package model

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/model/contract"
	"wicket.example/wicket/internal/model/pack"
	"wicket.example/wicket/internal/storage/filetx"
)

func (e *engine) init(ctx context.Context, _ *wicket.Call, _ struct{}) (*Written, error) {
	m, err := e.Model(ctx)
	if err != nil {
		return nil, err
	}
	if elements := m.Elements(); elements != nil {
		return nil, wicket.Errorf(wicket.Conflict, "%s holds a model already, of %s",
			e.Dir, clip.Count(len(elements), "element")).
			WithHint("choose another folder with --dir")
	}
	files := pack.Files{}
	err = fs.WalkDir(e.pack.Files, contract.StarterFolder, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[strings.TrimPrefix(name, contract.StarterFolder+"/")], err = fs.ReadFile(e.pack.Files, name)
		}
		return err
	})
	if err != nil && !filetx.Missing(err) {
		return nil, err
	}
	return written(e.Dir, files), e.commitTo(ctx, e.Dir, func(root *os.Root) (changes []filetx.Change, _ error) {
		for name, data := range files {
			if _, err := root.Lstat(name); err == nil {
				return nil, wicket.Errorf(wicket.Conflict, "%s exists already", filepath.Join(e.Dir, name)).
					WithHint("choose another folder with --dir")
			}
			changes = append(changes, filetx.Change{Root: e.Dir, Path: name, New: filetx.File(data)})
		}
		return changes, nil
	})
}
