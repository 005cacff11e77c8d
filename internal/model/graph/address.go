package graph

import (
	"cmp"
	"slices"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/model/contract"
	"wicket.example/wicket/internal/model/yamltree"
)

// An Address names a kind, an element, or a value in one.
type Address struct {
	Kind            *contract.Kind
	Namespace, Name string // the name is empty in a kind's address
	Steps           []string
}

// Escape returns a name as a step of an address.
func Escape(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(name, "~", "~0"), "/", "~1")
}

// Steps splits a path at its slashes, and unescapes the steps.
func Steps(path string) []string {
	steps := strings.Split(strings.Trim(path, "/"), "/")
	for i, step := range steps {
		steps[i] = strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")
	}
	return steps
}

// ElementOf returns the part of an address that names its element.
func ElementOf(address string) string {
	steps := strings.SplitN(address, "/", 3)
	return strings.Join(steps[:min(2, len(steps))], "/")
}

// SplitLabel is the reverse of [Element.Label].
func SplitLabel(kind *contract.Kind, label string) (namespace, name string) {
	if !kind.Identity.Namespaced {
		return "", label
	}
	if namespace, name, ok := strings.Cut(label, ":"); ok {
		return namespace, name
	}
	return kind.Identity.DefaultNamespace, label
}

// ParseAddress reads an address, which need not exist.
func ParseAddress(c *contract.Contract, text string) (Address, *wicket.Error) {
	steps := Steps(text)
	a := Address{Kind: c.Kind(steps[0])}
	// An element may also be spelled as a reference spells it.
	if s := spell(c, text); a.Kind == nil && c.Kind(s.kind) != nil && len(steps) <= 2 {
		a.Kind = c.Kind(s.kind)
		a.Namespace = cmp.Or(s.namespace, a.Kind.Identity.DefaultNamespace)
		a.Name = s.name
		return a, nil
	}
	// A URL's own slashes need no escape.
	if i := slices.Index(steps, ""); i > 2 && strings.HasSuffix(steps[i-1], ":") {
		steps = append(steps[:i-1], strings.Join(steps[i-1:], "/")+text[len(strings.TrimRight(text, "/")):])
	}
	switch {
	case a.Kind == nil:
		return a, wicket.Errorf(wicket.NotFound, "there is no kind %.80q", steps[0]).
			WithHint("an address is kind/name/field/…; %s", Suggest(steps[0], contract.KindNames(c.Kinds)))
	case slices.Contains(steps, ""):
		return a, wicket.Errorf(wicket.NotFound, "the address %.200q has an empty step", text).
			WithHint("write a slash in a name as ~1")
	case a.Kind == c.External && len(steps) > 2 && strings.Contains(steps[1], ":") && c.Identity.Namespaced:
		a.Name = steps[1] + "/" + steps[2]
		a.Steps = steps[3:]
		if strings.Contains(steps[1], "/") {
			a.Name, a.Steps = steps[1], steps[2:]
		}
	case len(steps) > 1:
		a.Namespace, a.Name = SplitLabel(a.Kind, steps[1])
		a.Steps = steps[2:]
	}
	return a, nil
}

// Find returns the element at an address, or nil.
func (m *Model) Find(address string) *Element {
	if v := m.Get(address); v.IsElement() {
		return v.owner
	}
	return nil
}

// Get returns the value at an address, which may be absent.
func (m *Model) Get(address string) Value {
	if a, err := ParseAddress(m.Contract, address); err == nil {
		if e := m.Lookup(a.Kind, a.Namespace, a.Name); e != nil {
			return e.Get(a.Steps...)
		}
	}
	return Value{}
}

// At returns the value at an address, or an error with near names.
func (m *Model) At(address string) (Value, error) {
	a, err := ParseAddress(m.Contract, address)
	if err != nil {
		return Value{}, err
	}
	e, err := m.Element(a)
	if err != nil {
		return Value{}, err
	}
	v, rest := e.Walk(a.Steps)
	if len(rest) > 0 {
		return Value{}, v.Lacks(rest[0])
	}
	return v, nil
}

// Element returns the element that an address is in, or an error with near names.
func (m *Model) Element(a Address) (*Element, *wicket.Error) {
	if e := m.Lookup(a.Kind, a.Namespace, a.Name); e != nil {
		return e, nil
	}
	if a.Name == "" {
		return nil, wicket.Errorf(wicket.NotFound, "%s is a kind", a.Kind.Name).
			WithHint("name an element: %s/NAME", a.Kind.Name)
	}
	err := wicket.Errorf(wicket.NotFound, "there is no %s %.200q", a.Kind.Name, a.Name)
	if len(a.Steps) > 0 { // kind/namespace/name
		if e := m.Lookup(a.Kind, a.Name, a.Steps[0]); e != nil {
			return nil, err.WithHint("%s%s?", DidYouMean, e.Address())
		}
	}
	if e := m.Lookup(a.Kind, a.Namespace, strings.Join(append([]string{a.Name}, a.Steps...), "/")); e != nil {
		return nil, err.WithHint("%s%s?", DidYouMean, e.Address())
	}
	return nil, err.WithHint("%s", m.suggestElement([]*contract.Kind{a.Kind}, a.Name))
}

// Walk goes down as far as the steps lead, and returns those that are left.
// Below a map or a list of scalars, the remaining steps can only be one name
// whose slashes were not escaped, and are read so.
func (v Value) Walk(steps []string) (Value, []string) {
	for len(steps) > 0 {
		if len(steps) > 1 && v.HoldsScalars() {
			steps = []string{strings.Join(steps, "/")}
		}
		next := v.Get(steps[0])
		if !next.Exists() {
			next = v.sameReference(steps[0])
		}
		if whole := strings.Join(steps, "/"); !next.Exists() && v.IsList() && v.Get(whole).Exists() {
			return v.Get(whole), nil
		}
		if !next.Exists() {
			break
		}
		v, steps = next, steps[1:]
	}
	return v, steps
}

// HoldsScalars reports whether the value is a set, or a map of scalars.
func (v Value) HoldsScalars() bool {
	s := v.schema
	return s.IsSet() && !v.IsMap() || s != nil && s.Values != nil && s.Values.Types != nil &&
		!slices.Contains(s.Values.Types, "object") && !slices.Contains(s.Values.Types, "array")
}

// sameReference returns the member of a list of references that refers to the
// same element as text, however it is spelt.
func (v Value) sameReference(text string) Value {
	if !v.IsList() || !v.schema.IsSet() {
		return Value{}
	}
	if wanted := (Value{v.owner, nil, v.schema.Items}).Resolve(text); wanted.Exists() {
		for _, item := range v.node.Items {
			ending := item.Text[max(0, len(item.Text)-len(wanted.owner.Name)):]
			if strings.EqualFold(ending, wanted.owner.Name) && v.child(item).Target() == wanted {
				return v.child(item)
			}
		}
	}
	return Value{}
}

// Resolve returns the element that text would refer to in the place of v.
func (v Value) Resolve(text string) Value {
	if v.schema == nil || v.schema.Ref == nil || v.schema.Ref.To == nil || v.schema.Ref.Labels != nil {
		return Value{}
	}
	loose := *v.schema.Ref
	loose.Explicit = false
	if e, _ := v.owner.resolveElement(occurrence{ref: &loose, text: text}); e != nil && !e.External() {
		return e.Value
	}
	return Value{}
}

// Lacks returns the error for a step that leads nowhere from v.
func (v Value) Lacks(step string) *wicket.Error {
	err := wicket.Errorf(wicket.NotFound, "%s has no %.200q", v.Address(), step)
	switch {
	case v.node.IsScalar() && v.node.Kind != yamltree.Null:
		return err.WithHint("it is a single value")
	case v.schema.FieldIndex(step) >= 0:
		return err.WithHint("that field is not set")
	case v.schema != nil && v.schema.Fields != nil:
		return err.WithHint("%s", SuggestField(v.schema, step))
	}
	return err.WithHint("%s", Suggest(step, v.names()))
}

func (v Value) names() []string {
	var names []string
	for _, item := range v.Items() {
		names = append(names, item.Key())
	}
	return names
}
