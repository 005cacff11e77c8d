// Command results measures how far Wicket shortens results, and what a huge one costs.
package main

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/bench/harness"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/search/tokens"
)

func main() {
	if len(os.Args) > 1 {
		upstream()
		return
	}
	harness.Main(func() {
		config := harness.File(map[string]any{"mcpServers": map[string]any{
			"up": map[string]any{"command": harness.Must(os.Executable()), "args": []string{"upstream"}},
		}})
		harness.Section("Results", "An upstream returns each file as one text block, called through `read_tool` with "+
			"the default settings. Rows are told apart if no two rows of the preview are equal. A result is "+
			"recovered if the pages of `results/get` add up to it. Recorded test data repeats itself more than live "+
			"data does, which flatters the tables.")
		if dir := harness.Data("replies"); dir != "" {
			replies(config, dir)
		}
		huge(config)
	})
}

func request(path, detail string) map[string]any {
	return map[string]any{"name": "up/file", "arguments": map[string]string{"path": path}, "detail": detail}
}

func replies(config, dir string) {
	client := harness.Serve(config, harness.Dir())
	defer client.Close()
	table := harness.Table{{"Reply", "Tokens, minified", "`standard`", "`minimal`", "Rows told apart", "Recovered"}}
	var total [3]int
	for _, path := range harness.Must(filepath.Glob(filepath.Join(dir, "*.json"))) {
		whole := jsontext.Value(harness.Must(os.ReadFile(path)))
		harness.Check(whole.Compact())
		row, apart, recovered := []any{strings.TrimSuffix(filepath.Base(path), ".json")}, true, true
		for i, detail := range []string{"full", "standard", "minimal"} {
			text := client.Call("read_tool", request(harness.File(whole), detail))
			if i == 0 {
				whole = jsontext.Value(text)
			} else if text != string(whole) {
				apart = apart && distinct(rawjson.Get([]byte(text), "data"))
				savedID := rawjson.Get([]byte(text), "id")
				recovered = recovered && reflect.DeepEqual(pagedThrough(client, savedID), decode(whole))
			}
			total[i] += tokens.Count(text)
			row = append(row, tokens.Count(text))
		}
		table.Add(append(row, yes(apart), yes(recovered))...)
	}
	table.Add("**All**", total[0], total[1], total[2], "", "")
	table.Add("Target", "", "≤ 40,000", "≤ 3,000", "yes", "yes")
	table.Print()
}

func yes(b bool) string { return map[bool]string{true: "yes", false: "**no**"}[b] }

func decode(text []byte) (value any) {
	harness.Check(json.Unmarshal(text, &value))
	return value
}

// distinct reports whether each table in a preview shows all its rows, no two alike.
func distinct(value jsontext.Value) bool {
	if count := rawjson.Get(value, "count"); count != nil {
		rows := map[string]bool{}
		for row := range rawjson.Elements(rawjson.Get(value, "rows")) {
			rows[string(row)] = true
		}
		return fmt.Sprint(len(rows)) == string(count)
	}
	for _, member := range rawjson.Members(value) {
		if !distinct(member) {
			return false
		}
	}
	return true
}

func pagedThrough(client *harness.Client, id jsontext.Value) (whole any) {
	for cursor := ""; ; {
		get := fmt.Sprintf(`{"name":"results/get","arguments":{"id":%s,"cursor":%q}}`, id, cursor)
		page := []byte(client.Call("read_tool", get))
		whole = join(whole, decode(rawjson.Get(page, "data")))
		cursor = rawjson.Text(rawjson.Get(page, "next"))
		if cursor == "" {
			return whole
		}
	}
}

// join adds a page to those before it, which have the same shape.
func join(before, page any) any {
	switch before := before.(type) {
	case []any:
		return slices.Concat(before, page.([]any))
	case map[string]any:
		for name, value := range page.(map[string]any) {
			if !reflect.DeepEqual(before[name], value) || value == nil {
				before[name] = join(before[name], value)
			}
		}
		return before
	}
	return page
}

// repeated writes a file that is about the given size as a JSON string.
func repeated(size int, open, format, end string) string {
	text := []byte(open)
	for i, quoted := 0, 0; quoted < size; i++ {
		part := fmt.Sprintf(format, i)
		text, quoted = append(text, part...), quoted+len(rawjson.Quote(part))-2
	}
	path := filepath.Join(harness.Dir(), "result")
	harness.Check(os.WriteFile(path, append(text, end...), 0o600))
	return path
}

func huge(config string) {
	const size, row = 50e6, `{"id":%d,"name":"row %[1]d","status":"open","owner":{"login":"user%[1]d"}},`
	table := harness.Table{{
		"A 50 MB result",
		"Preview in (target ≤ 1 s)",
		"Wicket's CPU",
		"Peak memory (target ≤ 200 MB)",
		"Its next page",
		"`query`",
	}}
	for _, test := range []struct{ name, path string }{
		{"JSON rows", repeated(size, `{"items":[`, row, `{"id":-1}]}`)},
		{"Lines of text", repeated(size, "", "12:00:00 INFO request %d was served in 12 ms\n", "")},
	} {
		client := harness.Serve(config, harness.Dir())
		client.Call("read_tool", map[string]any{"name": "up/load", "arguments": map[string]string{"path": test.path}})
		var id jsontext.Value
		before := client.CPU()
		took := harness.Time(1, func(int) {
			id = rawjson.Get([]byte(client.Call("read_tool", request(test.path, "standard"))), "id")
		})
		cpu, peak := client.CPU()-before, client.Megabytes("VmHWM")
		get := func(params string) time.Duration {
			return harness.Time(1, func(int) {
				client.Call("read_tool", fmt.Sprintf(`{"name":"results/get","arguments":{"id":%s,%s}}`, id, params))
			})
		}
		table.Add(test.name, took, cpu, fmt.Sprintf("%.0f MB", peak), get(`"cursor":"9000"`), get(`"query":"424242"`))
		client.Close()
	}
	table.Print()

	client := harness.Serve(config, harness.Dir())
	defer client.Close()
	tooLarge := repeated(3*size, "", strings.Repeat("word ", 200)+"%d\n", "")
	_, err := client.Try("read_tool", request(tooLarge, "standard"))
	if err == nil {
		panic("a result past the limit was accepted")
	}
	client.Call("read_tool", request(harness.File("small"), "standard"))
	_, reply, _ := strings.Cut(err.Error(), ": ")
	message := rawjson.Text(rawjson.Get([]byte(reply), "error", "message"))
	fmt.Printf("A 150 MB result gets the error %q, and the next call to the same upstream succeeds.\n\n", message)
}
