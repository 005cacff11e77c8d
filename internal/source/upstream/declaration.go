package upstream

import (
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
)

// A declaration is what Wicket tells a server about itself as a client.
type declaration struct {
	modern       bool
	capabilities jsontext.Value
	mirrors      bool // the capabilities are one real client's
}

func (d declaration) abilities() abilities {
	if d.mirrors {
		return abilitiesOf(d.capabilities)
	}
	return abilitiesOf(d.capabilities) | anyClient
}

// declare mirrors the only client there is, so that a server falls back as it
// would for that client alone. Where clients may be many, it declares everything.
func (s *server) declare(client *mcp.Client) declaration {
	const questions = `"elicitation":{"form":{},"url":{}}`
	d := declaration{modern: s.wantsModern(client)}
	switch {
	case client != nil && client.Sole:
		d.capabilities = mcp.Relayed(client.Capabilities)
		d.mirrors = true
	case s.Shared: // it would keep one caller's roots for the next
		d.capabilities = jsontext.Value(`{` + questions + `,"sampling":{}}`)
	default:
		d.capabilities = jsontext.Value(`{` + questions + `,"roots":{"listChanged":true},"sampling":{}}`)
	}
	switch {
	case s.pool.locked(): // the lock holds the tools as they were listed at a terminal, which draws no pages
		d.capabilities = rawjson.With(d.capabilities, rawjson.Member{Name: "extensions"})
	case !d.mirrors && s.pool.serving():
		pages := jsontext.Value(`{"` + mcp.AppsExtension + `":{"mimeTypes":["text/html;profile=mcp-app"]}}`)
		d.capabilities = rawjson.With(d.capabilities, rawjson.Member{Name: "extensions", Value: pages})
	}
	return d
}

// wantsModern says which era to try first. With no client to go by, a program
// is spared the probe, at which some hang or crash.
func (s *server) wantsModern(client *mcp.Client) bool {
	if client == nil {
		return s.Command == ""
	}
	return client.Modern
}
