package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/model/contract"
	"wicket.example/wicket/internal/model/graph"
	"wicket.example/wicket/internal/model/yamltree"
	"wicket.example/wicket/internal/workspace/pager"
)

const (
	maxPaths   = 100 // in at, and in fields and where together
	maxMembers = 200 // of a list or map, before it is paged
)

// addresses are one address or a list of them.
type addresses []string

func (addresses) SchemaType() string { return "" }

func (a *addresses) UnmarshalJSON(data []byte) error {
	var one string
	if json.Unmarshal(data, &one) == nil {
		*a = addresses{one}
		if !strings.HasPrefix(one, "[") {
			return nil
		}
		data = []byte(one)
	}
	return json.Unmarshal(data, (*[]string)(a))
}

// A filter maps field paths to the values wanted there.
type filter map[string]jsontext.Value

func (filter) SchemaType() string { return "object" }

type readParams struct {
	At     addresses `json:"at,omitzero" alias:"address,addresses,kind" jsonschema:"kind/name/field/…, or a list of them"`
	Where  filter    `json:"where,omitzero" alias:"filter" jsonschema:"field path: value; * is a wildcard"`
	Fields []string  `json:"fields,omitzero"`
	Paging
}

type reading struct {
	Baseline string            `json:"baseline"`
	Value    *yamltree.Node    `json:"value,omitzero"`
	Values   *yamltree.Node    `json:"values,omitzero"` // by address
	Missing  map[string]string `json:"missing,omitempty"`
	Total    int               `json:"total,omitzero"`
	Position string            `json:"position,omitempty"`
	UsedBy   []string          `json:"usedBy,omitempty"`
	Errors   int               `json:"errors,omitzero"`
}

func (e *engine) read(ctx context.Context, call *wicket.Call, in readParams) (*wicket.Result, error) {
	in.At = slices.DeleteFunc(in.At, func(at string) bool { return strings.Trim(at, "/") == "" })
	switch {
	case len(in.At) > maxPaths:
		return nil, wicket.Errorf(wicket.TooLarge, "at most %d addresses can be read at once", maxPaths).
			WithHint("read their kind, with where")
	case len(in.Fields)+len(in.Where) > maxPaths:
		return nil, wicket.Errorf(wicket.TooLarge, "fields and where take at most %d paths", maxPaths)
	case len(in.At) == 0 && (in.Where != nil || in.Fields != nil):
		return nil, wicket.Errorf(wicket.Invalid, "where and fields need at: a kind, or a list in an element")
	}
	m, err := e.Model(ctx)
	if err != nil {
		return nil, err
	}
	out := &reading{}
	if out.Baseline, err = e.saveBaseline(ctx, call.Workspace, m); err != nil {
		return nil, err
	}
	r := reader{m, in, call.Detail, pager.For(call), ctx.Err}
	result := &wicket.Result{Data: out}
	switch len(in.At) {
	case 0:
		out.Value = counts(m)
		out.Errors = len(withSeverity(m.Faults(), graph.Error))
		if len(m.Files) == 0 {
			result.Note = "there is no YAML file in " + e.Dir
		}
	case 1:
		return result, r.one(in.At[0], out, result)
	default:
		result.Note = r.several(out)
	}
	return result, nil
}

func counts(m *graph.Model) *yamltree.Node {
	byKind := map[*contract.Kind]int{}
	for _, e := range m.Elements() {
		byKind[e.Kind]++
	}
	out := yamltree.NewMap()
	for _, kind := range m.Contract.Kinds {
		if byKind[kind] > 0 {
			out.Append(kind.Name, &yamltree.Node{Kind: yamltree.Number, Text: strconv.Itoa(byKind[kind])})
		}
	}
	return out
}

type reader struct {
	model *graph.Model
	readParams
	detail  wicket.Detail
	room    *pager.Budget
	stopped func() error // checked often, since paths through references may each go over the whole model
}

// several reads a list of addresses, and returns the note of the reply.
func (r reader) several(out *reading) string {
	out.Values = yamltree.NewMap()
	out.Missing = map[string]string{}
	var notes []string
	hinted := map[string]bool{}
	for _, at := range r.At {
		var one reading
		var paged wicket.Result
		err := r.one(at, &one, &paged)
		if known, ok := errors.AsType[*wicket.Error](err); ok {
			if hinted[known.Hint] {
				known.Hint = "" // each is given once
			}
			hinted[known.Hint] = true
		}
		if err != nil {
			out.Missing[at] = err.Error()
		} else if out.Values.Get(at) == nil {
			out.Values.Append(at, one.Value)
		}
		if paged.Note != "" {
			notes = append(notes, at+": "+paged.Note)
		}
		if paged.Next != "" {
			notes = append(notes, fmt.Sprintf("%s has %d in all: read it alone for the rest", at, one.Total))
		}
	}
	return strings.Join(notes, ". ")
}

func (r reader) one(at string, out *reading, result *wicket.Result) error {
	a, failure := graph.ParseAddress(r.model.Contract, at)
	if failure != nil {
		return failure
	}
	if a.Name == "" || a.Name == "*" && a.Kind != r.model.Contract.External {
		var members []graph.Value
		for _, e := range r.model.Elements(a.Kind.Name) {
			members = append(members, e.Value)
		}
		byLabel := func(a, b graph.Value) int { return strings.Compare(a.Owner().Label(), b.Owner().Label()) }
		slices.SortFunc(members, byLabel)
		if len(a.Steps) > 0 {
			r.Fields = []string{strings.Join(a.Steps, "/")}
		}
		return r.list(members, a.Kind.Schema, yamltree.List, out, result)
	}
	v, err := r.model.At(at)
	if err != nil {
		return err
	}
	result.Note = r.locate(v, out)
	s := v.Schema()
	if v.IsList() || v.IsMap() && s != nil && (s.Fields == nil || s.Values != nil) {
		return r.list(v.Items(), v.Get("").Schema(), v.Node().Kind, out, result)
	}
	if r.Where != nil {
		return wicket.Errorf(wicket.Invalid, "where: %s is no kind, list or map", at)
	}
	if err := checkPaths(s, r.Fields); err != nil {
		return err
	}
	out.Value = r.copy(v)
	if r.Fields != nil || r.detail == wicket.Minimal && v.IsElement() {
		out.Value = r.summary(v)
	}
	return nil
}

// locate adds where a value is written and used, in full detail, and returns a note of its other definitions.
func (r reader) locate(v graph.Value, out *reading) string {
	var notes, others []string
	e := v.Owner()
	if r.detail == wicket.Full {
		out.Position = v.Position().String()
		for _, ref := range e.Users() {
			if ref.To.Within(v) && len(out.UsedBy) < defaultLimit {
				out.UsedBy = append(out.UsedBy, ref.From.Address())
			} else if ref.To.Within(v) {
				notes = []string{"impact lists the other users"}
			}
		}
	}
	if again := e.Duplicate(); again != nil {
		note := fmt.Sprintf("this is the element at %s, and it is defined again at %s", e.Position(), again.Position())
		notes = append(notes, note)
	}
	for _, part := range e.Parts() {
		if part != e && len(others) < 10 {
			others = append(others, part.Address())
		}
	}
	if others != nil {
		notes = append(notes, "it is also defined as "+strings.Join(others, ", "))
	}
	return strings.Join(notes, "; ")
}

// list gives one page of a kind's elements, or of a list or map.
func (r reader) list(
	members []graph.Value, s *contract.Schema, shape yamltree.Kind, out *reading, result *wicket.Result,
) error {
	if err := checkPaths(s, slices.Concat(r.Fields, slices.Sorted(maps.Keys(r.Where)))); err != nil {
		return err
	}
	for path, want := range r.Where {
		wanted, err := yamltree.FromJSON(want)
		if err != nil {
			return wicket.Errorf(wicket.Invalid, "where: %v", err)
		}
		steps := graph.Steps(path)
		isLeftOut := func(v graph.Value) bool { return r.stopped() != nil || !matches(v, steps, wanted) }
		members = slices.DeleteFunc(members, isLeftOut)
	}
	if len(members) > 0 && !members[0].IsElement() && r.Limit == 0 {
		r.Limit = maxMembers
	}
	shown, next, err := page(members, r.Paging)
	out.Value = &yamltree.Node{Kind: shape}
	result.Next = next
	for i, v := range shown {
		row := r.row(v)
		fits := r.room.TakeJSON(append(row.JSON(), v.Key()...))
		if !fits && i > 0 || r.stopped() != nil {
			from, _ := strconv.Atoi(r.Cursor)
			result.Next = strconv.Itoa(from + i)
			break
		}
		out.Value.Append(v.Key(), row)
		if !fits {
			r.room.Spend(row.JSON())
		}
	}
	result.Count = new(len(out.Value.Items))
	if *result.Count < len(members) {
		out.Total = len(members)
	}
	return cmp.Or(err, r.stopped())
}

func (r reader) row(v graph.Value) *yamltree.Node {
	switch {
	case r.Fields != nil || r.detail == wicket.Standard && v.IsElement():
		return r.summary(v)
	case r.detail == wicket.Minimal && (v.IsElement() || v.Parent().Schema().Keyed()):
		return yamltree.Text(label(v))
	}
	return r.copy(v)
}

// copy returns a value with a note in place of each very long list or map in it.
func (r reader) copy(v graph.Value) *yamltree.Node {
	n := v.Node()
	isCollection := v.IsList() || v.Schema() != nil && v.Schema().Fields == nil
	if len(n.Items) > maxMembers && r.detail != wicket.Full && isCollection {
		return yamltree.Text(fmt.Sprintf("(%d members: read %s)", len(n.Items), v.Address()))
	}
	out := &yamltree.Node{Kind: n.Kind, Text: n.Text}
	for _, item := range v.Items() {
		if r.detail == wicket.Full || !item.Schema().IsOpaque() {
			out.Append(item.Node().Key, r.copy(item))
		}
	}
	return out
}

func label(v graph.Value) string {
	if v.IsElement() {
		return v.Owner().Label()
	}
	return v.Key()
}

// summary gives a value's name and the chosen fields, else its kind's main ones.
func (r reader) summary(v graph.Value) *yamltree.Node {
	out := yamltree.NewMap()
	paths := r.Fields
	out.Append("name", yamltree.Text(label(v)))
	if kind := v.Owner().Kind; paths == nil {
		for _, path := range kind.Summary {
			paths = append(paths, path.String())
		}
		for _, field := range v.Items() {
			key := field.Key()
			isShort := field.Node().IsScalar() && len(field.String()) <= 80
			isIdentity := key == kind.Identity.Kind.String() || key == kind.Identity.Name.String()
			if kind.Summary == nil && isShort && !isIdentity && !field.Schema().IsOpaque() {
				paths = append(paths, graph.Escape(key))
			}
		}
	}
	for _, path := range paths {
		found := reach(v, graph.Steps(path))
		switch {
		case len(found) == 0 || out.Get(path) != nil:
		case len(found) == 1 && !strings.Contains(path, "*"):
			out.Append(path, r.copy(found[0]))
		default:
			list := out.Append(path, yamltree.NewList())
			for _, value := range found {
				list.Append("", r.copy(value))
			}
		}
	}
	return out
}
