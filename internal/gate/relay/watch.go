package relay

import (
	"context"
	"hash/maphash"
	"sync"

	"wicket.example/wicket/internal/mcp"
)

// Watch reports a change only if it shows in the caller's own lists.
func (h *relay) Watch(ctx context.Context, notify func(mcp.Notification)) {
	r := h.requestIn(ctx)
	r.surface.Watch(ctx, r.session, func() { notify(mcp.Notification{Method: mcp.ToolsChanged}) })
	if r.upstreams == nil {
		return
	}
	caller := r.session.Key()
	seed := maphash.MakeSeed()
	digest := func(changed string) uint64 {
		var h maphash.Hash
		h.SetSeed(seed)
		for _, list := range []mcp.List{mcp.Prompts, mcp.Resources, mcp.Templates} {
			if list.Changed() == changed {
				visible, _ := r.items(r.upstreams.Offers(caller), list)
				for _, definition := range definitions(visible) {
					_, _ = h.Write(definition)
				}
			}
		}
		return h.Sum64()
	}
	var mu sync.Mutex
	last := map[string]uint64{}
	mu.Lock()
	defer mu.Unlock()
	r.upstreams.Watch(ctx, caller, func(n mcp.Notification) {
		mu.Lock()
		defer mu.Unlock()
		if now := digest(n.Method); now != last[n.Method] {
			last[n.Method] = now
			notify(n)
		}
	})
	for _, changed := range []string{mcp.PromptsChanged, mcp.ResourcesChanged} {
		last[changed] = digest(changed)
	}
}
