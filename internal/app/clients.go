package app

import (
	"context"
	"slices"

	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/gate/policy"
	"wicket.example/wicket/internal/gate/surface"
	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/search/report"
	"wicket.example/wicket/internal/search/tools"
)

// Gateway returns what planning an installation needs to know. check is as in [config.Gateway].
func (a *App) Gateway(ctx context.Context, check func(servers []string) map[string]error) config.Gateway {
	return config.Gateway{
		Check:   check,
		Catalog: a.Catalog.Current,
		Listing: func(launch config.Launch) ([]surface.Listed, error) {
			session, shown, err := a.launched(launch)
			if err != nil {
				return nil, err
			}
			// A client that draws pages gets more tools, and those need their permissions too.
			pages := rawjson.Object(rawjson.Member{Name: mcp.AppsExtension, Value: rawjson.Object()})
			session.Client = &mcp.Client{Capabilities: rawjson.Object(rawjson.Member{Name: "extensions", Value: pages})}
			return shown.Listing(ctx, session), nil
		},
		Reaches: func(name, server string) bool {
			profile, _ := a.Profile(name) // Listing reports an unknown one
			return profile.MayReach(server)
		},
	}
}

// launched returns the session and the surface of a client that starts Wicket with the given flags.
func (a *App) launched(launch config.Launch) (dispatch.Session, *surface.Surface, error) {
	if _, err := a.Profile(launch.Profile); err != nil {
		return dispatch.Session{}, nil, err
	}
	layout := a.snapshot.Load().layout
	layout.All = launch.Expose
	if launch.NoScripts {
		layout.ScriptTarget = nil
	}
	return dispatch.Local(policy.Named(launch.Profile, launch.Rules)), surface.New(a.Dispatcher, layout), nil
}

// CostIn compares the servers that an installation replaces with all that the client gets in their place.
func (a *App) CostIn(ctx context.Context, in *config.Installation) (report.Cost, error) {
	session, shown, err := a.launched(in.Launch)
	if err != nil {
		return report.Cost{}, err
	}
	stays := func(t tools.Tool) bool { return !slices.Contains(in.Replaced, t.Domain.Name) }
	replaced := slices.DeleteFunc(a.Tools(session), stays)
	return report.New(replaced, shown.List(ctx, session), shown.Instructions(ctx, session), nil).Cost, nil
}
