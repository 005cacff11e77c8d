package request

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp/rawjson"
)

// A Style is a way to write a value as text.
type Style string

// OpenAPI's styles, Swagger's tab-separated list, and JSON text.
const (
	Simple         Style = "simple"
	Label          Style = "label"
	Matrix         Style = "matrix"
	FormStyle      Style = "form"
	SpaceDelimited Style = "spaceDelimited"
	PipeDelimited  Style = "pipeDelimited"
	TabDelimited   Style = "tabDelimited"
	DeepObject     Style = "deepObject"
	AsJSON         Style = "json"
)

// An Encoding says how a list or an object is written.
type Encoding struct {
	Style   Style `json:"style,omitzero"`
	Explode bool  `json:"explode,omitzero"`
}

// A pair is a name and a value of a query, a form or a cookie.
type pair struct{ name, value string }

// An escaper makes a text safe for its place.
type escaper func(string) string

// escape leaves only the characters that mean nothing in any part of an address.
func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

// escapeUnless escapes each character that is not to be kept.
func escapeUnless(text string, keep func(rune) bool) string {
	var escaped strings.Builder
	for _, r := range text {
		if keep(r) {
			escaped.WriteRune(r)
		} else {
			escaped.WriteString(escape(string(r)))
		}
	}
	return escaped.String()
}

// escapeCookie escapes only what a cookie cannot hold, since many servers do not unescape one.
func escapeCookie(text string) string {
	return escapeUnless(text, func(r rune) bool { return r > ' ' && r <= '~' && !strings.ContainsRune(`",;\`, r) })
}

func verbatim(text string) string { return text }

func isAbsent(value jsontext.Value) bool { return value == nil || value.Kind() == 'n' }

func isNested(value jsontext.Value) bool { return value.Kind() == '{' || value.Kind() == '[' }

// textOf returns what a string says, and any other value as JSON, so that a number keeps its digits.
func textOf(value jsontext.Value) string {
	if value.Kind() == '"' {
		return rawjson.Text(value)
	}
	return compact(value)
}

func compact(value jsontext.Value) string {
	value = value.Clone()
	_ = value.Compact(rawjson.Lenient()) // dispatch has checked it
	return string(value)
}

// items returns the escaped elements of a list, or the value alone. Each member of an object gives its name and
// its value with a sign between.
func items(value jsontext.Value, sign string, safe escaper) (texts []string) {
	if !isNested(value) {
		return []string{safe(textOf(value))}
	}
	for element := range rawjson.Elements(value) {
		if !isAbsent(element) {
			texts = append(texts, safe(textOf(element)))
		}
	}
	for name, member := range rawjson.Members(rawjson.WithoutNulls(value)) {
		texts = append(texts, safe(string(name))+sign+safe(textOf(member)))
	}
	return texts
}

// text writes a value for a path or a header.
func (e Encoding) text(name string, value jsontext.Value, safe escaper) string {
	sign := ","
	if e.Explode {
		sign = "="
	}
	switch {
	case e.Style == AsJSON:
		return safe(compact(value))
	case e.Style == Matrix:
		var text strings.Builder
		for _, p := range e.pairs(name, value, safe) {
			text.WriteString(strings.TrimSuffix(";"+p.name+"="+p.value, "="))
		}
		return text.String()
	case e.Style == Label && e.Explode:
		return "." + strings.Join(items(value, sign, safe), ".")
	case e.Style == Label:
		return "." + strings.Join(items(value, sign, safe), ",")
	}
	return strings.Join(items(value, sign, safe), e.delimiter(safe))
}

// pairs writes a value for a query, a form or a cookie.
func (e Encoding) pairs(name string, value jsontext.Value, safe escaper) (pairs []pair) {
	switch {
	case e.Style == AsJSON:
		return []pair{{safe(name), safe(compact(value))}}
	case e.Style == DeepObject:
		return deepPairs(name, value, safe)
	case e.Explode && value.Kind() == '{':
		for name, member := range rawjson.Members(rawjson.WithoutNulls(value)) {
			for _, text := range memberItems(member, safe) {
				pairs = append(pairs, pair{safe(string(name)), text})
			}
		}
	case e.Explode:
		for _, text := range items(value, "", safe) {
			pairs = append(pairs, pair{safe(name), text})
		}
	default:
		delimiter := e.delimiter(safe)
		pairs = []pair{{safe(name), strings.Join(items(value, delimiter, safe), delimiter)}}
	}
	return pairs
}

// memberItems is items for a member of an exploded object, where no style covers a further object.
func memberItems(member jsontext.Value, safe escaper) []string {
	if member.Kind() == '{' {
		return []string{safe(compact(member))}
	}
	return items(member, "", safe)
}

func (e Encoding) delimiter(safe escaper) string {
	switch e.Style {
	case SpaceDelimited:
		return safe(" ")
	case PipeDelimited:
		return safe("|")
	case TabDelimited:
		return safe("\t")
	}
	return ","
}

// deepPairs writes name[key][0]=value to any depth. An empty list or object is "name=", which clears a field.
func deepPairs(name string, value jsontext.Value, safe escaper) (pairs []pair) {
	if isAbsent(value) {
		return nil
	}
	if !isNested(value) {
		return []pair{{safe(name), safe(textOf(value))}}
	}
	count := 0
	for element := range rawjson.Elements(value) {
		pairs = append(pairs, deepPairs(name+"["+strconv.Itoa(count)+"]", element, safe)...)
		count++
	}
	for key, member := range rawjson.Members(value) {
		pairs = append(pairs, deepPairs(name+"["+string(key)+"]", member, safe)...)
		count++
	}
	if count == 0 {
		return []pair{{safe(name), ""}}
	}
	return pairs
}

func join(pairs []pair, separator string) string {
	texts := make([]string, len(pairs))
	for i, p := range pairs {
		texts[i] = p.name + "=" + p.value
	}
	return strings.Join(texts, separator)
}
