// Package header mirrors parts of a modern request in HTTP headers, so that
// load balancers need not read the body, and checks that the two agree.
package header

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
)

// The headers of MCP.
const (
	Version = "Mcp-Protocol-Version"
	Session = "Mcp-Session-Id"
	method  = "Mcp-Method"
	name    = "Mcp-Name"
	param   = "Mcp-Param-"

	annotation = "x-mcp-header"
)

// Target returns the tool, prompt, resource or task that a request is for.
func Target(r mcp.Request) (target string, ok bool) {
	switch r.Method {
	case "tools/call", "prompts/get":
		return rawjson.Text(rawjson.Get(r.Params, "name")), true
	case "resources/read":
		return rawjson.Text(rawjson.Get(r.Params, "uri")), true
	case "tasks/get", "tasks/update", "tasks/cancel":
		return rawjson.Text(rawjson.Get(r.Params, "taskId")), true
	}
	return "", false
}

// Set mirrors a request's method and target.
func Set(h http.Header, r mcp.Request) {
	h.Set(method, r.Method)
	if target, ok := Target(r); ok {
		h.Set(name, encode(target))
	}
}

// Check is the receiver's side of [Set].
func Check(h http.Header, r mcp.Request) error {
	if got := h[method]; len(got) != 1 || got[0] != r.Method {
		return Mismatch(method)
	}
	if target, ok := Target(r); ok {
		if got, ok := decode(h[name]); !ok || got != target {
			return Mismatch(name)
		}
	}
	return nil
}

// Mismatch returns the error for a header that does not say what the body does.
func Mismatch(header string) error {
	return mcp.Errorf(mcp.HeaderMismatch, "the %s header is missing or does not match the body", header)
}

// Params are the arguments that a tool wants mirrored.
type Params []mirrored

type mirrored struct {
	header string
	path   []string
}

// ParamsOf reads the annotations of an input schema. A tool that gets them
// wrong may not be called over HTTP.
func ParamsOf(schema jsontext.Value) (Params, error) {
	if !bytes.Contains(schema, []byte(annotation)) {
		return nil, nil
	}
	var params Params
	err := params.collect(schema, nil, true, 0)
	return params, err
}

// collect walks a schema, which is reachable if only properties led to it.
func (p *Params) collect(schema jsontext.Value, path []string, reachable bool, depth int) (err error) {
	const deepest = 32
	if depth > deepest {
		return nil
	}
	for element := range rawjson.Elements(schema) {
		if err := p.collect(element, path, false, depth+1); err != nil {
			return err
		}
	}
	for keyword, value := range rawjson.Members(schema) {
		switch string(keyword) {
		case annotation:
			err = p.add(rawjson.Text(value), schema, path, reachable)
		case "properties":
			for property, inner := range rawjson.Members(value) {
				if err == nil {
					err = p.collect(inner, append(slices.Clip(path), string(property)), reachable, depth+1)
				}
			}
		case "const", "default", "enum", "examples":
		default:
			err = p.collect(value, path, false, depth+1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *Params) add(suffix string, schema jsontext.Value, path []string, reachable bool) error {
	header := http.CanonicalHeaderKey(param + suffix)
	kind := rawjson.Text(rawjson.Get(schema, "type"))
	for one := range rawjson.Elements(rawjson.Get(schema, "type")) {
		if string(one) != `"null"` {
			kind += rawjson.Text(one)
		}
	}
	switch {
	case suffix == "" || strings.ContainsFunc(suffix, unprintable) || strings.ContainsAny(suffix, ` "(),/:;<=>?@[\]{}`):
		return fmt.Errorf("%s %q is not a header name", annotation, suffix)
	case !reachable || len(path) == 0 || kind != "string" && kind != "integer" && kind != "boolean":
		return fmt.Errorf("%s %q is not on a string, integer or boolean property", annotation, suffix)
	case slices.ContainsFunc(*p, func(m mirrored) bool { return m.header == header }):
		return fmt.Errorf("%s %q is used twice", annotation, suffix)
	}
	*p = append(*p, mirrored{header, path})
	return nil
}

// Set mirrors the arguments.
func (p Params) Set(h http.Header, arguments jsontext.Value) {
	for _, m := range p {
		if text, ok := plain(rawjson.Get(arguments, m.path...)); ok {
			h.Set(m.header, encode(text))
		}
	}
}

// Check is the receiver's side of [Params.Set].
func (p Params) Check(h http.Header, arguments jsontext.Value) error {
	for _, m := range p {
		value := rawjson.Get(arguments, m.path...)
		want, wanted := plain(value)
		got, sent := decode(h[m.header])
		if sent && value.Kind() == '0' {
			got = number(got)
		}
		if wanted != sent || got != want {
			return Mismatch(m.header)
		}
	}
	return nil
}

func plain(value jsontext.Value) (string, bool) {
	switch value.Kind() {
	case '"':
		return rawjson.Text(value), true
	case '0':
		return number(string(value)), true
	case 't', 'f':
		return string(value), true
	}
	return "", false
}

// number writes 42.0 as 42.
func number(text string) string {
	if f, err := strconv.ParseFloat(text, 64); err == nil && strings.ContainsAny(text, ".eE") {
		return strconv.FormatFloat(f, 'f', -1, 64)
	}
	return text
}

const wrapStart, wrapEnd = "=?base64?", "?="

// unprintable reports whether a character is outside printable ASCII.
func unprintable(r rune) bool { return r < ' ' || r > '~' }

func encode(text string) string {
	_, wrapped := unwrap(text)
	if wrapped || strings.TrimSpace(text) != text || strings.ContainsFunc(text, unprintable) {
		return wrapStart + base64.StdEncoding.EncodeToString([]byte(text)) + wrapEnd
	}
	return text
}

func decode(values []string) (string, bool) {
	if len(values) != 1 {
		return "", false
	}
	inner, wrapped := unwrap(values[0])
	if !wrapped {
		return values[0], true
	}
	text, err := base64.StdEncoding.DecodeString(inner)
	return string(text), err == nil
}

func unwrap(text string) (string, bool) {
	text, starts := strings.CutPrefix(text, wrapStart)
	text, ends := strings.CutSuffix(text, wrapEnd)
	return text, starts && ends
}
