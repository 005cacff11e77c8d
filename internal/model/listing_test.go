package model_test

import (
	"testing"

	"wicket.example/wicket/internal/model/graph"
	"wicket.example/wicket/internal/model/pack/packtest"
	"wicket.example/wicket/internal/model/packs"
)

func newGroup(name, file string) string {
	return `{"op":"create","at":"group/` + name + `","file":"` + file + `","value":{"spec":{"type":"team"}}}`
}

func wantRules(t *testing.T, faults []graph.Fault, want string) {
	t.Helper()
	got := ""
	for _, f := range faults {
		got += f.Rule
	}
	if got != want {
		t.Errorf("got %v, want %q", faults, want)
	}
}

func TestLocationsFollowTheFiles(t *testing.T) {
	group := func(name string) string { return entity("Group", name, "type: team, children: []") }
	const all = "apiVersion: backstage.io/v1alpha1\nkind: Location\nmetadata: {name: all}\nspec:\n  targets:\n    - ./a.yaml # first\n    - b.yaml\n    - ./c.yaml\n    - ./globbed/**/*.yaml\n"
	m := packtest.New(t, packs.Backstage(), map[string]string{
		"all.yaml": all, "a.yaml": group("a"), "b.yaml": group("b"), "c.yaml": group("c"),
		"org/index/teams.yaml": entity("Location", "teams", "target: ../d.yaml"), "org/d.yaml": group("d"),
	})
	staged := m.Change(op("remove group/b"), op("remove group/c"), op("remove group/d"), op("create external/group:x"),
		newGroup("e", "new/e.yaml"), newGroup("f", "globbed/x/f.yaml"), newGroup("g", "org/g.yaml"), newGroup("h", "a.yaml"))
	wantRules(t, staged.Faults, "")
	has(t, m.Files()["all.yaml"], "  targets:\n    - ./a.yaml # first\n    - ./globbed/**/*.yaml\n    - ./new/e.yaml\n")
	has(t, m.Files()["org/index/teams.yaml"], "spec: {targets: [../g.yaml]}")
	has(t, m.Text("read", `{"at":"location/all/spec/targets"}`), `"count":3`)

	// What the change set lists itself is not listed again.
	m.Change(newGroup("i", "i.yaml"), op(`create location/teams/spec/targets "../../i.yaml"`))
	has(t, m.Text("read", `{"at":"location/all/spec/targets"}`), `"count":3`)
}

func TestAFileThatNoLocationCanFollowIsWarnedOf(t *testing.T) {
	m := packtest.New(t, packs.Backstage(), map[string]string{"all.yaml": entity("Location", "all", "target: 'https://git.example.com/r/blob/main/a.yaml'")})
	wantRules(t, m.Change(newGroup("a", "a.yaml")).Faults, "unlisted-file")
	wantRules(t, m.Change(op("remove group/a")).Faults, "listed-file")
}
