package config

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"wicket.example/wicket/internal/config/clients"
	"wicket.example/wicket/internal/config/document"
	"wicket.example/wicket/internal/upstream"
)

// A Target is a client's file to install into, and how the client is to start Wicket.
type Target struct {
	Client  clients.Client
	Path    string
	Command string
	// These become flags. One that is empty stays as an earlier installation has it.
	DataDir, Profile string
}

// An Installation is an edit of a client's file that is not saved yet.
type Installation struct {
	rewrite
	// Moved are the servers that are taken out, and Kept those that stay.
	Moved []string
	Kept  []Kept
	// Lapsed are the client's permission rules that name a server which Wicket now serves.
	Lapsed []clients.Rule

	client  clients.Client
	key     string     // of Wicket's entry, if this edit writes it
	removed [][]string // the keys of every entry taken out
}

// Loosens reports whether the client would get a tool that it now refuses, hides or asks about.
func (in *Installation) Loosens() bool {
	return slices.ContainsFunc(in.Lapsed, func(r clients.Rule) bool { return !r.Permits })
}

// Kept is a server that stays in the client, and why.
type Kept struct {
	Key    string `json:"key"`
	Reason string `json:"reason"`
}

// PlanInstall works out the edit that points a client at Wicket. It calls check
// with the names of the servers that both have, and takes out of the client only
// those for which check returns an entry that is nil.
func PlanInstall(cfg *Config, target Target, check func(names []string) map[string]error) (*Installation, error) {
	if SameFile(cfg.Path, target.Path) {
		return nil, fmt.Errorf("%s is also Wicket's config, so its servers would be lost; run `wicket import` and `wicket install` without --config", target.Path)
	}
	own, err := startRewrite(cfg.Path)
	if err != nil {
		return nil, err
	}
	entries, err := own.file().Entries()
	if err != nil {
		return nil, err
	}
	p := planner{cfg: cfg, target: target, names: namesByIdentity(own.file(), entries), own: map[string]*clients.Entry{}}
	for _, e := range entries {
		p.own[e.Name] = e
	}
	// Checking takes a while, and clients write their files often, so plan anew after it.
	if _, err := p.plan(); err != nil {
		return nil, err
	}
	p.answers = check(slices.Compact(slices.Sorted(slices.Values(p.unchecked))))
	return p.plan()
}

type planner struct {
	cfg       *Config
	target    Target
	names     map[string]string         // of Wicket's servers, by identity
	own       map[string]*clients.Entry // Wicket's servers, by name
	answers   map[string]error
	unchecked []string
}

func (p *planner) plan() (*Installation, error) {
	r, err := startRewrite(p.target.Path)
	if err != nil {
		return nil, err
	}
	in := &Installation{rewrite: r, client: p.target.Client}
	file := in.file()
	entries, err := file.Entries()
	if err != nil {
		return nil, err
	}
	var earlier *clients.Entry
	var gone []*document.Node
	var served []*clients.Entry
	for _, e := range entries {
		if isWicket(e.Command, e.Args) && (e.Name == "wicket" || StartsWicket(e, p.cfg.Path)) {
			earlier = e
			continue
		}
		name := p.names[identity(anchored(file, e))]
		if own := p.own[name]; own != nil && !own.Disabled {
			served = append(served, e)
			in.Lapsed = append(in.Lapsed, e.LimitsBeyond(own)...)
		}
		if reason := p.whyKeep(e, name); reason != "" {
			in.Kept = append(in.Kept, Kept{e.Node.Key, reason})
		} else {
			in.Moved, gone = append(in.Moved, e.Node.Key), append(gone, e.Node)
		}
	}
	in.Lapsed = append(in.Lapsed, file.Rules(served)...)

	entry := p.launcher(file, earlier)
	switch {
	case earlier == nil && file.Map().Get("wicket") != nil:
		return nil, file.Map().Get("wicket").Errorf("is not `wicket serve`; rename it")
	case earlier == nil:
		in.key = "wicket"
	case !entry.Matches(earlier):
		in.key, gone = earlier.Node.Key, append(gone, earlier.Node)
	}
	return in, in.edit(gone, entry)
}

// whyKeep says why an entry, which Wicket has under name, must stay in the client.
func (p *planner) whyKeep(e *clients.Entry, name string) string {
	switch answer, checked := p.answers[name]; {
	case e.Disabled:
		return "it is switched off"
	case e.Unusable != nil:
		return "only the client can run it"
	case isWicket(e.Command, e.Args):
		return "it is Wicket with another config"
	case name == "":
		return "Wicket's config does not have it in this form; `wicket import` adds it"
	case p.own[name].Disabled:
		return "it is switched off in Wicket's config"
	case !checked:
		p.unchecked = append(p.unchecked, name)
		return "it was not checked; run this again"
	case answer != nil:
		return "it did not answer through Wicket: " + answer.Error()
	}
	return ""
}

// launcher returns the entry that starts Wicket. It keeps what the user added to an earlier one.
func (p *planner) launcher(file *clients.File, earlier *clients.Entry) clients.Launcher {
	args := []string{"serve"}
	if earlier != nil && StartsWicket(earlier, p.cfg.Path) {
		args = slices.Clone(earlier.Args)
	}
	// A client may start Wicket with another environment, and so another config folder.
	if _, err := os.Stat(p.cfg.Path); err == nil {
		args = withFlag(args, "--config", p.cfg.Path)
	}
	if p.target.DataDir != "" {
		args = withFlag(args, "--data", p.target.DataDir)
	}
	if p.target.Profile != "" {
		args = withFlag(args, "--profile", p.target.Profile)
	}
	set := slices.DeleteFunc(slices.Clone(p.cfg.Secrets), func(name string) bool { return os.Getenv(name) == "" })
	return file.Launcher(p.target.Command, args, set, earlier)
}

func withFlag(args []string, flag, value string) []string {
	for i, arg := range args {
		switch {
		case arg == flag && i+1 < len(args):
			args[i+1] = value
			return args
		case strings.HasPrefix(arg, flag+"="):
			args[i] = flag + "=" + value
			return args
		}
	}
	return append(args, flag, value)
}

// StartsWicket reports whether a client's entry starts Wicket with the config at path.
func StartsWicket(e *clients.Entry, path string) bool {
	return startsWicketOn(upstream.Config{Command: e.Command, Args: e.Args, Env: e.Env, Dir: e.Cwd}, path)
}

func (in *Installation) file() *clients.File { return in.client.File(in.doc) }

func (in *Installation) edit(gone []*document.Node, entry clients.Launcher) (err error) {
	for _, n := range gone {
		in.removed = append(in.removed, n.Keys())
	}
	where := in.file().MapKeys()
	if in.doc, err = in.doc.Remove(gone...); err != nil {
		return err
	}
	if in.key != "" {
		if in.doc, err = in.doc.Add(where, document.Member{Key: in.key, Value: entry}); err != nil {
			return err
		}
	}
	entries, err := in.file().Entries()
	for _, e := range entries {
		if e.Disabled && isWicket(e.Command, e.Args) && (e.Node.Key == in.key || e.Name == "wicket") {
			err = errors.Join(err, fmt.Errorf("%s would not start Wicket: switch %q on in %s, or add it to the allowed servers", in.client, e.Node.Key, in.path))
		}
	}
	return err
}
