package results

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/domaintest"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/search/tokens"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/storage/db/dbtest"
)

const testBudget = 1000

type fixture struct {
	*domaintest.Client
	store *Store
}

func newFixture(t testing.TB, store *Store) fixture {
	return fixture{domaintest.New(t, store.Domain()), store}
}

func onFiles(t testing.TB) fixture {
	return newFixture(t, New(t.TempDir(), Config{MaxTokens: testBudget}))
}

func textResult(texts ...string) jsontext.Value {
	var blocks []jsontext.Value
	for _, text := range texts {
		blocks = append(blocks, textBlock(text))
	}
	return rawjson.Object(rawjson.Member{Name: "content", Value: rawjson.Array(blocks)})
}

func issues(n int) string {
	rows := make([]string, n)
	for i := range rows {
		rows[i] = fmt.Sprintf(`{"id":%d,"title":"Caf\u00e9 %d","state":"open","body":"%s"}`, 9007199254740993+i, i, strings.Repeat(fmt.Sprint("word", i, " "), 40))
	}
	return `{"total":` + fmt.Sprint(n) + `,"items":[` + strings.Join(rows, ",") + `]}`
}

func (f fixture) shape(raw jsontext.Value, detail wicket.Detail, source string) jsontext.Value {
	f.T.Helper()
	filter, err := Compile(source)
	if err != nil {
		f.T.Fatal(err)
	}
	call := f.Call
	call.Detail = detail
	return f.store.Shape(f.T.Context(), &call, raw, filter)
}

func (f fixture) preview(raw jsontext.Value, detail wicket.Detail) (short shortened) {
	f.T.Helper()
	text := parse(f.shape(raw, detail, "")).blocks[0].text
	if err := json.Unmarshal(text, &short); err != nil || short.ID == "" || tokens.Estimate(text) > testBudget*11/10 {
		f.T.Fatalf("not a preview within the budget (%v, %d tokens): %.2000s", err, tokens.Estimate(text), text)
	}
	return short
}

// pages follows the cursor to the end.
func pages[T any](f fixture, p getParams) (all []T) {
	f.T.Helper()
	for {
		reply := domaintest.Run[T](f.Client, "get", p)
		if all, p.Cursor = append(all, reply.Data), reply.Next; reply.Next == "" {
			return all
		}
	}
}

func TestWhatIsLeftAlone(t *testing.T) {
	f := onFiles(t)
	large, picture := textResult(issues(100)), strings.Repeat("iVBO", 20000)
	image := `{"type":"image","mimeType":"image/png","data":"` + picture + `"}`
	for name, test := range map[string]struct {
		raw    jsontext.Value
		detail wicket.Detail
		filter string
	}{
		"small":             {raw: textResult(issues(4))},
		"tiny, at minimal":  {raw: textResult(`[{"id":1,"a":2},{"id":2,"a":3}]`), detail: wicket.Minimal},
		"full":              {raw: large, detail: wicket.Full},
		"an error":          {raw: rawjson.With(large, rawjson.Member{Name: "isError", Value: []byte("true")})},
		"a filtered error":  {raw: rawjson.With(large, rawjson.Member{Name: "isError", Value: []byte("true")}), filter: ".total"},
		"an image":          {raw: []byte(`{"content":[` + image + `]}`), detail: wicket.Minimal},
		"an image and copy": {raw: []byte(`{"content":[` + image + `],"structuredContent":{"content":[` + image + `]}}`)},
	} {
		if got := f.shape(test.raw, test.detail, test.filter); !bytes.Equal(got, test.raw) {
			t.Errorf("%s: became %.300s", name, got)
		}
	}
}

func TestAPreviewKeepsImagesAndMetadata(t *testing.T) {
	f := onFiles(t)
	const image = `{"type":"image", "data":"AAAA","mimeType":"image/png"}`
	raw := fmt.Appendf(nil, `{"content":[%s,%s,%s],"structuredContent":%s,"_meta":{"n":9007199254740993}}`, textBlock("Found:"), textBlock(issues(100)), image, issues(100))
	got := string(f.shape(raw, wicket.Standard, ""))
	for _, want := range []string{image, "Found:", `"_meta":{"n":9007199254740993}`, `\"count\":100`} {
		if !strings.Contains(got, want) || len(got) > 8*testBudget {
			t.Errorf("no %s in %.3000s", want, got)
		}
	}
}

func TestEveryFormOfAListIsRecoverable(t *testing.T) {
	var rows []string
	for row := range rawjson.Elements(rawjson.Get([]byte(issues(100)), "items")) {
		rows = append(rows, string(row))
	}
	for name, raw := range map[string]jsontext.Value{
		"text":         textResult(issues(100)),
		"with a BOM":   textResult("\ufeff" + issues(100) + "\r\n"),
		"a block each": textResult(rows...),
		"structured":   []byte(`{"content":[{"type":"text","text":"100 issues"}],"structuredContent":` + issues(100) + `}`),
		"a resource":   fmt.Appendf(nil, `{"content":[{"type":"resource","resource":{"uri":"a:b","text":%s}}]}`, rawjson.Quote(issues(100))),
	} {
		t.Run(name, func(t *testing.T) {
			f := onFiles(t)
			id := f.preview(raw, wicket.Standard).ID
			var got []string
			for _, page := range pages[jsontext.Value](f, getParams{ID: id}) {
				if page.Kind() == '{' {
					page = rawjson.Get(page, "items")
				}
				for row := range rawjson.Elements(page) {
					got = append(got, strings.ReplaceAll(string(row), "é", `\u00e9`))
				}
			}
			if !slices.Equal(got, rows) {
				t.Errorf("got %d rows: %.500s", len(got), got)
			}
			f.Call.Detail = wicket.Full
			if whole, err := f.store.get(t.Context(), &f.Call, getParams{ID: id}); err != nil || !bytes.Equal(whole.Raw, raw) {
				t.Errorf("the original did not come back: %v", err)
			}
		})
	}
}

func TestGetSearchesAndSelects(t *testing.T) {
	f := onFiles(t)
	id := f.preview(textResult(issues(100)), wicket.Minimal).ID
	for want, p := range map[string]getParams{
		`"data":9007199254741000`:                  {Select: ".items[7].id"},
		`"title":"Café 42"`:                        {Query: "CAFÉ 42"},
		`"items":[]},"count":0`:                    {Query: "absent"},
		`["Café 5","Café 6"],"count":2,"next":"7"`: {Select: ".items[].title", Cursor: "5", Limit: 2},
	} {
		p.ID = id
		if got := f.Text("get", p); !strings.Contains(got, want) {
			t.Errorf("%+v: no %s in %.300s", p, want, got)
		}
	}
	f.Fail("get", getParams{ID: id, Select: ".items.x"}, wicket.Invalid)
	f.Fail("get", getParams{ID: id, Cursor: "-1"}, wicket.Invalid)
	f.Fail("get", getParams{ID: "../" + id}, wicket.NotFound)
}

func TestARowLargerThanAPageSaysHowToReadIt(t *testing.T) {
	f := onFiles(t)
	long := strings.Repeat("a long story ", 2000)
	id := f.preview(textResult(`{"the files":[{"text":"`+long+`"}]}`), wicket.Standard).ID
	p := getParams{ID: id}
	for range 2 {
		_, rest, _ := strings.Cut(domaintest.Run[jsontext.Value](f.Client, "get", p).Note, "select ")
		p.Select = strings.TrimSuffix(rest, " reads it")
	}
	if got := strings.Join(pages[string](f, p), ""); got != long {
		t.Errorf("select %s gave %.100q", p.Select, got)
	}
}

func TestTextIsNeverCutInsideACharacter(t *testing.T) {
	for _, text := range []string{
		strings.Repeat("日本語🙂", 3000) + "İİ Needle" + strings.Repeat("é", 9000),
		strings.Repeat("a line of the log\r\n", 2000) + "the NEEDLE\n" + strings.Repeat("more\n", 2000),
	} {
		f := onFiles(t)
		short := f.preview(textResult(text), wicket.Standard)
		rest := pages[string](f, getParams{ID: short.ID, Cursor: short.Next})
		if short.Head+strings.Join(rest, "") != text || !strings.HasSuffix(text, short.Tail) {
			t.Errorf("the pages do not add up to %.40q", text)
		}
		found := slices.Concat(pages[[]match](f, getParams{ID: short.ID, Query: "needle"})...)
		line := strings.Count(text[:strings.Index(text, " N")], "\n") + 1
		if len(found) != 1 || found[0].Line != line || strings.ContainsRune(found[0].Text, utf8.RuneError) {
			t.Errorf("want one match on line %d, got %+v", line, found)
		}
	}
}

func TestSelect(t *testing.T) {
	f := onFiles(t)
	for source, want := range map[string]string{
		".items[0].id":     "9007199254740993",
		".items[0].id + 2": "9007199254740995",
		".items[:2][].id":  "[9007199254740993,9007199254740994]",
		"empty":            "[]",
		"env":              "{}",
	} {
		got := parse(f.shape(textResult(issues(100)), wicket.Minimal, source))
		if string(got.blocks[0].text) != want {
			t.Errorf("%s: got %s, want %s", source, got.blocks[0].text, want)
		}
		_, params, _ := strings.Cut(string(got.blocks[1].text), "results/get ")
		f.Text("get", params)
	}
	if got := parse(f.shape(textResult("a\nb"), wicket.Standard, `split("\n")[1]`)); string(got.blocks[0].text) != `"b"` {
		t.Errorf("over text, got %s", got.text())
	}
	for _, bad := range []string{".[", "nosuch", "input", `import "x" as x; .`, strings.Repeat(".a", 3000)} {
		if _, err := Compile(bad); err == nil {
			t.Errorf("%.20s compiled", bad)
		}
	}
}

func TestAFailureNeverLosesTheResult(t *testing.T) {
	f := onFiles(t)
	got := parse(f.shape(textResult(issues(2)), wicket.Standard, ".items.id"))
	if string(got.blocks[0].text) != issues(2) || !bytes.Contains(got.blocks[1].text, []byte("select failed")) {
		t.Errorf("after a failed filter: %s", got.text())
	}
	blocker := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(blocker, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	f = newFixture(t, New(blocker, Config{MaxTokens: testBudget}))
	for _, source := range []string{"", ".total"} {
		if got := parse(f.shape(textResult(issues(100)), wicket.Standard, source)); string(got.blocks[0].text) != issues(100) {
			t.Errorf("with nowhere to save: %.200s", got.text())
		}
	}
}

// checkBackend is what must hold wherever results are kept.
func checkBackend(t *testing.T, store *Store) {
	f := newFixture(t, store)
	raw := textResult(issues(1000))
	first := f.preview(raw, wicket.Standard).ID
	f.Text("get", getParams{ID: first})
	for _, other := range []owner{{"default", "other"}, {"other", "local"}} {
		stranger := newFixture(t, store)
		stranger.Call.Workspace, stranger.Call.Caller = other.workspace, other.caller
		stranger.Fail("get", getParams{ID: first}, wicket.NotFound)
	}

	var last string
	for range 6 {
		last = f.preview(raw, wicket.Standard).ID
	}
	f.Fail("get", getParams{ID: first}, wicket.NotFound)
	f.Text("get", getParams{ID: last})

	mine, later := owner{"default", "local"}, time.Now().Add(time.Minute)
	expired, _ := store.backend.get(t.Context(), mine, last, later)
	err := store.backend.sweep(t.Context(), later, 1<<30)
	swept, _ := store.backend.get(t.Context(), mine, last, time.Time{})
	if expired != nil || swept != nil || err != nil {
		t.Errorf("an old result is still there: %v", err)
	}
}

func TestSavedResultsArePrivateAndBounded(t *testing.T) {
	cfg := Config{MaxTokens: testBudget, MaxMegabytes: 1}
	t.Run("files", func(t *testing.T) { checkBackend(t, New(t.TempDir(), cfg)) })
	dbtest.Each(t, func(t *testing.T, store *db.Store) { checkBackend(t, NewShared(store, cfg)) })
}

func TestAResultIsDeletedAtTheEndOfItsLifetime(t *testing.T) {
	dir := t.TempDir()
	f := newFixture(t, New(dir, Config{MaxTokens: testBudget, Lifetime: 50 * time.Millisecond}))
	f.preview(textResult(issues(100)), wicket.Standard)
	defer f.store.Expire()()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if left, _ := filepath.Glob(filepath.Join(dir, "results", "*", "*")); left == nil {
			return
		}
	}
	t.Error("it is still there")
}

func TestAResultOfCountlessBlocksIsPreviewedAndKept(t *testing.T) {
	f, raw := onFiles(t), textResult(slices.Repeat([]string{"a"}, 100_001)...)
	short := f.preview(raw, wicket.Standard)
	if kept, _ := f.store.load(t.Context(), &f.Call, short.ID); !bytes.Equal(kept, raw) || !strings.Contains(string(short.Data), `"count":100001`) {
		t.Errorf("got %.300s", short.Data)
	}
}

// A memoryBackend keeps the last result, which spares the fuzzer the disk.
type memoryBackend struct{ raw []byte }

func (m *memoryBackend) put(_ context.Context, _ owner, _ string, raw []byte) error {
	m.raw = raw
	return nil
}

func (m *memoryBackend) get(context.Context, owner, string, time.Time) ([]byte, error) {
	return m.raw, nil
}
func (m *memoryBackend) sweep(context.Context, time.Time, int64) error { return nil }

func FuzzShape(f *testing.F) {
	f.Add(issues(5), "word", false)
	f.Add(`[{"a":{"b":1},"a":2},{"a":{},"":null},`+issues(3)+`]`, "é", true)
	f.Add(strings.Repeat("текст\n", 200), "Т", true)
	f.Add(`{"a":"\ud800","b":[[`+issues(3)+`]]}`, `"`, false)
	f.Fuzz(func(t *testing.T, text, query string, minimal bool) {
		saved := new(memoryBackend)
		fx := newFixture(t, newStore(saved, Config{MaxTokens: 200}))
		raw, detail := textResult(text), wicket.Standard
		if minimal {
			detail = wicket.Minimal
		}
		got := fx.shape(raw, detail, "")
		if bytes.Equal(got, raw) {
			if !parse(raw).fits(200) {
				t.Fatalf("not shortened: %s", got)
			}
			return
		}
		if !got.IsValid() || !jsontext.Value(parse(got).blocks[0].text).IsValid(jsontext.AllowDuplicateNames(true)) || !bytes.Equal(saved.raw, raw) {
			t.Fatalf("got %s", got)
		}
		pages[jsontext.Value](fx, getParams{ID: newID(), Query: strings.ToValidUTF8(query, "")})
	})
}

func BenchmarkPreview(b *testing.B) {
	f := newFixture(b, New(b.TempDir(), Config{}))
	raw := textResult(`{"items":[` + strings.Repeat(`{"id":123456,"name":"row 123456","status":"open","owner":{"login":"user123456"}},`, 500_000) + `{}]}`)
	b.SetBytes(int64(len(raw)))
	b.ReportAllocs()
	for b.Loop() {
		f.shape(raw, wicket.Standard, "")
	}
}

func TestAPreviewNamesAPartThatItLeavesOut(t *testing.T) {
	f := onFiles(t)
	rows := "[" + strings.Repeat(`{"id":1,"state":"open"},`, testBudget/5) + `{"id":2,"state":"open"}]`
	reordered := strings.ReplaceAll(rows, `"id":1,"state":"open"`, `"state": "open", "id": 1`)
	for _, c := range []struct{ text, structured, want string }{
		{rows, `{"total":9}`, `part:"structured"`},
		{rows, `{"result":` + rows + `,"total":9}`, `part:"structured"`},
		{strings.Repeat("A remark. ", 110), `{"result":` + rows + `}`, `part:"text"`},
		{rows, `{"result":` + reordered + `}`, "Every value is here"},
		{rows, `{"content":` + string(rawjson.Quote(rows)) + `}`, "Every value is here"},
	} {
		raw := rawjson.With(textResult(c.text), rawjson.Member{Name: "structuredContent", Value: jsontext.Value(c.structured)})
		if note := f.preview(raw, wicket.Standard).Note; !strings.Contains(note, c.want) {
			t.Errorf("with %.40s the note is: %s", c.structured, note)
		}
	}
}
