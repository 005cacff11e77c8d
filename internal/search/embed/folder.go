package embed

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"

	"wicket.example/wicket/internal/search/embed/bert"
)

// DefaultModel is the model that is pulled when none is named.
const DefaultModel = "sentence-transformers/all-MiniLM-L6-v2"

// MultilingualModel is the model for people whose texts are not in English.
const MultilingualModel = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

// PromptsFile is the optional file in which a model names its prefixes.
const PromptsFile = "config_sentence_transformers.json"

const (
	recordFile    = "installed.json"
	recordVersion = 1
	lockFile      = "lock"
)

// Installed describes the local model.
type Installed struct {
	Version int    `json:"version"` // of this record
	Name    string `json:"name"`
	// Digest is of the model's files, and names the folder that holds them.
	Digest         string  `json:"digest"`
	Dimensions     int     `json:"dimensions"`
	Bytes          int64   `json:"bytes"`
	QueryPrefix    string  `json:"queryPrefix,omitzero"`
	DocumentPrefix string  `json:"documentPrefix,omitzero"`
	Unrelated      float32 `json:"minSimilarity"`
}

// A Folder is the part of a data folder that holds the local model. It keeps its
// own copy of the files, so that nothing can change them while they are mapped.
type Folder struct {
	dir string

	mu    sync.Mutex
	seen  fs.FileInfo // the record that model came from
	model *local
}

// FolderIn returns the model's folder in a data folder. It does no I/O.
func FolderIn(dataDir string) *Folder { return &Folder{dir: filepath.Join(dataDir, "embedder")} }

// Installed returns the record of the model, or an error that wraps [fs.ErrNotExist].
func (f *Folder) Installed() (Installed, error) {
	var record Installed
	text, err := os.ReadFile(filepath.Join(f.dir, recordFile))
	if err == nil && (json.Unmarshal(text, &record) != nil || record.Version != recordVersion) {
		err = fmt.Errorf("%s is damaged, or from a newer release", recordFile)
	}
	return record, err
}

// Model is a [Provider]. It follows what other processes install and remove.
func (f *Folder) Model() Model {
	info, err := os.Stat(filepath.Join(f.dir, recordFile))
	f.mu.Lock()
	defer f.mu.Unlock()
	if err != nil {
		f.seen, f.model = nil, nil
		return nil
	}
	if f.seen == nil || !os.SameFile(f.seen, info) || !f.seen.ModTime().Equal(info.ModTime()) {
		record, err := f.Installed()
		f.seen, f.model = info, &local{record, sync.OnceValues(func() (*bert.Model, error) {
			if err != nil {
				return nil, err
			}
			return bert.Open(filepath.Join(f.dir, record.Digest))
		})}
	}
	return f.model
}

// Install makes the model in a folder the local one, once it has seen it work.
func (f *Folder) Install(ctx context.Context, name, from string) (Installed, error) {
	record := Installed{Version: recordVersion, Name: name}
	if err := bert.Check(from); err != nil {
		return record, err
	}
	unlock, err := f.lock(ctx)
	if err != nil {
		return record, err
	}
	defer unlock()
	staged, err := os.MkdirTemp(f.dir, "staged")
	if err != nil {
		return record, err
	}
	defer os.RemoveAll(staged)

	record.QueryPrefix, record.DocumentPrefix = prefixes(name, from)
	digest := sha256.New()
	_, _ = fmt.Fprintf(digest, "%q", record.DocumentPrefix)
	for _, file := range []string{bert.ConfigFile, bert.TokenizerFile, bert.WeightsFile, bert.PoolingFile} {
		size, err := copyFile(filepath.Join(staged, file), filepath.Join(from, file), digest)
		if err != nil && (file != bert.PoolingFile || !errors.Is(err, fs.ErrNotExist)) {
			return record, err
		}
		record.Bytes += size
	}
	record.Digest = fmt.Sprintf("%.6x", digest.Sum(nil))
	if err := record.calibrate(staged); err != nil {
		return record, err
	}

	home := filepath.Join(f.dir, record.Digest)
	_ = os.RemoveAll(home) // Windows keeps files that are in use, which are then the same files
	if err := os.Rename(staged, home); err != nil && bert.Check(home) != nil {
		return record, err
	}
	text, err := json.Marshal(record)
	if err != nil {
		return record, err
	}
	if err := atomic.WriteFile(filepath.Join(f.dir, recordFile), bytes.NewReader(text)); err != nil {
		return record, err
	}
	f.clear(recordFile, record.Digest)
	return record, nil
}

// Remove uninstalls the model.
func (f *Folder) Remove(ctx context.Context) error {
	unlock, err := f.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	err = os.Remove(filepath.Join(f.dir, recordFile))
	f.clear()
	return err
}

func (f *Folder) lock(ctx context.Context) (unlock func(), err error) {
	if err := os.MkdirAll(f.dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(f.dir, lockFile))
	_, err = lock.TryLockContext(ctx, 50*time.Millisecond)
	return func() { _ = lock.Close() }, err
}

// clear deletes what it can of all else in the folder.
func (f *Folder) clear(keep ...string) {
	entries, _ := os.ReadDir(f.dir)
	for _, entry := range entries {
		if entry.Name() != lockFile && !slices.Contains(keep, entry.Name()) {
			_ = os.RemoveAll(filepath.Join(f.dir, entry.Name()))
		}
	}
}

func copyFile(to, from string, digest io.Writer) (int64, error) {
	in, err := os.Open(from)
	if err != nil {
		return 0, err
	}
	defer in.Close()
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return 0, err
	}
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return 0, err
	}
	size, err := io.Copy(io.MultiWriter(out, digest), in)
	return size, errors.Join(err, out.Sync(), out.Close())
}

// prefixes returns what a model was trained to find before queries and
// documents. The E5 family says so only in its README.
func prefixes(name, dir string) (query, document string) {
	var file struct {
		Prompts map[string]string `json:"prompts"`
	}
	text, _ := os.ReadFile(filepath.Join(dir, PromptsFile))
	_ = json.Unmarshal(text, &file)
	if file.Prompts["query"] == "" && strings.Contains(strings.ToLower(name), "e5-") {
		return "query: ", "passage: "
	}
	return file.Prompts["query"], cmp.Or(file.Prompts["document"], file.Prompts["passage"])
}
