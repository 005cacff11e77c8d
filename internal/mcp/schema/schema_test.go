package schema

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

// paths lists the path of every plain keyword that a walk reaches.
func paths(root string, maxDepth int) string {
	var found []string
	visit := func(path string, e Entry) (string, bool) {
		path += "/" + string(e.Name)
		if e.Role == Plain {
			found = append(found, path)
		}
		return path, e.Role != Definition
	}
	Walker[string]{Root: jsontext.Value(root), MaxDepth: maxDepth, Visit: visit}.Walk(jsontext.Value(root), "")
	return strings.Join(found, " ")
}

func TestAWalkTellsSchemasFromNamesAndData(t *testing.T) {
	got := paths(`{"properties":{"items":{"items":[{"type":1}]},"b":true},"default":{"properties":{"x":{"enum":1}}},
		"anyOf":[{"$ref":"#/$defs/d"},{"$ref":"#/nowhere"}],"allOf":7,"$defs":{"d":{"title":1}}}`, 9)
	if want := "/items/items/type /default /anyOf/$ref/title"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestACycleEndsAtTheGreatestDepth(t *testing.T) {
	if got, want := paths(`{"type":1,"$ref":"#"}`, 2), "/type /$ref/type /$ref/$ref/type"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
