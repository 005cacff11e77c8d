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
			for ; n < 1e6 && l.Admit(Config{}, Request{Caller: "a"}) == nil; n++ {
				l.Release(Request{Caller: "a"})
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

func TestLargeRequestsAreCountedByTheirSize(t *testing.T) {
	var l Limiter
	large, n := Request{Caller: "a", Bytes: 16 << 20}, 0
	for l.Admit(Config{}, large) == nil {
		n++
	}
	if n != 8 || l.Admit(Config{}, Request{Caller: "a"}) != nil || l.Admit(Config{}, Request{Caller: "b", Bytes: 16 << 20}) != nil {
		t.Errorf("%d were admitted, and must hold up neither small ones nor others'", n)
	}
	if l.Release(large); l.Admit(Config{}, large) != nil {
		t.Error("its room was not given back")
	}
}
