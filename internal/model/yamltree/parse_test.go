package yamltree

import (
	"slices"
	"strings"
	"testing"
)

func TestYAMLBecomesTheJSONThatItMeans(t *testing.T) {
	for text, want := range map[string]string{
		"a: [0x1F, 1_000, +2, .5, 1.10, 18446744073709551615]": `{"a":[31,1000,2,0.5,1.10,18446744073709551615]}`,
		"a: [2020-01-02, .inf, no, True, ~, '1', !!str 2]":     `{"a":["2020-01-02",".inf","no",true,null,"1","2"]}`,
		"a: &x {k: 1, j: 2}\nb: {<<: *x, k: 3}":                `{"a":{"k":1,"j":2},"b":{"k":3,"j":2}}`,
		"\ufeff%YAML 1.1\r\n---\r\na: b\r\n...\r\n":            `{"a":"b"}`,
	} {
		if got := string(mustParse(t, text).JSON()); got != want {
			t.Errorf("%q is %s, want %s", text, got, want)
		}
	}
}

func TestBadYAMLIsRefusedWithItsPlace(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for _, digit := range "123456" {
		bomb += "a" + string(digit) + ": &a" + string(digit) + " [" + strings.Repeat("*a"+string(digit-1)+", ", 10) + "]\n"
	}
	for text, want := range map[string]string{
		"a: 1\nb: 2\na: 3\n":     `3:1: the key "a" is there twice`,
		"a: 1\n\tb: 2\n":         "not tabs",
		"a:\u00a01\nb: 2\n":      "no-break space",
		"a: 1\nb: caf\xe9\n":     "2:1: the text is not UTF-8",
		"a: &x [*x]\n":           "deep",
		"[a]: 1\n":               "1:1: a key must be plain text",
		"# c\ra: 1\r---\rb: 2\r": "a second document",
		strings.Repeat("[", 200): ":",
		bomb:                     "alias",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gives %v, want %q", text, err, want)
		}
	}
}

func TestAFileIsCutBetweenItsDocuments(t *testing.T) {
	want := []string{"# top\n", "--- # one\na: |\n  ---\n----: 1\n...\n", "%YAML 1.1\n---\nb: 2\r\n", "---\r\n", "---"}
	if got := Split(strings.Join(want, "")); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestARemovedDocumentLeavesTheCommentsAroundIt(t *testing.T) {
	for text, want := range map[string]string{
		"# file\n\na: 1\n\n":                   "# file\n\n",
		"---\n# about a\na: 1 # x\n\n# next\n": "\n# next\n",
		"\ufeff---\na: |\n  x\n":               "\ufeff",
	} {
		if got := Without(text, mustParse(t, text)); got != want {
			t.Errorf("%q leaves %q, want %q", text, got, want)
		}
	}
}

func TestHashesAgreeWithMeaning(t *testing.T) {
	same := mustParse(t, "{a: 1.0, b: [x, w]}").Hash()
	if mustParse(t, "b:\n- 'x' # c\n- w\na: 1\n").Hash() != same {
		t.Error("layout changes the hash")
	}
	for _, text := range []string{"{a: 1, b: [w, x]}", "{a: '1', b: [x, w]}", "{b: 1, a: [x, w]}", "{a: 1, b: [x, w], c: }"} {
		if mustParse(t, text).Hash() == same {
			t.Errorf("%s has the same hash", text)
		}
	}
}

func TestAliasesOfALongTextAreRefused(t *testing.T) {
	long := strings.Repeat("x", 1<<20)
	for _, value := range []string{long, "{? " + long + " : 1}"} {
		_, err := Parse("a: &a " + value + "\nb: [" + strings.Repeat("*a,", 30) + "1]\n")
		if err == nil || !strings.Contains(err.Error(), "aliases expand") {
			t.Errorf("got %v", err)
		}
	}
}
