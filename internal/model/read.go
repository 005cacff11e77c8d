package model

import (
	"context"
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
