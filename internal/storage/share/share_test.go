package share

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestAKeyGetsOnlyItsShareAndIsForgottenAfterwards(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limit := NewLimit(3, 2)
		var held []func()
		for i, step := range []struct {
			key  string
			fits bool
		}{{"a", true}, {"a", true}, {"a", false}, {"b", true}, {"b", false}, {"c", false}} {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			release, err := limit.Take(ctx, step.key)
			cancel()
			if (err == nil) != step.fits {
				t.Fatalf("step %d gave %v", i, err)
			}
			if err == nil {
				held = append(held, release)
			}
		}
		for _, release := range held {
			release()
		}
		if len(limit.keys) > 0 || !limit.all.TryAcquire(3) {
			t.Errorf("places are still held, by %v", limit.keys)
		}
	})
}
