package model_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"wicket.example/wicket/internal/model/change"
	"wicket.example/wicket/internal/model/pack"
	"wicket.example/wicket/internal/model/pack/packtest"
	"wicket.example/wicket/internal/model/packs"
)

// entity returns a Backstage document with a spec in flow style.
func entity(kind, name, spec string) string {
	metadata := "  name: " + name
	if namespace, name, ok := strings.Cut(name, "/"); ok {
		metadata = "  name: " + name + "\n  namespace: " + namespace
	}
	return fmt.Sprintf("---\napiVersion: backstage.io/v1alpha1\nkind: %s\nmetadata:\n%s\nspec: {%s}\n", kind, metadata, spec)
}

const orders = `# The shop's services.
apiVersion: backstage.io/v1alpha1
kind: Component
metadata:
  name: orders   # the busiest
  description: |
    Takes orders at the checkout.
  tags: [go, rest]
spec:
  type: service
  lifecycle: 'production'
  owner: Team
  system: shop

  dependsOn:
    - resource:db
`

// shop returns a small catalog in two files.
func shop(t *testing.T) *packtest.Model {
	return packtest.New(t, packs.Backstage(), map[string]string{
		"services.yaml": orders + entity("Component", "web", "type: website, lifecycle: experimental, owner: team, dependsOn: ['component:default/orders']"),
		"org/rest.yml": entity("Group", "team", "type: team, children: []") + entity("System", "shop", "owner: group:team") +
			entity("Resource", "db", "type: database, owner: team") + entity("System", "lab/trial", "owner: default/team"),
		"mkdocs.yml": "site_name: !ENV NAME\n",
	})
}

func plantPack() pack.Pack { return pack.Pack{Name: "plant", Files: os.DirFS("testdata/plant")} }

func plant(t *testing.T) *packtest.Model {
	text, err := fs.ReadFile(plantPack().Files, "starter/plant.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return packtest.New(t, plantPack(), map[string]string{"plant.yaml": string(text)})
}

// op writes "update a/b 5" or "rename a/b c" as an operation.
func op(text string) string {
	words := append(strings.SplitN(text, " ", 3), "")
	switch {
	case words[2] == "":
		return fmt.Sprintf(`{"op":%q,"at":%q}`, words[0], words[1])
	case words[0] == change.Rename:
		return fmt.Sprintf(`{"op":"rename","at":%q,"to":%q}`, words[1], words[2])
	}
	return fmt.Sprintf(`{"op":%q,"at":%q,"value":%s}`, words[0], words[1], words[2])
}

func ops(texts ...string) []string {
	for i, text := range texts {
		texts[i] = op(text)
	}
	return texts
}

func has(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %s in\n%s", part, text)
		}
	}
}

// changedLines returns the lines of a diff that go and come.
func changedLines(diff string) string {
	var lines []string
	for line := range strings.Lines(diff) {
		if strings.ContainsAny(line[:1], "+-") && !strings.HasPrefix(line, "--- ") && !strings.HasPrefix(line, "+++ ") {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "")
}

func unchanged(t *testing.T, m *packtest.Model, before map[string]string) {
	t.Helper()
	if now := m.Files(); !maps.Equal(now, before) {
		t.Errorf("the files %v have changed: %q", slices.Sorted(maps.Keys(before)), now)
	}
}

func TestAPackThatIsOnlyAFolderPassesTheSuite(t *testing.T) { packtest.Run(t, plantPack()) }
