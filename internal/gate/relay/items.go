package relay

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
)

// scheme starts the URI of a resource that two servers have: wicket://SERVER/URI.
const scheme = "wicket://"

// An item is a prompt, a resource or a template of one server.
type item struct {
	list       mcp.List
	server     string
	name       string // or URI, as the server has it
	public     string // as the caller has it
	definition jsontext.Value
	granted    bool // to a caller whose profile does not deny it
}

// key returns the member that identifies an item of a list.
func key(list mcp.List) string {
	switch list {
	case mcp.Resources:
		return "uri"
	case mcp.Templates:
		return "uriTemplate"
	}
	return "name"
}

// qualified returns the name that the item has when another server's shares its own.
func (it item) qualified() string {
	if it.list == mcp.Prompts {
		return it.server + "_" + it.name
	}
	if strings.HasPrefix(it.name, mcp.PageScheme) {
		return dispatch.QualifyPage(it.server, it.name)
	}
	return scheme + url.PathEscape(it.server) + "/" + it.name
}

// entry returns the item as an operation that does work.
func (it item) entry(work wicket.Func) *catalog.Entry {
	entry := catalog.NewEntry(&wicket.Domain{Name: it.server}, &wicket.Operation{
		Name: it.list.Capability() + "/" + it.name, Effect: wicket.Read,
		Bind: func(jsontext.Value) (wicket.Func, error) { return work, nil },
	})
	entry.Granted = it.granted
	return entry
}

func (it item) visible(ctx context.Context) bool { return dispatch.CallerFrom(ctx).Sees(it.entry(nil)) }

// items returns one list of all servers, as the caller sees it, and what it does
// not see. Names are settled among visible items only, so that a prefix betrays no hidden one.
func items(ctx context.Context, offers []mcp.Offer, list mcp.List) (visible, hidden []item) {
	owners := map[string]int{}
	for _, offer := range offers {
		seen := map[string]bool{"": true}
		for _, definition := range offer.Lists[list] {
			name := rawjson.Text(rawjson.Get(definition, key(list)))
			if seen[name] {
				continue
			}
			seen[name] = true
			it := item{list: list, server: offer.Server, name: name, public: name, definition: definition}
			if it.visible(ctx) {
				visible = append(visible, it)
				owners[name]++
			} else {
				hidden = append(hidden, it)
			}
		}
	}
	for i, it := range visible {
		_, _, looksQualified := unqualify(it.name)
		if owners[it.name] == 1 && !looksQualified {
			continue
		}
		public := it.qualified()
		for list == mcp.Prompts && owners[public] > 0 {
			public += "_"
		}
		owners[public]++
		visible[i].public = public
	}
	return visible, hidden
}

func definitions(items []item) []jsontext.Value {
	all := make([]jsontext.Value, len(items))
	for i, it := range items {
		if all[i] = it.definition; it.public != it.name {
			all[i] = rawjson.With(it.definition, member{Name: key(it.list), Value: rawjson.Quote(it.public)})
		}
	}
	return all
}

// offers waits briefly for servers that are still loading.
func (r *relay) offers(ctx context.Context) []mcp.Offer {
	r.dispatcher.Settle(ctx)
	return r.upstreams.Offers(dispatch.CallerFrom(ctx).Key())
}

func (r *relay) list(ctx context.Context, list mcp.List) []jsontext.Value {
	r.upstreams.Refresh(ctx, dispatch.CallerFrom(ctx).Key(), list)
	visible, _ := items(ctx, r.offers(ctx), list)
	return definitions(visible)
}

// run has dispatch authorize, record and do some work on an item.
func (r *relay) run(ctx context.Context, it item, route string, arguments jsontext.Value, work func(context.Context, string) (jsontext.Value, error)) (jsontext.Value, error) {
	entry := it.entry(func(ctx context.Context, _ *wicket.Call) (*wicket.Result, error) {
		raw, err := work(ctx, dispatch.CallerFrom(ctx).Key())
		return &wicket.Result{Raw: raw}, err
	})
	result, err := r.dispatcher.Run(ctx, dispatch.Request{Entry: entry, Arguments: arguments, Route: route, Verbatim: true})
	if err != nil {
		return nil, protocolError(err)
	}
	return result, nil
}

// forward is run for a request that goes to the item's server. Only the named
// members go with it, so that the server acts on just what was authorized.
func (r *relay) forward(ctx context.Context, it item, method string, arguments jsontext.Value, members ...member) (jsontext.Value, error) {
	return r.run(ctx, it, method, arguments, func(ctx context.Context, caller string) (jsontext.Value, error) {
		return r.upstreams.Request(ctx, caller, it.server, mcp.Request{Method: method, Params: rawjson.Object(members...)})
	})
}

// deny has dispatch record the attempt at an item that the caller may not see.
func (r *relay) deny(ctx context.Context, it item, method string) {
	_, _ = r.forward(ctx, it, method, nil)
}

// miss has dispatch record the attempt at a name that leads to no item, and returns err.
func (r *relay) miss(ctx context.Context, name, method string, err error) error {
	_, _ = r.dispatcher.Run(ctx, dispatch.Request{Name: name, Route: method, Fault: wicket.Errorf(wicket.NotFound, "%v", err)})
	return err
}

// named returns the item that a caller knows by a name in one of the lists. If
// there is none it records the attempt, as a denial if a hidden one has the name.
func (r *relay) named(ctx context.Context, name, method string, lists ...mcp.List) (item, error) {
	var denied *item
	for _, fresh := range []bool{false, true} {
		for _, list := range lists {
			if fresh {
				r.upstreams.Refresh(ctx, dispatch.CallerFrom(ctx).Key(), list)
			}
			visible, hidden := items(ctx, r.offers(ctx), list)
			if i := slices.IndexFunc(visible, func(it item) bool { return it.public == name }); i >= 0 {
				return visible[i], nil
			}
			if i := slices.IndexFunc(hidden, func(it item) bool { return it.name == name || it.qualified() == name }); i >= 0 {
				denied = &hidden[i]
			}
		}
	}
	err := mcp.Errorf(mcp.InvalidParams, "%s has nothing named %.200q", lists[0].Method(), name)
	if denied == nil {
		return item{}, r.miss(ctx, name, method, err)
	}
	r.deny(ctx, *denied, method)
	return item{}, err
}
