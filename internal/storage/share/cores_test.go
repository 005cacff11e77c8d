package share_test

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"wicket.example/wicket/internal/storage/share"
)

// compute runs four paced computations for a second. It returns how many steps of a millisecond each made.
func compute(ctx context.Context) (steps [4]int) {
	ctx, stop := context.WithTimeout(ctx, time.Second)
	defer stop()
	var running sync.WaitGroup
	for i := range steps {
		running.Go(func() {
			paced, done := share.Paced(ctx)
			defer done()
			for paced.Err() == nil {
				time.Sleep(time.Millisecond)
				steps[i]++
			}
		})
	}
	running.Wait()
	return steps
}

func TestLongWorkLeavesACoreFreeOnlyWhileAnotherKeyIsActive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		expect := func(when string, ctx context.Context, each int) {
			t.Helper()
			for _, steps := range compute(ctx) {
				if steps < each-30 || steps > each+30 {
					t.Errorf("%s, a computation made %d steps, want about %d", when, steps, each)
				}
			}
		}
		cores := share.NewCores(3)
		expect("outside a server", t.Context(), 1000)
		busy := cores.Enter(t.Context(), "busy")
		expect("alone", busy, 1000)
		cores.Enter(t.Context(), "other")
		expect("after another key's request", busy, 500)
		expect("after its own next request", cores.Enter(t.Context(), "busy"), 500)
		time.Sleep(time.Minute)
		expect("alone again", busy, 1000)
	})
}

func TestShortWorkAndOtherKeysNeverWaitForACore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cores := share.NewCores(2)
		busy, other := cores.Enter(t.Context(), "busy"), cores.Enter(t.Context(), "other")
		// A wait would be a deadlock, which fails the test.
		for _, ctx := range []context.Context{busy, other} {
			release, err := share.TakeCore(ctx)
			if err != nil {
				t.Fatal(err)
			}
			defer release()
		}
		paced, done := share.Paced(busy)
		defer done()
		time.Sleep(5 * time.Millisecond)
		if err := paced.Err(); err != nil {
			t.Error(err)
		}
	})
}
