package config

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket/internal/config/clients"
	"wicket.example/wicket/internal/config/document"
	"wicket.example/wicket/internal/storage/keyring"
)

// Imported says what became of one entry of a client's file.
type Imported struct {
	File    string  `json:"file"`
	Key     string  `json:"key"`           // in that file
	Name    string  `json:"name,omitzero"` // in Wicket's config
	Outcome Outcome `json:"outcome"`
	Reason  string  `json:"reason,omitzero"`
}

// An Outcome is what an import did with an entry.
type Outcome string

// The outcomes.
const (
	Added   Outcome = "added"
	Merged  Outcome = "merged"  // with an entry that the same import added
	Present Outcome = "present" // since before
	Skipped Outcome = "skipped"
)

// Import adds the servers of clients' files that the config does not have yet.
// The faults are mistakes in those files: each costs only the entry that it is in.
func (d *Draft) Import(files []*clients.File, secrets keyring.Secrets) (report []Imported, faults []error, err error) {
	own := d.file()
	entries, err := own.Entries()
	if err != nil {
		return nil, nil, err
	}
	known, err := namesByIdentity(own, entries, &secretReader{Secrets: secrets})
	if err != nil {
		return nil, nil, err
	}
	m := merger{known: known, taken: map[string]bool{}, added: map[string]*clients.Server{}}
	for _, e := range entries {
		m.taken[strings.ToLower(e.Name)] = true
	}
	for _, file := range files {
		entries, err := file.Entries()
		if err != nil {
			faults = append(faults, err)
		}
		for _, e := range entries {
			report = append(report, m.take(file, e))
		}
	}
	d.imported = true
	return report, faults, d.add(m.members)
}

// A merger collects servers, each one once.
type merger struct {
	known   map[string]string // names, by identity
	taken   map[string]bool   // names, in lower case
	added   map[string]*clients.Server
	members []document.Member
}

func (m *merger) take(file *clients.File, e *clients.Entry) Imported {
	server := withAbsolutePaths(file, e)
	result := Imported{File: file.Path, Key: e.Node.Key, Name: nameOf(server, m.known)}
	unusable := cmp.Or(e.Unusable, checkReferences(e))
	switch first := m.added[result.Name]; {
	case isWicket(e.Command, e.Args):
		result.Outcome, result.Reason = Skipped, "it is Wicket"
	case unusable != nil:
		result.Outcome, result.Reason = Skipped, unusable.Error()
	case first != nil:
		result.Outcome = Merged
		merge(first, server)
	case result.Name != "":
		result.Outcome = Present
	default:
		result.Outcome, result.Name = Added, m.freeName(e.Name, file.Client)
		m.known[identity(server)] = result.Name
		m.taken[strings.ToLower(result.Name)] = true
		m.added[result.Name] = &server
		m.members = append(m.members, document.Member{Key: result.Name, Value: &server})
		if result.Name != e.Name && e.Name == e.Node.Key {
			result.Reason = "another server has its name"
		}
	}
	return result
}

func (m *merger) freeName(name string, client clients.Client) string {
	free := name
	if m.taken[strings.ToLower(free)] && client != clients.Generic {
		free = name + "-" + string(client)
	}
	for n := 2; m.taken[strings.ToLower(free)]; n++ {
		free = fmt.Sprintf("%s-%d", name, n)
	}
	return free
}

// merge folds another client's entry for the same server into the first. A tool
// that either of them leaves out stays out.
func merge(into *clients.Server, other clients.Server) {
	into.Description = cmp.Or(into.Description, other.Description)
	into.Timeout = cmp.Or(into.Timeout, other.Timeout)
	into.Disabled = into.Disabled && other.Disabled
	into.ExcludeTools = sortedSet(append(into.ExcludeTools, other.ExcludeTools...))
	switch {
	case into.IncludeTools == nil || slices.Contains(into.IncludeTools, "*"):
		into.IncludeTools = other.IncludeTools
	case other.IncludeTools != nil && !slices.Contains(other.IncludeTools, "*"):
		leftOut := func(tool string) bool { return !slices.Contains(other.IncludeTools, tool) }
		into.IncludeTools = slices.DeleteFunc(into.IncludeTools, leftOut)
	}
}

// withAbsolutePaths returns an entry's server with paths that mean the same in any file.
func withAbsolutePaths(file *clients.File, e *clients.Entry) clients.Server {
	server := e.Server
	for _, path := range []*string{&server.Cwd, &server.EnvFile, &server.OnlyIn} {
		if *path != "" && !filepath.IsAbs(*path) && strings.IndexAny(*path, "~$") != 0 {
			*path = filepath.Join(cmp.Or(e.Project, filepath.Dir(file.Path)), *path)
		}
	}
	return server
}

// namesByIdentity knows each entry also with its secrets spelt out, as a client's file has them.
func namesByIdentity(file *clients.File, entries []*clients.Entry, secrets *secretReader) (map[string]string, error) {
	names := map[string]string{}
	for _, e := range entries {
		written := withAbsolutePaths(file, e)
		speltOut, err := secrets.spellOut(written)
		if err != nil {
			return nil, err
		}
		for _, id := range []string{identity(written), identity(speltOut)} {
			names[id] = cmp.Or(names[id], e.Name)
		}
	}
	return names, nil
}

// nameOf returns the name that a server is known by. An entry for all projects also stands for that of one.
func nameOf(server clients.Server, names map[string]string) string {
	everywhere := server
	everywhere.OnlyIn = ""
	return cmp.Or(names[identity(server)], names[identity(everywhere)])
}

// spelling matches a variable with the parts that clients write differently.
var spelling = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$\{(?:env:)?(\w+)(?::-(?:\$\w+)?)?\}`)
})

// identity is equal for entries that reach the same server with the same credentials, for the same projects.
func identity(s clients.Server) string {
	s = s.Rewrite(func(_, text string) string { return spelling().ReplaceAllString(text, "$${$1}") })
	text, _ := json.Marshal(clients.Server{
		Command: s.Command, Args: s.Args, Env: s.Env, EnvFile: s.EnvFile, Cwd: s.Cwd,
		URL: s.URL, Headers: s.Headers, HeadersHelper: s.HeadersHelper, OAuth: s.OAuth, OnlyIn: s.OnlyIn,
	}, json.Deterministic(true))
	return string(text)
}
