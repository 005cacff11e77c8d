package autosar

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/model/graph"
	"wicket.example/wicket/internal/model/pack"
	"wicket.example/wicket/internal/model/packs/autosar/resources"
	"wicket.example/wicket/internal/model/packs/autosar/swc"
	"wicket.example/wicket/internal/model/packs/autosar/writer"
)

type commands struct {
	host pack.Host
	*decoder
}

// find returns what a name, or an address of one element, means.
func find[T swc.Definition](m *swc.Model, kind swc.Kind, name string) (T, error) {
	if before, after, ok := strings.Cut(name, "/"); ok && swc.Kind(before).Space() == kind {
		name = after
	}
	found, ok := m.Get(kind, name).(T)
	if ok {
		return found, nil
	}
	var names []string
	for _, d := range swc.Each[T](m) {
		names = append(names, d.Head().Name)
	}
	return found, wicket.Errorf(wicket.NotFound, "there is no %s %.200q", kind, name).
		WithHint("%s", graph.Suggest(name, names))
}

// few shortens a list unless the caller wants it whole.
func few(list []string, n int, call *wicket.Call) []string {
	if len(list) <= n+1 || call.Detail == wicket.Full {
		return list
	}
	return append(list[:n:n], fmt.Sprintf("%d more with detail full", len(list)-n))
}

type resourcesParams struct {
	System string `json:"system,omitzero" jsonschema:"all of them by default"`
	ECU    string `json:"ecu,omitzero" jsonschema:"show only this one"`
}

func (c commands) resources(
	ctx context.Context, call *wicket.Call, in resourcesParams,
) (out wicket.List[*resources.Report], err error) {
	m, err := c.whole(c.host.Model(ctx))
	if err != nil {
		return out, err
	}
	systems := swc.Each[*swc.System](m)
	if in.System != "" {
		system, err := find[*swc.System](m, swc.KindSystem, in.System)
		if err != nil {
			return out, err
		}
		systems = []*swc.System{system}
	}
	var only *swc.ECU
	if in.ECU != "" {
		if only, err = find[*swc.ECU](m, swc.KindECU, in.ECU); err != nil {
			return out, err
		}
	}
	if systems == nil {
		out.Note = "the model has no system, so nothing is on an ECU"
	}
	for _, s := range systems {
		placed, err := m.Flatten(s)
		if err != nil {
			return out, wicket.Errorf(wicket.TooLarge, "system %s: %v", s.Name, err)
		}
		report := resources.Of(m, s, placed)
		for _, uses := range []*[]resources.Use{&report.Cores, &report.Memory} {
			*uses = slices.DeleteFunc(*uses, func(u resources.Use) bool { return only != nil && u.ECU != only.Name })
			for i, u := range *uses {
				(*uses)[i].Missing = few(u.Missing, 3, call)
			}
		}
		out.Items = append(out.Items, report)
	}
	return out, nil
}

type exportParams struct {
	Component string `json:"component" jsonschema:"a component or composition"`
	Out       string `json:"out,omitzero" jsonschema:"the folder to write; build in the model's folder by default"`
	Schema    string `json:"schema,omitzero" enum:"00051,4.3.0,4.2.2"`
}

type exported struct {
	Folder    string   `json:"folder"`
	Files     []string `json:"files"`
	Elements  int      `json:"elements"`
	Externals []string `json:"externals,omitempty"` // the receiver must have these
}

func (c commands) export(ctx context.Context, call *wicket.Call, in exportParams) (*wicket.Result, error) {
	source, err := c.host.Model(ctx)
	m, err := c.whole(source, err)
	if err != nil {
		return nil, err
	}
	component, err := find[*swc.Component](m, swc.KindComponent, in.Component)
	if err != nil {
		return nil, err
	}
	if component.External {
		return nil, wicket.Errorf(wicket.Refused, "%s is external, so the model has nothing of it to export",
			component.Name)
	}
	documents, parts, err := writer.Export(m, component, in.Schema)
	if err != nil {
		return nil, wicket.Errorf(wicket.Refused, "%v", err).WithHint("correct that text")
	}
	out := &exported{Files: slices.Sorted(maps.Keys(documents.Texts))}
	addresses := map[string]bool{}
	for _, d := range parts {
		addresses[d.Head().Address()] = true
		if d.Head().Elsewhere() {
			out.Externals = append(out.Externals, d.Head().Path())
		} else {
			out.Elements++
		}
	}
	for _, f := range source.Faults() {
		if f.Severity == graph.Error && addresses[graph.ElementOf(f.Address)] {
			return nil, wicket.Errorf(wicket.Refused, "the export would hold an error: %s", f)
		}
	}
	out.Externals = few(out.Externals, 10, call)
	out.Folder, err = c.host.Write(ctx, in.Out, documents.Texts)
	return &wicket.Result{Data: out, Note: leftOut(parts)}, err
}
