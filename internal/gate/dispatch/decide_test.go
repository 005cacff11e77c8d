package dispatch

import (
	"context"
	"errors"
	"testing"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/step/approval"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/storage/db/dbtest"
)

func TestAnApprovedChangeThatCannotBeWrittenIsPendingAgain(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		diskFault := errors.New("the disk is full")
		change := func(ctx context.Context, call *wicket.Call, _ struct{}) (wicket.Verdict, error) {
			verdict, err := call.Review(ctx, wicket.Review{ID: "c1", Title: "Change", Resume: []byte("{}")})
			if verdict == wicket.Approved {
				err = diskFault
			}
			return verdict, err
		}
		domain := &wicket.Domain{Name: "d", Operations: []*wicket.Operation{wicket.Op("change", wicket.Write, "", change)}}
		d := New(catalog.NewLive(catalog.Contents{Builtin: []*wicket.Domain{domain}}, nil), nil, approval.New(store), nil)
		ctx := WithSession(t.Context(), NewChat(nil))
		if _, err := d.Run(ctx, Request{Name: "d/change"}); err != nil {
			t.Fatal(err)
		}
		approve := func() error {
			items, err := d.Pending(ctx)
			if err != nil || len(items) != 1 {
				t.Fatalf("pending: %v, %v", items, err)
			}
			_, err = d.Decide(ctx, items[0], wicket.Approved, "test")
			return err
		}
		if approve() == nil {
			t.Fatal("the failure was not reported")
		}
		diskFault = nil
		if err := approve(); err != nil {
			t.Fatal(err)
		}
		if items, _ := d.Pending(ctx); len(items) != 0 {
			t.Errorf("still pending: %v", items)
		}
	})
}
