package domain_test

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/whatsapp/internal/store"
)

// Any file is refused, or imported so that a second import adds nothing. Any query is only words to the index.
func FuzzImportAndSearch(f *testing.F) {
	f.Add("31/12/21, 22:01 - Zoë: é\nmore\n31/12/21, 22:02 - Rui: IMG-20211231-WA0001.jpg (file attached)\n", "zoe more")
	f.Add("[21. 12. 31. 오후 10:01:00] Ana: 明天见\n\u200e[21. 12. 31. 오후 10:02:00] Rui: \u200eimage omitted\n", `"明天" OR *`)
	f.Add("۱۴۰۰/۱۰/۱۰, ۲۲:۰۱ - +1 555 0100: والكتاب <This message was edited>\n", "كتاب")
	f.Fuzz(func(t *testing.T, text, query string) {
		c := unpaired(t)
		first := c.importFile("chat.txt", text, store.ImportOptions{})
		if !strings.HasPrefix(first, "error: ") {
			c.has(c.importFile("chat.txt", text, store.ImportOptions{}), " +0 =")
		}
		quoted, _ := jsontext.AppendQuote(nil, query) // invalid UTF-8 is replaced
		reply := c.call("search_messages", `{"query":%s}`, quoted)
		if strings.HasPrefix(reply, "error: ") && !strings.Contains(reply, "query: ") {
			t.Error(reply)
		}
	})
}
