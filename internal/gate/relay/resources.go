package relay

import (
	"context"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
)

func (r *request) readResource(ctx context.Context, params jsontext.Value) (jsontext.Value, error) {
	const method = "resources/read"
	it, err := r.locate(ctx, rawjson.Text(rawjson.Get(params, "uri")), method)
	if err != nil {
		return nil, err
	}
	result, err := r.forward(ctx, it, method, nil, rawjson.TextMember("uri", it.name))
	if err != nil || it.public == it.name {
		return result, err
	}
	var contents []jsontext.Value
	for content := range rawjson.Elements(rawjson.Get(result, "contents")) {
		contents = append(contents, it.publish(content))
	}
	return rawjson.With(result, member{Name: "contents", Value: rawjson.Array(contents)}), nil
}

// publish gives the uri of an object the prefix that the caller asked by, if any.
func (it item) publish(object jsontext.Value) jsontext.Value {
	if it.public == it.name {
		return object
	}
	it.name = rawjson.Text(rawjson.Get(object, "uri"))
	return rawjson.With(object, rawjson.TextMember("uri", it.qualified()))
}

func (h *relay) Subscribe(ctx context.Context, uri string, notify func(mcp.Notification)) error {
	r := h.requestIn(ctx)
	const method = "resources/subscribe"
	if r.upstreams == nil {
		return mcp.Errorf(mcp.MethodNotFound, "method not found: %s", method)
	}
	it, err := r.locate(ctx, uri, method)
	if err != nil {
		return err
	}
	passOn := func(n mcp.Notification) {
		changed := item{list: mcp.Resources, server: it.server, name: rawjson.Text(rawjson.Get(n.Params, "uri"))}
		if r.sees(changed) {
			notify(mcp.Notification{Method: n.Method, Params: it.publish(n.Params)})
		}
	}
	_, err = r.run(ctx, it, method, nil, func(context.Context) (jsontext.Value, error) {
		if !r.declares(ctx, it.server, "resources", "subscribe") {
			return rawjson.Object(), nil // it has no updates to send
		}
		return rawjson.Object(), r.upstreams.Subscribe(ctx, r.session.Key(), it.server, it.name, passOn)
	})
	return err
}

// locate returns a resource that the caller may read, or the error for an unknown one.
func (r *request) locate(ctx context.Context, uri, method string) (item, error) {
	const longest = 64 << 10
	if len(uri) > longest {
		return item{}, r.miss(uri, method, mcp.Errorf(mcp.InvalidParams, "the URI is over %d KiB", longest>>10))
	}
	candidates := r.claimants(ctx, uri)
	if len(candidates) != 1 { // it may be new, as the link in a tool's result often is
		r.upstreams.Refresh(ctx, r.session.Key(), mcp.Resources)
		candidates = r.claimants(ctx, uri)
	}
	var visible []item
	var denied *item
	for _, it := range candidates {
		// A server may resolve dots and escapes, so a scope must hold for that spelling too.
		plain := it
		plain.name = normal(it.name)
		switch {
		case !r.sees(it):
			denied = &it
		case !r.sees(plain):
			denied = &plain
		default:
			visible = append(visible, it)
		}
	}
	if len(visible) == 1 {
		return visible[0], nil
	}
	err := mcp.Errorf(mcp.ResourceNotFound, "resource not found")
	err.Data = rawjson.Object(rawjson.TextMember("uri", uri))
	if len(visible) > 1 {
		var uris []string
		for _, it := range visible[:min(len(visible), 8)] {
			uris = append(uris, it.qualified())
		}
		err.Message = "more than one server may have this resource; ask for one of " + strings.Join(uris, ", ")
	} else if denied != nil {
		r.deny(*denied, method)
		return item{}, err
	}
	return item{}, r.miss(uri, method, err)
}

// owners returns a URI as a resource of each server that has the best claim to
// it. A URI is not tried on one server after another: it may itself be private.
func owners(offers []mcp.Offer, uri string) (best []item) {
	it := item{list: mcp.Resources, name: uri, public: uri}
	if server, name, ok := unqualify(uri); ok {
		it.name = name
		offers = slices.DeleteFunc(slices.Clone(offers), func(o mcp.Offer) bool { return o.Server != server })
	}
	strongest := 1
	for _, offer := range offers {
		strength := claim(offer, it.name)
		if strength > strongest {
			strongest, best = strength, nil
		}
		if strength == strongest {
			it.server = offer.Server
			best = append(best, it)
		}
	}
	return best
}

// unqualify is the inverse of [item.qualified] for a URI.
func unqualify(uri string) (server, name string, ok bool) {
	rest, isPage := strings.CutPrefix(uri, dispatch.PagePrefix)
	rest, isOther := strings.CutPrefix(rest, scheme)
	server, name, _ = strings.Cut(rest, "/")
	server, _ = url.PathUnescape(server)
	if isPage {
		name = mcp.PageScheme + name
	}
	return server, name, isPage || isOther
}

// claim ranks how likely a URI is to be a server's: it lists the URI, a template
// for it, something of the same scheme, or only has resources. Zero is no claim.
func claim(offer mcp.Offer, uri string) (strength int) {
	const hasResources, sameScheme, fitsTemplate, listed = 1, 2, 3, 4
	if uri == "" || rawjson.Get(offer.Capabilities, "resources") == nil {
		return 0
	}
	strength = hasResources
	wanted, _, _ := strings.Cut(uri, ":")
	for _, list := range []mcp.List{mcp.Resources, mcp.Templates} {
		for _, definition := range offer.Lists[list] {
			switch own := rawjson.Text(rawjson.Get(definition, key(list))); {
			case list == mcp.Resources && own == uri:
				return listed
			case list == mcp.Templates && fits(own, uri):
				return fitsTemplate
			case strings.HasPrefix(own, wanted+":"):
				strength = sameScheme
			}
		}
	}
	return strength
}

// fits reports whether a URI has a template's literal parts, in order.
func fits(template, uri string) bool {
	literal, template, open := strings.Cut(template, "{")
	uri, ok := strings.CutPrefix(uri, literal)
	if !open {
		return ok && uri == ""
	}
	for ok {
		_, template, _ = strings.Cut(template, "}")
		literal, template, open = strings.Cut(template, "{")
		if !open {
			return strings.HasSuffix(uri, literal)
		}
		_, uri, ok = strings.Cut(uri, literal)
	}
	return false
}

// normal decodes a URI's escapes and resolves the dots and doubled slashes in its path.
func normal(uri string) string {
	if decoded, err := url.PathUnescape(uri); err == nil {
		uri = decoded
	}
	uri = strings.ReplaceAll(uri, `\`, "/")
	start := strings.IndexByte(uri, ':') + 1
	if strings.HasPrefix(uri[start:], "//") {
		start += 2
	}
	if uri[start:] == "" {
		return uri
	}
	clean := uri[:start] + path.Clean(uri[start:])
	if strings.HasSuffix(uri, "/") && !strings.HasSuffix(clean, "/") {
		clean += "/"
	}
	return clean
}
