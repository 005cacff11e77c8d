package domain_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"wicket.example/wicket/whatsapp/internal/store"
)

func TestWordsAreFoundInAnyScript(t *testing.T) {
	c := unpaired(t)
	found := map[string][]string{
		"Two INVOICES, at the Café":  {"invoice", "cafe", "invoicing café", "ＣＡＦＥ"},
		"Große Straße":               {"strasse", "GROSSE"},
		"وبالمدرسة مع أَحْمَد ١٢٣":   {"مدرسه", "المدرسة", "احمد", "123"},
		"明天去北京大学吗":                   {"北京", "京", "北京大学"},
		"コーヒーを飲みませんか":                {"コーヒー", "ｺｰﾋｰ"},
		"พรุ่งนี้ไปโรงเรียน":         {"โรงเรียน"},
		"내일 학교에서 만나요":                {"학교"},
		"Купи ещё книги":             {"книга", "ЕЩЕ"},
		"נפגש בירושלים":              {"ירושלים"},
		"कल किताब लाना":              {"किताब"},
		"İstanbul'da ılık 🎉":         {"istanbul", "ILIK", "🎉"},
		`the cats NEAR "x" OR _c2 *`: {"cat", `near "x`, "x OR", "_c2"},
	}
	var lines []string
	for text := range found {
		lines = append(lines, "Ana: "+text)
	}
	c.load("Ana", lines...)
	for text, queries := range found {
		for _, query := range queries {
			c.texts(c.call("search_messages", `{"query":%q}`, query), text)
		}
	}
	c.texts(c.call("search_messages", `{"query":"कुतुब"}`), "")
	c.has(c.call("search_messages", `{"query":"?!"}`), "error", "query")
}

func TestExactWordsAndPhrasesRankFirstEvenBehindManyNewerMatches(t *testing.T) {
	c := unpaired(t)
	lines := []string{"Ana: the red park", "Ana: park is red"}
	for range store.Ranked + 1 {
		lines = append(lines, "Ana: red parking")
	}
	c.load("Ana", lines...)
	reply := c.call("search_messages", `{"query":"red park","limit":3}`)
	c.texts(reply, "the red park|park is red|red parking")
	c.has(reply, "the newest 200", `"Next":"3"`)
}

func TestASearchKeepsToItsChatSenderAndTime(t *testing.T) {
	c := unpaired(t)
	c.load("Ana", "Ana: tea 1", "Me: tea 2", "Ana: tea 3")
	c.load("Club", "Rui: tea 4", "Ana: tea 5", "Me: tea 6")
	for arguments, want := range map[string]string{
		`"chat":"club"`:                   "tea 6|tea 5|tea 4",
		`"sender":"ana"`:                  "tea 3|tea 5|tea 1",
		`"sender":"me","chat":"Ana"`:      "tea 2",
		`"after":"2024-03-13T10:02"`:      "tea 6|tea 3",
		`"before":"2024-03-13T04:31:00Z"`: "tea 4|tea 1",
		`"before":"2024-03-13"`:           "",
	} {
		c.texts(c.call("search_messages", `{"query":"tea",%s}`, arguments), want)
	}
	c.has(c.call("search_messages", `{"query":"4"}`), `"time":"2024-03-13T10:00:00+05:30","chat":"Club","sender":"Rui","text":"tea 4"`)
	c.has(c.call("search_messages", `{"query":"tea","after":"last week"}`), "error", "after")
	c.has(c.call("search_messages", `{"query":"tea","chat":"Zed"}`), "error", "Zed")
	c.has(c.call("count_messages", `{"by":"sender"}`), `{"of":"Ana","messages":3,`)
	c.has(c.call("count_messages", `{"by":"hour","query":"tea"}`), `[{"of":"10","messages":6}]`)
	c.has(c.call("count_messages", `{"query":"coffee"}`), `[{"messages":0}]`)
	c.has(c.call("list_chats", `{"member":"Rui"}`), "Club", `!"name":"Ana"`)
	c.has(c.call("list_chats", `{"quiet_days":30}`), `"Count":2`)
	c.has(c.call("get_chat", `{"chat":"Club"}`), `"member_count":3`)
}

func TestANameThatFitsTwoPeopleIsRefusedWithBoth(t *testing.T) {
	c := unpaired(t)
	c.load("Club", "Sam Lee: one", "Sam Roy: two", "Zoë: three")
	reply := c.call("list_messages", `{"sender":"sam"}`)
	c.has(reply, "error", "Sam Lee", "Sam Roy")
	c.texts(c.call("list_messages", `{"sender":%q}`, regexp.MustCompile(`#\d+`).FindString(reply)), "one")
	c.texts(c.call("list_messages", `{"sender":"zoe"}`), "three")
	c.has(c.call("list_messages", `{"sender":"me"}`), "error", "--me")
	c.has(c.call("find_contacts", `{"query":"sa"}`), `"Count":2`)
}

func TestPagesHoldEachMessageOnceAndKeepToTheBudget(t *testing.T) {
	c := unpaired(t)
	var lines []string
	for i := range 60 {
		lines = append(lines, fmt.Sprintf("Ana: %s n%d", strings.Repeat("word ", 200), i))
	}
	c.load("Ana", lines...)
	for _, oldest := range []bool{false, true} {
		var ids []store.ID
		for cursor := "0"; cursor != ""; {
			reply := c.call("list_messages", `{"limit":200,"oldest":%t,"cursor":%q}`, oldest, cursor)
			if len(reply) > 13000 {
				t.Fatalf("a page has %d bytes", len(reply))
			}
			for _, row := range c.page(reply).Data {
				ids = append(ids, row.ID)
			}
			cursor = c.page(reply).Next
		}
		if slices.Sort(ids); len(ids) != 60 || len(slices.Compact(ids)) != 60 {
			t.Errorf("got %d messages", len(ids))
		}
	}
	reply := c.call("search_messages", `{"query":"n30"}`)
	c.has(reply, `"text":"…`, `n30","cut":true`)
	c.has(c.call("get_context", `{"id":%d,"around":1,"detail":"full"}`, c.page(reply).Data[0].ID), "n29", "n30", "n31", `"Count":3`)
	c.has(c.call("get_context", `{"id":%d,"around":30,"detail":"full"}`, c.page(reply).Data[0].ID), "n30", "!n59", "left out")
}

func TestImportingAgainAddsOnlyWhatIsNew(t *testing.T) {
	c := unpaired(t)
	const first = "13/03/24, 10:00 - Ana: ok\n13/03/24, 10:00 - Ana: ok\n13/03/24, 10:01 - Me: <Media omitted>\n13/03/24, 10:02 - Me: bye\n"
	const fromIOS = "[3/13/24, 10:00:07 AM] Ana S: ok\n[3/13/24, 10:00:09 AM] Ana S: ok\n[3/13/24, 10:00:30 AM] Ana S: ok\n" +
		"[3/13/24, 10:01:00 AM] Me: \u200e<attached: 01-map.jpg>\n[3/13/24, 10:02:59 AM] Me: bye\n"
	c.has(c.importFile("WhatsApp Chat with Ana.txt", first, store.ImportOptions{}), "Ana +4 =0")
	c.has(c.importFile("WhatsApp Chat with Ana.txt", first, store.ImportOptions{}), "Ana +0 =4")
	c.has(c.importFile("renamed.txt", first+"14/03/24, 09:00 - Ana: new", store.ImportOptions{}), "Ana +1 =4")
	c.has(c.importFile("_chat.txt", fromIOS, store.ImportOptions{}), "Ana +1 =4")
	c.has(c.call("list_media", `{"query":"map"}`), `"kind":"image"`)
	c.has(c.call("get_media", `{"id":%d}`, c.page(c.call("list_media", `{}`)).Data[0].ID), "error", "exported without")
}

func TestTwoChatsAreNotTakenForOne(t *testing.T) {
	c := unpaired(t)
	c.has(c.load("Ana", "Me: happy new year", "Me: to you", "Ana: thanks"), "Ana +3")
	c.has(c.load("Rui", "Me: happy new year", "Me: to you"), "Rui +2")
	c.has(c.load("Ana", "Ana: another", "Ana: person", "Me: entirely"), "error", "--chat", "--zone")
	c.has(c.importFile("Ana.txt", "13/03/24, 10:01 - Ana: a namesake", store.ImportOptions{Chat: "+15550100007"}), "Ana +1")
	c.has(c.call("list_messages", `{"sender":"Ana"}`), "error", "fits 2", "+15550100007")
	c.has(c.call("delete_chat", `{"chat":"+15550100007"}`))
	c.has(c.call("delete_chat", `{"chat":"Rui"}`))
	c.has(c.call("get_status", `{}`), `"connection":"not paired"`, `"chats":1,"messages":3`)
	c.texts(c.call("search_messages", `{"query":"happy"}`), "happy new year")
}

func TestTheReadmeAccountsForEachOperationAndAll96Tools(t *testing.T) {
	readme, err := os.ReadFile("../../README.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(readme), "## The operations")
	table, _, _ = strings.Cut(table, "## The code")
	operations := unpaired(t).Build().Operations
	for _, op := range operations {
		if !strings.Contains(table, fmt.Sprintf("\n| `%s` | %s |", op.Name, op.Effect)) {
			t.Errorf("no row for %s", op.Name)
		}
	}
	if names := strings.Count(table, "`") / 2; names != len(operations)+96 {
		t.Errorf("the tables have %d names", names)
	}
}
