package auditdb

import (
	"testing"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/step/audit"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/storage/db/dbtest"
)

func run(t *testing.T, l *audit.Log, tool string, effect wicket.Effect) {
	entry, err := l.Begin(t.Context(), audit.Record{
		Caller: "local", Workspace: "default", Tool: tool, Route: "call_tool", Effect: effect,
	})
	if err != nil {
		t.Error(err)
	}
	entry.End(audit.OK, nil)
}

func succeeded(t *testing.T, l *audit.Log) (count int) {
	for _, err := range l.Calls(t.Context(), audit.Query{Outcome: audit.OK}) {
		if err != nil {
			t.Fatal(err)
		}
		count++
	}
	return count
}

func verify(t *testing.T, l *audit.Log, head string) audit.Report {
	t.Helper()
	report, err := l.Verify(t.Context(), head)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestEachProcessHasItsOwnChainInTheDatabase(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		first, second := New(store, audit.Config{}), New(store, audit.Config{})
		for range 5 {
			run(t, first, "a/write", wicket.Write)
			run(t, second, "b/write", wicket.Write)
		}
		first.Close()
		second.Close()
		if report := verify(t, first, ""); report.Faults != nil || report.Chains != 2 || succeeded(t, first) != 10 {
			t.Errorf("got %+v", report)
		}
		if _, err := store.Exec(t.Context(), `DELETE FROM audit_segments WHERE number = 2`); err != nil {
			t.Fatal(err)
		}
		if report := verify(t, first, ""); len(report.Faults) != 2 {
			t.Errorf("with rows removed, got %+v", report)
		}
	})
}

func TestAWriteWhoseAnswerWasLostIsNotDoubled(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		rows := newTable(store, audit.Config{})
		l := audit.NewIn(rows, audit.Config{})
		line := []byte(`{"time":"2027-01-01T00:00:00Z","tool":"a/read","outcome":"ok"` + "\n")
		unaware := *rows
		for _, err := range []error{unaware.Append(t.Context(), line, true), rows.Append(t.Context(), append(line, line...), true), rows.Append(t.Context(), line, true)} {
			if err != nil {
				t.Fatal(err)
			}
		}
		if report := verify(t, l, ""); report.Faults != nil || report.Records != 3 {
			t.Errorf("got %+v", report)
		}
	})
}

func TestTheDatabaseIsRotated(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		l := New(store, audit.Config{MaxMegabytes: 1})
		for range 10 {
			for range 500 {
				run(t, l, "a/read", wicket.Read)
			}
			run(t, l, "a/write", wicket.Write)
		}
		l.Close()
		newTable(store, audit.Config{MaxMegabytes: 1}).trim()
		if report := verify(t, l, ""); report.Faults != nil || !report.Rotated || report.Records < 3000 || report.Records > 4500 {
			t.Errorf("got %+v", report)
		}
	})
}
