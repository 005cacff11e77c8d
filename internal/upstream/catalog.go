package upstream

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/natefinch/atomic"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/mcp/rpc"
)

const (
	catalogFormat = 1
	// freshFor is how long a catalog is used before it is listed again.
	freshFor = 24 * time.Hour
	// keptFor is how long the file of a server that is no longer used is kept.
	keptFor = 30 * freshFor
)

// A catalog is all that a server lists. It does not change.
//
// Its file is this as one line of JSON, then one line for each tool. The
// checksum vouches for those lines, so that loading need not parse them.
type catalog struct {
	Format       int                           `json:"format"`
	Checksum     uint32                        `json:"checksum"`
	Protocol     string                        `json:"protocol"`
	Description  string                        `json:"description,omitzero"`
	Instructions string                        `json:"instructions,omitzero"`
	Capabilities jsontext.Value                `json:"capabilities,omitzero"`
	Lists        map[mcp.List][]jsontext.Value `json:"lists,omitempty"`   // all but the tools
	Clients      []abilities                   `json:"clients,omitempty"` // for which the server has listed these tools

	tools  []byte
	listed time.Time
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

func readCatalog(path string) (*catalog, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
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

// write saves the catalog, unless the server has put one of its secrets in it.
func (c catalog) write(path string, secrets []string) error {
	c.Format, c.Checksum = catalogFormat, crc32.ChecksumIEEE(c.tools)
	head, err := json.Marshal(c, rawjson.Lenient(), json.Deterministic(true))
	if err != nil {
		return err
	}
	for _, secret := range secrets {
		if bytes.Contains(head, []byte(secret)) || bytes.Contains(c.tools, []byte(secret)) {
			return errors.New("it holds one of the server's secrets")
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomic.WriteFile(path, io.MultiReader(bytes.NewReader(append(head, '\n')), bytes.NewReader(c.tools)))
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
	entry := fmt.Appendf(nil, "%q %q %q %q %q %q %t %q %q", c.Command, c.Args, c.Env, workingDir, c.URL, c.Headers, c.SSE, c.OAuth.ClientID, c.OAuth.Scopes)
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
