package app

import (
	"slices"
	"sync"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/policy"
	"wicket.example/wicket/internal/gate/surface"
	"wicket.example/wicket/internal/search/embed"
	"wicket.example/wicket/internal/workspace/deepsearch"
	"wicket.example/wicket/internal/workspace/files"
)

// A snapshot is one config with all that is made from it. It never changes: a reload swaps it whole.
type snapshot struct {
	*config.Config
	contents catalog.Contents
	layout   surface.Layout
	embedder embed.Provider
	guarded  func() []files.Guarded

	// made holds the built-in domains by the settings that they were made from,
	// so that one keeps its state through a reload that leaves those alone.
	made map[string][]*wicket.Domain
}

// newSnapshot takes over those of the earlier domains whose settings are the same.
func (a *App) newSnapshot(cfg *config.Config, earlier map[string][]*wicket.Domain) (*snapshot, error) {
	s := &snapshot{
		Config:   cfg,
		layout:   a.layout(cfg),
		embedder: embed.NewProvider(cfg.Embeddings, a.DataDir),
		guarded:  sync.OnceValue(func() []files.Guarded { return guarded(cfg) }),
		made:     map[string][]*wicket.Domain{},
	}
	unaccepted, err := a.unaccepted(cfg)
	if err != nil {
		return nil, err
	}
	s.contents = catalog.Contents{
		Builtin:   a.builtinDomains(s, earlier),
		Helpers:   []*wicket.Domain{a.Results.Domain()},
		Overrides: cfg.Tools,
		Profiles:  cfg.Profiles,
		Dense:     a.Vectors,
		Withhold: func(e *catalog.Entry) bool {
			return cfg.Limits[e.Domain.Name].Decide(e.ID, e.Effect) == policy.Deny || unaccepted(e)
		},
	}
	return s, nil
}

// builtinDomains returns the domains that a snapshot's config switches on, and notes them in it.
func (a *App) builtinDomains(s *snapshot, earlier map[string][]*wicket.Domain) []*wicket.Domain {
	var domains []*wicket.Domain
	add := func(settings string, build func() []*wicket.Domain) {
		made, kept := earlier[settings]
		if !kept {
			made = build()
		}
		s.made[settings] = made
		domains = append(domains, made...)
	}
	if len(s.Domains) > 0 {
		add("workspace", a.workspaceDomains)
		add("files"+encoded(s.Files), func() []*wicket.Domain {
			return a.filesDomains(s.Files)
		})
		add("database"+encoded(s.Databases)+encoded(s.Files), func() []*wicket.Domain {
			return []*wicket.Domain{a.databaseDomain(s.Config)}
		})
		add("deepsearch"+encoded(s.DeepSearch), func() []*wicket.Domain {
			return []*wicket.Domain{deepsearch.New(s.DeepSearch, a.Version)}
		})
	}
	domains = slices.DeleteFunc(domains, func(d *wicket.Domain) bool { return !slices.Contains(s.Domains, d.Name) })
	order := config.WorkspaceDomains()
	slices.SortFunc(domains, func(x, y *wicket.Domain) int {
		return slices.Index(order, x.Name) - slices.Index(order, y.Name)
	})
	if s.Model != nil {
		add("model"+encoded(s.Model)+encoded(s.Files), func() []*wicket.Domain {
			return []*wicket.Domain{a.modelDomain(s.Config)}
		})
	}
	return domains
}

func (a *App) layout(cfg *config.Config) surface.Layout {
	layout := cfg.Layout
	layout.All = a.Expose
	layout.ScriptTarget = a.ScriptTarget(cfg)
	if cfg.Model != nil {
		layout.Pin = slices.Concat(layout.Pin, []string{"model/discover", "model/read", "model/change_set"})
	}
	return layout
}
