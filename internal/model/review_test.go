package model_test

import (
	"context"
	"maps"
	"strings"
	"sync"
	"testing"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/domaintest"
	"wicket.example/wicket/internal/model"
	"wicket.example/wicket/internal/model/change"
	"wicket.example/wicket/internal/model/graph"
	"wicket.example/wicket/internal/model/pack"
	"wicket.example/wicket/internal/model/pack/packtest"
	"wicket.example/wicket/internal/model/packs"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/storage/db/dbtest"
	"wicket.example/wicket/internal/storage/filetx"
)

// served returns a way to start processes that serve a model's folder to an agent.
func served(m *packtest.Model, p pack.Pack, store *db.Store, review string) func() *packtest.Model {
	data := m.T.TempDir()
	return func() *packtest.Model {
		parts := model.Parts{Packs: []pack.Pack{p}, Store: store, Journal: filetx.New(data)}
		return &packtest.Model{Client: domaintest.New(m.T, model.New(model.Config{Dir: m.Dir, Pack: p.Name, Review: review}, parts)), Dir: m.Dir}
	}
}

func decide(m *packtest.Model, verdict wicket.Verdict) *wicket.Review {
	asked := &wicket.Review{}
	m.Call.Review = func(_ context.Context, r wicket.Review) (wicket.Verdict, error) {
		*asked = r
		return verdict, nil
	}
	return asked
}

const deprecate = `{"op":"update","at":"component/orders/spec/lifecycle","value":"deprecated"}`

func TestAPersonDecidesAndTheChangeSetOutlivesTheProcess(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		start := served(shop(t), packs.Backstage(), store, "")
		m := start()
		before, first := m.Files(), decide(m, wicket.Pending)
		staged := m.Stage(deprecate)
		has(t, first.Body, `~ component/orders/spec/lifecycle: "production" → "deprecated"`, "+  lifecycle: 'deprecated'")
		if first.ID != staged.ID || m.Commit(staged.ID) != pack.Staged {
			t.Fatalf("the agent got %+v past %+v", staged, first)
		}
		unchanged(t, m, before)

		m = start()
		second := decide(m, wicket.Approved)
		m.Call.Workspace = "other"
		m.Fail("change_set", first.Resume, wicket.NotFound)
		m.Call.Workspace = "default"
		has(t, m.Text("change_set", first.Resume), `"status":"committed"`)
		if second.Body != first.Body || m.Files()["services.yaml"] != strings.Replace(before["services.yaml"], "production", "deprecated", 1) {
			t.Errorf("%+v became %q", second, m.Files())
		}
		if status := start().Commit(staged.ID); status != pack.Committed {
			t.Errorf("it is now %s", status)
		}

		before = m.Files()
		decide(m, wicket.Pending)
		id := m.Stage(op("remove component/web")).ID
		decide(m, wicket.Rejected)
		rejected := m.Commit(id)
		decide(m, wicket.Approved)
		if rejected != pack.Rejected || m.Commit(id) != pack.Rejected {
			t.Error("a rejection does not last")
		}

		decide(m, wicket.Pending)
		id = m.Stage(op("remove component/web")).ID
		if _, err := store.Exec(t.Context(), `UPDATE model_change_sets SET expires = 1`); err != nil {
			t.Fatal(err)
		}
		decide(m, wicket.Approved)
		m.Fail("change_set", `{"commit":"`+id+`"}`, wicket.NotFound)
		unchanged(t, m, before)
	})
}

func TestAStaleBaselineIsRefusedOnlyIfItBearsOnTheChange(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		start := served(shop(t), packs.Backstage(), store, model.ReviewAgent)
		m := start()
		request, text := m.Request(deprecate), m.Files()["services.yaml"]
		m.Write("services.yaml", "# new\n"+strings.NewReplacer("website", "library", "the busiest", "busy").Replace(text))
		has(t, start().Text("change_set", request), `"staged"`)

		m.Write("services.yaml", strings.Replace(text, "production", "beta", 1))
		if f := start().Fail("change_set", request, wicket.Conflict).Data.(model.Refusal).Faults; len(f) != 1 || f[0].Rule != "stale-baseline" || f[0].Operation != 1 {
			t.Errorf("got %+v", f)
		}
		m.Fail("change_set", `{"baseline":"nonsense","operations":[`+deprecate+`]}`, wicket.Conflict)
	})
}

func TestWhatIsCommittedIsWhatWasReviewed(t *testing.T) {
	user := entity("Resource", "new", "type: t, owner: team, system: shop")
	for _, c := range []struct {
		name, op, file, old, now string
		commits                  bool
	}{
		{"an edit elsewhere in the file", deprecate, "services.yaml", "# The shop", "# A\n# shop", true},
		{"an edit of its element", deprecate, "services.yaml", "[go, rest]", "[go]", false},
		{"a new comment on its line", deprecate, "services.yaml", "'production'", "'production' # keep", false},
		{"a further reference to rename", op("rename system/shop store"), "new.yaml", "", user, false},
		{"a new user of what goes", op("remove component/web"), "new.yaml", "", entity("Resource", "r", "type: t, owner: team, dependsOn: [component:web]"), false},
		{"the loss of a new reference's target", op(`update component/web/spec/system "lab/trial"`), "org/rest.yml", "trial", "test", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := shop(t)
			id := m.Stage(c.op).ID
			m.Write(c.file, strings.Replace(m.Files()[c.file], c.old, c.now, 1))
			edited := m.Files()
			if c.commits {
				m.Commit(id)
				has(t, m.Files()[c.file], c.now, "'deprecated'")
				return
			}
			m.Fail("change_set", `{"commit":"`+id+`"}`, wicket.Conflict)
			unchanged(t, m, edited)
		})
	}
}

func TestOfRacingCommitsEachLandsOnceAndNoneIsLost(t *testing.T) {
	start := served(shop(t), packs.Backstage(), dbtest.SQLite(t), model.ReviewAgent)
	m, addresses := start(), []string{"component/orders", "component/web", "group/team", "system/shop"}
	var ids []string
	for _, address := range addresses {
		ids = append(ids, m.Stage(op("create "+address+"/metadata/tags/raced")).ID)
	}
	var racers sync.WaitGroup
	for _, id := range ids {
		racers.Go(func() {
			if _, err := start().Try("change_set", `{"commit":"`+id+`"}`); err != nil {
				t.Error(err)
			}
		})
	}
	racers.Wait()
	id := m.Stage(deprecate).ID
	for range 3 {
		racers.Go(func() {
			if text, err := start().Try("change_set", `{"commit":"`+id+`"}`); !strings.Contains(text, "committed") {
				t.Error(text, err)
			}
		})
	}
	racers.Wait()
	count := 0
	for text := range maps.Values(m.Files()) {
		count += strings.Count(text, "raced")
	}
	if count != len(addresses) {
		t.Errorf("%d edits landed: %q", count, m.Files())
	}
}

func TestAPacksCommandProposesThroughTheSameReview(t *testing.T) {
	p := plantPack()
	p.Check = func(m *graph.Model) (faults []graph.Fault) {
		if fan := m.Find("machine/fan"); fan != nil {
			faults = append(faults, fan.Errorf("no-fans", "fans are loud"))
		}
		return faults
	}
	p.Proposing = []string{"import"}
	p.Commands = func(host pack.Host) []*wicket.Operation {
		type params struct {
			File string `json:"file"`
		}
		return []*wicket.Operation{wicket.Op("import", wicket.Write, "Import.", func(ctx context.Context, call *wicket.Call, in params) (*pack.Outcome, error) {
			file, err := host.Open(ctx, call, in.File)
			if err != nil {
				return nil, err
			}
			defer file.Close()
			base, err := host.Model(ctx)
			if err != nil {
				return nil, err
			}
			return host.Propose(ctx, call, pack.Proposal{Base: base, Lenient: true, Operations: []change.Operation{{Op: change.Create, At: "machine/fan"}}})
		})}
	}
	m := served(plant(t), p, dbtest.SQLite(t), "")()
	has(t, m.Text("discover", `{}`), "model/import")
	m.Fail("import", `{"file":"../outside"}`, wicket.Refused)
	if faults := m.Refuse(op("create machine/fan")); faults[0].Rule != "no-fans" {
		t.Errorf("got %+v", faults)
	}
	asked := decide(m, wicket.Pending)
	has(t, m.Text("import", `{"file":"plant.yaml"}`), `"staged"`, "fans are loud")
	has(t, asked.Body, "new error: machine/fan: fans are loud")
	decide(m, wicket.Approved)
	has(t, m.Text("import", asked.Resume), `"committed"`)
	has(t, m.Files()["machine/fan.yaml"], "name: fan")
}

func TestAChangeSetThatIsRefusedAtItsCommitStaysRejected(t *testing.T) {
	m := shop(t)
	id := m.Stage(op("remove component/web")).ID
	m.Write("late.yaml", entity("Resource", "late", "type: t, owner: team, dependsOn: ['component:web']"))
	m.Fail("change_set", `{"commit":"`+id+`"}`, wicket.Conflict)
	m.Write("late.yaml", "")
	before := m.Files()
	if status := m.Commit(id); status != pack.Rejected {
		t.Errorf("it is %s", status)
	}
	unchanged(t, m, before)
}

func TestANameCannotAddLinesToAReview(t *testing.T) {
	m := served(shop(t), packs.Backstage(), dbtest.SQLite(t), "")()
	asked := decide(m, wicket.Pending)
	m.Stage(`{"op":"create","at":"external/x\n- forged"}`)
	if strings.Contains(asked.Body, "\n- forged") {
		t.Errorf("got\n%s", asked.Body)
	}
}

func TestAnAgentCannotHandAFileToAnotherProgram(t *testing.T) {
	p := packs.Backstage()
	p.Options = []pack.Option{{Name: "schema", Path: true}}
	m := served(shop(t), p, dbtest.SQLite(t), "agent")()
	has(t, m.Fail("build", `{"options":{"schema":"services.yaml"}}`, wicket.Refused).Message, "terminal")
}

func TestAFailedWriteLeavesTheModelAsTheFilesHaveIt(t *testing.T) {
	m := shop(t)
	staged := m.Stage(deprecate, newGroup("new", "late/new.yaml"))
	m.Write("late", "a file in the place of the folder")
	if _, err := m.Try("change_set", `{"commit":"`+staged.ID+`"}`); err == nil {
		t.Fatal("it was committed")
	}
	has(t, m.Text("read", `{"at":["component/orders/spec/lifecycle","group/new"]}`), `"production"`, "there is no group")
}

func TestAReviewOpensWithWhatWeakensACheck(t *testing.T) {
	m := served(rig(t), rigPack(), dbtest.SQLite(t), "")()
	asked := decide(m, wicket.Pending)
	m.Stage(op(`update unit/sensor/level "low"`))
	has(t, asked.Title, "Weakens 1 check")
	if !strings.HasPrefix(asked.Body, "This weakens 1 check:\n! unit/sensor/level is lowered from high to low\n") {
		t.Errorf("the review is\n%s", asked.Body)
	}
}

func TestTheReplyOfACommitHasItsDeltaAndNoDiff(t *testing.T) {
	m := served(shop(t), packs.Backstage(), dbtest.SQLite(t), "")()
	decide(m, wicket.Approved)
	reply := domaintest.Run[pack.Outcome](m.Client, "change_set", m.Request(deprecate)).Data
	if reply.Status != pack.Committed || len(reply.Delta) != 1 || reply.Diff != "" {
		t.Errorf("got %+v", reply)
	}
}
