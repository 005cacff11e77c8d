// Package surface shows the catalog to a model as MCP tools. It holds no
// checks: every call goes on to dispatch.
package surface

import (
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/gate/policy"
	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/search/words"
)

// maxViews bounds the cache of views, of which each profile has one.
const maxViews = 256

// A Surface is the tools of a layout, as each caller sees them.
type Surface struct {
	dispatcher *dispatch.Dispatcher
	find       *wicket.Operation

	mu       sync.Mutex
	layout   Layout
	snapshot *catalog.Catalog
	views    map[viewKey]*view

	watchers watchers
}

type viewKey struct {
	catalog    *catalog.Catalog
	profile    *policy.Profile
	drawsPages bool
}

// New returns the surface of a dispatcher's catalog.
func New(dispatcher *dispatch.Dispatcher, layout Layout) *Surface {
	s := &Surface{dispatcher: dispatcher, layout: layout}
	s.find = s.findOperation()
	return s
}

// Rearrange swaps the layout.
func (s *Surface) Rearrange(layout Layout) {
	s.mu.Lock()
	s.layout = layout
	s.mu.Unlock()
	s.dispatcher.Catalog.Invalidate()
}

func (s *Surface) view(ctx context.Context) *view {
	caller, drawsPages := dispatch.CallerFrom(ctx), mcp.ClientFrom(ctx).DrawsPages()
	s.mu.Lock()
	defer s.mu.Unlock()
	if current := s.dispatcher.Catalog.Current(); current != s.snapshot || len(s.views) >= maxViews {
		s.snapshot, s.views = current, map[viewKey]*view{}
	}
	key := viewKey{s.snapshot.For(caller.Key()), caller.Profile, drawsPages}
	v := s.views[key]
	if v == nil {
		v = s.newView(key.catalog, caller, drawsPages)
		s.views[key] = v
	}
	return v
}

// settledView first waits briefly for the servers that the list depends on.
// With every server behind search, no profile and no pages, there are none.
func (s *Surface) settledView(ctx context.Context) *view {
	v := s.view(ctx)
	var awaited []string
	drawsPages := mcp.ClientFrom(ctx).DrawsPages()
	for _, section := range v.catalog.Sections {
		// Even a catalog that has tools may have been saved for another client.
		listed := drawsPages || v.layout.lists(section)
		if section.Upstream && (listed || len(section.Entries) == 0 && v.caller.Profile != nil) {
			awaited = append(awaited, section.Name)
		}
	}
	if awaited == nil {
		return v
	}
	s.dispatcher.Settle(ctx, awaited...)
	return s.view(ctx)
}

// List returns the caller's tools.
func (s *Surface) List(ctx context.Context) []jsontext.Value { return s.settledView(ctx).definitions() }

// Schema returns the input schema of a tool that is listed directly, or nil.
func (s *Surface) Schema(ctx context.Context, name string) jsontext.Value {
	if tool, ok := s.listing(ctx, name).byName[name].(direct); ok {
		return tool.Schema()
	}
	return nil
}

// listing returns the caller's view, and waits for servers only if it lacks the named tool.
func (s *Surface) listing(ctx context.Context, name string) *view {
	if v := s.view(ctx); v.byName[name] != nil {
		return v
	}
	return s.settledView(ctx)
}

// Call runs a listed tool. A failure that a model can repair is a result; the
// error is for an unknown tool, a cancelled call or a server's own JSON-RPC error.
func (s *Surface) Call(ctx context.Context, name string, arguments jsontext.Value) (jsontext.Value, error) {
	v := s.listing(ctx, name)
	listed := v.byName[name]
	if listed == nil {
		return nil, s.unknownTool(ctx, v, name, arguments)
	}
	result, err := listed.call(ctx, s, arguments)
	if _, relayed := errors.AsType[*mcp.Error](err); relayed || (err != nil && ctx.Err() != nil) {
		return nil, err
	}
	return fitResult(ctx, result), nil
}

// unknownTool has dispatch record the attempt, as a denial if the name is that
// of a hidden tool, and answers alike either way.
func (s *Surface) unknownTool(ctx context.Context, v *view, name string, arguments jsontext.Value) error {
	request := dispatch.Request{Name: name, Among: []*catalog.Entry{}, Entry: v.hidden(name, arguments), Arguments: arguments, Route: routeDirect}
	_, _ = s.dispatcher.Run(ctx, request)
	hint := ""
	if near := words.Near(name, v.modelsNames(), 3); len(near) > 0 {
		hint = "; did you mean " + strings.Join(near, ", ") + "?"
	} else if v.byName[callTool] != nil {
		hint = "; a tool that is not listed runs through call_tool"
	}
	if note := s.dispatcher.Unsearched(ctx); note != "" {
		hint += " (" + note + ")"
	}
	return mcp.Errorf(mcp.InvalidParams, "unknown tool %q%s", clip.To(name, 200), hint)
}
