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
	"math"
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

// A Shelf is the part of a data folder that holds the local model. It keeps its
// own copy of the files, so that nothing can change them while they are mapped.
type Shelf struct {
	dir string

	mu    sync.Mutex
	seen  fs.FileInfo // the record that model came from
	model *local
}

// NewShelf returns the shelf of a data folder. It does no I/O.
func NewShelf(dataDir string) *Shelf { return &Shelf{dir: filepath.Join(dataDir, "embedder")} }

// Installed returns the record of the model, or an error that wraps [fs.ErrNotExist].
func (s *Shelf) Installed() (Installed, error) {
	var record Installed
	text, err := os.ReadFile(filepath.Join(s.dir, recordFile))
	if err == nil && (json.Unmarshal(text, &record) != nil || record.Version != recordVersion) {
		err = fmt.Errorf("%s is damaged, or from a newer release", recordFile)
	}
	return record, err
}

// Model is a [Provider]. It follows what other processes install and remove.
func (s *Shelf) Model() Model {
	info, err := os.Stat(filepath.Join(s.dir, recordFile))
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil {
		s.seen, s.model = nil, nil
		return nil
	}
	if s.seen == nil || !os.SameFile(s.seen, info) || !s.seen.ModTime().Equal(info.ModTime()) {
		record, err := s.Installed()
		s.seen, s.model = info, &local{record, sync.OnceValues(func() (*bert.Model, error) {
			if err != nil {
				return nil, err
			}
			return bert.Open(filepath.Join(s.dir, record.Digest))
		})}
	}
	return s.model
}

// Install makes the model in a folder the local one, once it has seen it work.
func (s *Shelf) Install(ctx context.Context, name, from string) (Installed, error) {
	record := Installed{Version: recordVersion, Name: name}
	if err := bert.Check(from); err != nil {
		return record, err
	}
	unlock, err := s.lock(ctx)
	if err != nil {
		return record, err
	}
	defer unlock()
	staged, err := os.MkdirTemp(s.dir, "staged")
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

	home := filepath.Join(s.dir, record.Digest)
	_ = os.RemoveAll(home) // Windows keeps files that are in use, which are then the same files
	if err := os.Rename(staged, home); err != nil && bert.Check(home) != nil {
		return record, err
	}
	text, err := json.Marshal(record)
	if err != nil {
		return record, err
	}
	if err := atomic.WriteFile(filepath.Join(s.dir, recordFile), bytes.NewReader(text)); err != nil {
		return record, err
	}
	s.clear(recordFile, record.Digest)
	return record, nil
}

// Remove uninstalls the model.
func (s *Shelf) Remove(ctx context.Context) error {
	unlock, err := s.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	err = os.Remove(filepath.Join(s.dir, recordFile))
	s.clear()
	return err
}

func (s *Shelf) lock(ctx context.Context) (unlock func(), err error) {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(s.dir, lockFile))
	_, err = lock.TryLockContext(ctx, 50*time.Millisecond)
	return func() { _ = lock.Close() }, err
}

// clear deletes what it can of all else on the shelf.
func (s *Shelf) clear(keep ...string) {
	entries, _ := os.ReadDir(s.dir)
	for _, entry := range entries {
		if entry.Name() != lockFile && !slices.Contains(keep, entry.Name()) {
			_ = os.RemoveAll(filepath.Join(s.dir, entry.Name()))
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

// calibrate measures how alike the model finds texts that have nothing in
// common, which is near 0 for some models and above 0.7 for others.
func (record *Installed) calibrate(dir string) error {
	model, err := bert.Open(dir)
	if err != nil {
		return err
	}
	defer model.Close()
	queries := []string{"how long to boil an egg", "rename a git branch", "who won the cup final", "cheap flights in spring"}
	documents := []string{"Granite forms as magma cools.", "Returns the invoices of a customer.", "She plays the cello.", "Restart the printer queue."}
	var mean float64
	for _, query := range queries {
		q := model.Embed(record.QueryPrefix + query)
		for _, document := range documents {
			mean += cosine(q, model.Embed(record.DocumentPrefix+document)) / float64(len(queries)*len(documents))
		}
		record.Dimensions = len(q)
	}
	if math.IsNaN(mean) {
		return errors.New("the model gives vectors that are not numbers")
	}
	record.Unrelated = float32(math.Round(100*(mean+margin*(1-mean))) / 100)
	return nil
}

// margin is how far from unrelated towards identical two texts must be to count as related.
const margin = 0.18

func cosine(a, b []float32) float64 {
	var ab, aa, bb float64
	for i := range a {
		ab, aa, bb = ab+float64(a[i]*b[i]), aa+float64(a[i]*a[i]), bb+float64(b[i]*b[i])
	}
	return ab / math.Sqrt(aa*bb)
}
