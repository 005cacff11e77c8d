package surface_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/gate/policy"
	"wicket.example/wicket/internal/gate/surface"
)

// slow stands for a server that has no tools until it has loaded.
type slow struct {
	fixed
	domain atomic.Pointer[wicket.Domain]
	loaded chan struct{}
}

func newSlow(name string) *slow {
	s := &slow{loaded: make(chan struct{})}
	s.domain.Store(&wicket.Domain{Name: name})
	return s
}

func (s *slow) Domains() []*wicket.Domain { return []*wicket.Domain{s.domain.Load()} }

func (s *slow) Wait(ctx context.Context, _ ...string) {
	select {
	case <-s.loaded:
	case <-ctx.Done():
	}
}

func TestACallWaitsForTheServerThatWillListItsTool(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hanging, late := newSlow("hanging"), newSlow("late")
		live := catalog.NewLive(catalog.Contents{}, hanging, late)
		shown := surface.New(dispatch.New(live, dispatch.Steps{}), surface.Layout{All: surface.Direct})
		g := &gate{Surface: shown, t: t, ctx: t.Context(), session: dispatch.Local(policy.Fixed(nil))}
		time.AfterFunc(20*time.Second, func() {
			late.domain.Store(&wicket.Domain{Name: "late", Operations: []*wicket.Operation{remote("post", wicket.Write, "")}})
			live.Invalidate()
			close(late.loaded)
		})
		g.want("post", `{"owner":"o"}`, `post{"owner":"o"}`)

		time.AfterFunc(time.Minute, func() { close(hanging.loaded) })
		if got := g.call("nothing", `{}`); !strings.Contains(got, "unknown tool") {
			t.Errorf("got %s", got)
		}
	})
}
