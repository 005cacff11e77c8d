package config

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"wicket.example/wicket/internal/config/clients"
	"wicket.example/wicket/internal/config/document"
	"wicket.example/wicket/internal/search/words"
	"wicket.example/wicket/internal/storage/filetx"
	"wicket.example/wicket/internal/storage/keyring"
)

const schemaFile = "config.schema.json"

// A Draft is Wicket's config with edits that are not saved yet. Edits keep its
// comments and layout.
type Draft struct {
	rewrite
	// SwitchedOff are the workspace domains that went off with the first server.
	SwitchedOff []string

	domainsInUse func() ([]string, error)
	imported     bool // so it may hold secrets that were in a private file
}

// Edit opens the config that [Path] names, which may be missing. domainsInUse
// returns the workspace domains that are to stay on when the first server is added.
func Edit(flag string, domainsInUse func() ([]string, error)) (*Draft, error) {
	path, err := Path(flag)
	if err != nil {
		return nil, err
	}
	r, err := startRewrite(path)
	if err != nil {
		return nil, err
	}
	file := r.file()
	inClientsPlace := file.Project != "" || slices.Contains(file.Client.UserFiles(), path)
	if inClientsPlace || file.Client.ServersKey() != "mcpServers" {
		return nil, fmt.Errorf("%s belongs to %s; Wicket adds and removes servers only in a config of its own",
			path, file.Client)
	}
	return &Draft{rewrite: r, domainsInUse: domainsInUse}, nil
}

// Add adds a server under a name that is not in use.
func (d *Draft) Add(name string, server clients.Server) error {
	if err := d.checkNew(name); err != nil {
		return err
	}
	return d.add([]document.Member{{Key: name, Value: server}})
}

func (d *Draft) checkNew(name string) error {
	if name == "" || name != clients.DomainName(name) {
		return fmt.Errorf("%q cannot name a server: leave out / : * ? and brackets", name)
	}
	if n := d.find(name); n != nil {
		return n.Errorf("already there; choose another name, or run `wicket remove` first")
	}
	return nil
}

func (d *Draft) add(servers []document.Member) error { return d.addTo("mcpServers", servers) }

// addTo adds servers or APIs under their key.
func (d *Draft) addTo(key string, servers []document.Member) (err error) {
	if len(servers) == 0 {
		return nil
	}
	var first []document.Member
	if usual, _ := defaultPath(); d.old == nil && d.path == usual {
		first = append(first, document.Member{Key: "$schema", Value: "./" + schemaFile})
	}
	// The workspace domains have been on so far, and go off with the first server unless they are listed.
	if root := d.doc.Root; root.Get("mcpServers") == nil && root.Get(apisKey) == nil && root.Get("domains") == nil {
		kept, err := d.domainsInUse()
		if err != nil {
			return err
		}
		isKept := func(name string) bool { return slices.Contains(kept, name) }
		d.SwitchedOff = slices.DeleteFunc(WorkspaceDomains(), isKept)
		first = append(first, document.Member{Key: "domains", Value: append([]string{}, kept...)})
	}
	doc, err := d.doc.Add(nil, first...)
	if err == nil {
		doc, err = doc.Add([]string{key}, servers...)
	}
	if err == nil {
		d.doc = doc
	}
	return err
}

// Remove takes servers out.
func (d *Draft) Remove(names ...string) error {
	var nodes []*document.Node
	for _, name := range names {
		n := d.find(name)
		if n == nil {
			return noServer(name, d.Names())
		}
		nodes = append(nodes, n)
	}
	doc, err := d.doc.Remove(nodes...)
	if err == nil {
		d.doc = doc
	}
	return err
}

func noServer(name string, servers []string) error {
	if near := words.Near(name, servers, 3); len(near) > 0 {
		return fmt.Errorf("no server %q; did you mean %s?", name, strings.Join(near, " or "))
	}
	return fmt.Errorf("no server %q; `wicket doctor` lists them", name)
}

// entries returns the servers and then the APIs.
func (d *Draft) entries() (entries []*document.Node) {
	for _, section := range []*document.Node{d.file().Map(), d.doc.Root.Get(apisKey)} {
		if section.Is(document.Object) {
			entries = append(entries, section.Children...)
		}
	}
	return entries
}

// Names returns the names of the servers and the APIs, those that are off included.
func (d *Draft) Names() []string {
	var names []string
	for _, n := range d.entries() {
		names = append(names, clients.DomainName(n.Key))
	}
	return names
}

func (d *Draft) find(name string) *document.Node {
	name = clients.DomainName(name)
	i := slices.IndexFunc(d.Names(), func(other string) bool { return strings.EqualFold(other, name) })
	if i < 0 {
		return nil
	}
	return d.entries()[i]
}

// Save writes the config, unless it has mistakes. Beside a config that names
// it, it also keeps the JSON Schema up to date.
func (d *Draft) Save(ctx context.Context, dataDir string) error {
	if !d.Changed() {
		return nil
	}
	_, faults := fromFile(d.file(), nil)
	// A variable need only be set where Wicket serves, and a secret by then.
	faults = slices.DeleteFunc(faults, func(err error) bool {
		return errors.As(err, new(*UnsetError)) || errors.As(err, new(*keyring.MissingError))
	})
	if len(faults) > 0 {
		return fmt.Errorf("nothing was saved: %w", document.Join(faults))
	}
	if info, err := os.Stat(d.path); err == nil && d.imported && info.Mode()&0o077 != 0 {
		if err := os.Chmod(d.path, info.Mode()&^0o077); err != nil {
			return fmt.Errorf("nothing was saved, since others could read the servers' secrets: %w", err)
		}
	}
	changes := []filetx.Change{d.change()}
	if n := d.doc.Root.Get("$schema"); n != nil && n.Text == "./"+schemaFile {
		path := filepath.Join(filepath.Dir(d.path), schemaFile)
		changes = append(changes, changeOf(path, contentOf(path), filetx.File(Schema())))
	}
	return commit(ctx, dataDir, changes...)
}
