package results

import (
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/envelope"
)

var textBlock = envelope.TextBlock

func TestOneRuleGivesAResultsValue(t *testing.T) {
	const image = `{"type":"image","data":"AA==","mimeType":"image/png"}`
	text := func(text string) string { return string(textBlock(text)) }
	for _, c := range []struct{ kind, content, structured, want string }{
		{"text", text("a\nb"), "", `"a\nb"`},
		{"text with a copy", text("a\nb"), `{"content":"a\nb"}`, `"a\nb"`},
		{"no text with a copy", text(""), `{"content":""}`, `""`},
		{"JSON with a copy as text", text(`[1]`), `{"content":"[1]"}`, `[1]`},
		{"JSON with a copy", text(`{"result":5}`), `{"result":5}`, `{"result":5}`},
		{"a wrapped number", text("5"), `{"result":5}`, `5`},
		{"a wrapped list of none", "", `{"result":[]}`, `[]`},
		{"a wrapped list of one", text(`{"id":1}`), `{"result":[{"id":1}]}`, `[{"id":1}]`},
		{"a caption", text("Found it."), `{"id":1}`, `{"id":1}`},
		{"an image", text("A cat") + "," + image, "", "[" + text("A cat") + "," + image + "]"},
		{"an image with a copy", image, `{"content":[` + image + `]}`, "[" + image + "]"},
		{"JSON beside an image", text(`{"id":1}`) + "," + image, "", `{"id":1}`},
		{"no rows", text(`{"ok":true,"cmd":"list","count":0}`), "", `{"ok":true,"cmd":"list","count":0,"data":[]}`},
		{"nothing", "", "", `""`},
	} {
		raw := `{"content":[` + c.content + `]`
		if c.structured != "" {
			raw += `,"structuredContent":` + c.structured
		}
		if got := Value(jsontext.Value(raw + "}")); string(got) != c.want {
			t.Errorf("%s: got %s, want %s", c.kind, got, c.want)
		}
	}
}
