package swc

import (
	"slices"
)

// A Kind is a kind of element in the contract.
type Kind string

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

func empty[T any]() Definition { return any(new(T)).(Definition) }

// kinds is in an order where each refers, in the main, to earlier ones.
var kinds = []kindInfo{
	{KindBaseType, "SW-BASE-TYPE", "/DataTypes/BaseTypes", empty[BaseType]},
	{KindUnit, "UNIT", "/DataTypes/Units", empty[Unit]},
	{KindCompuMethod, "COMPU-METHOD", "/DataTypes/CompuMethods", empty[CompuMethod]},
	{KindConstraint, "DATA-CONSTR", "/DataTypes/DataConstrs", empty[Constraint]},
	{KindImplementation, "IMPLEMENTATION-DATA-TYPE", "/DataTypes/ImplementationDataTypes", empty[DataType]},
	{KindApplication, "", "/DataTypes/ApplicationDataTypes", empty[DataType]},
	{KindConstant, "CONSTANT-SPECIFICATION", "/Constants", empty[Constant]},
	{KindModeGroup, "MODE-DECLARATION-GROUP", "/ModeDeclarationGroups", empty[ModeGroup]},
	{KindMappingSet, "DATA-TYPE-MAPPING-SET", "/DataTypes/MappingSets", empty[MappingSet]},
	{KindInterface, "", "/PortInterfaces", empty[Interface]},
	{KindComponent, "", "/ComponentTypes", empty[Component]},
	{KindComposition, "COMPOSITION-SW-COMPONENT-TYPE", "/ComponentTypes", empty[Component]},
	{KindECU, "ECU-INSTANCE", "/EcuInstances", empty[ECU]},
	{KindSystem, "SYSTEM", "/Systems", empty[System]},
	{KindRequirement, "", "", empty[Requirement]},
	{KindSequence, "", "", empty[Sequence]},
	{KindOther, "", "/Other", empty[Other]},
	{KindPackage, "", "", empty[Package]},
	{KindFile, "", "", empty[File]},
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
