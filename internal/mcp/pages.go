package mcp

import (
	"bytes"
	"cmp"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp/rawjson"
)

// In the Apps extension a tool names a page, which the client draws beside the
// tool's result. The page calls its server's tools through that client.

const (
	// AppsExtension is the name under which a client says that it draws pages.
	AppsExtension = MetaPrefix + "ui"
	// PageScheme starts the URI of every page.
	PageScheme = "ui://"
	// oldPageKey is where the extension first had a page's URI. Its SDK still writes both.
	oldPageKey = "ui/resourceUri"
)

// An Audience is who may call a tool.
type Audience string

// The audiences.
const (
	Model Audience = "model"
	Page  Audience = "app"
)

// DrawsPages reports whether the client declared the Apps extension.
func (c *Client) DrawsPages() bool { return c != nil && DrawsPages(c.Capabilities) }

// DrawsPages reports whether capabilities include the Apps extension.
func DrawsPages(capabilities jsontext.Value) bool {
	return rawjson.Get(capabilities, "extensions", AppsExtension).Kind() == '{'
}

// A UI is what a tool's definition says about pages. The zero value is an ordinary tool's.
type UI struct {
	Page      string // the URI of the tool's page
	NotModels bool   // the model may not know of the tool
	NotPages  bool   // no page may call it
}

// UIOf reads a tool's definition.
func UIOf(tool jsontext.Value) UI {
	if !bytes.Contains(tool, []byte(`_meta"`)) {
		return UI{}
	}
	meta := rawjson.Get(tool, "_meta")
	page := rawjson.Text(rawjson.Get(meta, "ui", "resourceUri"))
	ui := UI{Page: cmp.Or(page, rawjson.Text(rawjson.Get(meta, oldPageKey)))}
	if visibility := rawjson.Get(meta, "ui", "visibility"); visibility.Kind() == '[' {
		ui.NotModels, ui.NotPages = true, true
		for audience := range rawjson.Elements(visibility) {
			switch Audience(rawjson.Text(audience)) {
			case Model:
				ui.NotModels = false
			case Page:
				ui.NotPages = false
			}
		}
	}
	return ui
}

// OnlyFor returns a tool's definition with one audience.
func OnlyFor(tool jsontext.Value, audience Audience) jsontext.Value {
	return withUI(tool, rawjson.Member{Name: "visibility", Value: jsontext.Value(`["` + audience + `"]`)})
}

// WithPage returns a tool's definition with another URI for its page.
func WithPage(tool jsontext.Value, uri string) jsontext.Value {
	meta := rawjson.Get(tool, "_meta")
	if rawjson.Get(meta, oldPageKey) != nil {
		meta = rawjson.With(meta, rawjson.Member{Name: oldPageKey, Value: rawjson.Quote(uri)})
		tool = rawjson.With(tool, rawjson.Member{Name: "_meta", Value: meta})
	}
	return withUI(tool, rawjson.Member{Name: "resourceUri", Value: rawjson.Quote(uri)})
}

func withUI(tool jsontext.Value, setting rawjson.Member) jsontext.Value {
	meta := rawjson.Get(tool, "_meta")
	meta = rawjson.With(meta, rawjson.Member{Name: "ui", Value: rawjson.With(rawjson.Get(meta, "ui"), setting)})
	return rawjson.With(tool, rawjson.Member{Name: "_meta", Value: meta})
}
