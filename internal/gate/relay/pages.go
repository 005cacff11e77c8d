package relay

import (
	"context"
	"slices"
	"strings"

	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/mcp"
)

// claimants returns a URI as a resource of each server that it may belong to. For
// a client that draws pages, a tool's page belongs to that tool's server, which
// need not list it. A scope that allows the tool allows its page too.
func (r *request) claimants(ctx context.Context, uri string) []item {
	offers := r.offers(ctx)
	if !strings.HasPrefix(uri, mcp.PageScheme) || !r.session.Client.DrawsPages() {
		return owners(offers, uri)
	}
	pages := r.dispatcher.Access(r.session).Pages()
	i := slices.IndexFunc(pages, func(page dispatch.Page) bool { return page.Public == uri })
	if i < 0 {
		return owners(offers, uri)
	}
	it := item{list: mcp.Resources, server: pages[i].Server, name: pages[i].URI, public: uri}
	it.granted = !r.sees(it) // Granting a visible page would skip a scope that asks for approval.
	return []item{it}
}
