package markdown

import (
	"regexp"
	"strings"
	"testing"
)

// FuzzRender holds that every tag in a doc's HTML is a harmless one, with harmless attributes.
func FuzzRender(f *testing.F) {
	f.Add("---\na: <b>\n---\n# h {id=x}\n\n<script>\n\n[a](javascript:b \"t\") ![c][d] <x:y> www.a.b\n\n[d]: #e", 20, 9)
	f.Add("| a |\n|:-|\n| `<b>` ~~c~~ |\n\n3. [x] *a*  \n   > b\n\n```go\"><i>\n<p>\n```\n***\n&lt;\\<", 0, 60)
	const (
		names      = `p|h[1-6]|pre|code|em|strong|del|a|span|mark|ul|ol|li|blockquote|hr|br|input|table|thead|tbody|tr|th|td`
		attributes = `(id|class|title|rel|align|start|checked|disabled|type)="[^"<>]*"`
		address    = `href="((?i)https?://|mailto:|#)[^"<>]*"`
	)
	harmless := regexp.MustCompile(`</?(` + names + `)( ` + attributes + `| ` + address + `)*>`)
	f.Fuzz(func(t *testing.T, doc string, start, length int) {
		start = min(max(start, 0), len(doc))
		length = min(max(length, 0), len(doc)-start)
		page := string(Render(doc, Span{start, start + length}))
		if strings.Contains(harmless.ReplaceAllString(page, ""), "<") {
			t.Errorf("%q gives %s", doc, page)
		}
	})
}
