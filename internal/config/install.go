package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"wicket.example/wicket/internal/config/clients"
	"wicket.example/wicket/internal/config/document"
	"wicket.example/wicket/internal/config/permission"
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/surface"
)

// A Target is a client's file to install into, and how the client is to start Wicket.
type Target struct {
	Client  clients.Client
	Path    string
	Command string
	// These become flags. One that is not set stays as an earlier installation has it.
	DataDir string
	Profile *string
	Expose  *surface.Mode
}

// A Gateway is Wicket, running on the config that is being installed.
type Gateway struct {
	// Check has servers list their tools. It returns an entry for each, which is nil if it did.
	Check   func(servers []string) map[string]error
	Catalog func() *catalog.Catalog
	// Listing returns the tools that a client would get.
	Listing func(Launch) ([]surface.Listed, error)
	// Reaches reports whether a profile could allow any of a server's tools.
	Reaches func(profile, server string) bool
}

// An Installation is an edit of a client's files that is not saved yet.
type Installation struct {
	rewrite
	// Moved are the servers that are taken out, and Kept those that stay.
	Moved []string
	Kept  []Kept
	// Launch is how the client starts Wicket, and Listing the tools that it then gets.
	Launch  Launch
	Listing []surface.Listed
	// Replaced names, as Wicket does, the servers that Wicket stands in for in this client.
	Replaced []string

	// Followed is set if the client's permissions were read, and set for Wicket's tools.
	Followed bool
	// Lapsed are the rules that spared the user a question, and cannot through Wicket.
	Lapsed []string
	// Freer are Wicket's tools that the client will run unasked though it should
	// ask, and Stricter those that it will ask about or refuse though it need not.
	Freer, Stricter []string

	client  clients.Client
	key     string     // of Wicket's entry, if this edit writes it
	removed [][]string // the keys of every entry taken out
	beside  []rewrite  // the client's other files, for their permissions
}

// Kept is a server that stays in the client, and why.
type Kept struct {
	Key    string `json:"key"`
	Reason string `json:"reason"`
}

// Changed reports whether saving would change a file.
func (in *Installation) Changed() bool { return in.rewrite.Changed() || len(in.beside) > 0 }

// PlanInstall works out the edit that points a client at Wicket. It takes out of the client only the
// servers that have just answered through the gateway, and whose restrictions Wicket can keep.
func PlanInstall(cfg *Config, target Target, gateway Gateway) (*Installation, error) {
	if SameFile(cfg.Path, target.Path) {
		return nil, fmt.Errorf("%s is also Wicket's config, so its servers would be lost; "+
			"run `wicket import` and `wicket install` without --config", target.Path)
	}
	own, err := startRewrite(cfg.Path)
	if err != nil {
		return nil, err
	}
	p := planner{cfg: cfg, target: target, gateway: gateway}
	if p.own, err = own.file().Entries(); err != nil {
		return nil, err
	}
	if p.names, err = namesByIdentity(own.file(), p.own, cfg.secretReader); err != nil {
		return nil, err
	}
	// Checking takes a while, and clients write their files often, so plan anew after it.
	if _, err := p.plan(); err != nil {
		return nil, err
	}
	p.answers = gateway.Check(sortedSet(p.unchecked))
	return p.plan()
}

type planner struct {
	cfg       *Config
	target    Target
	gateway   Gateway
	own       []*clients.Entry  // Wicket's servers
	names     map[string]string // of those, by identity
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
	permissions, err := permission.Read(file, map[string]*document.Document{})
	if err != nil {
		return nil, err
	}
	var earlier *clients.Entry
	if i := slices.IndexFunc(entries, p.isLauncher); i >= 0 {
		earlier = entries[i]
	} else if taken := file.Map().Get("wicket"); taken != nil {
		return nil, taken.Errorf("is not `wicket serve`; rename it")
	}
	args := p.serveArgs(earlier)
	if in.Launch, err = p.launch(args); err != nil {
		return nil, fmt.Errorf("%s: Wicket's entry: %w", in.path, err)
	}

	servers := p.servers()
	for _, e := range slices.DeleteFunc(entries, p.isLauncher) {
		name := nameOf(withAbsolutePaths(file, e), p.names)
		i := slices.IndexFunc(servers, func(s permission.Server) bool { return s.Name == name })
		if i < 0 {
			in.Kept = append(in.Kept, Kept{e.Node.Key, whyNotServed(e, name)})
			continue
		}
		p.place(in, permissions, e, &servers[i])
	}
	for _, s := range servers {
		if earlier != nil && len(s.Entries) == 0 {
			in.Replaced = append(in.Replaced, s.Name)
		}
	}
	hasBuiltins := len(p.cfg.Domains) > 0 || p.cfg.Model != nil
	in.Launch.Rules = permissions.Restate(servers, hasBuiltins, earlier, in.Launch.Rules)
	if in.Listing, err = p.gateway.Listing(in.Launch); err != nil {
		return nil, err
	}
	launcher := file.Launcher(p.target.Command, in.Launch.into(args), p.variables(), earlier)
	for _, server := range servers {
		for _, e := range server.Entries {
			if slices.Contains(in.Moved, e.Node.Key) {
				launcher.WaitAsFor(e)
			}
		}
	}
	return in, in.write(permissions, launcher, earlier)
}

func (p *planner) isLauncher(e *clients.Entry) bool {
	return isWicket(e.Command, e.Args) && (e.Name == "wicket" || StartsWicket(e, p.cfg.Path))
}

// servers returns those of Wicket's that are on.
func (p *planner) servers() []permission.Server {
	var servers []permission.Server
	for _, own := range p.own {
		if section := p.gateway.Catalog().Section(own.Name); section != nil && section.Upstream && !own.Disabled {
			servers = append(servers, permission.Server{Name: own.Name, Own: own, Tools: section.Entries})
		}
	}
	return servers
}

// whyNotServed says why Wicket does not serve a client's entry. name is what Wicket's config calls it, if anything.
func whyNotServed(e *clients.Entry, name string) string {
	switch {
	case e.Disabled:
		return "it is switched off"
	case e.Unusable != nil, checkReferences(e) != nil:
		return "only the client can run it"
	case isWicket(e.Command, e.Args):
		return "it is Wicket with another config"
	case name != "":
		return "it is switched off in Wicket's config"
	}
	return "Wicket's config does not have it in this form; `wicket import` adds it"
}

// place decides whether an entry for one of Wicket's servers leaves the client.
func (p *planner) place(in *Installation, permissions *permission.Set, e *clients.Entry, server *permission.Server) {
	server.Entries = append(server.Entries, e)
	lapses := permissions.Lapses(e, *server)
	restriction := slices.IndexFunc(lapses, func(l permission.Lapse) bool { return !l.Permits })
	var reason string
	switch answer, checked := p.answers[server.Name]; {
	case e.Disabled:
		reason = "it is switched off"
	case e.Unusable != nil:
		reason, server.Barred = "only the client can run it", true
	case restriction >= 0:
		reason, server.Barred = "Wicket cannot keep this rule on it: "+lapses[restriction].Text, true
	case !p.gateway.Reaches(in.Launch.Profile, server.Name):
		reason = "the profile " + in.Launch.Profile + " hides it"
	case !checked:
		p.unchecked = append(p.unchecked, server.Name)
		reason = "it was not checked; run this again"
	case answer != nil:
		reason = "it did not answer through Wicket: " + answer.Error()
	}
	if reason != "" {
		in.Kept = append(in.Kept, Kept{e.Node.Key, reason})
		return
	}
	in.Moved = append(in.Moved, e.Node.Key)
	in.Replaced = append(in.Replaced, server.Name)
	in.removed = append(in.removed, e.Node.Keys())
	for _, lapse := range lapses {
		in.Lapsed = append(in.Lapsed, lapse.Text)
	}
}

func (in *Installation) file() *clients.File { return in.client.File(in.doc) }

// write makes the edits: the permissions for Wicket's tools, its entry, and the removal of the servers that moved.
func (in *Installation) write(permissions *permission.Set, launcher *clients.Launcher, earlier *clients.Entry) error {
	request := permission.Request{
		Key:      "wicket",
		Launcher: launcher,
		Listing:  in.Listing,
		Rules:    in.Launch.Rules,
		Direct:   in.Launch.Expose == surface.Direct,
	}
	if earlier != nil {
		request.Key = earlier.Node.Key
	}
	var loaded []string
	for _, listed := range in.Listing {
		if !request.Direct {
			loaded = append(loaded, listed.Name)
		}
	}
	launcher.LoadAtOnce(loaded)
	if err := permissions.Grant(request); err != nil {
		return err
	}
	if earlier == nil {
		in.key = request.Key
	} else if !launcher.Matches(in.file(), earlier) {
		in.key = request.Key
		in.removed = append(in.removed, earlier.Node.Keys())
	}
	in.doc = permissions.Edited[in.path]
	if err := in.replaceEntries(launcher); err != nil {
		return err
	}
	for _, path := range slices.Sorted(maps.Keys(permissions.Edited)) {
		other, err := startRewrite(path)
		if err != nil {
			return err
		}
		other.doc = permissions.Edited[path]
		if path != in.path && other.Changed() {
			in.beside = append(in.beside, other)
		}
	}
	// Other rules of the user's may outweigh those just written.
	written, err := permission.Read(in.file(), permissions.Edited)
	if err != nil {
		return err
	}
	in.Followed = written.Followed()
	in.Freer, in.Stricter = written.Unmet(request)
	return nil
}

func (in *Installation) replaceEntries(launcher *clients.Launcher) (err error) {
	var gone []*document.Node
	for _, keys := range in.removed {
		gone = append(gone, in.doc.Root.Get(keys...))
	}
	where := in.file().MapKeys()
	if in.doc, err = in.doc.Remove(gone...); err != nil {
		return err
	}
	if in.key != "" {
		if in.doc, err = in.doc.Add(where, document.Member{Key: in.key, Value: launcher}); err != nil {
			return err
		}
	}
	entries, err := in.file().Entries()
	for _, e := range entries {
		if e.Disabled && isWicket(e.Command, e.Args) && (e.Node.Key == in.key || e.Name == "wicket") {
			err = errors.Join(err, fmt.Errorf("%s would not start Wicket: switch %q on there", in.client, e.Node.Key))
		}
	}
	return err
}
