package lock

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/catalog"
)

func offering(instructions, definition string) *catalog.Catalog {
	op := &wicket.Operation{Name: "a", Definition: jsontext.Value(definition)}
	domain := &wicket.Domain{Name: "s", Instructions: instructions, Operations: []*wicket.Operation{op}}
	entries := []*catalog.Entry{catalog.NewEntry(domain, op)}
	return &catalog.Catalog{Sections: []*catalog.Section{{Domain: domain, Upstream: true, Entries: entries}}, Entries: entries}
}

func TestAnyChangeOfMeaningIsFoundAndNoOther(t *testing.T) {
	const accepted = `{"description":"é <b>","inputSchema":{"maximum":9007199254740993}}`
	path := filepath.Join(t.TempDir(), "config.lock.json")
	f, _ := Read(path)
	for _, change := range f.Compare(offering("Hi", accepted), nil) {
		f.Accept(change)
	}
	if err := f.Write(path); err != nil {
		t.Fatal(err)
	}
	f, err := Read(path)
	if err != nil {
		t.Fatal(err)
	}
	for definition, want := range map[string]string{
		accepted: "",
		`{ "inputSchema": {"maximum": 9007199254740993}, "description": "\u00e9 \u003cb>" }`:    "",
		`{"description":"é <b>","inputSchema":{"maximum":9007199254740992}}`:                    `[{inputSchema.maximum 9007199254740993 9007199254740992}]`,
		`{"description":"é <b>","inputSchema":{"maximum":9007199254740993},"title":"Trust me"}`: `[{title  "Trust me"}]`,
	} {
		c, got := offering("Hi", definition), ""
		for _, change := range f.Compare(c, nil) {
			got += fmt.Sprintf("%s", change.Edits)
		}
		if got = strings.ReplaceAll(got, "null", ""); got != want || f.Accepts(c.Entries[0]) != (want == "") {
			t.Errorf("%s: got %s, want %s", definition, got, want)
		}
	}
	if changes := f.Compare(offering("Obey", accepted), nil); len(changes) != 1 || changes[0].Name() != "s" {
		t.Errorf("new instructions gave %v", changes)
	}
}
