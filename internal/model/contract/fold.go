package contract

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"wicket.example/wicket/internal/model/yamltree"
)

// A source is one of the JSON Schemas that a Schema is folded from.
type source struct {
	node     *yamltree.Node
	optional bool // a branch that a value need not take
	implied  bool // not in the contract's text
}

// schema returns the one Schema for these sources, so that recursion ends.
func (p *parser) schema(sources []source) *Schema {
	var key strings.Builder
	var distinct []source
	for _, from := range sources {
		if from.node != nil && !slices.Contains(distinct, from) {
			distinct = append(distinct, from)
			fmt.Fprintf(&key, "%p%t", from.node, from.optional)
		}
	}
	if distinct == nil {
		return nil
	}
	if s := p.schemas[key.String()]; s != nil {
		return s
	}
	f := folding{parser: p, Schema: &Schema{}, fields: map[string][]source{}}
	p.schemas[key.String()] = f.Schema
	for _, from := range distinct {
		f.fold(from, 0)
	}
	s := f.Schema
	s.Open = s.Open || f.patterned
	if len(distinct) > 1 {
		s.Name = ""
	}
	// An identity's fields come first, unless the schema gives them a place.
	rank := func(field Field) int {
		if f.fields[field.Name][0].implied {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(s.Fields, func(a, b Field) int { return rank(a) - rank(b) })
	for i, field := range s.Fields {
		s.Fields[i].Required = slices.Contains(f.required, field.Name)
		s.Fields[i].Schema = p.schema(f.fields[field.Name])
	}
	s.Values, s.Items = p.schema(f.values), p.schema(f.items)
	if names := p.schema(f.names); names != nil {
		s.KeyRef = names.Ref
	}
	if s.Key == nil && s.Items != nil && s.Items.Ref != nil && !s.Items.Ref.Partial() && s.Items.Ref.Labels == nil {
		s.Key = []string{"."}
	}
	if s.Keyed() && !s.IsSet() {
		for _, field := range s.Key {
			if s.Items.FieldIndex(field) < 0 {
				p.fail(f.key, "x-key names %s, which is no property of the list's items", field)
			}
		}
	}
	return s
}

// A folding collects what the sources of one Schema say.
type folding struct {
	*parser
	*Schema
	fields               map[string][]source
	values, items, names []source
	required             []string
	patterned            bool // some keys are allowed by a pattern
	key                  *yamltree.Node
}

func (f *folding) fold(from source, depth int) {
	if from.node.Kind != yamltree.Map {
		return
	}
	if depth > 32 {
		f.fail(from.node, "this schema is defined by itself")
		return
	}
	if ref := from.node.Get("$ref"); ref != nil {
		f.include(ref, from, depth)
	}
	for _, n := range from.node.Items {
		inner := source{n, from.optional, from.implied}
		switch n.Key {
		case "allOf", "anyOf", "oneOf":
			for _, branch := range n.Items {
				f.fold(source{node: branch, optional: from.optional || n.Key != "allOf"}, depth+1)
			}
			f.Name = ""
		case "then", "else":
			f.fold(source{node: n, optional: true}, depth+1)
		case "properties":
			for _, property := range n.Items {
				if f.fields[property.Key] == nil {
					f.Fields = append(f.Fields, Field{Name: property.Key})
				}
				f.fields[property.Key] = append(f.fields[property.Key], source{property, from.optional, from.implied})
			}
			if depth == 0 {
				f.Name = ""
			}
		case "required":
			if !from.optional {
				f.required = append(f.required, texts(n)...)
			}
		case "additionalProperties":
			f.Open = n.Text == "true"
			if n.Kind == yamltree.Map {
				f.values = append(f.values, inner)
			}
		case "patternProperties":
			f.patterns(n, from)
		case "propertyNames":
			f.names = append(f.names, inner)
		case "items":
			f.items = append(f.items, inner)
		default:
			f.keyword(n, from.optional)
		}
	}
}

// patterns folds in patternProperties, with which many published schemas write a map.
func (f *folding) patterns(n *yamltree.Node, from source) {
	f.patterned = true
	if f.fileOf(n) == FileName || from.node.Get("properties") != nil {
		return
	}
	for _, values := range n.Items {
		if len(values.Items) > 0 {
			f.values = append(f.values, source{node: values, optional: from.optional || len(n.Items) > 1})
		}
	}
}

func (f *folding) include(ref *yamltree.Node, from source, depth int) {
	target, err := f.target(ref)
	if err != nil {
		f.fail(ref, "$ref must point into this file, as in #/$defs/NAME, or into one in the pack's folder; %v", err)
		return
	}
	f.fold(source{node: target, optional: from.optional}, depth+1)
	f.Name = target.Key
}

func (f *folding) keyword(n *yamltree.Node, optional bool) {
	switch n.Key {
	case "description":
		if !optional || f.Description == "" {
			f.Description = strings.TrimSpace(n.Text)
		}
	case "type":
		for _, name := range texts(n) {
			if !slices.Contains(f.Types, name) {
				f.Types = append(f.Types, name)
			}
		}
	case "enum":
		f.allow(n.Items...)
	case "const":
		f.allow(n)
		if !optional {
			f.Default = n
		}
	case "default":
		f.Default = n
	case "pattern", "format", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
		"minLength", "maxLength", "minItems", "maxItems":
		if !optional {
			f.Limits = append(f.Limits, n)
		}
	case "uniqueItems":
		f.Repeats = n.Text == "false"
	case "x-unit":
		f.decode(n, &f.Unit)
	case "x-immutable":
		f.decode(n, &f.Immutable)
	case "x-flow":
		f.decode(n, &f.Flow)
	case "x-opaque":
		f.decode(n, &f.Opaque)
	case "x-affects":
		f.decode(n, &f.Affects)
		f.affects = n
	case "x-mentions":
		for _, name := range texts(n) {
			kind := f.contract.Kind(name)
			if kind == nil {
				f.fail(n, "x-mentions names %q, which is not one of the kinds", name)
			}
			f.Mentions = append(f.Mentions, kind)
			f.contract.Mentioned = append(f.contract.Mentioned, kind)
		}
	case "x-weakens":
		f.weakens(n)
	case "x-key":
		f.Key = texts(n)
		f.key = n
	case "x-ref":
		f.Ref = f.ref(n)
	case "x-rules":
		if n.Kind != yamltree.List {
			f.fail(n, "x-rules must be a list")
			return
		}
		for _, item := range n.Items {
			if rule := f.rule(item); !slices.Contains(f.Rules, rule) {
				f.Rules = append(f.Rules, rule)
			}
		}
	case "$ref", "$defs", "$comment", "$schema", "title", "examples", "deprecated", "readOnly",
		"if", "not", "prefixItems", "contains",
		"minContains", "maxContains", "minProperties", "maxProperties", "dependentRequired", "dependentSchemas",
		"unevaluatedProperties", "unevaluatedItems":
	default:
		// JSON Schema ignores a misspelt keyword, and so would check nothing. Others' schemas have their own.
		if f.fileOf(n) == FileName {
			f.fail(n, "unknown keyword %q", cmp.Or(n.Key, n.Text))
		}
	}
}

func (f *folding) weakens(n *yamltree.Node) {
	w := &f.Weakens
	ways := map[string]*bool{"lower": &w.Lower, "higher": &w.Higher, "removed": &w.Removed, "added": &w.Added}
	for _, way := range texts(n) {
		if ways[way] == nil {
			f.fail(n, "x-weakens is lower, higher, removed or added, or a list of them")
			return
		}
		*ways[way] = true
	}
}

func (f *folding) allow(values ...*yamltree.Node) {
	for _, value := range values {
		if !slices.ContainsFunc(f.Enum, func(other *yamltree.Node) bool { return yamltree.Equal(value, other) }) {
			f.Enum = append(f.Enum, value)
		}
	}
}

// texts reads a scalar, or a list of them.
func texts(n *yamltree.Node) []string {
	if n != nil && n.IsScalar() {
		return []string{n.Text}
	}
	var list []string
	for _, item := range n.Children() {
		list = append(list, item.Text)
	}
	return list
}
