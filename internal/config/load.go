package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"wicket.example/wicket/internal/config/clients"
	"wicket.example/wicket/internal/config/document"
	"wicket.example/wicket/internal/gate/policy"
)

// WorkspaceDomains returns the names that "domains" may list.
func WorkspaceDomains() []string {
	field, _ := reflect.TypeFor[Config]().FieldByName("Domains")
	return strings.Split(field.Tag.Get("enum"), ",")
}

// Load reads the config that [Path] names, with the secrets of the folder that [DataDir] names. Only the
// file in the user's config folder may be missing. An error names the file, line and key of every mistake.
func Load(flag, dataFlag string) (*Config, error) {
	return loadFile(flag, dataFlag, flag == "" && os.Getenv("WICKET_CONFIG") == "")
}

// LoadOrDefault is [Load] for a file that may be yet to be written.
func LoadOrDefault(flag, dataFlag string) (*Config, error) { return loadFile(flag, dataFlag, true) }

func loadFile(flag, dataFlag string, optional bool) (*Config, error) {
	path, err := Path(flag)
	if err != nil {
		return nil, err
	}
	doc, err := document.Read(path)
	if errors.Is(err, fs.ErrNotExist) && optional {
		doc, err = document.Parse(path, nil)
	}
	if err != nil {
		return nil, err
	}
	secrets, err := SecretsIn(dataFlag)
	if err != nil {
		return nil, err
	}
	c, faults := fromFile(clients.Recognize(doc), &secretReader{Secrets: secrets})
	if len(faults) > 0 {
		return nil, document.Join(faults)
	}
	return c, nil
}

// fromFile takes every secret for missing if secrets is nil.
func fromFile(file *clients.File, secrets *secretReader) (*Config, []error) {
	c := &Config{Path: file.Path, Limits: map[string]*policy.Profile{}, secretReader: secrets}
	d := &decoder{expander: expander{dir: filepath.Dir(file.Path), secrets: secrets}}
	c.decodeSections(d, file)
	if c.Domains == nil && file.Map() == nil && file.Root.Get(apisKey) == nil {
		c.Domains = WorkspaceDomains()
	}
	entries, err := file.Entries()
	d.fault(err)
	for _, e := range entries {
		c.addServer(d, e)
	}
	c.addAPIs(d, file.Root.Get(apisKey))
	c.followRenames(entries)
	if c.Store != "" { // the driver reads these by itself
		for _, name := range []string{"PGPASSWORD", "PGPASSFILE", "PGSSLPASSWORD"} {
			if os.Getenv(name) != "" {
				d.read = append(d.read, name)
			}
		}
	}
	c.Secrets = sortedSet(slices.DeleteFunc(d.read, isOrdinary))
	c.Reads = sortedSet(d.files)
	return c, masked(d.faults, d.stored)
}

// sortedSet returns the texts in order, each once.
func sortedSet(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }

// decodeSections reads Wicket's own top-level keys. Any other is a mistake in a
// file written for Wicket, and in a client's file only if it looks like one.
func (c *Config) decodeSections(d *decoder, file *clients.File) {
	v := reflect.ValueOf(c).Elem()
	fields := fieldsOf(v.Type())
	var unknown []*document.Node
	d.fault(file.Root.Expect(document.Object))
	forWicket := file.Map() == nil
	for _, n := range file.Root.Children {
		switch {
		case file.Owns(n):
		case n.Key == apisKey, d.decodeField(n, v, fields):
			forWicket = true
		default:
			unknown = append(unknown, n)
		}
	}
	mayHoldOthers := !forWicket && file.Client != clients.ClaudeDesktop
	if file.Client != clients.Generic && (mayHoldOthers || file.Map() == nil) {
		return // a file of all of a client's settings
	}
	known := append(fields.names, "mcpServers", apisKey)
	for _, n := range unknown {
		switch {
		case slices.Contains([]string{"allow", "deny", "ask"}, n.Key):
			d.fault(n.Errorf(`belongs in a profile: "profiles": {"NAME": {%q: […]}}`, n.Key))
		case forWicket && file.Client == clients.Generic:
			d.fault(n.Unknown(known))
		case !d.fault(n.Misspells(known)):
			c.Ignored = append(c.Ignored, n)
		}
	}
}
