package graph

import (
	"fmt"
	"slices"

	"wicket.example/wicket/internal/model/contract"
	"wicket.example/wicket/internal/model/yamltree"
)

// A requirement is one condition of a label selector.
type requirement struct {
	key     string
	values  []string // nil if any value will do
	negated bool
}

// selectorOf reads a map of labels, or one with matchLabels and matchExpressions
// as Kubernetes writes them. It returns nil if that asks for nothing.
func selectorOf(n *yamltree.Node) []requirement {
	if n.Kind != yamltree.Map {
		return nil
	}
	labels, expressions := n.Get("matchLabels"), n.Get("matchExpressions")
	if labels == nil && expressions == nil {
		labels = n
	}
	var all []requirement
	for _, label := range labels.Children() {
		all = append(all, requirement{key: label.Key, values: []string{label.Text}})
	}
	for _, expression := range expressions.Children() {
		operator := expression.Get("operator").Scalar()
		r := requirement{key: expression.Get("key").Scalar()}
		r.negated = operator == "NotIn" || operator == "DoesNotExist"
		for _, value := range expression.Get("values").Children() {
			r.values = append(r.values, value.Text)
		}
		all = append(all, r)
	}
	return all
}

func (r requirement) isMetBy(labels Value) bool {
	label := labels.node.Get(r.key)
	has := label != nil && (r.values == nil || slices.Contains(r.values, label.Text))
	return has != r.negated
}

// A label is a key and its value within a namespace. With no key it stands for all.
type label struct{ namespace, key, value string }

// labelled returns the maps of labels that a selector may match, by each label in them.
func (m *Model) labelled(ref *contract.Ref) map[label][]Value {
	m.labelsMu.Lock()
	defer m.labelsMu.Unlock()
	if index := m.labels[ref]; index != nil {
		return index
	}
	index := map[label][]Value{}
	for _, e := range m.elements {
		if !slices.Contains(ref.To, e.Kind) {
			continue
		}
		at := slices.IndexFunc(ref.Labels, func(path contract.Path) bool { return e.Get(path...).IsMap() })
		if at < 0 {
			continue
		}
		labels := e.Get(ref.Labels[at]...)
		all := label{namespace: e.Namespace}
		index[all] = append(index[all], labels)
		for _, item := range labels.node.Items {
			one := label{e.Namespace, item.Key, item.Text}
			index[one] = append(index[one], labels)
		}
	}
	m.labels[ref] = index
	return index
}

// resolveSelector appends the labels of each element in the namespace that a selector matches.
func (e *Element) resolveSelector(targets []Value, o occurrence) ([]Value, *miss) {
	selector := selectorOf(o.node)
	index := e.model.labelled(o.ref)
	candidates := index[label{namespace: e.Namespace}]
	for _, r := range selector {
		if len(r.values) != 1 || r.negated {
			continue
		}
		if fewer := index[label{e.Namespace, r.key, r.values[0]}]; len(fewer) < len(candidates) {
			candidates = fewer
		}
	}
	for _, labels := range candidates {
		if !slices.ContainsFunc(selector, func(r requirement) bool { return !r.isMetBy(labels) }) {
			targets = append(targets, labels)
		}
	}
	if len(targets) > 0 {
		return targets, nil
	}
	message := fmt.Sprintf("nothing has the labels %.200s", o.node.JSON())
	return targets, &miss{BrokenReference, message, func() string {
		return "correct the selector, or give those labels to a " + orList(o.ref.To) + " in its namespace"
	}}
}
