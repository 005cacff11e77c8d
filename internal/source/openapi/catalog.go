package openapi

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/natefinch/atomic"

	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/source/openapi/spec"
)

const (
	catalogFormat = 1
	// freshFor is how long the catalog of a fetched file is used before that is fetched again.
	freshFor = 24 * time.Hour
)

// A catalog is what was read from an API's files. It does not change.
//
// Its file is this as one line of JSON, then one line for each operation. The checksum vouches for those lines,
// so that loading need not parse them.
type catalog struct {
	Format        int    `json:"format"`
	Checksum      uint32 `json:"checksum"`
	spec.Overview `json:",inline"`
	// Stamps are those of the local files that were read, by path.
	Stamps map[string]string `json:"stamps,omitempty"`

	lines []byte
	read  time.Time
}

// The columns of an operation's line, which have tabs between them. Compact JSON holds no tab.
const (
	nameColumn = iota
	descriptionColumn
	keywordsColumn
	methodColumn
	pathColumn
	definitionColumn
	outputColumn
	planColumn
	columnCount
)

// A line is one operation of a catalog. Each column is JSON, or empty.
type line [columnCount][]byte

func (a *api) newCatalog(described *spec.API, stamps map[string]string) *catalog {
	c := &catalog{Format: catalogFormat, Stamps: stamps, read: time.Now()}
	lines := make([][]byte, len(described.Operations)+1) // the last is empty, so that each other one ends
	for i, op := range described.Operations {
		l := a.lineOf(op)
		lines[i] = bytes.Join(l[:], []byte("\t"))
	}
	c.lines = bytes.Join(lines, []byte("\n"))
	c.Checksum = crc32.ChecksumIEEE(c.lines)
	c.Overview = described.Overview // only now does it have the faults of schemas
	for i, fault := range c.Faults {
		c.Faults[i] = a.secrets().Text(fault)
	}
	return c
}

func (a *api) lineOf(op *spec.Operation) (l line) {
	summary := op.Summarize(a.Name)
	// A file that is made for its reader may show their key as an example.
	summary.Description = a.secrets().Text(summary.Description)
	summary.Input = a.secrets().JSON(summary.Input, "enum", "required", "pattern")
	summary.Output = a.secrets().JSON(summary.Output)
	l[nameColumn] = rawjson.Quote(op.Name)
	l[descriptionColumn] = rawjson.Quote(summary.Description)
	l[keywordsColumn] = rawjson.Quote(op.Keywords)
	l[methodColumn] = rawjson.Quote(op.Plan.Method)
	l[pathColumn] = rawjson.Quote(op.Plan.Path)
	l[outputColumn] = summary.Output
	l[planColumn], _ = json.Marshal(op.Plan, rawjson.Lenient()) // it holds only texts and valid JSON
	reads := op.Plan.Reads()
	hints := fmt.Appendf(nil, `{"readOnlyHint":%t,"destructiveHint":%t}`, reads, !reads)
	// The reply's schema stays out, or a client would refuse each reply that does not fit it.
	// The digest lets a lock notice a change to the request that the rest does not show.
	l[definitionColumn] = rawjson.Object(
		rawjson.Member{Name: "name", Value: l[nameColumn]},
		rawjson.Member{Name: "inputSchema", Value: summary.Input},
		rawjson.Member{Name: "description", Value: l[descriptionColumn]},
		rawjson.Member{Name: "annotations", Value: hints},
		rawjson.Member{Name: "_meta", Value: fmt.Appendf(nil, `{"wicket/request":%q}`, summary.Digest)},
	)
	return l
}

func (c *catalog) operations() []line {
	lines := make([]line, 0, bytes.Count(c.lines, []byte("\n")))
	for rest := range bytes.Lines(c.lines) {
		rest = bytes.TrimSuffix(rest, []byte("\n"))
		var l line
		for i := range l {
			var column []byte
			column, rest, _ = bytes.Cut(rest, []byte("\t"))
			l[i] = slices.Clip(column)
		}
		lines = append(lines, l)
	}
	return lines
}

// edited reports whether a local file has changed since it was read.
func (c *catalog) edited() bool {
	for path, stamp := range c.Stamps {
		if stampOf(path) != stamp {
			return true
		}
	}
	return false
}

func (c *catalog) stale() bool {
	age := time.Since(c.read)
	return age > freshFor || age < -time.Hour || c.edited()
}

// catalogPath names the file by all that decides what is in it. It is among the servers' catalogs, and so is
// removed like them when it has long been unused.
func (a *api) catalogPath() string {
	headers := slices.Sorted(maps.Keys(a.Headers))
	key := fmt.Appendf(nil, "%q %q %q %q", a.source.options.Version, a.Name, a.Spec, headers)
	if IsAddress(a.Spec) && originOf(a.Spec) == originOf(a.URL) {
		// The file is fetched with the headers, and may be made for their account.
		key = fmt.Appendf(key, " %q %q", a.URL, a.Headers)
	}
	sum := sha256.Sum256(key)
	return filepath.Join(a.source.options.Dir, "catalogs", fmt.Sprintf("api-%x.jsonl", sum[:16]))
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
	head, lines, _ := bytes.Cut(data, []byte("\n"))
	c := &catalog{lines: lines, read: info.ModTime()}
	if err := json.Unmarshal(head, c, rawjson.Lenient()); err != nil {
		return nil, err
	}
	if c.Format != catalogFormat || c.Checksum != crc32.ChecksumIEEE(lines) {
		return nil, errors.New("the catalog is damaged or of another format")
	}
	return c, nil
}

func (a *api) save(c *catalog) error {
	head, err := json.Marshal(c, rawjson.Lenient(), json.Deterministic(true))
	if err != nil {
		return err
	}
	if a.secrets().AnyIn(head) || a.secrets().AnyIn(c.lines) {
		return errors.New("it holds one of the API's credentials")
	}
	return writeFile(a.catalogPath(), io.MultiReader(bytes.NewReader(append(head, '\n')), bytes.NewReader(c.lines)))
}

func writeFile(path string, content io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomic.WriteFile(path, content)
}
