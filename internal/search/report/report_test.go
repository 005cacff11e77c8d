package report

import (
	"slices"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/search/tokens"
	"wicket.example/wicket/internal/search/tools"
)

func TestTokensGoToTheirServersAndOftenCalledToolsArePinned(t *testing.T) {
	var all []tools.Tool
	for _, id := range [][2]string{{"a", "get"}, {"a", "put"}, {"a", "rare"}, {"b", "get"}} {
		all = append(all, tools.Tool{Domain: &wicket.Domain{Name: id[0]}, Operation: &wicket.Operation{
			Name: id[1], Description: "Do it.", Schema: func() jsontext.Value { return jsontext.Value(`{ "type": "object" }`) }}})
	}
	definition := func(name, description string) string {
		return `{"name":"` + name + `","description":"` + description + `","inputSchema":{"type":"object"}}`
	}
	find, pinned, facade := definition("find_tool", "Find."), definition("a_get", "Do it."), definition("b_write", "Commands.")
	r := New(all, []jsontext.Value{[]byte(find), []byte(pinned), []byte(facade)}, "", map[string]int{"a/get": 50, "a/put": 60, "a/rare": 5, "gone/x": 20})

	each := tokens.Count(definition("get", "Do it."))
	if want := []Cost{{"a", 3, 3 * each, tokens.Count(pinned)}, {"b", 1, each, tokens.Count(facade)}}; !slices.Equal(r.Servers, want) {
		t.Errorf("got %v, want %v", r.Servers, want)
	}
	if r.Shared != tokens.Count(find) || r.Before != 4*each || r.After != r.Shared+r.Servers[0].After+r.Servers[1].After {
		t.Errorf("the totals are wrong in %+v", r)
	}
	if want := []Pin{{"a/put", 60, each}}; !slices.Equal(r.Pins, want) {
		t.Errorf("got pins %v, want %v", r.Pins, want)
	}
}
