package tools

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/search/embed/embedtest"
	"wicket.example/wicket/internal/search/vectors"
	"wicket.example/wicket/internal/storage/db/dbtest"
)

func sample() []Tool {
	var all []Tool
	add := func(id, description, keywords, schema string) {
		domain, name, _ := strings.Cut(id, "/")
		all = append(all, Tool{&wicket.Domain{Name: domain}, &wicket.Operation{
			Name: name, Description: description, Keywords: keywords, Schema: func() jsontext.Value { return jsontext.Value(schema) }}})
	}
	add("forge/create_issue", "Create an issue in a repository.", "", `{"properties":{"milestone":{"type":"integer"}}}`)
	add("forge/create_issue_comment", "Create an issue comment. The issue must be an open issue.", "", `{}`)
	add("forge/delete_branch", "Delete a branch.", "", `{}`)
	add("forge/get_me", "Details of the signed-in account.", "", `{}`)
	add("forge/merge", "Merge a request.", "", `{"properties":{"how":{"enum":["squash","rebase"],"default":{"description":"zebra"}}}}`)
	add("tracker/create_issue", "File a ticket.", "", `{}`)
	add("browser/takeHeapsnapshot", "Capture memory use.", "", `{"properties":{"to":{"description":"A \"quoted\"\ndestination"}}}`)
	add("cluster/kubectl_context", "Manage contexts.", "switch", `{}`)
	add("weather/forecast", "查询天气预报。Прогноз погоды. Prévision météo.", "", `{}`)
	add("garage/park", "Park a car.", "", `{}`)
	return all
}

func search(t *testing.T, x *Index, query string, visible func(int) bool) (names []string, note string) {
	hits, note := x.Search(t.Context(), query, visible, 8)
	for _, i := range hits {
		names = append(names, x.tools[i].Name())
	}
	return names, note
}

func TestTheRightToolComesFirst(t *testing.T) {
	x := NewIndex(sample(), nil)
	for query, want := range map[string]string{
		"tracker/create_issue": "tracker/create_issue",
		"Forge.createIssue":    "forge/create_issue",
		"get_me":               "forge/get_me",
		"deleting branches":    "forge/delete_branch",
		"erase":                "forge/delete_branch",
		"brnach":               "forge/delete_branch",
		"repositry":            "forge/create_issue",
		"deletebranch now":     "forge/delete_branch",
		"heap snapshot":        "browser/takeHeapsnapshot",
		"milestone":            "forge/create_issue",
		"squash":               "forge/merge",
		"destination":          "browser/takeHeapsnapshot",
		"switch":               "cluster/kubectl_context",
		"garage":               "garage/park",
		"明天的天气":                "weather/forecast",
		"ПОГОДЫ":               "weather/forecast",
		"meteo":                "weather/forecast",
	} {
		if got, _ := search(t, x, query, nil); len(got) == 0 || got[0] != want {
			t.Errorf("%q: got %v, want %s first", query, got, want)
		}
	}
}

func TestValuesAndShortFormsAreSpeltOut(t *testing.T) {
	for query, want := range map[string]string{
		"merge PR 7, or the MR":           "merge PR pull request 7, or the MR merge request",
		"save it to ~/notes.":             "save it to ~/notes. file",
		`read "Plan.MD" and C:\logs`:      `read "Plan.MD" file and C:\logs file`,
		"fetch https://example.com/a.pdf": "fetch https://example.com/a.pdf url",
		"write to ann@example.org":        "write to ann@example.org email",
	} {
		if got := spellOut(query); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	const plain = "ask Mr Lee / @ann about react@18.2 in acme/shop"
	if got := spellOut(plain); got != plain {
		t.Errorf("got %q", got)
	}
}

func TestOnlyALongQueryHasItsOpeningStressed(t *testing.T) {
	for query, want := range map[string]string{
		"1 2 3 4 5 6 7":   "1 2 3 4 5 6 7",
		"1 2 3 4 5 6 7 8": "1 2 3 4 5: 1 2 3 4 5 6 7 8",
	} {
		if got := stressOpening(query); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestANameThatIsAskedForWholeBeatsALongerOneWithMoreText(t *testing.T) {
	forge := &wicket.Domain{Name: "forge"}
	x := NewIndex([]Tool{
		{forge, &wicket.Operation{Name: "list_issue_types", Description: "List issue types. Each issue has one, and a list of issues shows it."}},
		{forge, &wicket.Operation{Name: "forge_listIssues", Description: "List issues in a repository, by page."}},
	}, nil)
	for query, want := range map[string]string{"list the issues": "forge/forge_listIssues", "list the types of issue": "forge/list_issue_types"} {
		if got, _ := search(t, x, query, nil); got[0] != want {
			t.Errorf("%q: got %v", query, got)
		}
	}
}

func TestOpeningAThingMayMeanCreatingIt(t *testing.T) {
	forge := &wicket.Domain{Name: "forge"}
	x := NewIndex([]Tool{{forge, &wicket.Operation{Name: "list_issues"}}, {forge, &wicket.Operation{Name: "create_issue"}}}, nil)
	for query, want := range map[string]string{"open an issue": "forge/create_issue", "file a ticket": "forge/create_issue", "open issues": "forge/list_issues"} {
		if got, _ := search(t, x, query, nil); got[0] != want {
			t.Errorf("%q: got %v", query, got)
		}
	}
}

func TestNothingFits(t *testing.T) {
	x := NewIndex(sample(), nil)
	for _, query := range []string{"", "?!", "the of", "zebra", "integer", "bake a cake", "pork", "holiday destination", "I want to use a trampoline"} {
		if got, _ := search(t, x, query, nil); got != nil {
			t.Errorf("%q: got %v", query, got)
		}
	}
}

func withMeaning(t *testing.T) (*vectors.Store, *embedtest.Service) {
	service := embedtest.Start(t, "car vehicle")
	store := vectors.New(dbtest.SQLite(t), service.Provider())
	t.Cleanup(func() { store.Close() })
	return store, service
}

func embedded(t *testing.T, all []Tool, dense *vectors.Store) *Index {
	x := NewIndex(all, dense)
	if err := x.Embed(t.Context(), func(int, int) {}); err != nil {
		t.Fatal(err)
	}
	return x
}

func TestMeaningFindsWhatWordsMissAndFailsBackToThem(t *testing.T) {
	dense, service := withMeaning(t)
	x := embedded(t, sample(), dense)
	if got, note := search(t, x, "vehicle", nil); !slices.Equal(got, []string{"garage/park"}) || note != "" {
		t.Errorf("got %v, %q", got, note)
	}
	if got, _ := search(t, x, "get_me", nil); got[0] != "forge/get_me" {
		t.Errorf("an exact name gave %v", got)
	}
	service.Down.Store(true)
	if got, note := search(t, x, "car", nil); !slices.Equal(got, []string{"garage/park"}) || !strings.Contains(note, "words alone") {
		t.Errorf("got %v, %q", got, note)
	}
}

func TestHiddenToolsLeaveNoTrace(t *testing.T) {
	all, random := sample(), rand.New(rand.NewPCG(1, 2))
	vocabulary := strings.Fields("create issue comment delete branch brnach vehicle park heap snapshot repositry ticket merge get_me deletebranch forge")
	meaning, _ := withMeaning(t)
	for _, dense := range []*vectors.Store{nil, meaning} {
		whole := embedded(t, all, dense)
		for range 100 {
			mask := random.Uint()
			visible := func(i int) bool { return mask>>i&1 == 1 }
			var shown []Tool
			for i, tool := range all {
				if visible(i) {
					shown = append(shown, tool)
				}
			}
			query := ""
			for range 1 + random.IntN(4) {
				query += " " + vocabulary[random.IntN(len(vocabulary))]
			}
			got, gotNote := search(t, whole, query, visible)
			want, wantNote := search(t, NewIndex(shown, dense), query, nil)
			if !slices.Equal(got, want) || gotNote != wantNote {
				t.Fatalf("%q: got %v %q, and without the hidden tools %v %q", query, got, gotNote, want, wantNote)
			}
		}
	}
}

func TestRivalsDoTheSameJob(t *testing.T) {
	x := NewIndex(sample(), nil)
	anyone := func(int) bool { return true }
	if got := x.Rivals(0, anyone); !slices.Contains(got, 5) || slices.Contains(got, 2) {
		t.Errorf("create_issue competes with %v", got)
	}
	if got := x.Rivals(9, anyone); len(got) > 0 {
		t.Errorf("park competes with %v", got)
	}
}

func FuzzSearch(f *testing.F) {
	f.Add("get_x", "Get an x. Or not", `{"properties":{"a":{"enum":["b\\"],"description":"\u00e9\""}}}`, "get ex")
	f.Add("名", "\xff", `}}]:"\`, "名")
	f.Fuzz(func(t *testing.T, name, description, schema, query string) {
		op := &wicket.Operation{Name: name, Description: description, Schema: func() jsontext.Value { return jsontext.Value(schema) }}
		x := NewIndex([]Tool{{&wicket.Domain{Name: "d"}, op}}, nil)
		if hits, _ := x.Search(t.Context(), query, func(int) bool { return false }, 1); hits != nil {
			t.Fatal("a hidden tool was found")
		}
		search(t, x, query, nil)
		if got, _ := search(t, x, "d/"+name, nil); got == nil && len(name) < 100 && strings.ContainsAny(name, "abc") {
			t.Fatal("the tool was not found by its name")
		}
	})
}
