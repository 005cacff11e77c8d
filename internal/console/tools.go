package console

import (
	"net/http"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/gate/signature"
	"wicket.example/wicket/internal/gate/surface"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/search/tokens"
)

type toolsPage struct {
	Query  surface.Query
	Found  *surface.Found
	Hits   []hit
	Reply  string // exactly what find_tool answers
	Tokens int    // of the reply
	Listed []listedTool
}

type hit struct {
	surface.Description
	Parameters, Summary string
}

type listedTool struct {
	Name, Description string
	Definition        jsontext.Value
}

func (c *Console) tools(r *http.Request, f *frame) (err error) {
	page := &toolsPage{Query: surface.Query{
		Query:  r.FormValue("query"),
		Domain: r.FormValue("domain"),
		Name:   r.FormValue("name"),
		Cursor: r.FormValue("cursor"),
	}}
	f.Data = page
	for _, tool := range c.app.Surface.List(r.Context(), c.session) {
		page.Listed = append(page.Listed, listedTool{
			Name:        rawjson.Text(rawjson.Get(tool, "name")),
			Description: rawjson.Text(rawjson.Get(tool, "description")),
			Definition:  tool,
		})
	}
	if page.Found, err = c.app.Surface.Find(r.Context(), c.session, page.Query); err != nil {
		return err
	}
	for _, e := range page.Found.Hits {
		page.Hits = append(page.Hits, hit{
			Description: surface.Describe(e),
			Parameters:  signature.Brief("", e.Operation),
			Summary:     signature.Summary(e.Description),
		})
	}
	page.Reply = page.Found.String()
	page.Tokens = tokens.Count(page.Reply)
	return nil
}
