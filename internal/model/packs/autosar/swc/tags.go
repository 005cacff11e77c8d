package swc

import "cmp"

// A Vocabulary pairs the contract's words with ARXML's.
type Vocabulary []struct{ Word, Tag string }

// Tag returns ARXML's word for the contract's, or "".
func (v Vocabulary) Tag(word string) string {
	for _, pair := range v {
		if pair.Word == word {
			return pair.Tag
		}
	}
	return ""
}

// Word returns the contract's word for ARXML's.
func (v Vocabulary) Word(tag string) (word string, ok bool) {
	for _, pair := range v {
		if pair.Tag == tag {
			return pair.Word, true
		}
	}
	return "", false
}

// In these vocabularies, an empty word is a field's default.
var (
	ComponentTags = Vocabulary{
		{"", "APPLICATION-SW-COMPONENT-TYPE"},
		{"application", "APPLICATION-SW-COMPONENT-TYPE"},
		{"sensorActuator", "SENSOR-ACTUATOR-SW-COMPONENT-TYPE"},
		{"service", "SERVICE-SW-COMPONENT-TYPE"},
		{"ecuAbstraction", "ECU-ABSTRACTION-SW-COMPONENT-TYPE"},
		{"complexDriver", "COMPLEX-DEVICE-DRIVER-SW-COMPONENT-TYPE"},
		{Parameter, "PARAMETER-SW-COMPONENT-TYPE"},
		{"nvBlock", "NV-BLOCK-SW-COMPONENT-TYPE"},
		{"serviceProxy", "SERVICE-PROXY-SW-COMPONENT-TYPE"},
	}
	InterfaceTags = Vocabulary{
		{SenderReceiver, "SENDER-RECEIVER-INTERFACE"},
		{ClientServer, "CLIENT-SERVER-INTERFACE"},
		{ModeSwitch, "MODE-SWITCH-INTERFACE"},
		{Parameter, "PARAMETER-INTERFACE"},
		{NvData, "NV-DATA-INTERFACE"},
		{Trigger, "TRIGGER-INTERFACE"},
	}
	// MemberLists and MemberTags go by the type of interface.
	MemberLists = Vocabulary{
		{SenderReceiver, "DATA-ELEMENTS"},
		{ClientServer, "OPERATIONS"},
		{Parameter, "PARAMETERS"},
		{NvData, "NV-DATAS"},
		{Trigger, "TRIGGERS"},
	}
	MemberTags = Vocabulary{
		{SenderReceiver, "VARIABLE-DATA-PROTOTYPE"},
		{ClientServer, "CLIENT-SERVER-OPERATION"},
		{ModeSwitch, "MODE-DECLARATION-GROUP-PROTOTYPE"},
		{Parameter, "PARAMETER-DATA-PROTOTYPE"},
		{NvData, "VARIABLE-DATA-PROTOTYPE"},
		{Trigger, "TRIGGER"},
	}
	// ApplicationTags goes by category; every other category is a primitive.
	ApplicationTags = Vocabulary{
		{"", "APPLICATION-PRIMITIVE-DATA-TYPE"},
		{"ARRAY", "APPLICATION-ARRAY-DATA-TYPE"},
		{"STRUCTURE", "APPLICATION-RECORD-DATA-TYPE"},
	}
	VariableLists = Vocabulary{
		{"", "EXPLICIT-INTER-RUNNABLE-VARIABLES"},
		{"explicit", "EXPLICIT-INTER-RUNNABLE-VARIABLES"},
		{"implicit", "IMPLICIT-INTER-RUNNABLE-VARIABLES"},
		{"perInstance", "AR-TYPED-PER-INSTANCE-MEMORYS"},
		{"static", "STATIC-MEMORYS"},
	}
	ParameterLists = Vocabulary{
		{"", "SHARED-PARAMETERS"},
		{"shared", "SHARED-PARAMETERS"},
		{"perInstance", "PER-INSTANCE-PARAMETERS"},
		{"constant", "CONSTANT-MEMORYS"},
	}
	// EventTags goes by the field that holds the event's cause.
	EventTags = Vocabulary{
		{"period", "TIMING-EVENT"},
		{"init", "INIT-EVENT"},
		{"background", "BACKGROUND-EVENT"},
		{"data", "DATA-RECEIVED-EVENT"},
		{"dataError", "DATA-RECEIVE-ERROR-EVENT"},
		{"operation", "OPERATION-INVOKED-EVENT"},
		{"returns", "ASYNCHRONOUS-SERVER-CALL-RETURNS-EVENT"},
		{"entry", "SWC-MODE-SWITCH-EVENT"},
		{"exit", "SWC-MODE-SWITCH-EVENT"},
	}
	// InterfaceRefs goes by the tag of the port.
	InterfaceRefs = Vocabulary{
		{"P-PORT-PROTOTYPE", "PROVIDED-INTERFACE-TREF"},
		{"R-PORT-PROTOTYPE", "REQUIRED-INTERFACE-TREF"},
		{"PR-PORT-PROTOTYPE", "PROVIDED-REQUIRED-INTERFACE-TREF"},
	}
	Directions   = Vocabulary{{"", "IN"}, {"in", "IN"}, {"out", "OUT"}, {"inout", "INOUT"}}
	Calibrations = Vocabulary{{"none", "NOT-ACCESSIBLE"}, {"read", "READ-ONLY"}, {"write", "READ-WRITE"}}
	ByteOrders   = Vocabulary{
		{"big", "MOST-SIGNIFICANT-BYTE-FIRST"},
		{"little", "MOST-SIGNIFICANT-BYTE-LAST"},
		{"opaque", "OPAQUE"},
	}
)

// PlaceholderMark is the GID of the special data group that marks an ARXML
// element as a stand-in for an external.
const PlaceholderMark = "wicket:external"

// Tag returns the ARXML tag of a definition.
func Tag(d Definition) string {
	switch e := d.Head(); e.Kind {
	case KindApplication:
		return cmp.Or(ApplicationTags.Tag(d.(*DataType).ApplicationCategory()), ApplicationTags.Tag(""))
	case KindInterface:
		return InterfaceTags.Tag(d.(*Interface).Type)
	case KindComponent:
		return ComponentTags.Tag(d.(*Component).Type)
	case KindOther:
		return d.(*Other).Tag
	default:
		return kinds[e.Kind.Rank()].tag
	}
}

// ForTag returns an empty definition that has the given ARXML tag, or nil.
func ForTag(tag string) Definition {
	if category, ok := ApplicationTags.Word(tag); ok {
		return &DataType{Element: Element{Kind: KindApplication}, Shape: Shape{Category: category}}
	}
	if word, ok := InterfaceTags.Word(tag); ok {
		return &Interface{Element: Element{Kind: KindInterface}, Type: word}
	}
	if word, ok := ComponentTags.Word(tag); ok {
		return &Component{Element: Element{Kind: KindComponent}, Type: word}
	}
	for _, info := range kinds {
		if info.tag == tag && tag != "" {
			return New(info.kind)
		}
	}
	return nil
}

// ApplicationCategory returns the AUTOSAR category of an application type's shape.
func (s Shape) ApplicationCategory() string {
	switch {
	case s.Array != nil:
		return "ARRAY"
	case len(s.Fields) > 0:
		return "STRUCTURE"
	}
	return cmp.Or(s.Category, "VALUE")
}

// ImplementationCategory returns the AUTOSAR category of an implementation type's shape.
func (s Shape) ImplementationCategory() string {
	switch {
	case s.Union:
		return "UNION"
	case s.Pointer != nil:
		return "DATA_REFERENCE"
	case s.Type != "":
		return "TYPE_REFERENCE"
	}
	return s.ApplicationCategory()
}

// Tag returns the port's ARXML tag.
func (p *Port) Tag() string {
	switch {
	case p.Provides != "" && p.Requires != "":
		return "PR-PORT-PROTOTYPE"
	case p.Provides != "":
		return "P-PORT-PROTOTYPE"
	}
	return "R-PORT-PROTOTYPE"
}
