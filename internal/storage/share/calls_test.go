package share_test

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"wicket.example/wicket/internal/storage/share"
)

func TestAWorkspaceWithManyCallersLeavesPlacesForAnother(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		calls := share.NewCalls()
		gets := func(owner share.Owner) bool {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			_, err := calls.Take(ctx, owner)
			return err == nil
		}
		taken := 0
		for i := range share.CallsInAll {
			if gets(share.Owner{Workspace: "busy", Caller: fmt.Sprint(i)}) {
				taken++
			}
		}
		if taken != share.CallsPerWorkspace || !gets(share.Owner{Workspace: "other"}) {
			t.Errorf("the busy workspace took %d places, or left none", taken)
		}
	})
}
