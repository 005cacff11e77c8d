package surface

import (
	"context"
	"slices"
	"sync"

	"wicket.example/wicket/internal/gate/dispatch"
)

// watchers share one goroutine, since HTTP clients leave their sessions open by the thousand.
type watchers struct {
	mu   sync.Mutex
	all  map[*watcher]struct{}
	stop context.CancelFunc // ends that goroutine
}

type watcher struct {
	view   func() *view
	last   *view
	notify func()
}

// Watch calls notify, which must not block, each time that the caller's list
// has changed, until ctx ends. It returns at once.
func (s *Surface) Watch(ctx context.Context, session dispatch.Session, notify func()) {
	ws := &s.watchers
	ws.mu.Lock()
	defer ws.mu.Unlock()
	if len(ws.all) == 0 {
		watching, stop := context.WithCancel(context.Background())
		ws.all, ws.stop = map[*watcher]struct{}{}, stop
		go s.announce(watching, s.dispatcher.Catalog.Changed())
	}
	w := &watcher{view: func() *view { return s.view(session) }, last: s.view(session), notify: notify}
	ws.all[w] = struct{}{}
	context.AfterFunc(ctx, func() {
		ws.mu.Lock()
		defer ws.mu.Unlock()
		delete(ws.all, w)
		if len(ws.all) == 0 {
			ws.stop()
		}
	})
}

func (s *Surface) announce(ctx context.Context, changed <-chan struct{}) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-changed:
		}
		// Servers that load together make one change.
		s.dispatcher.WaitBriefly(ctx)
		changed = s.dispatcher.Catalog.Changed()
		s.watchers.tell()
	}
}

func (ws *watchers) tell() {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	for w := range ws.all {
		now := w.view()
		if !slices.EqualFunc(w.last.definitions(), now.definitions(), slices.Equal) {
			w.notify()
		}
		w.last = now
	}
}
