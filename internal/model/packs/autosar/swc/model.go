// Package swc is the software component model as Go values: the same shapes as
// the contract in pack.yaml, with ways to follow their references.
package swc

import (
	"cmp"
	"slices"
	"strings"

	"wicket.example/wicket/internal/model/packs/autosar/arxml"
)

// A Kind is a kind of element in the contract.
type Kind string

// The kinds.
const (
	KindBaseType       Kind = "baseType"
	KindUnit           Kind = "unit"
	KindCompuMethod    Kind = "compuMethod"
	KindConstraint     Kind = "constraint"
	KindImplementation Kind = "implementationType"
	KindApplication    Kind = "applicationType"
	KindConstant       Kind = "constant"
	KindModeGroup      Kind = "modeGroup"
	KindMappingSet     Kind = "mappingSet"
	KindInterface      Kind = "interface"
	KindComponent      Kind = "component"
	KindComposition    Kind = "composition"
	KindECU            Kind = "ecu"
	KindSystem         Kind = "system"
	KindRequirement    Kind = "requirement"
	KindSequence       Kind = "sequence"
	KindPackage        Kind = "package"
	KindOther          Kind = "other"
	KindFile           Kind = "file"
)

type kindInfo struct {
	kind     Kind
	tag, pkg string
	make     func() Definition
}

// kinds is in an order where each refers, in the main, to earlier ones.
var kinds = []kindInfo{
	{KindBaseType, "SW-BASE-TYPE", "/DataTypes/BaseTypes", func() Definition { return &BaseType{} }},
	{KindUnit, "UNIT", "/DataTypes/Units", func() Definition { return &Unit{} }},
	{KindCompuMethod, "COMPU-METHOD", "/DataTypes/CompuMethods", func() Definition { return &CompuMethod{} }},
	{KindConstraint, "DATA-CONSTR", "/DataTypes/DataConstrs", func() Definition { return &Constraint{} }},
	{
		KindImplementation,
		"IMPLEMENTATION-DATA-TYPE",
		"/DataTypes/ImplementationDataTypes",
		func() Definition { return &DataType{} },
	},
	{KindApplication, "", "/DataTypes/ApplicationDataTypes", func() Definition { return &DataType{} }},
	{KindConstant, "CONSTANT-SPECIFICATION", "/Constants", func() Definition { return &Constant{} }},
	{KindModeGroup, "MODE-DECLARATION-GROUP", "/ModeDeclarationGroups", func() Definition { return &ModeGroup{} }},
	{KindMappingSet, "DATA-TYPE-MAPPING-SET", "/DataTypes/MappingSets", func() Definition { return &MappingSet{} }},
	{KindInterface, "", "/PortInterfaces", func() Definition { return &Interface{} }},
	{KindComponent, "", "/ComponentTypes", func() Definition { return &Component{} }},
	{KindComposition, "COMPOSITION-SW-COMPONENT-TYPE", "/ComponentTypes", func() Definition { return &Component{} }},
	{KindECU, "ECU-INSTANCE", "/EcuInstances", func() Definition { return &ECU{} }},
	{KindSystem, "SYSTEM", "/Systems", func() Definition { return &System{} }},
	{KindRequirement, "", "", func() Definition { return &Requirement{} }},
	{KindSequence, "", "", func() Definition { return &Sequence{} }},
	{KindOther, "", "/Other", func() Definition { return &Other{} }},
	{KindPackage, "", "", func() Definition { return &Package{} }},
	{KindFile, "", "", func() Definition { return &File{} }},
}

// Rank orders kinds so that what is referred to comes first. It is negative
// for an unknown kind.
func (k Kind) Rank() int {
	return slices.IndexFunc(kinds, func(i kindInfo) bool { return i.kind == k })
}

// Package returns where elements of the kind go unless they say otherwise.
func (k Kind) Package() string { return kinds[k.Rank()].pkg }

// InPackage reports whether the kind's elements are elements of an ARXML package.
func (k Kind) InPackage() bool { return k.Package() != "" }

// Space returns the kind whose names k shares: a reference can mean either
// sort of data type, and a component or a composition.
func (k Kind) Space() Kind {
	switch k {
	case KindApplication:
		return KindImplementation
	case KindComposition:
		return KindComponent
	}
	return k
}

// New returns an empty definition of the kind, or nil if there is no such kind.
func New(kind Kind) Definition {
	if kind.Rank() < 0 {
		return nil
	}
	d := kinds[kind.Rank()].make()
	d.Head().Kind = kind
	return d
}

// A Member is something with a name.
type Member struct {
	Name        string      `json:"name,omitzero"`
	Description string      `json:"description,omitzero"`
	UUID        string      `json:"uuid,omitzero"`
	Kept        arxml.Edits `json:"kept,omitzero"`
}

// Key returns the name.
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
	Package   string  `json:"package,omitzero"`
	ShortName string  `json:"shortName,omitzero"`
	Satisfies []Trace `json:"satisfies,omitzero"`
	// UUIDs holds those of ARXML's parts that have no member here, by their
	// path below the element.
	UUIDs map[string]string `json:"uuids,omitzero"`
	// Source says where an imported element was, and so where it is written.
	Source []Source `json:"source,omitzero"`
	// Verbatim is the whole ARXML of an element that the model cannot hold.
	Verbatim string `json:"verbatim,omitzero"`
}

// A Definition is an element of any kind.
type Definition interface{ Head() *Element }

// Head returns e.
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
	m.All, m.byName[d.Head().Name] = append(m.All, d), append(m.byName[d.Head().Name], d)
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

// BaseType follows a reference. Like its siblings, it returns nil for a broken one.
func (m *Model) BaseType(ref string) *BaseType { return get[*BaseType](m, KindBaseType, ref) }

// Unit follows a reference.
func (m *Model) Unit(ref string) *Unit { return get[*Unit](m, KindUnit, ref) }

// CompuMethod follows a reference.
func (m *Model) CompuMethod(ref string) *CompuMethod {
	return get[*CompuMethod](m, KindCompuMethod, ref)
}

// Constraint follows a reference.
func (m *Model) Constraint(ref string) *Constraint { return get[*Constraint](m, KindConstraint, ref) }

// Type follows a reference to an application or implementation type.
func (m *Model) Type(ref string) *DataType { return get[*DataType](m, KindImplementation, ref) }

// Constant follows a reference.
func (m *Model) Constant(ref string) *Constant { return get[*Constant](m, KindConstant, ref) }

// ModeGroup follows a reference.
func (m *Model) ModeGroup(ref string) *ModeGroup { return get[*ModeGroup](m, KindModeGroup, ref) }

// MappingSet follows a reference.
func (m *Model) MappingSet(ref string) *MappingSet { return get[*MappingSet](m, KindMappingSet, ref) }

// Interface follows a reference.
func (m *Model) Interface(ref string) *Interface { return get[*Interface](m, KindInterface, ref) }

// Component follows a reference to a component or composition.
func (m *Model) Component(ref string) *Component { return get[*Component](m, KindComponent, ref) }

// ECU follows a reference.
func (m *Model) ECU(ref string) *ECU { return get[*ECU](m, KindECU, ref) }

// MaxName is the length that a short name may have.
const MaxName = 128

// IsIdentifier reports whether name is an ASCII letter followed by letters,
// digits and underscores.
func IsIdentifier(name string) bool {
	for i, c := range []byte(name) {
		if letter := 'a' <= c|0x20 && c|0x20 <= 'z'; !letter && (i == 0 || c != '_' && (c < '0' || c > '9')) {
			return false
		}
	}
	return name != ""
}
