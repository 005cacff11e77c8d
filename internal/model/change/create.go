package change

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"wicket.example/wicket/internal/model/contract"
	"wicket.example/wicket/internal/model/graph"
	"wicket.example/wicket/internal/model/yamltree"
)

func (s *stager) createElement(a graph.Address, value *yamltree.Node, file string) {
	value = cmp.Or(value, yamltree.NewMap())
	id := a.Kind.Identity
	place := firstPlace(s.base.Contract, a.Kind, "")
	if a.Name == "" && id.Name != nil {
		a.Namespace, _ = graph.SplitLabel(a.Kind, "")
		a.Name = value.Get(id.Name...).Scalar()
	}
	if id.Namespace != nil && a.Namespace == id.DefaultNamespace {
		a.Namespace = cmp.Or(value.Get(id.Namespace...).Scalar(), a.Namespace)
	}
	if id.Group != nil && a.Namespace == "" && file != "" {
		a.Namespace = s.base.NamespaceOf(file)
	}
	existing := s.draft.Lookup(a.Kind, a.Namespace, a.Name)
	if name, part, ok := strings.Cut(a.Name, graph.PartMark); ok && id.Repeats && contract.IsModelFile(part) {
		a.Name, file = name, part
		if first := s.draft.Lookup(a.Kind, a.Namespace, name); first != nil && s.fileOf(first) == file {
			existing = first
		}
	}
	switch {
	case a.Name == "":
		s.refuse(a.Kind.Name, "bad-operation", "create at "+a.Kind.Name+"/NAME", "the new element has no name")
	case existing != nil:
		s.refuse(existing.Address(), "exists", "update it, or choose another name", "it exists already")
	case value.Kind != yamltree.Map && !place.IsNamedByKey():
		s.refuse(a.Kind.Name+"/"+a.Name, "type", `discover {"at":"`+a.Kind.Name+`"} lists its fields`,
			"an element's value must be an object")
	default:
		at := s.destination(a, file)
		e := s.draft.Add(a, value, at)
		s.tookEffectAt(e.Address())
		s.chosen[e] = at.File
		if e.Stamp() {
			s.refuse(e.Address(), "identity", "leave them out of the value",
				"the value's kind, namespace or name differs from the address")
		}
		normalize(value, a.Kind.Schema)
	}
}

// normalize readies a new value: it gains its required defaults, loses its null
// fields, and takes the contract's order and style.
func normalize(n *yamltree.Node, s *contract.Schema) *yamltree.Node {
	if s == nil || n.IsScalar() {
		return n
	}
	if s.Flow {
		n.Style |= yamltree.Flow
	}
	if n.Kind == yamltree.Map && (s.Fields != nil || s.Values != nil) {
		// In some maps a key has a meaning even though its value is null.
		if s.Fields != nil || !slices.Contains(s.Values.Types, "null") {
			n.Items = slices.DeleteFunc(n.Items, func(item *yamltree.Node) bool { return item.Kind == yamltree.Null })
		}
		for _, field := range s.Fields {
			if field.Required && field.Schema != nil && field.Schema.Default != nil && n.Get(field.Name) == nil {
				n.Append(field.Name, field.Schema.Default.Fresh())
			}
		}
		slices.SortStableFunc(n.Items, func(a, b *yamltree.Node) int {
			return cmp.Compare(s.FieldRank(a.Key), s.FieldRank(b.Key))
		})
	}
	for _, item := range n.Items {
		normalize(item, s.Of(item))
	}
	return n
}

func isList(s *contract.Schema) bool {
	return s != nil && (s.Items != nil || slices.Equal(s.Types, []string{"array"}))
}

// add puts a value where there is none: at rest, below v.
func (s *stager) add(op Operation, v graph.Value, rest []string, value *yamltree.Node) {
	if value != nil && value.Kind == yamltree.Null || !s.mayChange(v) {
		return
	}
	if v.Node().Kind == yamltree.Null {
		v.Node().Set(emptyOf(v.Schema()))
	}
	step := rest[0]
	isUndeclared := v.Schema() != nil && v.Schema().FieldIndex(step) < 0 && !v.Schema().Open
	switch schema := v.Schema().Entry(step); {
	case v.Node().IsScalar(), len(rest) > 1 && (v.IsList() || isUndeclared):
		s.notFound(op.At, v.Lacks(step))
	case v.IsList() && op.Op == Update:
		err := v.Lacks(step)
		s.notFound(op.At, err.WithHint("%s To add it, use create", graph.Sentence(err.Hint)))
	case v.IsList():
		s.addMember(v, step, value)
	case len(rest) > 1 || value != nil && value.Kind != yamltree.List && isList(schema) && op.Op == Create:
		faults := len(s.faults)
		inner := v.Insert(step, normalize(emptyOf(schema), schema))
		if below, rest := inner.Walk(rest[1:]); len(rest) > 0 {
			s.add(op, below, rest, value)
		} else if below.IsList() {
			s.createAt(below, value)
		} else {
			s.update(below, value)
		}
		if len(s.faults) > faults {
			inner.Node().Remove()
		}
	case value == nil && (schema == nil || schema.Fields == nil):
		s.refuse(op.At, "bad-operation", "give it a value",
			"only a member of a list can be created from its name alone")
	default:
		v.Insert(step, normalize(cmp.Or(value, emptyOf(schema)), schema))
	}
}

func emptyOf(s *contract.Schema) *yamltree.Node {
	if isList(s) {
		return yamltree.NewList()
	}
	return yamltree.NewMap()
}

// addMember appends to a list the member that step names.
func (s *stager) addMember(list graph.Value, step string, value *yamltree.Node) {
	schema := list.Schema()
	address := list.Address() + "/" + graph.Escape(step)
	switch {
	case !schema.Keyed():
		if value == nil || step != "-" && step != fmt.Sprint(len(list.Node().Items)) {
			s.refuse(address, "bad-operation", "create at "+list.Address()+" with the member as the value",
				"this list's members have no names")
			return
		}
	case value == nil && (schema.IsSet() || schema.Items.Ref != nil):
		value = scalarOf(step, schema.Items)
	case value == nil || value.Kind == yamltree.Map && !schema.IsSet():
		value = cmp.Or(value, yamltree.NewMap())
		for i, name := range strings.SplitN(step, ",", len(schema.Key)) {
			if field := schema.Key[i]; value.Get(field) == nil && name != "" && step != "-" {
				value.Append(field, scalarOf(name, schema.Items.Entry(field)))
			}
		}
	}
	if schema.Keyed() && step == "-" {
		s.createAt(list, value)
		return
	}
	if schema.Keyed() && schema.MemberName(value) != step {
		s.refuse(address, "identity", "create at "+list.Address()+" with this value",
			"the value names the member %.80q, and the address %q", schema.MemberName(value), step)
		return
	}
	list.Insert("", normalize(value, list.Get("").Schema()))
}

// scalarOf reads a step of an address as a value.
func scalarOf(step string, s *contract.Schema) *yamltree.Node {
	if s != nil && s.Types != nil && !slices.Contains(s.Types, "string") {
		if n, err := yamltree.FromJSON([]byte(step)); err == nil && n.IsScalar() && n.Text == step {
			return n
		}
	}
	return yamltree.Text(step)
}

// createAt handles a create at a value that exists: only a list takes it.
func (s *stager) createAt(v graph.Value, value *yamltree.Node) {
	schema := v.Schema()
	switch {
	case value != nil && v.Node().Kind == yamltree.Null && isList(schema) && value.Kind != yamltree.List:
		v.Node().Set(emptyOf(schema))
		s.createAt(v, value)
	case value != nil && v.Node().Kind == yamltree.Null,
		value != nil && v.IsList() && value.Kind == yamltree.List && (schema.Keyed() || len(v.Node().Items) == 0):
		s.update(v, value)
	case value == nil || !v.IsList() || value.Kind == yamltree.List && (schema == nil || !isList(schema.Items)):
		s.refuse(v.Address(), "exists", "update it, or create something inside it", "it exists already")
	case !s.mayChange(v):
	case !schema.Keyed():
		s.addMember(v, "-", value)
	default:
		name := schema.MemberName(value)
		if member, rest := v.Walk([]string{name}); len(rest) == 0 {
			s.createAt(member, nil)
			return
		}
		s.tookEffectAt(v.Address() + "/" + graph.Escape(name))
		v.Insert("", normalize(value, schema.Items))
	}
}
