package change

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/model/contract"
	"wicket.example/wicket/internal/model/graph"
	"wicket.example/wicket/internal/model/yamltree"
)

// A stager carries one change set from its operations to its result.
type stager struct {
	base   *graph.Model
	draft  *graph.Draft
	faults []Fault

	number    int                       // of the operation at hand
	effects   []string                  // the address at which each operation took effect, or ""
	chosen    map[*graph.Element]string // the file that the caller gave each new element
	placed    map[*graph.Element]string // the file that each new or moved element is written to
	byElement map[string][]int          // the indexes of the effects in each element
	removed   []removal
	renames   []rename
}

// A rename records the old and the new text of a name or an address.
type rename struct{ from, to string }

type removal struct {
	number  int
	address string
}

func (s *stager) tookEffectAt(address string) { s.effects[s.number-1] = address }

// refuse notes a fault of the operation at hand. The format is that of its message.
func (s *stager) refuse(address, rule, hint, format string, args ...any) {
	s.tookEffectAt("")
	fault := graph.Fault{Rule: rule, Address: address, Message: fmt.Sprintf(format, args...), Hint: hint}
	s.faults = append(s.faults, Fault{s.number, fault})
}

func (s *stager) notFound(address string, err *wicket.Error) {
	s.refuse(address, "not-found", err.Hint, "%s", err.Message)
}

// apply carries out one operation, or notes why it cannot be.
func (s *stager) apply(op Operation) {
	s.number++
	s.effects = append(s.effects, "")
	value, ok := s.check(&op)
	if !ok {
		return
	}
	a, err := graph.ParseAddress(s.base.Contract, op.At)
	if err != nil {
		s.notFound(op.At, err)
		return
	}
	if op.Op == Create && len(a.Steps) == 0 {
		s.createElement(a, unquoted(value, a.Kind.Schema), op.File)
		return
	}
	if len(s.faults) >= MaxFaults && s.draft.Lookup(a.Kind, a.Namespace, a.Name) == nil {
		s.refuse(op.At, "not-found", "read its kind for the names", "there is no such element")
		return
	}
	e, err := s.draft.Element(a)
	if err != nil {
		s.notFound(op.At, err)
		return
	}
	v, rest := s.draft.Edit(e.Value).Walk(a.Steps)
	value = unquoted(value, v.Get(rest...).Schema())
	s.tookEffectAt(strings.TrimSuffix(v.Address()+"/"+strings.Join(rest, "/"), "/"))
	switch {
	case len(rest) > 0 && (op.Op == Remove || op.Op == Rename):
		s.notFound(op.At, v.Lacks(rest[0]))
	case len(rest) > 0:
		s.add(op, v, rest, value)
	case op.Op == Create:
		s.createAt(v, value)
	case op.Op == Update:
		s.update(v, value)
	case op.Op == Remove:
		s.remove(v)
	default:
		s.rename(v, op.To)
	}
	s.keepIdentity(e)
}

// check refuses an operation that is malformed whatever the model holds.
func (s *stager) check(op *Operation) (value *yamltree.Node, ok bool) {
	op.Op = strings.ToLower(op.Op)
	var err error
	if len(op.Value) > 0 && (op.Op == Update || op.Value.Kind() != 'n') {
		value, err = yamltree.FromJSON(op.Value)
	}
	fail := func(hint, format string, args ...any) (*yamltree.Node, bool) {
		s.refuse(op.At, "bad-operation", hint, format, args...)
		return nil, false
	}
	switch {
	case err != nil:
		return fail("give a JSON value", "the value is not usable: %v", err)
	case !slices.Contains([]string{Create, Update, Remove, Rename}, op.Op):
		return fail("use create, update, remove or rename", "there is no op %.40q", op.Op)
	case op.Op == Update && value == nil:
		return fail("give the new value", "update needs a value")
	case (op.Op == Remove || op.Op == Rename) && value != nil:
		return fail("name a list's member in the address, as in LIST/MEMBER, and a new name in to",
			"%s takes no value", op.Op)
	case (op.Op == Rename) != (op.To != ""):
		return fail("give rename the new name in to, and the others a value",
			"rename needs to, and nothing else takes it")
	case op.File != "" && (op.Op != Create || len(graph.Steps(op.At)) > 2):
		return fail("leave it out", "only a new element takes a file")
	}
	return value, true
}

// unquoted reads a string as JSON where the contract has no use for a string.
// Some clients send every value of no declared type as text.
func unquoted(value *yamltree.Node, s *contract.Schema) *yamltree.Node {
	if value == nil || value.Kind != yamltree.String || !takesNoText(s) || !jsontext.Value(value.Text).IsValid() {
		return value
	}
	parsed, err := yamltree.FromJSON(jsontext.Value(value.Text))
	collection := s.Fields != nil || s.Values != nil || isList(s)
	if err != nil || parsed.Kind == yamltree.Null || parsed.IsScalar() == collection || !collection && s.Types == nil {
		return value
	}
	return parsed
}

// keepIdentity refuses an operation that has changed an element's kind, namespace or name, and puts those back.
func (s *stager) keepIdentity(e *graph.Element) {
	root := e.Node()
	id := e.Identity()
	lost := root.Get(id.Name...) == nil || id.Kind != nil && root.Get(id.Kind...) == nil ||
		id.Namespace != nil && cmp.Or(root.Get(id.Namespace...).Scalar(), id.DefaultNamespace) != e.Namespace
	differed := e.Stamp()
	if differed || lost {
		s.refuse(e.Address(), "identity", "use rename, which also rewrites the references",
			"this would change the element's kind, namespace or name")
	}
}

// update merges an object into an object, and replaces anything else.
func (s *stager) update(v graph.Value, value *yamltree.Node) {
	switch {
	case value == nil:
		s.createAt(v, nil)
	case yamltree.Equal(v.Node(), value):
	case v.IsElement() && value.Kind != yamltree.Map && (v.IsMap() || !v.Owner().Place.IsNamedByKey()):
		s.refuse(v.Address(), "type", "add the field to the address", "an element's value must be an object")
	case value.Kind == yamltree.Null:
		s.remove(v)
	case v.IsMap() && value.Kind == yamltree.Map:
		for _, item := range slices.Clone(value.Items) {
			if field := v.Get(item.Key); field.Exists() {
				s.update(field, item)
			} else {
				s.add(Operation{Op: Update, At: v.Address()}, v, []string{item.Key}, item)
			}
		}
	case v.IsList() && v.Schema().Keyed() && len(v.Node().Items) > 0:
		s.refuseWholeList(v, value)
	case s.mayChange(v) && s.keepOpaque(v, value):
		reuseNodes(v.Node(), normalize(value, v.Schema()), v.Schema())
	}
}

// keepOpaque puts the members of a list back into the value that replaces it,
// where that has them as a read shows them. It refuses to drop opaque content unseen.
func (s *stager) keepOpaque(list graph.Value, value *yamltree.Node) bool {
	if !list.IsList() {
		return true
	}
	find := func(wanted *yamltree.Node) int {
		return slices.IndexFunc(value.Items, func(item *yamltree.Node) bool { return yamltree.Equal(item, wanted) })
	}
	for _, member := range list.Items() {
		shown := member.Shown()
		if yamltree.Equal(shown, member.Node()) {
			continue
		}
		switch i := find(shown); {
		case i >= 0:
			value.Items[i].Set(member.Node().Fresh())
		case find(member.Node()) < 0:
			s.refuse(member.Address(), "whole-list", "update or remove that member by its own address",
				"replacing the list would drop content of this member that read does not show")
			return false
		}
	}
	return true
}

func (s *stager) refuseWholeList(list graph.Value, value *yamltree.Node) {
	given := value.Items
	if value.Kind != yamltree.List {
		given = []*yamltree.Node{value}
	}
	var names, dropped []string
	fresh := "NAME"
	for _, member := range slices.Backward(given) {
		name := list.Schema().MemberName(member)
		names = append(names, name)
		if !list.Get(name).Exists() {
			fresh = graph.Escape(name)
		}
	}
	for _, member := range list.Items() {
		if !slices.Contains(names, member.Key()) {
			dropped = append(dropped, member.Key())
		}
	}
	message := "this would replace the whole list"
	if dropped != nil {
		message += fmt.Sprintf(" and drop %.200s", strings.Join(dropped, ", "))
	}
	hint := fmt.Sprintf(`to insert a member use {"op":"create","at":"%s/%s"}, `+
		`with its fields as the value if it has any; `+
		`update and remove address one member too. To replace them all, remove the list and create it again`,
		list.Address(), fresh)
	s.refuse(list.Address(), "whole-list", hint, "%s", message)
}

// mayChange refuses to go on if the value is immutable.
func (s *stager) mayChange(v graph.Value) bool {
	for at := v; at.Exists() && v.Owner().File != nil; at = at.Parent() {
		if at.Schema() != nil && at.Schema().Immutable {
			s.refuse(at.Address(), "immutable", "remove the element and create it again",
				"it cannot change once it is set")
			return false
		}
	}
	return true
}

func (s *stager) remove(v graph.Value) {
	if !s.mayChange(v) || v.IsElement() && (!s.knowsUsers(v) || !s.isEmptied(v.Owner())) {
		return
	}
	s.removed = append(s.removed, removal{s.number, v.Address()})
	switch e := v.Owner(); {
	case !v.IsElement():
		v.Node().Remove()
	case e != e.Parts()[0]:
		s.draft.Delete(e)
	default:
		for _, part := range e.Parts() {
			s.draft.Delete(part)
		}
	}
}

// isEmptied refuses to go on if a document still holds other elements.
func (s *stager) isEmptied(e *graph.Element) bool {
	var left []string
	for _, held := range e.Held {
		if !s.draft.IsRemoved(held) {
			left = append(left, held.Address())
		}
	}
	if left != nil {
		const hint = "remove those first, in the same change set"
		s.refuse(e.Address(), "still-referenced", hint, "it holds %s", someOf(left, 20))
	}
	return left == nil
}

// knowsUsers refuses to go on if an unreadable document may refer to v.
func (s *stager) knowsUsers(v graph.Value) bool {
	f := s.base.Unreadable(v.Key())
	if f != nil {
		s.refuse(v.Address(), "unreadable", "repair that file first: validate says where",
			"%s has a document that cannot be read, and that may refer to %s", f.Path, v.Key())
	}
	return f == nil
}

// takesNoText reports whether a schema is known to allow neither a string nor a reference.
func takesNoText(s *contract.Schema) bool {
	return s != nil && s.Ref == nil && !slices.Contains(s.Types, "string")
}
