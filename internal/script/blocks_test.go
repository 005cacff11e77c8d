package script

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp/rawjson"
)

func TestOnlyValidBlocksAreReturnedAsBlocks(t *testing.T) {
	const (
		image = `{"type":"image","data":"AA==","mimeType":"image/png"}`
		link  = `{"type":"resource_link","uri":"a:b","name":"b"}`
		blob  = `{"type":"resource","resource":{"uri":"a:b","blob":"AA=="}}`
		text  = `{"type":"text","text":"a"}`
	)
	for value, want := range map[string]string{
		image:                                    "image",
		"[" + text + "," + link + "]":            "text resource_link",
		`{"a":[` + image + `],"b":` + blob + "}": "text image resource",
		`{"a":` + link + "}":                     "text",
		`[{"type":"text","text":"a","uri":"b"}]`: "text",
		strings.Replace(image, "AA==", "?", 1):   "text",
	} {
		var types []string
		content := contentOf(jsontext.Value(value))
		for _, block := range content {
			types = append(types, typeOf(block))
		}
		if got := strings.Join(types, " "); got != want {
			t.Errorf("%s: got %s", value, rawjson.Array(content))
		}
	}
}
