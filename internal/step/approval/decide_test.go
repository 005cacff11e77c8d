package approval_test

import (
	"context"
	"errors"
	"testing"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/gate/policy"
	"wicket.example/wicket/internal/step/approval"
	"wicket.example/wicket/internal/step/approval/approvaldb"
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
		approver := approval.Approver{Store: approvaldb.New(store)}
		live := catalog.NewLive(catalog.Contents{Builtin: []*wicket.Domain{domain}})
		d := dispatch.New(live, dispatch.Steps{Approve: approver.Step})
		queue := approval.Queue{Approver: approver, Dispatcher: d}
		ctx, session := t.Context(), dispatch.NewChat(policy.Fixed(nil))
		if _, err := d.Run(ctx, session, dispatch.Request{Target: d.Resolve(ctx, session, "d/change")}); err != nil {
			t.Fatal(err)
		}
		approve := func() error {
			items, err := queue.Pending(ctx, session)
			if err != nil || len(items) != 1 {
				t.Fatalf("pending: %v, %v", items, err)
			}
			_, err = queue.Decide(ctx, session, approval.Decision{Item: items[0], Verdict: wicket.Approved})
			return err
		}
		if approve() == nil {
			t.Fatal("the failure was not reported")
		}
		diskFault = nil
		if err := approve(); err != nil {
			t.Fatal(err)
		}
		if items, _ := queue.Pending(ctx, session); len(items) != 0 {
			t.Errorf("still pending: %v", items)
		}
	})
}
