package embed

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"wicket.example/wicket/internal/search/embed/bert"
	"wicket.example/wicket/internal/search/embed/hub"
)

// Pull installs a model from a folder or, failing that, from the hub, where a
// name with no owner is one of sentence-transformers.
func (f *Folder) Pull(ctx context.Context, client *hub.Client, model string) (Installed, error) {
	if info, err := os.Stat(model); err == nil && info.IsDir() {
		dir, err := filepath.Abs(model)
		if err != nil {
			return Installed{}, err
		}
		return f.Install(ctx, folderName(dir), dir)
	}
	repo := model
	if !strings.Contains(repo, "/") {
		repo = "sentence-transformers/" + repo
	}
	if !hub.IsName(repo) {
		return Installed{}, fmt.Errorf("%q is neither a folder nor a model's name, such as %s", model, DefaultModel)
	}
	snapshot, err := client.Open(ctx, repo, bert.ConfigFile)
	if err != nil {
		return Installed{}, err
	}
	for _, file := range []string{bert.ConfigFile, bert.TokenizerFile, bert.PoolingFile, PromptsFile} {
		err := snapshot.Fetch(ctx, file)
		optional := file == bert.PoolingFile || file == PromptsFile
		if err != nil && (!optional || !errors.Is(err, fs.ErrNotExist)) {
			return Installed{}, err
		}
	}
	if err := bert.Check(snapshot.Dir); err != nil {
		return Installed{}, err
	}
	if err := snapshot.Fetch(ctx, bert.WeightsFile); err != nil {
		return Installed{}, err
	}
	return f.Install(ctx, repo, snapshot.Dir)
}

// folderName returns the name of the model in a folder, which may be a snapshot in the hub's cache.
func folderName(dir string) string {
	if name, ok := strings.CutPrefix(filepath.Base(filepath.Dir(filepath.Dir(dir))), "models--"); ok {
		return strings.Replace(name, "--", "/", 1)
	}
	return filepath.Base(dir)
}
