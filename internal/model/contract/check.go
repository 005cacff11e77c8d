package contract

import (
	"slices"
)

// A nesting is a schema, with the objects around it from the element inwards.
type nesting struct {
	schema *Schema
	around []*Schema
}

// holder returns the object at which the schema's scopes start.
func (at nesting) holder() nesting {
	if n := len(at.around); n > 0 {
		return nesting{at.around[n-1], at.around[:n-1]}
	}
	return at
}

func (at nesting) inner(s *Schema) nesting {
	if at.schema.Fields == nil {
		return nesting{s, at.around}
	}
	return nesting{s, append(slices.Clip(at.around), at.schema)}
}

// checkKinds finds the mistakes that only whole schemas show: paths and scopes
// that lead nowhere, and rules that read undeclared fields.
func (p *parser) checkKinds() {
	scopes := map[*Ref]bool{}
	for _, kind := range p.contract.Kinds {
		for _, path := range slices.Concat(kind.Summary, kind.Beside, kind.Lists) {
			if !leads(nesting{schema: kind.Schema}, path, 0) {
				p.fail(p.root.Get("kinds", kind.Name), "%s has no field %s", kind.Name, path)
			}
		}
		seen := map[*Schema]bool{}
		var visit func(nesting)
		visit = func(at nesting) {
			s := at.schema
			if s == nil || seen[s] {
				return
			}
			seen[s] = true
			for _, ref := range []*Ref{s.Ref, s.KeyRef} {
				if ref != nil && ref.In != nil {
					// A shared schema's scope need lead somewhere in one of its uses only.
					resolves := func(scope Path) bool { return leads(at.holder(), scope, 0) }
					scopes[ref] = scopes[ref] || slices.ContainsFunc(ref.In, resolves)
				}
			}
			sibling := at.holder().schema.Entry(s.Affects)
			if s.Affects != "" && (s.Ref == nil || sibling == nil || sibling.Ref == nil) {
				p.fail(s.affects, "x-affects belongs on a reference, and names another beside it")
			}
			for _, rule := range s.Rules {
				p.compileRule(rule, s, kind.Schema)
			}
			for _, field := range s.Fields {
				visit(at.inner(field.Schema))
			}
			visit(at.inner(s.Values))
			visit(at.inner(s.Items))
		}
		visit(nesting{schema: kind.Schema})
	}
	for ref, ok := range scopes {
		if !ok {
			p.fail(ref.node, "the scope %s leads to no list or map", ref.In[0])
		}
	}
	slices.Sort(p.mistakes)
}

// leads reports whether a path can lead from a schema to a value.
func leads(at nesting, path Path, depth int) bool {
	s := at.schema
	if len(path) == 0 || s == nil {
		return true
	}
	switch step := path[0]; {
	case step == "":
		element := append(slices.Clip(at.around), s)[0]
		return leads(nesting{schema: element}, path[1:], depth)
	case step == "..":
		return len(at.around) > 0 && leads(at.holder(), path[1:], depth)
	case step == "*" && s.Keyed():
		return leads(at.inner(s.Items), path[1:], depth)
	case s.Entry(step) != nil:
		return leads(at.inner(s.Entry(step)), path[1:], depth)
	case s.Ref == nil || depth > 8:
		return s.Open
	}
	if s.Ref.Address || s.Ref.Resolver != "" {
		return true
	}
	leadsInKind := func(kind *Kind) bool { return leads(nesting{schema: kind.Schema}, path, depth+1) }
	leadsInScope := func(scope Path) bool { return leads(at.holder(), slices.Concat(scope, path), depth+1) }
	return slices.ContainsFunc(s.Ref.To, leadsInKind) || slices.ContainsFunc(s.Ref.In, leadsInScope)

}
