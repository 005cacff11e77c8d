package packs_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"wicket.example/wicket/internal/model/graph"
	"wicket.example/wicket/internal/model/pack"
	"wicket.example/wicket/internal/model/pack/packtest"
	"wicket.example/wicket/internal/model/packs"
)

func TestTheBackstagePackPassesTheSuite(t *testing.T) { packtest.Run(t, packs.Backstage()) }

func TestTheComposePackPassesTheSuite(t *testing.T) { packtest.Run(t, packs.Compose()) }

func TestTheKubernetesPackPassesTheSuite(t *testing.T) { packtest.Run(t, packs.Kubernetes()) }

// A sample is files in which «name» marks what must follow a rename of name, and nothing else may.
type sample struct {
	pack  pack.Pack
	files map[string]string
}

// with returns the files as they are once a name has become another.
func (s sample) with(name, other string) map[string]string {
	files := map[string]string{}
	for path, text := range s.files {
		files[path] = strings.NewReplacer("«"+name+"»", other, "«", "", "»", "").Replace(text)
	}
	return files
}

func (s sample) open(t *testing.T) *packtest.Model { return packtest.New(t, s.pack, s.with("", "")) }

func (s sample) checkRenames(t *testing.T, addresses ...string) {
	for _, address := range addresses {
		t.Run(address, func(t *testing.T) {
			m := s.open(t)
			m.Change(fmt.Sprintf(`{"op":"rename","at":%q,"to":"other"}`, address))
			got, want := m.Files(), s.with(address[strings.LastIndexAny(address, "/:")+1:], "other")
			for _, path := range slices.Sorted(maps.Keys(want)) {
				if got[path] != want[path] {
					t.Errorf("%s is\n%s\nwant\n%s", path, got[path], want[path])
				}
			}
			has(t, m.Text("validate", `{}`), `"errors":0,"warnings":0`)
		})
	}
}

func (s sample) shake(t *testing.T) {
	c, err := s.pack.Contract()
	if err != nil {
		t.Fatal(err)
	}
	packtest.Shake(t, graph.New(c, graph.Code{}, nil).With(s.with("", "")), 1000)
}

// checkRefusals wants, for each operation, a text in its first fault.
func (s sample) checkRefusals(t *testing.T, cases map[string]string) {
	m := s.open(t)
	for operation, want := range cases {
		has(t, m.Refuse(operation)[0].String(), want)
	}
}

func has(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %s in\n%s", part, text)
		}
	}
}
