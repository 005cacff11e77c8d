package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"

	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/policy"
	"wicket.example/wicket/internal/search/words"
)

// A Stray is a name or scope in the config that matches nothing.
type Stray struct {
	Key, Name string
	Near      []string // what may have been meant
	// Unsafe marks a deny or ask scope that no server could ever match, so that
	// whatever it was meant for is open.
	Unsafe bool
}

func (s Stray) String() string { return fmt.Sprintf("%s: %q matches nothing", s.Key, s.Name) }

// Advice returns the near names as a question, or "".
func (s Stray) Advice() string {
	if s.Near == nil {
		return ""
	}
	return "did you mean " + strings.Join(s.Near, " or ") + "?"
}

// Profile returns the named profile, or nil, which allows everything, for no name.
func (a *App) Profile(name string) (*policy.Profile, error) { return profileIn(a.Config(), name) }

func profileIn(cfg *config.Config, name string) (*policy.Profile, error) {
	if profile, known := cfg.Profiles[name]; known || name == "" {
		return profile, nil
	}
	if len(cfg.Profiles) == 0 {
		return nil, fmt.Errorf("no profile %q: %s has no \"profiles\"", name, cfg.Path)
	}
	return nil, fmt.Errorf("no profile %q: the config has %s", name, strings.Join(sortedKeys(cfg.Profiles), ", "))
}

// CheckProfiles refuses the named profiles if one is unknown or has an unsafe [Stray]. It needs no server.
func (a *App) CheckProfiles(profiles ...string) error {
	return checkProfiles(a.Config(), a.Catalog, profiles)
}

func checkProfiles(cfg *config.Config, live *catalog.Live, profiles []string) error {
	var faults []error
	for _, name := range profiles {
		profile, err := profileIn(cfg, name)
		faults = append(faults, err)
		if profile == nil || len(profile.Deny)+len(profile.Ask) == 0 {
			continue
		}
		n := namesOf(cfg, live)
		for _, scope := range slices.Concat(profile.Deny, profile.Ask) {
			if glob := globOf(scope); !n.couldMatch(glob) {
				stray := n.stray("profiles."+name, glob)
				advice := cmp.Or(stray.Advice(), "correct or remove it")
				faults = append(faults, fmt.Errorf("%s: %s, so it holds nothing back; %s", cfg.Path, stray, advice))
			}
		}
	}
	return errors.Join(faults...)
}

// Strays returns what the config names and the catalog lacks, as far as servers have loaded.
func (a *App) Strays() (strays []Stray) {
	cfg := a.Config()
	n := namesOf(cfg, a.Catalog)
	check := func(key string, restricts bool, globs ...string) {
		for _, glob := range globs {
			if unsafe := restricts && !n.couldMatch(glob); unsafe || !n.mayMatch(glob) {
				strays = append(strays, n.stray(key, glob))
				strays[len(strays)-1].Unsafe = unsafe
			}
		}
	}
	checkScopes := func(key string, restricts bool, lists ...[]policy.Scope) {
		for _, scope := range slices.Concat(lists...) {
			check(key, restricts, globOf(scope))
		}
	}
	checkDomains := func(key string, names []string) {
		for _, name := range names {
			if n.Section(name) == nil {
				strays = append(strays, Stray{Key: key, Name: name, Near: words.Near(name, n.domains, 3)})
			}
		}
	}
	checkDomains("expose", sortedKeys(cfg.Expose))
	checkDomains("split", cfg.Split)
	check("pin", false, cfg.Pin...)
	for _, id := range sortedKeys(cfg.Tools) {
		server, _, _ := strings.Cut(id, "/")
		if catalog.IsGlob(id) {
			check("tools", false, id)
		} else if n.Entry(id) == nil && !slices.Contains(n.unknown, server) {
			strays = append(strays, n.stray("tools", id))
		}
	}
	for _, name := range sortedKeys(cfg.Facades) {
		checkScopes("facades."+name, false, cfg.Facades[name].Tools)
	}
	for _, name := range sortedKeys(cfg.Profiles) {
		checkScopes("profiles."+name, false, cfg.Profiles[name].Allow)
		checkScopes("profiles."+name, true, cfg.Profiles[name].Deny, cfg.Profiles[name].Ask)
	}
	for _, name := range sortedKeys(cfg.Limits) {
		section := "mcpServers."
		if _, isAPI := cfg.API(name); isAPI {
			section = "apis."
		}
		checkScopes(section+name, false, cfg.Limits[name].Allow, cfg.Limits[name].Deny)
	}
	return strays
}

// WarnOfStrays logs the [Stray]s once the servers have loaded. stop ends the wait for them.
func (a *App) WarnOfStrays(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var waiting sync.WaitGroup
	waiting.Go(func() {
		a.Catalog.Wait(ctx)
		if ctx.Err() != nil {
			return
		}
		for _, stray := range a.Strays() {
			slog.Warn(strings.TrimSpace("in the config, " + stray.String() + ". " + stray.Advice()))
		}
	})
	return func() {
		cancel()
		waiting.Wait()
	}
}

// names is what the names in a config can stand for.
type names struct {
	*catalog.Catalog
	servers []string // on or off
	domains []string // those, and every built-in domain
	unknown []string // the servers whose tools are not known
}

func namesOf(cfg *config.Config, live *catalog.Live) names {
	servers := slices.Concat(cfg.SourceNames(), cfg.Off)
	return names{
		Catalog: live.Current(),
		servers: servers,
		domains: slices.Concat(servers, config.WorkspaceDomains(), []string{"model", "results"}),
		unknown: slices.Concat(sortedKeys(live.Missing()), cfg.Off),
	}
}

// couldMatch reports whether a scope's glob fits anything, whatever tools the
// servers come to have and whichever domains are switched on.
func (n names) couldMatch(glob string) bool {
	of, _, _ := strings.Cut(glob, "/")
	if of == "*" { // which is for servers that are yet to be added, too
		return true
	}
	fits := func(e *catalog.Entry) bool { return policy.Match(glob, e.ID) }
	return slices.ContainsFunc(n.domains, func(domain string) bool {
		section := n.Section(domain)
		mayGainTools := section == nil || section.Upstream || slices.Contains(n.servers, domain)
		return policy.Match(of, domain) && (mayGainTools || slices.ContainsFunc(section.Entries, fits))
	})
}

// mayMatch reports whether a glob fits an operation now, or something that the catalog does not list.
func (n names) mayMatch(glob string) bool {
	of, name, qualified := strings.Cut(glob, "/")
	mayHave := func(server string) bool { return !qualified || policy.Match(of, server) }
	fits := func(e *catalog.Entry) bool { return glob == e.Name || policy.Match(glob, e.ID) }
	neverListed := strings.HasPrefix(name, "resources/") || strings.HasPrefix(name, "prompts/")
	return neverListed || slices.ContainsFunc(n.unknown, mayHave) || slices.ContainsFunc(n.Entries, fits)
}

func (n names) stray(key, glob string) Stray {
	s := Stray{Key: key, Name: glob}
	of, name, _ := strings.Cut(glob, "/")
	var ids []string
	for _, e := range n.Entries {
		if name == "*" && policy.Match(of, e.Name) { // "delete_*" names domains
			s.Near = []string{"*/" + of}
			return s
		}
		ids = append(ids, e.ID)
	}
	s.Near = words.Near(glob, ids, 3)
	if name == "*" || s.Near == nil && n.Section(of) == nil {
		s.Near = words.Near(of, n.domains, 3)
	}
	return s
}

func globOf(scope policy.Scope) string {
	glob := scope.String()
	for _, effect := range []string{":read", ":write", ":destructive"} {
		glob = strings.TrimSuffix(glob, effect)
	}
	return glob
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
