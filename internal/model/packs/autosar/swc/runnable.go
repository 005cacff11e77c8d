package swc

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"wicket.example/wicket/internal/model/packs/autosar/arxml"
)

// A Runnable is a function of a component.
type Runnable struct {
	Member
	Events          []*Event `json:"events"`
	Reads           []string `json:"reads"`
	Writes          []string `json:"writes"`
	Receives        []string `json:"receives"`
	ReceivesByValue []string `json:"receivesByValue"`
	Sends           []string `json:"sends"`
	Calls           []string `json:"calls"`
	CallsAsync      []string `json:"callsAsync"`
	Results         []string `json:"results"`
	Parameters      []string `json:"parameters"`
	Modes           []string `json:"modes"`
	Switches        []string `json:"switches"`
	Locks           []string `json:"locks"`
	RunsIn          []string `json:"runsIn"`
	WCET            Number   `json:"wcet"`
	MinInterval     Number   `json:"minInterval"`
	Symbol          string   `json:"symbol"`
	Concurrent      bool     `json:"concurrent"`
	Points          []*Point `json:"points"`
	Satisfies       []Trace  `json:"satisfies"`
}

// SymbolOf returns the name of a runnable's C function.
func (c *Component) SymbolOf(r *Runnable) string { return cmp.Or(r.Symbol, c.Short()+"_"+r.Name) }

// A Point gives an access its name and UUID in ARXML, and a call its timeout.
type Point struct {
	Access  string      `json:"access"`
	To      string      `json:"to"`
	Name    string      `json:"name"`
	Timeout Number      `json:"timeout"`
	UUID    string      `json:"uuid"`
	Kept    arxml.Edits `json:"kept"`
}

// Key returns the point's step in an address.
func (p Point) Key() string { return p.Access + "," + p.To }

// Short returns the point's name in ARXML.
func (p Point) Short() string {
	return cmp.Or(p.Name, p.Access+"_"+strings.ReplaceAll(p.To, ".", "_"))
}

// Point returns the particulars of one of a runnable's accesses.
func (m *Model) Point(r *Runnable, access, to string) *Point {
	p := &Point{Access: access, To: to}
	if len(r.Points) == 0 {
		return p
	}
	return cmp.Or(Lookup(m, r.Points, p.Key()), p)
}

// An Access is one way for a runnable to use a port.
type Access struct {
	Field    string   // the runnable's list
	Tag      string   // the list in ARXML
	LocalTag string   // the list in ARXML for the component's own variables
	Types    []string // of the port's interface
	Provided bool     // the side of the port
	Either   bool     // either side will do
	Of       func(*Runnable) *[]string
}

// DataInterfaces are the types of interface whose elements are variables.
var DataInterfaces = []string{SenderReceiver, NvData}

// Accesses lists every way to use a port.
//
//nolint:misspell // the schema has three S's
var Accesses = []Access{
	{
		Field:    "reads",
		Tag:      "DATA-READ-ACCESSS",
		LocalTag: "READ-LOCAL-VARIABLES",
		Types:    DataInterfaces,
		Of:       func(r *Runnable) *[]string { return &r.Reads },
	},
	{
		Field:    "writes",
		Tag:      "DATA-WRITE-ACCESSS",
		LocalTag: "WRITTEN-LOCAL-VARIABLES",
		Types:    DataInterfaces,
		Provided: true,
		Of:       func(r *Runnable) *[]string { return &r.Writes },
	},
	{
		Field: "receives",
		Tag:   "DATA-RECEIVE-POINT-BY-ARGUMENTS",
		Types: DataInterfaces,
		Of:    func(r *Runnable) *[]string { return &r.Receives },
	},
	{
		Field: "receivesByValue",
		Tag:   "DATA-RECEIVE-POINT-BY-VALUES",
		Types: DataInterfaces,
		Of:    func(r *Runnable) *[]string { return &r.ReceivesByValue },
	},
	{
		Field:    "sends",
		Tag:      "DATA-SEND-POINTS",
		Types:    DataInterfaces,
		Provided: true,
		Of:       func(r *Runnable) *[]string { return &r.Sends },
	},
	{
		Field: "calls",
		Tag:   "SERVER-CALL-POINTS",
		Types: []string{ClientServer},
		Of:    func(r *Runnable) *[]string { return &r.Calls },
	},
	{
		Field: "callsAsync",
		Tag:   "SERVER-CALL-POINTS",
		Types: []string{ClientServer},
		Of:    func(r *Runnable) *[]string { return &r.CallsAsync },
	},
	{
		Field: "results",
		Tag:   "ASYNCHRONOUS-SERVER-CALL-RESULT-POINTS",
		Types: []string{ClientServer},
		Of:    func(r *Runnable) *[]string { return &r.Results },
	},
	{
		Field: "parameters",
		Tag:   "PARAMETER-ACCESSS",
		Types: []string{Parameter},
		Of:    func(r *Runnable) *[]string { return &r.Parameters },
	},
	{
		Field:  "modes",
		Tag:    "MODE-ACCESS-POINTS",
		Types:  []string{ModeSwitch},
		Either: true,
		Of:     func(r *Runnable) *[]string { return &r.Modes },
	},
	{
		Field:    "switches",
		Tag:      "MODE-SWITCH-POINTS",
		Types:    []string{ModeSwitch},
		Provided: true,
		Of:       func(r *Runnable) *[]string { return &r.Switches },
	},
}

// Local reports whether ref names something of the component's own, not a port.
func (a Access) Local(ref string) bool {
	return a.Types[0] != ModeSwitch && !strings.Contains(ref, ".")
}

// AccessNamed returns the access whose list is the given field of a runnable.
func AccessNamed(field string) Access {
	return Accesses[slices.IndexFunc(Accesses, func(a Access) bool { return a.Field == field })]
}

// An Event starts a runnable. It has one cause; Exit with Entry is a transition.
type Event struct {
	Period     Number   `json:"period"`
	Init       bool     `json:"init"`
	Background bool     `json:"background"`
	Data       string   `json:"data"`
	DataError  string   `json:"dataError"`
	Operation  string   `json:"operation"`
	Returns    string   `json:"returns"`
	Exit       string   `json:"exit"`
	Entry      string   `json:"entry"`
	DisabledIn []string `json:"disabledIn"`
	Member
}

// A Cause is one of an event's fields that is set.
type Cause struct{ Field, Value string }

// Causes returns what the event says starts it.
func (e *Event) Causes() []Cause {
	all := []Cause{{"period", string(e.Period)}, {"data", e.Data}, {"dataError", e.DataError},
		{"operation", e.Operation}, {"returns", e.Returns}, {"exit", e.Exit}, {"entry", e.Entry}}
	causes := slices.DeleteFunc(all, func(c Cause) bool { return c.Value == "" })
	if e.Init {
		causes = append(causes, Cause{Field: "init"})
	}
	if e.Background {
		causes = append(causes, Cause{Field: "background"})
	}
	return causes
}

// EventName returns the ARXML name of the runnable's i-th event.
func (r *Runnable) EventName(i int) string {
	e := r.Events[i]
	if e.Name != "" {
		return e.Name
	}
	name := r.Name
	for _, cause := range e.Causes() {
		name += "_" + cause.Field
		if cause.Field != "period" && cause.Value != "" {
			name += "_" + strings.ReplaceAll(cause.Value, ".", "_")
		}
	}
	if e.Period != "" && slices.ContainsFunc(r.Events[:i], func(o *Event) bool { return o.Period != "" }) {
		name += strconv.Itoa(i + 1)
	}
	return name
}
