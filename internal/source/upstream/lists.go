package upstream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
)

// refresh has the instance list one kind of thing, and publishes it.
func (in *instance) refresh(ctx context.Context, list mcp.List) error {
	declared := rawjson.Get(in.session.Server.Capabilities, list.Capability()) != nil
	var items []jsontext.Value
	if list == mcp.Tools {
		in.listing.Lock()
		defer in.listing.Unlock()
	}
	if declared || list == mcp.Tools { // many servers forget to declare their tools
		var err error
		items, err = in.session.List(ctx, list)
		failure, refused := errors.AsType[*mcp.Error](err)
		switch {
		case err == nil:
		case refused && len(items) > 0: // a client that reads only the first page can use this server
			in.server.pool.options.Log.Warn("a list is incomplete, as the server refused a later page",
				"server", in.server.Name, "list", list, "error", in.secrets.Text(err.Error()))
		case refused && (!declared || failure.Code == mcp.MethodNotFound && list != mcp.Tools): // it has none
		default:
			return fmt.Errorf("it could not list its %s: %w", list, err)
		}
	}
	for i, item := range items {
		if list != mcp.Tools {
			item = mendListed(item)
		}
		items[i] = in.maskListed(item)
	}
	in.server.publish(in, list, items)
	return nil
}

// mendListed repairs a prompt, a resource or a template. Lists of all servers are merged, and a strict client
// refuses the whole of one for a single null or a missing name.
func mendListed(item jsontext.Value) jsontext.Value {
	item = rawjson.MapMembers(item, func(name []byte, value jsontext.Value) jsontext.Value {
		if string(name) == "arguments" && value.Kind() == '[' {
			return rawjson.MapElements(value, rawjson.WithoutNulls)
		}
		return value
	})
	item = rawjson.WithoutNulls(item)
	for _, key := range []string{"uri", "uriTemplate"} {
		if address := rawjson.Get(item, key); address != nil && rawjson.Get(item, "name") == nil {
			return rawjson.With(item, rawjson.Member{Name: "name", Value: address})
		}
	}
	return item
}

// refreshAll is refresh in the background, where a failure leaves the old list in place.
func (in *instance) refreshAll(lists ...mcp.List) {
	ctx, cancel := context.WithTimeout(in.ctx, in.server.startLimit())
	defer cancel()
	var all sync.WaitGroup
	for _, list := range lists {
		all.Go(func() {
			if err := in.refresh(ctx, list); err != nil && in.ctx.Err() == nil && in.session.Err() == nil {
				in.server.pool.options.Log.Warn("a list is out of date",
					"server", in.server.Name, "error", in.secrets.Text(err.Error()))
			}
		})
	}
	all.Wait()
}

// notified takes a server's news of a list or a resource.
func (in *instance) notified(n mcp.Notification) {
	s := in.server
	if n.Method == mcp.ResourceUpdated {
		s.updated(in, n)
		return
	}
	s.mu.Lock()
	for _, list := range []mcp.List{mcp.Tools, mcp.Prompts, mcp.Resources, mcp.Templates} {
		if list.Changed() == n.Method {
			in.stale[list] = true
		}
	}
	s.mu.Unlock()
	select {
	case in.changes <- struct{}{}:
	default:
	}
}

// offer returns the instance's lists, and the catalog's where it has not listed yet. The lock is held.
func (in *instance) offer(c *catalog) itemsByList {
	lists := itemsByList{}
	maps.Copy(lists, c.Lists)
	maps.Copy(lists, in.lists)
	return lists
}

// itemsByList holds a server's prompts, resources and templates.
type itemsByList = map[mcp.List][]jsontext.Value

func withList(lists itemsByList, list mcp.List, items []jsontext.Value) itemsByList {
	with := itemsByList{}
	maps.Copy(with, lists)
	with[list] = items
	return with
}

// describe returns what a server says it is for, if it says.
func describe(info jsontext.Value) string {
	return cmp.Or(rawjson.Text(rawjson.Get(info, "description")), rawjson.Text(rawjson.Get(info, "title")))
}

// Offers returns what each server is known to list for a caller, besides tools.
func (p *Pool) Offers(caller string) []mcp.Offer {
	var offers []mcp.Offer
	for _, s := range p.all() {
		s.mu.Lock()
		if c := s.catalog; c != nil {
			offer := mcp.Offer{Server: s.Name, Capabilities: c.Capabilities, Lists: c.Lists}
			for _, in := range s.owned(caller) {
				offer.Lists = in.offer(c)
			}
			offers = append(offers, offer)
		}
		s.mu.Unlock()
	}
	return offers
}

// owned returns a caller's live instances. The lock is held.
func (s *server) owned(caller string) (instances []*instance) {
	for _, modern := range []bool{false, true} {
		if in := s.instances[instanceKey{s.owner(caller), modern}]; in != nil && in.live() {
			instances = append(instances, in)
		}
	}
	return instances
}

// Refresh has a caller's running servers list something again, since many do
// not announce changes. It waits for them only briefly.
func (p *Pool) Refresh(ctx context.Context, caller string, list mcp.List) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	var all sync.WaitGroup
	for _, s := range p.all() {
		s.mu.Lock()
		for _, in := range s.owned(caller) {
			all.Go(func() { _ = in.refresh(ctx, list) }) // else the last list stands
		}
		s.mu.Unlock()
	}
	all.Wait()
}
