package autosar

import (
	"cmp"
	"context"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/model/graph"
	"wicket.example/wicket/internal/model/packs/autosar/compat"
	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

type compatibilityParams struct {
	From      string `json:"from,omitzero" alias:"provider" jsonschema:"the provider: Component.port, or an interface"`
	To        string `json:"to,omitzero" alias:"requirer" jsonschema:"the requirer, likewise"`
	Component string `json:"component,omitzero" jsonschema:"the new version of a component or composition"`
	Against   string `json:"against,omitzero" jsonschema:"the git revision or folder that has the old version; HEAD by default"`
	Replaces  string `json:"replaces,omitzero" jsonschema:"the old version's name, if it differs; it is then in this model by default"`
}

// A verdict is "compatible", "incompatible", or "unknown" where an external hides the answer.
type verdict struct {
	Verdict string   `json:"verdict"`
	Reasons []reason `json:"reasons,omitempty"`
	Notes   []string `json:"notes,omitempty"`
}

type reason struct {
	Reason string   `json:"reason"`
	Breaks []string `json:"breaks,omitempty"`
}

func (v *verdict) add(r compat.Reason, users []string) {
	v.Reasons = append(v.Reasons, reason{r.Text, users})
	if !r.Unsure {
		v.Verdict = "incompatible"
	} else if v.Verdict == "compatible" {
		v.Verdict = "unknown"
	}
}

func (c commands) compatibility(ctx context.Context, call *wicket.Call, in compatibilityParams) (*verdict, error) {
	pair := in.From != "" && in.To != "" && in.Component+in.Against+in.Replaces == ""
	if !pair && (in.Component == "" || in.From+in.To != "") {
		return nil, wicket.Errorf(wicket.Invalid, "give either from and to, or component")
	}
	m, err := c.whole(c.host.Model(ctx))
	if err != nil {
		return nil, err
	}
	if pair {
		return fit(m, in.From, in.To)
	}
	old, next := compat.Version{Model: m}, compat.Version{Model: m}
	if next.Component, err = find[*swc.Component](m, swc.KindComponent, in.Component); err != nil {
		return nil, err
	}
	if in.Against != "" || in.Replaces == "" {
		if old.Model, err = c.whole(c.host.Other(ctx, call, cmp.Or(in.Against, "HEAD"))); err != nil {
			return nil, err
		}
	}
	oldName := cmp.Or(in.Replaces, next.Component.Name)
	if old.Component, err = find[*swc.Component](old.Model, swc.KindComponent, oldName); err != nil {
		return nil, err
	}
	changes, notes := compat.Versions(old, next)
	v := &verdict{Verdict: "compatible", Notes: notes}
	for _, change := range changes {
		v.add(change.Reason, few(change.Users, 5, call))
	}
	return v, nil
}

func fit(m *swc.Model, from, to string) (*verdict, error) {
	v := &verdict{Verdict: "compatible"}
	var ends [2]*swc.Interface
	var sides [2]compat.Version
	for i, name := range []string{from, to} {
		component, port, iface, err := endpoint(m, name)
		if err != nil {
			return nil, err
		}
		ends[i] = iface
		sides[i] = compat.Version{Model: m, Component: component}
		if port != nil && !port.Has(i == 0) {
			v.add(compat.Reason{Text: name + " does not " + [2]string{"provide", "require"}[i]}, nil)
		}
	}
	for _, r := range compat.New(sides[0], sides[1]).Interfaces(ends[0], ends[1]) {
		v.add(r, nil)
	}
	return v, nil
}

// endpoint reads an interface or Component.port, or the address of either.
func endpoint(m *swc.Model, name string) (*swc.Component, *swc.Port, *swc.Interface, error) {
	owner, member, isPort := strings.Cut(strings.Replace(name, "/ports/", ".", 1), ".")
	if !isPort {
		i, err := find[*swc.Interface](m, swc.KindInterface, name)
		return nil, nil, i, err
	}
	component, err := find[*swc.Component](m, swc.KindComponent, owner)
	if err != nil {
		return nil, nil, nil, err
	}
	port := swc.Find(component.Ports, member)
	if i := m.InterfaceOf(port); i != nil {
		return component, port, i, nil
	}
	var names []string
	for _, p := range component.Ports {
		names = append(names, p.Name)
	}
	missing := wicket.Errorf(wicket.NotFound, "%s has no port %.200q with an interface", component.Name, member)
	return nil, nil, nil, missing.WithHint("%s", graph.Suggest(member, names))
}
