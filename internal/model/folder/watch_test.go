package folder

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"wicket.example/wicket/internal/model/contract"
	"wicket.example/wicket/internal/model/graph"
)

// Each edit is followed by a call at once, in a folder that is large enough to be watched.
func TestEveryKindOfEditIsSeenByTheNextLoad(t *testing.T) {
	c, err := contract.Parse("format: 1\nkinds: {a: {}}\n", nil)
	if err != nil {
		t.Fatal(err)
	}
	outer := t.TempDir()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	at := func(path string) string { return filepath.Join(outer, path) }
	write := func(path, text string) {
		check(os.MkdirAll(filepath.Dir(at(path)), 0o777))
		check(os.WriteFile(at(path), []byte(text), 0o666))
	}
	define := func(path, name string) { write(path, "{kind: a, name: "+name+"}\n") }
	move := func(from, to string) { check(os.Rename(at(from), at(to))) }
	for i := range watchFrom {
		define(fmt.Sprintf("top/model/many/%d.yaml", i), fmt.Sprint("n", i))
	}
	define("linked.yaml", "linked")
	check(os.Chtimes(at("linked.yaml"), time.Time{}, time.Now().Add(-time.Hour)))
	check(os.Link(at("linked.yaml"), at("top/model/linked.yaml")))

	f := New(at("top/model"), c, graph.Code{})
	has := func(name string) bool {
		m, err := f.Load(t.Context())
		check(err)
		return m.Find("a/"+name) != nil
	}
	for _, step := range []struct {
		what, name string
		edit       func()
	}{
		{"an edit in place", "m0", func() { define("top/model/many/0.yaml", "m0") }},
		{"another of the same size", "k0", func() { define("top/model/many/0.yaml", "k0") }},
		{"a save by renaming", "saved", func() { define("top/model/.tmp", "saved"); move("top/model/.tmp", "top/model/many/1.yaml") }},
		{"a removal", "n2", func() { check(os.Remove(at("top/model/many/2.yaml"))) }},
		{"new folders", "deep", func() { define("top/model/x/y/z.yaml", "deep") }},
		{"an edit in them", "deeper", func() { define("top/model/x/y/z.yaml", "deeper") }},
		{"a folder moved out", "deeper", func() { move("top/model/x", "x") }},
		{"a folder moved in", "deeper", func() { move("x", "top/model/w") }},
		{"an edit through a hard link", "through", func() { define("linked.yaml", "through") }},
		{"an ignore file", "deeper", func() { write("top/model/.wicketignore", "w/\n") }},
		{"another folder at the path", "fresh", func() { move("top", "old"); define("top/model/a.yaml", "fresh") }},
		{"an edit in that", "fresher", func() { define("top/model/a.yaml", "fresher") }},
	} {
		has(step.name)
		before := has(step.name)
		step.edit()
		if has(step.name) == before {
			t.Errorf("%s is not seen", step.what)
		}
		// A polled file with a fresh time would keep the watch from being trusted in the next step.
		for _, polled := range []string{"linked.yaml", "top/model/.wicketignore"} {
			_ = os.Chtimes(at(polled), time.Time{}, time.Now().Add(-time.Hour)) // it may not exist
		}
	}
}
