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

func (r *request) sees(it item) bool { return r.dispatcher.Access(r.session).Sees(it.entry(nil)) }

// items returns one list of all servers, as the caller sees it, and what it does
// not see. Names are chosen among visible items only, so that a prefix betrays no hidden one.
func (r *request) items(offers []mcp.Offer, list mcp.List) (visible, hidden []item) {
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
			if r.sees(it) {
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
		all[i] = it.definition
		if it.public != it.name {
			all[i] = rawjson.With(it.definition, rawjson.TextMember(key(it.list), it.public))
		}
	}
	return all
}

// offers waits briefly for servers that are still loading.
func (r *request) offers(ctx context.Context) []mcp.Offer {
	r.dispatcher.WaitBriefly(ctx)
	return r.upstreams.Offers(r.session.Key())
}

func (r *request) list(ctx context.Context, list mcp.List) []jsontext.Value {
	r.upstreams.Refresh(ctx, r.session.Key(), list)
	visible, _ := r.items(r.offers(ctx), list)
	return definitions(visible)
}

// run has dispatch authorize, record and do some work on an item.
func (r *request) run(
	ctx context.Context, it item, route string, arguments jsontext.Value,
	work func(context.Context) (jsontext.Value, error),
) (jsontext.Value, error) {
	entry := it.entry(func(ctx context.Context, _ *wicket.Call) (*wicket.Result, error) {
		raw, err := work(ctx)
		return &wicket.Result{Raw: raw}, err
	})
	request := dispatch.Request{Target: dispatch.Found(entry), Arguments: arguments, Route: route, Verbatim: true}
	result, err := r.dispatcher.Run(ctx, r.session, request)
	if err != nil {
		return nil, protocolError(err)
	}
	return result.Raw, nil
}

// forward is run for a request that goes to the item's server. Only the named
// members go with it, so that the server acts on just what was authorized.
func (r *request) forward(
	ctx context.Context, it item, method string, arguments jsontext.Value, members ...member,
) (jsontext.Value, error) {
	return r.run(ctx, it, method, arguments, func(ctx context.Context) (jsontext.Value, error) {
		forwarded := mcp.Request{Method: method, Params: rawjson.Object(members...)}
		return r.upstreams.Request(ctx, r.session.Key(), it.server, forwarded)
	})
}

// deny records the attempt at an item that the caller may not see.
func (r *request) deny(it item, method string) {
	r.dispatcher.Refuse(r.session, dispatch.Request{Target: dispatch.Found(it.entry(nil)), Route: method})
}

// miss records the attempt at a name that leads to no item, and returns err.
func (r *request) miss(name, method string, err error) error {
	target := dispatch.Missed(name, wicket.Errorf(wicket.NotFound, "%v", err))
	r.dispatcher.Refuse(r.session, dispatch.Request{Target: target, Route: method})
	return err
}

// named returns the item that a caller knows by a name in one of the lists. If
// there is none it records the attempt, as a denial if a hidden one has the name.
func (r *request) named(ctx context.Context, name, method string, lists ...mcp.List) (item, error) {
	var denied *item
	for _, fresh := range []bool{false, true} {
		for _, list := range lists {
			if fresh {
				r.upstreams.Refresh(ctx, r.session.Key(), list)
			}
			visible, hidden := r.items(r.offers(ctx), list)
			if i := slices.IndexFunc(visible, func(it item) bool { return it.public == name }); i >= 0 {
				return visible[i], nil
			}
			bearsName := func(it item) bool { return it.name == name || it.qualified() == name }
			if i := slices.IndexFunc(hidden, bearsName); i >= 0 {
				denied = &hidden[i]
			}
		}
	}
	err := mcp.Errorf(mcp.InvalidParams, "%s has nothing named %.200q", lists[0].Method(), name)
	if denied == nil {
		return item{}, r.miss(name, method, err)
	}
	r.deny(*denied, method)
	return item{}, err
}
