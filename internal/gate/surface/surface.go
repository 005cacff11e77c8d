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
	"wicket.example/wicket/internal/envelope"
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/search/words"
)

// maxViews bounds the cache of views, of which each profile has one.
const maxViews = 256

// A Surface is the tools of a layout, as each caller sees them.
type Surface struct {
	// Part, if set, returns a part of an operation that its schema shows only in short. It is asked for as
	// "domain/name#path".
	Part func(ctx context.Context, e *catalog.Entry, path string) (string, error)
	// Returns, if set, writes the shape of an operation's results in about budget bytes, if that is known.
	Returns func(session dispatch.Session, e *catalog.Entry, budget int) string
	// Advice, if set, returns what to add to a search that found nothing, or "".
	Advice func(session dispatch.Session) string
	// Notice, if set, returns what a model should know with every search, or "".
	Notice func() string
	// LookedUp, if set, is told of each search and each request for help that is answered.
	LookedUp func(session dispatch.Session, arguments, reply jsontext.Value)

	dispatcher *dispatch.Dispatcher
	query      *wicket.Operation // see queryReader

	mu       sync.Mutex
	layout   Layout // of the snapshot
	next     Layout // of later snapshots
	snapshot *catalog.Catalog
	views    map[viewKey]*view

	watchers watchers
}

type viewKey struct {
	access     dispatch.Access
	drawsPages bool
}

// New returns the surface of a dispatcher's catalog.
func New(dispatcher *dispatch.Dispatcher, layout Layout) *Surface {
	return &Surface{dispatcher: dispatcher, query: queryReader(), next: layout}
}

// Rearrange swaps the layout. Within [catalog.Live.Swap], it takes effect with the rest of that.
func (s *Surface) Rearrange(layout Layout) {
	s.mu.Lock()
	s.followCatalog()
	s.next = layout
	s.mu.Unlock()
	s.dispatcher.Catalog.Invalidate()
}

// followCatalog drops the views of an older snapshot. It needs the lock.
func (s *Surface) followCatalog() {
	if current := s.dispatcher.Catalog.Current(); current != s.snapshot {
		s.snapshot = current
		s.layout = s.next
		s.views = map[viewKey]*view{}
	}
}

func (s *Surface) view(session dispatch.Session) *view {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.followCatalog()
	if len(s.views) >= maxViews {
		clear(s.views)
	}
	key := viewKey{s.dispatcher.Access(session), session.Client.DrawsPages()}
	v := s.views[key]
	if v == nil {
		v = s.newView(key.access, key.drawsPages)
		s.views[key] = v
	}
	return v
}

// loadedView first waits briefly for the servers that the list depends on.
// With every server behind search, no profile and no pages, there are none.
func (s *Surface) loadedView(ctx context.Context, session dispatch.Session) *view {
	v := s.view(session)
	var awaited []string
	drawsPages := session.Client.DrawsPages()
	for _, section := range v.access.Catalog.Sections {
		// Even a catalog that has tools may have been saved for another client.
		listed := drawsPages || v.layout.lists(section)
		if section.Upstream && (listed || len(section.Entries) == 0 && v.access.Profile != nil) {
			awaited = append(awaited, section.Name)
		}
	}
	if awaited == nil {
		return v
	}
	s.dispatcher.WaitBriefly(ctx, awaited...)
	return s.view(session)
}

// List returns the caller's tools.
func (s *Surface) List(ctx context.Context, session dispatch.Session) []jsontext.Value {
	return s.loadedView(ctx, session).definitions()
}

// Schema returns the input schema of a tool that is listed directly, or nil.
func (s *Surface) Schema(ctx context.Context, session dispatch.Session, name string) jsontext.Value {
	if tool, ok := s.listing(ctx, session, name).byName[name].(direct); ok {
		return tool.Schema()
	}
	return nil
}

// listing returns the caller's view. While that lacks the named tool, it waits for the
// servers that may yet list it, however long ago the start was.
func (s *Surface) listing(ctx context.Context, session dispatch.Session, name string) *view {
	if v := s.view(session); v.byName[name] != nil {
		return v
	}
	for {
		changed := s.dispatcher.Catalog.Changed()
		v := s.view(session)
		if v.byName[name] != nil {
			return v
		}
		if s.waitForListed(ctx, v, changed) {
			return s.loadedView(ctx, session)
		}
	}
}

// waitForListed waits for the servers whose tools the layout lists. It reports false if the catalog changed first.
func (s *Surface) waitForListed(ctx context.Context, v *view, changed <-chan struct{}) bool {
	var awaited []string
	for _, section := range v.sections {
		if section.Upstream && v.layout.lists(section) {
			awaited = append(awaited, section.Name)
		}
	}
	if awaited == nil {
		return true
	}
	waiting, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-changed:
			cancel()
		case <-waiting.Done():
		}
	}()
	s.dispatcher.Catalog.Wait(waiting, awaited...)
	return waiting.Err() == nil || ctx.Err() != nil
}

// Call runs a listed tool. A failure that a model can repair is a result; the
// error is for an unknown tool, a cancelled call or a server's own JSON-RPC error.
func (s *Surface) Call(
	ctx context.Context, session dispatch.Session, name string, arguments jsontext.Value,
) (jsontext.Value, error) {
	v := s.listing(ctx, session, name)
	listed := v.byName[name]
	if listed == nil {
		return nil, s.unknownTool(session, v, name, arguments)
	}
	result, err := listed.call(ctx, session, arguments)
	if _, relayed := errors.AsType[*mcp.Error](err); relayed || (err != nil && ctx.Err() != nil) {
		return nil, err
	}
	return fitResult(session.Client, result), nil
}

func (s *Surface) lookedUp(session dispatch.Session, arguments, reply jsontext.Value) {
	if s.LookedUp != nil {
		s.LookedUp(session, arguments, reply)
	}
}

// Encode returns what came of a call as an MCP tool result.
func Encode(target dispatch.Target, result *wicket.Result, err error) jsontext.Value {
	if err != nil {
		return envelope.ToolError(target.Name, target.Explain(err))
	}
	encoded, err := envelope.ToolResult(target.Name, result)
	if err != nil {
		return envelope.ToolError(target.Name, err)
	}
	return encoded
}

// unknownTool has dispatch record the attempt, as a denial if the name is that
// of a hidden tool, and answers alike either way.
func (s *Surface) unknownTool(session dispatch.Session, v *view, name string, arguments jsontext.Value) error {
	target := dispatch.Missed(name, nil)
	if hidden := v.hidden(name, arguments); hidden != nil {
		target = dispatch.Found(hidden)
	}
	s.dispatcher.Refuse(session, dispatch.Request{Target: target, Arguments: arguments, Route: routeDirect})
	hint := ""
	if near := words.Near(name, v.modelsNames(), 3); len(near) > 0 {
		hint = "; did you mean " + strings.Join(near, ", ") + "?"
	} else if v.byName[callTool] != nil {
		hint = "; a tool that is not listed runs through call_tool"
	}
	if note := s.dispatcher.Unsearched(session); note != "" {
		hint += " (" + note + ")"
	}
	return mcp.Errorf(mcp.InvalidParams, "unknown tool %q%s", clip.To(name, 200), hint)
}
