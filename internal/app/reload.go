package app

import (
	"fmt"
	"reflect"
	"slices"

	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/gate/catalog"
)

// Reload puts another config in force without dropping calls. After an error
// the old one still runs. It must not be called twice at once.
func (a *App) Reload(cfg *config.Config) error {
	old := a.Config()
	for key, same := range map[string]bool{
		"store":      old.Store == cfg.Store,
		"audit":      reflect.DeepEqual(old.Audit, cfg.Audit),
		"results":    reflect.DeepEqual(old.Results, cfg.Results),
		"embeddings": reflect.DeepEqual(old.Embeddings, cfg.Embeddings),
	} {
		if !same {
			return fmt.Errorf("%s: a change of %q needs a restart", cfg.Path, key)
		}
	}
	contents, err := a.contents(cfg)
	if err != nil {
		return err
	}
	// A removed server outlasts its limits for a moment, so it is hidden with them.
	withhold, kept := contents.Withhold, cfg.SourceNames()
	contents.Withhold = func(e *catalog.Entry) bool {
		return withhold(e) || e.Foreign && !slices.Contains(kept, e.Domain.Name)
	}
	a.config.Store(cfg)
	a.Catalog.Replace(contents)
	a.Upstreams.Update(cfg.Servers, cfg.Secrets)
	a.APIs.Update(cfg.APIs)
	a.Surface.Rearrange(a.layout(cfg))
	return nil
}
