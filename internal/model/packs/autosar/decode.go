package autosar

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/model/graph"
	"wicket.example/wicket/internal/model/packs/autosar/kept"
	"wicket.example/wicket/internal/model/packs/autosar/rules"
	"wicket.example/wicket/internal/model/packs/autosar/swc"
	"wicket.example/wicket/internal/model/yamltree"
)

// A decoder turns the engine's elements into definitions. It keeps those of the
// last model, since a change set leaves nearly all of them as they were.
type decoder struct {
	mu   sync.Mutex
	last map[uint64]known // by hash
}

// A known is what can be worked out from one element by itself.
type known struct {
	definition swc.Definition
	names      []*rules.Fault
	links      []rules.Link
}

// A decoded model leaves out the elements that do not fit their schema.
type decoded struct {
	*swc.Model
	source map[swc.Definition]*graph.Element
	names  []*rules.Fault
	links  []rules.Link
	faults []graph.Fault // of elements that fit their schema and still cannot be read
}

func (d *decoder) decode(m *graph.Model) decoded {
	d.mu.Lock()
	defer d.mu.Unlock()
	elements := m.Elements()
	out := decoded{
		Model:  &swc.Model{All: make([]swc.Definition, 0, len(elements))},
		source: make(map[swc.Definition]*graph.Element, len(elements)),
	}
	current := make(map[uint64]known, len(elements))
	for _, e := range elements {
		if !e.Valid() {
			continue
		}
		k, ok := d.last[e.Hash()]
		if !ok {
			def, fault := definition(e)
			if fault != nil {
				out.faults = append(out.faults, *fault)
				continue
			}
			k = known{def, rules.Names(def), linksOf(e, def)}
		}
		out.Add(k.definition)
		out.source[k.definition] = e
		current[e.Hash()] = k
		out.names = append(out.names, k.names...)
		out.links = append(out.links, k.links...)
	}
	d.last = current
	return out
}

func definition(e *graph.Element) (swc.Definition, *graph.Fault) {
	kind, name := e.Kind.Name, e.Name
	if e.External() {
		kind, name, _ = strings.Cut(name, ":")
	}
	def := swc.New(swc.Kind(kind))
	pattern := e.External() && strings.Contains(name, "*")
	if def == nil || name == "" || pattern && def.Head().Kind != swc.KindRequirement {
		return nil, new(e.Errorf("external", "ARXML refers to one element of one kind").
			WithHint("name the external KIND:NAME, without *"))
	}
	// An external's fields have no schema, so nothing else has looked at them.
	if e.External() && hasNull(e.Value) {
		return nil, new(e.Errorf("external", "it has an empty value").WithHint("remove that"))
	}
	if err := e.Decode(def); err != nil {
		at := e.Value
		cause := errors.New("it has the wrong type")
		if mismatch, ok := errors.AsType[*json.SemanticError](err); ok {
			at = nearest(at, slices.Collect(mismatch.JSONPointer.Tokens()))
			cause = cmp.Or(mismatch.Err, cause)
		}
		return nil, new(at.Errorf("shape", "the value cannot be read: %v", cause).
			WithHint("correct it; an update merges objects, and null in it removes a field"))
	}
	head := def.Head()
	head.Name = name
	head.External = e.External()
	if head.Verbatim == "" || head.Kind == swc.KindOther || head.Kind == swc.KindFile {
		return def, nil
	}
	head.External = true
	allowed := []string{"kind", "name", "package", "shortName", "category", "source", "verbatim"}
	for _, field := range e.Items() {
		if !slices.Contains(allowed, field.Key()) {
			fault := field.Errorf("shape", "it is kept as it was imported, since the model cannot hold its ARXML")
			return nil, new(fault.WithHint("remove %s/verbatim to define it anew", e.Address()))
		}
	}
	return def, nil
}

func hasNull(v graph.Value) bool {
	return v.Node().Kind == yamltree.Null || slices.ContainsFunc(v.Items(), hasNull)
}

// nearest goes down from v for as long as there is something to go to.
func nearest(v graph.Value, steps []string) graph.Value {
	for _, step := range steps {
		next := v.Get(step)
		if i, err := strconv.Atoi(step); !next.Exists() && err == nil && v.IsList() && i >= 0 && i < len(v.Items()) {
			next = v.Items()[i]
		}
		if !next.Exists() {
			break
		}
		v = next
	}
	return v
}

// check runs the pack's rules.
func (d *decoder) check(m *graph.Model) []graph.Fault {
	model := d.decode(m)
	faults := model.faults
	for _, f := range slices.Concat(model.names, rules.Check(model.Model), rules.Links(model.Model, model.links)) {
		at := model.source[f.In].Value
		if f.At != "" {
			at = nearest(at, graph.Steps(f.At[1:]))
		}
		fault := at.Errorf(f.Rule, "%s", f.Message).WithHint("%s", f.Hint)
		if f.Warning {
			fault.Severity = graph.Warning
		}
		faults = append(faults, fault)
	}
	return faults
}

// whole returns a model of which no part is unreadable or missing, since an
// answer from the rest would be wrong. Broken rules do not matter here. It passes on the error of loading m.
func (d *decoder) whole(m *graph.Model, err error) (*swc.Model, error) {
	if err != nil {
		return nil, err
	}
	model := d.decode(m)
	for _, f := range slices.Concat(model.faults, m.Faults()) {
		if f.Severity == graph.Error && !f.OfPack {
			return nil, wicket.Errorf(wicket.Refused, "the model cannot be read whole: %s", f).
				WithHint("validate lists all faults")
		}
	}
	if len(model.All) == 0 {
		return nil, wicket.Errorf(wicket.NotFound, "the model is empty").
			WithHint("check its folder, or start one with init or import")
	}
	return model.Model, nil
}

// visitKept visits each text in an element that is ARXML to be written again.
func visitKept(v graph.Value, visit func(text graph.Value)) {
	for _, item := range v.Items() {
		if !item.Node().IsScalar() {
			visitKept(item, visit)
		} else if key := item.Node().Key; key == "xml" || key == "verbatim" && v.IsElement() {
			visit(item)
		}
	}
}

// linksOf returns the links of an element that go on beyond their address.
func linksOf(e *graph.Element, d swc.Definition) (links []rules.Link) {
	if d.Head().Source == nil && d.Head().Verbatim == "" {
		return nil
	}
	visitKept(e.Value, func(text graph.Value) {
		for _, l := range kept.Links(text.String()) {
			if l.Rest != "" {
				at := strings.TrimPrefix(text.Parent().Address(), e.Address())
				links = append(links, rules.Link{Link: l, In: d, At: at})
			}
		}
	})
	return links
}
