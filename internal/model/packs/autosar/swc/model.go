// Package swc is the software component model as Go values: the same shapes as
// the contract in pack.yaml, with ways to follow their references.
package swc

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket/internal/model/packs/autosar/arxml"
)

// A Member is something with a name.
type Member struct {
	Name        string      `json:"name"`
	Description string      `json:"description"`
	UUID        string      `json:"uuid"`
	Kept        arxml.Edits `json:"kept"`
}

func (m Member) Key() string { return m.Name }

// Find returns the member of a list that has the given name, or nil.
func Find[T interface{ Key() string }](list []*T, name string) *T {
	for _, member := range list {
		if (*member).Key() == name {
			return member
		}
	}
	return nil
}

// Lookup is [Find] for lists that may have thousands of members, such as ports.
func Lookup[T interface{ Key() string }](m *Model, list []*T, name string) *T {
	if len(list) < 32 {
		return Find(list, name)
	}
	id := listID{&list[0], len(list)}
	if m.indexes[id] == nil {
		index := make(map[string]int, len(list))
		for i, member := range slices.Backward(list) {
			index[(*member).Key()] = i
		}
		if m.indexes == nil {
			m.indexes = map[listID]map[string]int{}
		}
		m.indexes[id] = index
	}
	if i, ok := m.indexes[id][name]; ok {
		return list[i]
	}
	return nil
}

type listID struct {
	start  any // a pointer to the first slot
	length int
}

// An Element is what every definition has.
type Element struct {
	Kind Kind `json:"-"`
	// External marks an element whose members are unknown. It is defined elsewhere, or only in Verbatim.
	External bool `json:"-"`
	Member
	Package   string  `json:"package"`
	ShortName string  `json:"shortName"`
	Satisfies []Trace `json:"satisfies"`
	// UUIDs holds those of ARXML's parts that have no member here, by their
	// path below the element.
	UUIDs map[string]string `json:"uuids"`
	// Source says where an imported element was, and so where it is written.
	Source []Source `json:"source"`
	// Verbatim is the whole ARXML of an element that the model cannot hold.
	Verbatim string `json:"verbatim"`
}

// A Definition is an element of any kind.
type Definition interface{ Head() *Element }

// Marshal returns a definition as the model's YAML has it, without the fields that are not set.
func Marshal(d Definition) ([]byte, error) {
	return json.Marshal(d, json.Deterministic(true), json.OmitZeroStructFields(true))
}

func (e *Element) Head() *Element { return e }

// Address returns the element's address in the model.
func (e *Element) Address() string {
	if e.Elsewhere() {
		return "external/" + string(e.Kind) + ":" + e.Name
	}
	return string(e.Kind) + "/" + e.Name
}

// Short returns the element's name in ARXML.
func (e *Element) Short() string { return cmp.Or(e.ShortName, e.Name) }

// Folder returns the path of the element's ARXML package.
func (e *Element) Folder() string { return cmp.Or(e.Package, e.Kind.Package()) }

// Path returns the element's ARXML path.
func (e *Element) Path() string { return e.Folder() + "/" + e.Short() }

// A Package gives an ARXML package its UUID.
type Package struct{ Element }

// A Model is a set of definitions. The zero value is empty. It is for one
// goroutine, but its definitions may be shared as long as none is changed.
type Model struct {
	All     []Definition
	byName  map[string][]Definition // of any kind
	indexes map[listID]map[string]int
}

// Add puts a definition in the model. Of two with one name, references mean
// the first.
func (m *Model) Add(d Definition) {
	if m.byName == nil {
		m.byName = make(map[string][]Definition, cap(m.All))
	}
	m.All = append(m.All, d)
	m.byName[d.Head().Name] = append(m.byName[d.Head().Name], d)
}

// Get returns what a reference, "name" or "kind:name", means, or nil.
func (m *Model) Get(kind Kind, ref string) Definition {
	if ref == "" {
		return nil
	}
	for _, d := range m.byName[ref[strings.IndexByte(ref, ':')+1:]] {
		if d.Head().Kind.Space() == kind.Space() {
			return d
		}
	}
	return nil
}

func get[T Definition](m *Model, kind Kind, ref string) T {
	d, _ := m.Get(kind, ref).(T)
	return d
}

// Each returns the model's own definitions of one type, without externals.
func Each[T Definition](m *Model) []T {
	var list []T
	for _, d := range m.All {
		if t, ok := d.(T); ok && !d.Head().External {
			list = append(list, t)
		}
	}
	return list
}

// BaseType follows a reference, as do the like methods below. Each returns nil for a broken one.
func (m *Model) BaseType(ref string) *BaseType { return get[*BaseType](m, KindBaseType, ref) }

func (m *Model) Unit(ref string) *Unit { return get[*Unit](m, KindUnit, ref) }

func (m *Model) CompuMethod(ref string) *CompuMethod {
	return get[*CompuMethod](m, KindCompuMethod, ref)
}

func (m *Model) Constraint(ref string) *Constraint { return get[*Constraint](m, KindConstraint, ref) }

// Type follows a reference to an application or implementation type.
func (m *Model) Type(ref string) *DataType { return get[*DataType](m, KindImplementation, ref) }

func (m *Model) Constant(ref string) *Constant { return get[*Constant](m, KindConstant, ref) }

func (m *Model) ModeGroup(ref string) *ModeGroup { return get[*ModeGroup](m, KindModeGroup, ref) }

func (m *Model) MappingSet(ref string) *MappingSet { return get[*MappingSet](m, KindMappingSet, ref) }

func (m *Model) Interface(ref string) *Interface { return get[*Interface](m, KindInterface, ref) }

// Component follows a reference to a component or composition.
func (m *Model) Component(ref string) *Component { return get[*Component](m, KindComponent, ref) }

func (m *Model) ECU(ref string) *ECU { return get[*ECU](m, KindECU, ref) }

// CountTrue returns how many of the conditions hold.
func CountTrue(conditions ...bool) int {
	return len(slices.DeleteFunc(conditions, func(holds bool) bool { return !holds }))
}

// MaxName is the length that a short name may have.
const MaxName = 128

// IsIdentifier reports whether name is an ASCII letter followed by letters,
// digits and underscores.
func IsIdentifier(name string) bool {
	for i, c := range []byte(name) {
		isLetter := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
		mayFollow := c == '_' || '0' <= c && c <= '9'
		if !isLetter && (i == 0 || !mayFollow) {
			return false
		}
	}
	return name != ""
}
