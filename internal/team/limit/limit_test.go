package limit

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestByDefaultACallerHasARate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var l Limiter
		admitted := func() (n int) {
			for ; n < 1e6 && l.Admit(Config{}, "ada", Call) == nil; n++ {
				l.Release("ada", Call)
			}
			return n
		}
		burst := admitted()
		time.Sleep(time.Second)
		if next := admitted(); burst != 20_000 || next != 10_000 {
			t.Errorf("%d at once, and %d a second later", burst, next)
		}
	})
}
