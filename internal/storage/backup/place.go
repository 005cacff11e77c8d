package backup

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"wicket.example/wicket/internal/storage/private"
)

// A place is a scratch database or a private folder, by its path from the data folder.
type place string

func (p place) matches(glob string) bool {
	matched, _ := path.Match(glob, string(p))
	return matched && !strings.Contains(string(p), `\`)
}

func (p place) isDatabase() bool { return p.matches(private.Databases) }

func (p place) isFolder() bool { return p.matches(private.Folders) }

func (p place) in(dir string) string { return filepath.Join(dir, string(p)) }

func placesOf(workspaces ...string) (places []place) {
	for _, workspace := range workspaces {
		places = append(places, place(private.Folder(workspace)), place(private.Database(workspace)))
	}
	return places
}

// placesIn lists the places of a workspace, or with "" of all, that exist.
func placesIn(dir, workspace string) (places []place, err error) {
	for _, glob := range []string{private.Folders, private.Databases} {
		entries, err := os.ReadDir(filepath.Join(dir, path.Dir(glob)))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, entry := range entries {
			p := place(path.Join(path.Dir(glob), entry.Name()))
			if p.matches(glob) && (workspace == "" || slices.Contains(placesOf(workspace), p)) {
				places = append(places, p)
			}
		}
	}
	return places, nil
}
