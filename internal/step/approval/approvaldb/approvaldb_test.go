package approvaldb

import (
	"context"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/step/approval"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/storage/db/dbtest"
)

func wantVerdict(ctx context.Context, t *testing.T, s *Store, workspace, body string, want wicket.Verdict) {
	t.Helper()
	asker := approval.Asker{Caller: "agent", Workspace: workspace, Tool: "d/op", Target: approval.NewTarget("here")}
	got, err := approval.Approver{Store: s}.Review(ctx, mcp.ClientFrom(ctx), asker, wicket.Review{ID: "c1", Title: "Change", Body: body})
	if err != nil || got != want {
		t.Fatalf("got %q, %v; want %q", got, err, want)
	}
}

func pending(t *testing.T, s *Store) []approval.Item {
	t.Helper()
	items, err := s.Pending(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return items
}

func TestAVerdictHoldsForWhatWasShownInItsWorkspace(t *testing.T) {
	dbtest.EachShared(t, func(t *testing.T, open func() *db.Store) {
		ctx, agent, person := t.Context(), New(open()), New(open())
		wantVerdict(ctx, t, agent, "a", "first", wicket.Pending)
		shown := pending(t, person)[0]
		wantVerdict(ctx, t, agent, "a", "swapped", wicket.Pending)
		if person.Decide(ctx, shown, wicket.Approved) == nil {
			t.Fatal("a verdict landed on a change that was not shown")
		}
		if err := person.Decide(ctx, pending(t, person)[0], wicket.Approved); err != nil {
			t.Fatal(err)
		}
		wantVerdict(ctx, t, agent, "a", "swapped", wicket.Approved)
		wantVerdict(ctx, t, agent, "b", "swapped", wicket.Pending)
		wantVerdict(ctx, t, agent, "a", "third", wicket.Pending)
	})
}

func TestPendingItemsExpire(t *testing.T) {
	s := New(dbtest.SQLite(t))
	wantVerdict(t.Context(), t, s, "a", "", wicket.Pending)
	item := pending(t, s)[0]
	s.now = func() time.Time { return item.Expires }
	if len(pending(t, s)) > 0 || s.Decide(t.Context(), item, wicket.Approved) == nil {
		t.Error("an expired item can still be decided")
	}
}

// answering is a client whose user always gives one answer.
type answering string

func (answering) Notify(mcp.Notification) {}

func (a answering) Ask(_ context.Context, requests map[string]mcp.Request) (map[string]jsontext.Value, error) {
	answers := map[string]jsontext.Value{}
	for key := range requests {
		answers[key] = jsontext.Value(a)
	}
	return answers, nil
}

func TestAClientThatCanAskDecidesAtOnce(t *testing.T) {
	s := New(dbtest.SQLite(t))
	for answer, want := range map[string]wicket.Verdict{
		`{"action":"accept","content":{"approve":true}}`:  wicket.Approved,
		`{"action":"accept","content":{"approve":false}}`: wicket.Rejected,
		`{"action":"accept"}`:                             wicket.Pending,
		`{"action":"accept","content":{}}`:                wicket.Pending,
		`{"action":"decline"}`:                            wicket.Rejected,
		`{"action":"cancel"}`:                             wicket.Pending,
	} {
		ctx := mcp.WithClient(t.Context(), &mcp.Client{Capabilities: jsontext.Value(`{"elicitation":{}}`), Link: answering(answer)})
		wantVerdict(ctx, t, s, "a", answer, want)
	}
}
