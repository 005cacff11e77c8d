package app

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/gate/surface"
	"wicket.example/wicket/internal/search/report"
	"wicket.example/wicket/internal/search/tools"
)

// Gateway returns what planning an installation needs to know. check is as in [config.Gateway].
func (a *App) Gateway(ctx context.Context, check func(servers []string) map[string]error) config.Gateway {
	return config.Gateway{
		Check:   check,
		Catalog: a.Catalog.Current,
		Listing: func(launch config.Launch) ([]surface.Listed, error) {
			ctx, shown, err := a.launched(ctx, launch)
			if err != nil {
				return nil, err
			}
			return shown.Listing(ctx), nil
		},
		Reaches: func(name, server string) bool {
			profile, _ := a.Profile(name) // Listing reports an unknown one
			return profile.MayReach(server)
		},
	}
}

// launched returns the caller and the surface of a client that starts Wicket with the given flags.
func (a *App) launched(ctx context.Context, launch config.Launch) (context.Context, *surface.Surface, error) {
	profile, err := a.Profile(launch.Profile)
	if err != nil {
		return nil, nil, err
	}
	layout := a.layout(a.Config())
	layout.All = launch.Expose
	return dispatch.WithCaller(ctx, dispatch.Local(profile.With(launch.Rules))), surface.New(a.Dispatcher, layout), nil
}

// CostIn compares the servers that an installation replaces with all that the client gets in their place.
func (a *App) CostIn(ctx context.Context, in *config.Installation) (report.Cost, error) {
	ctx, shown, err := a.launched(ctx, in.Launch)
	if err != nil {
		return report.Cost{}, err
	}
	replaced := slices.DeleteFunc(a.Tools(ctx), func(t tools.Tool) bool { return !slices.Contains(in.Replaced, t.Domain.Name) })
	var listed []jsontext.Value
	for _, tool := range in.Listing {
		listed = append(listed, tool.Definition)
	}
	return report.New(replaced, listed, shown.Instructions(ctx), nil).Cost, nil
}
