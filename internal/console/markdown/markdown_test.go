package markdown

import (
	"strings"
	"testing"
)

func TestADocCanLoadAndRunNothing(t *testing.T) {
	for doc, want := range map[string]string{
		"<script>alert(1)</script>":                       "<pre>&lt;script&gt;alert(1)&lt;/script&gt;</pre>",
		"<!-- hidden -->":                                 "<pre>&lt;!-- hidden --&gt;</pre>",
		"a <img src=x>":                                   "<p>a <code>&lt;img src=x&gt;</code></p>",
		"[a](JavaScript:b)":                               `<p><span class="unlinked" title="JavaScript:b">a</span></p>`,
		"[a](java&#115;cript:b)":                          `<p><span class="unlinked" title="javascript:b">a</span></p>`,
		"<javascript:b>":                                  `<p><span class="unlinked" title="javascript:b">javascript:b</span></p>`,
		"[a](approvals)":                                  `<p><span class="unlinked" title="approvals">a</span></p>`,
		"![a](data:image/png;x)":                          `<p><span class="unlinked" title="data:image/png;x">[image: a]</span></p>`,
		"![a](https://x.example/b)":                       `<p><a href="https://x.example/b" rel="noreferrer">[image: a]</a></p>`,
		"[![a](https://x.example/b)](https://x.example/)": `<p><a href="https://x.example/" rel="noreferrer">[image: a]</a></p>`,
		`[a](https://x.example/"onclick=b)`:               `<p><a href="https://x.example/&#34;onclick=b" rel="noreferrer">a</a></p>`,
		"# a {onclick=b}":                                 `<h1 id="a-onclickb">a {onclick=b}</h1>`,
		"---\na: <b>\n---\n":                              "<pre>---\na: &lt;b&gt;\n---\n</pre>",
		"\ufeff**a**\r\n":                                 "<p><strong>a</strong></p>",
	} {
		if got := strings.TrimSpace(string(Render(doc, Span{}))); got != want {
			t.Errorf("%q gives\n%s, not\n%s", doc, got, want)
		}
	}
}

func TestOnlyTheBlockOfAPassageIsMarked(t *testing.T) {
	const doc = "---\nkey: value\n---\n# Heading\n\nfirst\n\nsecond\n\n- one\n- two\n\n| a |\n|--|\n| three |\n| four |\n\n```\ncode\n```\n"
	for word, want := range map[string]string{
		"Heading": `>Heading</h1>`,
		"second":  `>second</p>`,
		"two":     `>two</li>`,
		"four":    ">\n<td>four",
		"code":    "<pre><code>code",
	} {
		start := strings.Index(doc, word)
		page := string(Render(doc, Span{start, start + len(word)}))
		_, marked, _ := strings.Cut(page, `id="`+Anchor+`"`)
		if strings.Count(page, `class="found"`) != 1 || !strings.Contains(marked[:min(len(marked), 40)], want) {
			t.Errorf("%s is not marked:\n%s", word, page)
		}
	}
}

func TestADocPastALimitIsShownAsWrittenWithItsPassage(t *testing.T) {
	repeat := strings.Repeat
	for name, rest := range map[string]string{
		"long":         repeat("word ", maxSize/5),
		"a wide table": repeat("|a", 2000) + "\n" + repeat("|-", 2000) + "\n" + repeat("a\n", 2000),
		"many links":   "[a]: https://" + repeat("x", 100_000) + "\n\n" + repeat("[a] ", 50_000),
	} {
		page := string(Render("# <b>\n\n"+rest, Span{2, 5}))
		if want := `<pre># <mark id="` + Anchor + `">&lt;b&gt;</mark>`; !strings.HasPrefix(page, want) {
			t.Errorf("%s: got %.100s", name, page)
		}
	}
}
