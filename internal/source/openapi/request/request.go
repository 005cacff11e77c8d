package request

import (
	"bytes"
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/mcp/rawjson"
)

// A Request is an operation with its arguments in place. It has no address and no credentials yet.
type Request struct {
	Method string
	Path   string // escaped
	Query  string // escaped
	Header http.Header
	Body   []byte
}

// Build places a JSON object of arguments. Its errors are [wicket.Invalid].
func (p *Plan) Build(arguments jsontext.Value) (*Request, error) {
	r := &Request{Method: p.Method, Header: http.Header{}}
	inPath := map[string]string{}
	var query, cookies []pair
	for _, parameter := range p.Parameters {
		value := rawjson.Get(arguments, parameter.Argument)
		if isAbsent(value) {
			value = parameter.Default
		}
		switch {
		case isAbsent(value) && parameter.Required:
			return nil, invalid(parameter.Argument, "required")
		case isAbsent(value):
		case parameter.In == InPath:
			text := parameter.text(parameter.Name, value, escape)
			if !staysInPlace(text) {
				return nil, invalid(parameter.Argument, `a part of the path cannot be empty, "." or ".."`)
			}
			inPath[parameter.Name] = text
		case parameter.In == InQuery:
			query = append(query, parameter.pairs(parameter.Name, value, escape)...)
		case parameter.In == InCookie:
			cookies = append(cookies, parameter.pairs(parameter.Name, value, escapeCookie)...)
		default:
			text := parameter.text(parameter.Name, value, verbatim)
			if strings.ContainsFunc(text, unicode.IsControl) {
				return nil, invalid(parameter.Argument, "a header cannot hold a line break or a control character")
			}
			r.Header.Set(parameter.Name, text)
		}
	}
	template, fixedQuery, _ := strings.Cut(p.Path, "?")
	r.Path = fill(template, inPath)
	r.Query = strings.Trim(fill(fixedQuery, inPath)+"&"+join(query, "&"), "&")
	if cookies != nil {
		r.Header.Set("Cookie", join(cookies, "; "))
	}
	if p.Accept != "" {
		r.Header.Set("Accept", p.Accept)
	}
	if err := p.Body.write(r, only(arguments, p.isForBody)); err != nil {
		return nil, err
	}
	return r, nil
}

func (p *Plan) isForBody(argument string) bool {
	return !slices.ContainsFunc(p.Parameters, func(p Parameter) bool { return p.Argument == argument })
}

// only returns an object with the members whose names pass a test.
func only(object jsontext.Value, keep func(name string) bool) jsontext.Value {
	return rawjson.MapMembers(object, func(name []byte, value jsontext.Value) jsontext.Value {
		if !keep(string(name)) {
			return nil
		}
		return value
	})
}

// To returns the request for an API at a base address.
func (r *Request) To(ctx context.Context, base *url.URL) (*http.Request, error) {
	root := url.URL{Scheme: base.Scheme, Host: base.Host}
	address := root.String() + strings.TrimSuffix(base.EscapedPath(), "/") + r.Path
	if query := strings.Trim(base.RawQuery+"&"+r.Query, "&"); query != "" {
		address += "?" + query
	}
	request, err := http.NewRequestWithContext(ctx, r.Method, address, bytes.NewReader(r.Body))
	if err != nil {
		return nil, err
	}
	maps.Copy(request.Header, r.Header)
	return request, nil
}

func invalid(argument, reason string) *wicket.Error {
	return wicket.Errorf(wicket.Invalid, "%s: %s", clip.To(argument, 200), reason)
}
