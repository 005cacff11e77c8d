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
	"wicket.example/wicket/internal/storage/keyring"
)

const (
	historyVersion = 2
	installsDir    = "installs"
)

// A history lists the installations into one file that have not been undone.
type history struct {
	Version int    `json:"version"`
	Path    string `json:"path"`
	Steps   []step `json:"steps"`
	// Key is what the backups are encrypted with.
	Key keyring.Item `json:"key,omitzero"`

	dir     string
	keyring keyring.Keyring
	old     *filetx.Content
	oldKey  keyring.Item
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
	h, err := readHistoryIn(dataDir, filepath.Join(dataDir, installsDir, fmt.Sprintf("%s-%x", client, key[:4])))
	if err == nil {
		h.Path = path
	}
	return h, err
}

func readHistoryIn(dataDir, dir string) (*history, error) {
	h := &history{dir: dir, keyring: keyring.Keyring{DataDir: dataDir}}
	h.old = contentOf(h.file())
	if h.old != nil && (json.Unmarshal(h.old.Data, h) != nil || h.Version > historyVersion) {
		return nil, fmt.Errorf("%s is damaged, or from a newer Wicket", h.file())
	}
	h.Version, h.oldKey = historyVersion, h.Key
	return h, nil
}

func (h *history) file() string { return filepath.Join(h.dir, "history.json") }

func (h *history) backupOf(s step) string { return filepath.Join(h.dir, s.Backup) }

func (h *history) change() filetx.Change {
	data, _ := json.Marshal(h, jsontext.AllowInvalidUTF8(true)) // nothing else can fail
	return changeOf(h.file(), h.old, private(data))
}

// A Backup is the encrypted copy of a client's file.
type Backup struct {
	// Path is empty if the client had no file.
	Path string
	// KeyFile holds the key, unless it is empty and the system's keyring does.
	KeyFile string
}

// Save writes the edits and their backups. It returns the backup of the file of servers.
func (in *Installation) Save(ctx context.Context, dataDir string) (backup Backup, err error) {
	var changes []filetx.Change
	var histories []*history
	defer func() {
		for _, h := range histories {
			err = h.dropUnusedKey(ctx, err)
		}
	}()
	record := func(r rewrite, s step) error {
		h, err := readHistory(dataDir, in.client, r.path)
		if err != nil {
			return err
		}
		histories = append(histories, h)
		made, err := h.record(ctx, r, s)
		changes = append(changes, made...)
		return err
	}
	first := step{Key: in.key, Removed: in.removed}
	for _, other := range in.beside {
		if err := record(other, step{}); err != nil {
			return backup, err
		}
		first.Beside = append(first.Beside, other.path)
	}
	if err := record(in.rewrite, first); err != nil {
		return backup, err
	}
	return histories[len(histories)-1].lastBackup(), commit(ctx, dataDir, changes...)
}

// record adds a step, and returns the changes that write the file, its backup and the history.
func (h *history) record(ctx context.Context, r rewrite, s step) ([]filetx.Change, error) {
	changes, err := h.sealPlain(ctx)
	if err != nil {
		return nil, err
	}
	change := r.change()
	s.Written = change.New.Sum()
	if r.old != nil {
		s.Backup = time.Now().UTC().Format("20060102T150405.000000") + "-" + filepath.Base(r.path)
		backup, err := h.seal(ctx, &s, r.old.Data)
		if err != nil {
			return nil, err
		}
		changes = append(changes, backup)
	}
	h.Steps = append(h.Steps, s)
	return append(changes, change, h.change()), nil
}

func (h *history) lastBackup() Backup {
	switch last := h.Steps[len(h.Steps)-1]; {
	case last.Backup == "":
		return Backup{}
	case h.Key.InKeyring():
		return Backup{Path: h.backupOf(last)}
	default:
		return Backup{Path: h.backupOf(last), KeyFile: h.file()}
	}
}

// before returns the file as it was before a step.
func (h *history) before(ctx context.Context, s step) (*document.Document, error) {
	if s.Backup == "" {
		return document.Parse(h.Path, nil)
	}
	data, err := h.open(ctx, s)
	if err != nil {
		return nil, err
	}
	return document.Parse(h.Path, data)
}

// clear empties the history, and returns the changes that save it so and delete its backups.
func (h *history) clear() (changes []filetx.Change) {
	for _, s := range h.Steps {
		if s.Backup != "" {
			changes = append(changes, changeOf(h.backupOf(s), contentOf(h.backupOf(s)), nil))
		}
	}
	h.Steps, h.Key = nil, keyring.Item{}
	return append(changes, h.change())
}
