package audit

import (
	"testing"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/storage/db/dbtest"
)

func TestEachProcessHasItsOwnChainInTheDatabase(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		first, second := NewShared(store, Config{}), NewShared(store, Config{})
		for range 5 {
			run(t, first, "a/write", wicket.Write)
			run(t, second, "b/write", wicket.Write)
		}
		first.Close()
		second.Close()
		if report := verify(t, first, ""); report.Faults != nil || report.Chains != 2 || len(calls(t, first, Query{Outcome: OK})) != 10 {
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
		l := NewShared(store, Config{})
		rows := l.store.(*table)
		line := (&Entry{log: l, record: record("a/read", wicket.Read)}).appendLine(nil, OK, nil)
		unaware := *rows
		for _, err := range []error{unaware.append(t.Context(), line, true), rows.append(t.Context(), append(line, line...), true), rows.append(t.Context(), line, true)} {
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
		l := NewShared(store, Config{MaxMegabytes: 1})
		for range 10 {
			for range 500 {
				run(t, l, "a/read", wicket.Read)
			}
			run(t, l, "a/write", wicket.Write)
		}
		l.Close()
		l.store.(*table).trim()
		if report := verify(t, l, ""); report.Faults != nil || !report.Rotated || report.Records < 3000 || report.Records > 4500 {
			t.Errorf("got %+v", report)
		}
	})
}
