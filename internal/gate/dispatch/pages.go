package dispatch

import (
	"net/url"
	"slices"
	"strings"

	"wicket.example/wicket/internal/mcp"
)

// PagePrefix starts the URI of a page that two servers have. Clients draw only URIs of this scheme.
const PagePrefix = mcp.PageScheme + "wicket/"

// QualifyPage returns a page's URI with its server in it: ui://wicket/SERVER/REST.
func QualifyPage(server, uri string) string {
	return PagePrefix + url.PathEscape(server) + "/" + strings.TrimPrefix(uri, mcp.PageScheme)
}

// A Page is what a client draws for some of a server's tools.
type Page struct {
	Server string
	URI    string // as the server has it
	Public string // as the caller has it
}

// WithPages returns the access of a client that draws pages. Such a client is
// given the tools that are meant only for pages, and keeps them from its model.
func (a Access) WithPages() Access {
	a.drawsPages = true
	return a
}

// Pages returns the pages of the caller's tools.
func (a Access) Pages() []Page {
	var pages []Page
	servers := map[string]int{} // by URI
	for _, e := range a.Catalog.Entries {
		if !strings.HasPrefix(e.UI.Page, mcp.PageScheme) || !a.WithPages().Sees(e) {
			continue
		}
		page := Page{Server: e.Domain.Name, URI: e.UI.Page, Public: e.UI.Page}
		if !slices.Contains(pages, page) {
			pages = append(pages, page)
			servers[page.URI]++
		}
	}
	for i, page := range pages {
		if servers[page.URI] > 1 || strings.HasPrefix(page.URI, PagePrefix) {
			pages[i].Public = QualifyPage(page.Server, page.URI)
		}
	}
	return pages
}
