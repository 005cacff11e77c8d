package config

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/config/clients"
	"wicket.example/wicket/internal/config/document"
	"wicket.example/wicket/internal/storage/filetx"
)

const historyVersion = 1

// A history lists the installations into one file that have not been undone.
type history struct {
	Version int    `json:"version"`
	Path    string `json:"path"`
	Steps   []step `json:"steps"`

	dir string
	old *filetx.Content
}

// A step is one installation.
type step struct {
	Backup  string     `json:"backup,omitzero"` // in the history's folder; none if the file was new
	Written string     `json:"written"`         // the SHA-256 of what was written
	Key     string     `json:"key,omitzero"`    // of the entry that was added
	Removed [][]string `json:"removed,omitzero"`
	// Beside are the other files that got permissions for Wicket's tools. Each has a history of its own.
	Beside []string `json:"beside,omitzero"`
}

func readHistory(dataDir string, client clients.Client, path string) (*history, error) {
	key := sha256.Sum256([]byte(path))
	dir := filepath.Join(dataDir, "installs", fmt.Sprintf("%s-%x", client, key[:4]))
	h := &history{Version: historyVersion, Path: path, dir: dir}
	h.old = contentOf(h.file())
	if h.old == nil {
		return h, nil
	}
	if err := json.Unmarshal(h.old.Data, h); err != nil || h.Version > historyVersion {
		return nil, fmt.Errorf("%s is damaged, or from a newer Wicket; the backups are beside it", h.file())
	}
	return h, nil
}

func (h *history) file() string { return filepath.Join(h.dir, "history.json") }

func (h *history) change() filetx.Change {
	data, _ := json.Marshal(h, jsontext.AllowInvalidUTF8(true)) // nothing else can fail
	return changeOf(h.file(), h.old, private(data))
}

// Save writes the edits and their backups. It returns the backup of the file of servers, if there was one.
func (in *Installation) Save(ctx context.Context, dataDir string) (backup string, err error) {
	first := step{Key: in.key, Removed: in.removed}
	var changes []filetx.Change
	for _, other := range in.beside {
		made, _, err := other.recorded(dataDir, in.client, step{})
		if err != nil {
			return "", err
		}
		first.Beside = append(first.Beside, other.path)
		changes = append(changes, made...)
	}
	made, backup, err := in.recorded(dataDir, in.client, first)
	if err != nil {
		return "", err
	}
	return backup, commit(ctx, dataDir, append(changes, made...)...)
}

// recorded returns the changes that write a file, its backup and its history, and the backup's path.
func (r *rewrite) recorded(dataDir string, client clients.Client, s step) ([]filetx.Change, string, error) {
	h, err := readHistory(dataDir, client, r.path)
	if err != nil {
		return nil, "", err
	}
	change := r.change()
	changes := []filetx.Change{change}
	s.Written = change.New.Sum()
	var backup string
	if r.old != nil {
		s.Backup = time.Now().UTC().Format("20060102T150405.000000") + "-" + filepath.Base(r.path)
		backup = filepath.Join(h.dir, s.Backup)
		changes = append(changes, changeOf(backup, nil, private(r.old.Data)))
	}
	h.Steps = append(h.Steps, s)
	return append(changes, h.change()), backup, nil
}

// before returns the file as it was before a step.
func (h *history) before(s step) (*document.Document, error) {
	if s.Backup == "" {
		return document.Parse(h.Path, nil)
	}
	backup := contentOf(filepath.Join(h.dir, s.Backup))
	if backup == nil {
		return nil, fmt.Errorf("the backup %s cannot be read", filepath.Join(h.dir, s.Backup))
	}
	return document.Parse(h.Path, backup.Data)
}
