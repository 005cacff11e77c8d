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
	Events          []*Event `json:"events,omitzero"`
	Reads           []string `json:"reads,omitzero"`
	Writes          []string `json:"writes,omitzero"`
	Receives        []string `json:"receives,omitzero"`
	ReceivesByValue []string `json:"receivesByValue,omitzero"`
	Sends           []string `json:"sends,omitzero"`
	Calls           []string `json:"calls,omitzero"`
	CallsAsync      []string `json:"callsAsync,omitzero"`
	Results         []string `json:"results,omitzero"`
	Parameters      []string `json:"parameters,omitzero"`
	Modes           []string `json:"modes,omitzero"`
	Switches        []string `json:"switches,omitzero"`
	Locks           []string `json:"locks,omitzero"`
	RunsIn          []string `json:"runsIn,omitzero"`
	WCET            Number   `json:"wcet,omitzero"`
	MinInterval     Number   `json:"minInterval,omitzero"`
	Symbol          string   `json:"symbol,omitzero"`
	Concurrent      bool     `json:"concurrent,omitzero"`
	Points          []*Point `json:"points,omitzero"`
	Satisfies       []Trace  `json:"satisfies,omitzero"`
}

// SymbolOf returns the name of a runnable's C function.
func (c *Component) SymbolOf(r *Runnable) string { return cmp.Or(r.Symbol, c.Short()+"_"+r.Name) }

// A Point gives an access its name and UUID in ARXML, and a call its timeout.
type Point struct {
	Access  string      `json:"access"`
	To      string      `json:"to"`
	Name    string      `json:"name,omitzero"`
	Timeout Number      `json:"timeout,omitzero"`
	UUID    string      `json:"uuid,omitzero"`
	Kept    arxml.Edits `json:"kept,omitzero"`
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

// Accesses lists every way to use a port.
//
//nolint:misspell // the schema has three S's
var Accesses = []Access{
	{
		Field:    "reads",
		Tag:      "DATA-READ-ACCESSS",
		LocalTag: "READ-LOCAL-VARIABLES",
		Types:    []string{SenderReceiver, NvData},
		Of:       func(r *Runnable) *[]string { return &r.Reads },
	},
	{
		Field:    "writes",
		Tag:      "DATA-WRITE-ACCESSS",
		LocalTag: "WRITTEN-LOCAL-VARIABLES",
		Types:    []string{SenderReceiver, NvData},
		Provided: true,
		Of:       func(r *Runnable) *[]string { return &r.Writes },
	},
	{
		Field: "receives",
		Tag:   "DATA-RECEIVE-POINT-BY-ARGUMENTS",
		Types: []string{SenderReceiver, NvData},
		Of:    func(r *Runnable) *[]string { return &r.Receives },
	},
	{
		Field: "receivesByValue",
		Tag:   "DATA-RECEIVE-POINT-BY-VALUES",
		Types: []string{SenderReceiver, NvData},
		Of:    func(r *Runnable) *[]string { return &r.ReceivesByValue },
	},
	{
		Field:    "sends",
		Tag:      "DATA-SEND-POINTS",
		Types:    []string{SenderReceiver, NvData},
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
	Period     Number   `json:"period,omitzero"`
	Init       bool     `json:"init,omitzero"`
	Background bool     `json:"background,omitzero"`
	Data       string   `json:"data,omitzero"`
	DataError  string   `json:"dataError,omitzero"`
	Operation  string   `json:"operation,omitzero"`
	Returns    string   `json:"returns,omitzero"`
	Exit       string   `json:"exit,omitzero"`
	Entry      string   `json:"entry,omitzero"`
	DisabledIn []string `json:"disabledIn,omitzero"`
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
