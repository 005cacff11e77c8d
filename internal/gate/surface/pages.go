package surface

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/mcp"
)

// A client draws a page only for a tool in its list, and lets the page call only
// tools in that list. So it is given every tool of a server that has pages, each
// marked with who may call it.

// pages is what a view adds for a client that draws pages. It is empty for any other.
type pages struct {
	servers map[string]bool // that have any
	uris    []dispatch.Page
	// unlisted holds the tools that are in the list only so that pages can call them.
	unlisted map[*catalog.Entry]bool
}

func (v *view) findPages() pages {
	p := pages{servers: map[string]bool{}, uris: v.access.Pages(), unlisted: map[*catalog.Entry]bool{}}
	for _, e := range v.access.Catalog.Entries {
		if (e.UI.Page != "" || e.UI.NotModels) && v.access.WithPages().Sees(e) {
			p.servers[e.Domain.Name] = true
		}
	}
	return p
}

// draws reports whether the client draws a page when the operation is called as a tool of its own.
func (p pages) draws(e *catalog.Entry) bool { return e.UI.Page != "" && p.servers[e.Domain.Name] }

// mayCall reports whether a page may call the operation.
func (p pages) mayCall(e *catalog.Entry) bool { return !e.UI.NotPages && p.servers[e.Domain.Name] }

// withPageTools adds to the operations that are listed directly those that pages need.
func (v *view) withPageTools(entries []*catalog.Entry) []*catalog.Entry {
	if len(v.pages.servers) == 0 {
		return entries
	}
	listed := make(map[*catalog.Entry]bool, len(entries))
	for _, e := range entries {
		listed[e] = true
	}
	for _, e := range v.access.Catalog.Entries {
		needed := v.pages.draws(e) || v.pages.mayCall(e)
		if needed && !listed[e] && v.access.WithPages().Sees(e) {
			entries = append(entries, e)
			v.pages.unlisted[e] = !v.pages.draws(e)
		}
	}
	return entries
}

// fit says in a tool's definition who may call it, and where its page is.
func (p pages) fit(t tool, definition jsontext.Value) jsontext.Value {
	if len(p.servers) == 0 {
		return definition
	}
	single, ok := t.(direct)
	switch {
	case !ok || !p.servers[single.Domain.Name]:
		return mcp.OnlyFor(definition, mcp.Model) // without Wicket, a page reaches only its own server
	case p.unlisted[single.Entry]:
		return mcp.OnlyFor(definition, mcp.Page)
	}
	i := slices.IndexFunc(p.uris, func(page dispatch.Page) bool {
		return page.Server == single.Domain.Name && page.URI == single.UI.Page
	})
	if i >= 0 && p.uris[i].Public != p.uris[i].URI {
		return mcp.WithPage(definition, p.uris[i].Public)
	}
	return definition
}

// modelsNames returns the names of the listed tools that the model may know of.
func (v *view) modelsNames() []string {
	return slices.DeleteFunc(slices.Sorted(slices.Values(v.names)), func(name string) bool {
		single, ok := v.byName[name].(direct)
		return ok && (single.UI.NotModels || v.pages.unlisted[single.Entry])
	})
}
