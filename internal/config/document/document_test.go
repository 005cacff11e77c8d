package document

import (
	"slices"
	"strings"
	"testing"
)

func parse(t *testing.T, path, text string) *Document {
	t.Helper()
	d, err := Parse(path, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func check(t *testing.T, d *Document, err error, want string) {
	t.Helper()
	if err != nil {
		t.Errorf("%v; want %q", err, want)
	} else if got := string(d.Bytes()); got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestAddFollowsTheStyleOfTheFile(t *testing.T) {
	for text, want := range map[string]string{
		"":                      "{\n  \"s\": {\n    \"n\": {\n      \"k\": 1\n    }\n  }\n}\n",
		"// mine":               "// mine\n{\n  \"s\": {\n    \"n\": {\n      \"k\": 1\n    }\n  }\n}\n",
		`{"s":{"a":0}}`:         `{"s":{"a":0, "n": {"k": 1}}}`,
		`{"s":{"a":0,/* , */}}`: `{"s":{"a":0, "n": {"k": 1},/* , */}}`,
		"{\n\t\"s\": {\n\t\t\"a\": 0 // why\n\t}\n}":                   "{\n\t\"s\": {\n\t\t\"a\": 0, // why\n\t\t\"n\": {\n\t\t\t\"k\": 1\n\t\t}\n\t}\n}",
		"\ufeff{\r\n \"s\": {\r\n  \"a\": 0,\r\n  // b\r\n }\r\n}\r\n": "\ufeff{\r\n \"s\": {\r\n  \"a\": 0,\r\n  // b\r\n  \"n\": {\r\n   \"k\": 1\r\n  },\r\n }\r\n}\r\n",
	} {
		d, err := parse(t, "c.json", text).Add([]string{"s"}, Member{"n", map[string]int{"k": 1}})
		check(t, d, err, want)
	}
}

func TestRemoveKeepsCommentsAndStrictJSON(t *testing.T) {
	const text = "{\n  // first\n  \"a\": {\n    \"x\": 1\n  },\n  \"b\": 2, // second\n  \"c\": 3\n}"
	for keys, want := range map[string]string{
		"a":     "{\n  // first\n  \"b\": 2, // second\n  \"c\": 3\n}",
		"c":     "{\n  // first\n  \"a\": {\n    \"x\": 1\n  },\n  \"b\": 2 // second\n}",
		"b c":   "{\n  // first\n  \"a\": {\n    \"x\": 1\n  }\n   // second\n}",
		"a b c": "{\n  // first\n   // second\n}",
	} {
		d := parse(t, "c.json", text)
		var members []*Node
		for key := range strings.FieldsSeq(keys) {
			members = append(members, d.Root.Get(key))
		}
		d, err := d.Remove(members...)
		check(t, d, err, want)
	}
}

const tomlText = `model = "o3" # mine

[s."a.b"] # first
args = [
  "x", # why
]

[s.c]
text = """
[s.fake]
"""

[s."a.b".env]
K = 'v'
`

func TestATOMLTableMovesOutAndBackWithItsSubtables(t *testing.T) {
	d := parse(t, "c.toml", tomlText)
	node := d.Root.Get("s", "a.b")
	d, err := d.Remove(node)
	rest := "model = \"o3\" # mine\n\n[s.c]\ntext = \"\"\"\n[s.fake]\n\"\"\"\n"
	check(t, d, err, rest)
	d, err = d.Add([]string{"s"}, Member{"a.b", node}, Member{"n m", map[string]any{"path": `C:\x`, "args": []string{"y"}}})
	check(t, d, err, rest+"\n[s.\"a.b\"] # first\nargs = [\n  \"x\", # why\n]\n[s.\"a.b\".env]\nK = 'v'\n\n[s.\"n m\"]\nargs = [\"y\"]\npath = \"C:\\\\x\"\n")
}

func TestAnInlineTOMLTableComesBackAsATable(t *testing.T) {
	d := parse(t, "c.toml", "[s]\na = { k = 1, env = { A = \"b\" } }\nb.k = true")
	node := d.Root.Get("s", "a")
	if _, err := d.Remove(node.Get("env")); err == nil || !strings.Contains(err.Error(), "c.toml:2: s.a.env: is inside an inline table") {
		t.Errorf("got %v", err)
	}
	d, _ = d.Remove(node)
	d, err := d.Add([]string{"s"}, Member{"a", node})
	check(t, d, err, "[s]\nb.k = true\n\n[s.a]\nk = 1\nenv = { A = \"b\" }\n")
}

func TestANoBreakSpaceInTOMLIsNamed(t *testing.T) {
	if _, err := Parse("c.toml", []byte("a =\u00a01")); err == nil || !strings.Contains(err.Error(), "c.toml:1:4: unexpected character outside ASCII") {
		t.Errorf("got %v", err)
	}
}

func TestUTF16IsRead(t *testing.T) {
	d := parse(t, "c.json", "\xff\xfe{\x00\"\x00\xe9\x00\"\x00:\x001\x00}\x00")
	if !d.Root.Get("é").Is(Number) {
		t.Errorf("got %+v", d.Root.Children)
	}
}

func TestWhatWouldExhaustTheParserIsRefusedFirst(t *testing.T) {
	for _, test := range []struct{ path, text, want string }{
		{"c.json", `/* " */` + strings.Repeat("[", maxDepth+1), "c.json:1: nested more than 1000 deep"},
		{"c.json", `{"a": [` + strings.Repeat("1,", maxValues) + "]}", "more than 1000000 values"},
		{"c.toml", strings.Repeat("k = 1\n", maxTOMLKeys+1), "20000 keys"},
		{"c.toml", "k = " + strings.Repeat("[", maxTOMLKeys-1), "nested more than"},
	} {
		if _, err := Parse(test.path, []byte(test.text)); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%.20s: got %v, want %s", test.text, err, test.want)
		}
	}
	parse(t, "c.json", strings.Repeat("// [\n/* { */", maxDepth)+`{"a": "\"`+strings.Repeat("[", maxDepth)+`"}`)
}

// FuzzEdit checks that adding or removing a member changes no other value.
func FuzzEdit(f *testing.F) {
	f.Add(tomlText, true, uint8(1))
	f.Add("[[a]]\nb = [{c = 1}]\n[a.d]\n[e]\nf.g = 2024-01-01", true, uint8(0))
	f.Add("{\n  // first\n  \"a\": {\"x\": [1,]} /* , */ ,\r\n  \"b\": null\n}", false, uint8(1))
	f.Add(`{"a":1,"b":"\ud800"}`, false, uint8(0))
	values := func(members []*Node) (texts []string) {
		for _, n := range members {
			texts = append(texts, n.Key+"="+n.inline())
		}
		return texts
	}
	f.Fuzz(func(t *testing.T, text string, isTOML bool, pick uint8) {
		d, err := Parse(map[bool]string{false: "c.json", true: "c.toml"}[isTOML], []byte(text))
		if err != nil || d.Root.Get("new") != nil {
			return
		}
		before := values(d.Root.Children)
		added, err := d.Add(nil, Member{"new", map[string]int{"k": 1}})
		if err != nil || !slices.Equal(values(added.Root.Children), append(slices.Clone(before), "new={ k = 1 }")) {
			t.Fatalf("adding: %v", err)
		}
		if len(before) == 0 {
			return
		}
		i := int(pick) % len(before)
		removed, err := d.Remove(d.Root.Children[i])
		if err != nil || !slices.Equal(values(removed.Root.Children), slices.Delete(before, i, i+1)) {
			t.Fatalf("removing: %v", err)
		}
	})
}

func TestACommentCannotSwallowLinesThatEndInCR(t *testing.T) {
	_, err := Parse("c.jsonc", []byte("// mine\r{\"mcp\": {}}\r"))
	if err == nil || !strings.Contains(err.Error(), "c.jsonc:1: a line ends in CR alone") {
		t.Errorf("got %v", err)
	}
	for _, text := range []string{"// mine\r\n{\"mcp\": {}}\r\n", "{\r\"mcp\": {}\r} // mine\r"} {
		if doc, err := Parse("c.jsonc", []byte(text)); err != nil || doc.Root.Get("mcp") == nil {
			t.Errorf("%q: %v", text, err)
		}
	}
}
