package sample

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"

	"wicket.example/wicket/bench/harness"
)

// Catalog returns the folder of a regular Backstage catalog in so many files:
// 100 groups, 400 systems, and components for the rest.
func Catalog(elements, files int) string {
	dir, texts := harness.Dir(), make([]strings.Builder, files)
	for i := range elements {
		out := &texts[i*files/elements]
		out.WriteString("---\napiVersion: backstage.io/v1alpha1\n")
		switch {
		case i < 100:
			fmt.Fprintf(out, "kind: Group\nmetadata:\n  name: team-%d\nspec:\n  type: team\n  children: []\n", i)
		case i < 500:
			fmt.Fprintf(out, "kind: System\nmetadata:\n  name: system-%d\nspec:\n  owner: team-%d\n", i, i%100)
		default:
			fmt.Fprintf(out, component, i, i%100, 100+i%400, max(500, i/2), 500+i*7%9500)
		}
	}
	for i := range texts {
		save(dir, fmt.Sprintf("area-%d/part-%d.yaml", i/100, i), texts[i].String())
	}
	return dir
}

const component = `kind: Component
metadata:
  name: service-%[1]d
  title: Service %[1]d
  description: |
    Takes the requests of area %[3]d, checks them against the rules in force,
    and passes them on. # Owned by the team on call.
  annotations:
    backstage.io/source-location: url:https://git.example.com/service-%[1]d
  tags: [go, rest, tier-%[2]d]
  links:
    - url: https://docs.example.com/service-%[1]d
      title: Docs
spec:
  type: service
  lifecycle: production # since the launch
  owner: group:default/team-%[2]d
  system: system-%[3]d
  dependsOn:
    - component:service-%[4]d
    - component:default/service-%[5]d
`

// Company returns the folder of an irregular Backstage catalog, as it grows in
// one repository: people in one file, a file for each system and for most
// components, a Location that lists them all, a few much-used elements, long
// API definitions, and some keys of its own and broken references.
func Company(elements int) string {
	dir, random := harness.Dir(), rand.New(rand.NewPCG(3, 4))
	groups, users, systems, apis, resources := elements/50, elements/5, elements/20, elements/8, elements/10
	components := elements - groups - users - systems - apis - resources - 1
	some := func(n int) int { return int(float64(n) * random.Float64() * random.Float64()) } // low numbers most often
	words := func(n int) string {
		text := "harbour"
		for range n {
			text += " w" + strconv.FormatInt(int64(some(5000)), 36)
		}
		return text
	}
	texts := map[string]*strings.Builder{}
	var targets strings.Builder
	add := func(path, kind, name, spec string, args ...any) {
		if texts[path] == nil {
			texts[path] = &strings.Builder{}
			targets.WriteString("    - ./" + path + "\n")
		}
		const head = "---\napiVersion: backstage.io/v1alpha1\nkind: %s\n" +
			"metadata:\n  name: %s\n  description: %s\n  tags: [t%d]\nspec:\n"
		fmt.Fprintf(texts[path], head, kind, name, words(random.IntN(30)), some(50))
		fmt.Fprintf(texts[path], spec, args...)
	}
	owned := func(kind string, i int, spec string) {
		system, name := some(systems), fmt.Sprint(strings.ToLower(kind), "-", i)
		path := fmt.Sprintf("systems/system-%d/catalog-info.yaml", system)
		if kind == "Component" && random.IntN(4) > 0 {
			path = fmt.Sprintf("systems/system-%d/%s/catalog-info.yaml", system, name)
		}
		const owned = "  lifecycle: production\n  owner: team-%d\n  system: system-%d\n%s"
		add(path, kind, name, owned, some(groups), system, spec)
	}
	for i := range groups {
		add("org.yaml", "Group", fmt.Sprint("team-", i), "  type: team\n  children: []\n")
	}
	for i := range users {
		add("org.yaml", "User", fmt.Sprint("user-", i), "  memberOf: [team-%d]\n", some(groups))
	}
	for i := range systems {
		file := fmt.Sprintf("systems/system-%d/catalog-info.yaml", i)
		add(file, "System", fmt.Sprint("system-", i), "  owner: team-%d\n", some(groups))
	}
	for i := range apis {
		owned("API", i, "  type: openapi\n  definition: |\n"+strings.Repeat("    "+words(6)+"\n", 1+some(200)))
	}
	for i := range resources {
		owned("Resource", i, "  type: database\n")
	}
	for i := range components {
		const service = "  type: service\n  consumesApis: [api-%d]\n  dependsOn:\n    - resource:resource-%d\n"
		spec := fmt.Sprintf(service, some(apis), some(resources))
		for range some(6) {
			spec += fmt.Sprintf("    - component:component-%d\n", some(components))
		}
		if random.IntN(10) == 0 {
			spec += "  tier: 1\n"
		} else if random.IntN(100) == 0 {
			spec += fmt.Sprintf("  providesApis: [retired-%d]\n", i)
		}
		owned("Component", i, spec)
	}
	for path, text := range texts {
		save(dir, path, text.String())
	}
	const location = "apiVersion: backstage.io/v1alpha1\nkind: Location\nmetadata:\n  name: all\nspec:\n  targets:\n"
	save(dir, "catalog-info.yaml", location+targets.String())
	return dir
}
