package upstream

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/natefinch/atomic"

	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/mcp/rpc"
	"wicket.example/wicket/internal/source/upstream/secret"
)

const (
	catalogFormat = 1
	// freshFor is how long a catalog is used before it is listed again.
	freshFor = 24 * time.Hour
	// keptFor is how long the file of a server that is no longer used is kept.
	keptFor = 30 * freshFor
	// savesAtOnce is how often a file is written before that is held to once a minute.
	savesAtOnce = 16
)

var errHoldsSecret = errors.New("it holds one of the server's secrets")

// A catalog is all that a server lists. It does not change.
//
// Its file is this as one line of JSON, then one line for each tool. The
// checksum vouches for those lines, so that loading need not parse them.
type catalog struct {
	Format       int            `json:"format"`
	Checksum     uint32         `json:"checksum"`
	Protocol     string         `json:"protocol"`
	Description  string         `json:"description,omitzero"`
	Instructions string         `json:"instructions,omitzero"`
	Capabilities jsontext.Value `json:"capabilities,omitzero"`
	Lists        itemsByList    `json:"lists,omitempty"`   // all but the tools
	Clients      []abilities    `json:"clients,omitempty"` // for which the server has listed these tools

	tools   []byte
	listed  time.Time
	private bool // its tools may tell what a caller has done, so it is not saved
}

// toolLines packs tools into one block of memory, a line each.
func toolLines(tools []jsontext.Value) []byte {
	size := len(tools)
	for _, tool := range tools {
		size += len(tool)
	}
	lines := make([]byte, 0, size)
	for _, tool := range tools {
		lines = append(append(lines, rpc.OneLine(tool)...), '\n')
	}
	return lines
}

// readCatalog removes a file that holds a credential, as one from an earlier release may.
func readCatalog(path string, secrets *secret.Set) (*catalog, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if secrets.AnyIn(data) {
		return nil, errors.Join(errHoldsSecret, os.Remove(path))
	}
	return parseCatalog(data, info.ModTime())
}

func parseCatalog(data []byte, listed time.Time) (*catalog, error) {
	head, tools, _ := bytes.Cut(data, []byte("\n"))
	c := &catalog{tools: tools, listed: listed}
	if err := json.Unmarshal(head, c, rawjson.Lenient()); err != nil {
		return nil, err
	}
	if c.Format != catalogFormat || c.Checksum != crc32.ChecksumIEEE(tools) {
		return nil, errors.New("the catalog is damaged or of another format")
	}
	return c, nil
}

// encode returns the catalog's file.
func (c catalog) encode() ([]byte, error) {
	c.Format, c.Checksum = catalogFormat, crc32.ChecksumIEEE(c.tools)
	head, err := json.Marshal(c, rawjson.Lenient(), json.Deterministic(true))
	return slices.Concat(head, []byte("\n"), c.tools), err
}

// save brings the server's file up to date. A server whose lists never stop changing gets there only now and then.
func (s *server) save(secrets *secret.Set) {
	s.saving.Lock()
	defer s.saving.Unlock()
	s.mu.Lock()
	c := s.catalog
	s.mu.Unlock()
	if s.pool.options.Dir == "" || c.private {
		return
	}
	data, err := c.encode()
	if saved, _ := os.ReadFile(s.path()); err == nil && bytes.Equal(saved, data) {
		_ = os.Chtimes(s.path(), c.listed, c.listed) // else it is listed again sooner
		return
	}
	if !s.saves.Allow() {
		return
	}
	if secrets.AnyIn(data) {
		err = errHoldsSecret
	}
	if err == nil {
		err = writeCatalog(s.path(), data)
	}
	if err != nil {
		s.pool.options.Log.Warn("the catalog is not saved, so the server will be started each time",
			"server", s.Name, "reason", err)
	}
}

func writeCatalog(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomic.WriteFile(path, bytes.NewReader(data))
}

// sameDomain reports whether two catalogs make the same domain.
func (c *catalog) sameDomain(other *catalog) bool {
	return c.Instructions == other.Instructions && c.Description == other.Description &&
		bytes.Equal(c.tools, other.tools)
}

func (c *catalog) stale() bool {
	age := time.Since(c.listed)
	return age > freshFor || age < -time.Hour
}

// catalogPath names a server's file by a digest of all that decides which
// server it is, so that no edit of the config leaves an old catalog in use.
func catalogPath(dir string, c Config) string {
	workingDir := c.Dir
	if workingDir == "" && c.Command != "" {
		// A relative path means another program, or other data, in another folder.
		for _, word := range append([]string{c.Command}, c.Args...) {
			if filepath.IsAbs(word) || strings.HasPrefix(word, "-") {
				continue
			}
			if _, err := os.Lstat(word); err == nil {
				workingDir, _ = os.Getwd()
				break
			}
		}
	}
	entry := fmt.Appendf(nil, "%q %q %q %q %q %q %t %q %q",
		c.Command, c.Args, c.Env, workingDir, c.URL, c.Headers, c.SSE, c.OAuth.ClientID, c.OAuth.Scopes)
	sum := sha256.Sum256(append(entry, c.HeadersHelper...))
	return filepath.Join(dir, "catalogs", hex.EncodeToString(sum[:16])+".jsonl")
}

// pruneCatalogs removes the files that no config has used for a long time.
func pruneCatalogs(dir string) {
	entries, _ := os.ReadDir(filepath.Join(dir, "catalogs"))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keptFor {
			_ = os.Remove(filepath.Join(dir, "catalogs", entry.Name())) // it is tried again next time
		}
	}
}
