package contract

import (
	"cmp"
	"slices"
	"strings"

	"wicket.example/wicket/internal/model/yamltree"
)

// A Ref says what a string refers to: an element of one of the kinds To, or a
// member of one of the scopes In.
type Ref struct {
	To       []*Kind `json:"-"`
	Default  *Kind   `json:"-"`
	Explicit bool    `json:"explicit"`
	Acyclic  bool    `json:"acyclic"`

	// In a scope, each "*" takes a name, and an empty first step is the element.
	In        []Path `json:"-"`
	Repeat    Path   `json:"repeat"`
	Separator string `json:"separator"`
	// Dotted is set if the reference's text may hold several names.
	Dotted bool `json:"-"`

	node *yamltree.Node
}

// Names counts the names that a scope takes.
func (p Path) Names() (count int) {
	for _, step := range p {
		if step == "*" {
			count++
		}
	}
	return count
}

func (p *parser) ref(n *yamltree.Node) *Ref {
	if r := p.refs[n]; r != nil {
		return r
	}
	r, to := &Ref{node: n}, n
	p.refs[n] = r
	if n.Kind == yamltree.Map {
		p.decode(n, r, "to", "default", "in")
		to = n.Get("to")
	}
	r.Separator = cmp.Or(r.Separator, ".")
	for _, name := range texts(to) {
		kind := p.contract.Kind(name)
		if kind == nil {
			p.fail(to, "x-ref names %q, which is not one of the kinds", name)
			continue
		}
		r.To = append(r.To, kind)
	}
	if name := n.Get("default"); name != nil {
		if r.Default = p.contract.Kind(name.Text); !slices.Contains(r.To, r.Default) {
			p.fail(name, "the default must be one of the kinds in to")
		}
	}
	for _, scope := range texts(n.Get("in")) {
		r.In = append(r.In, strings.Split(scope, "/"))
		p.contract.HasScopes = true
	}
	r.Dotted = r.Repeat != nil || slices.ContainsFunc(r.In, func(scope Path) bool { return scope.Names() > 1 })
	if (len(texts(to)) == 0) == (r.In == nil) {
		p.fail(n, "x-ref needs either kinds (to) or a scope (in)")
	}
	for _, scope := range append(slices.Clone(r.In), r.Repeat) {
		if scope != nil && scope[len(scope)-1] != "*" {
			p.fail(n, "the scope %s must end in /*", scope)
		}
	}
	return r
}

// Forms says in a few words how the reference is written.
func (r *Ref) Forms() string {
	var forms []string
	for _, kind := range r.To {
		if r.Explicit || r.Default != nil && kind != r.Default {
			forms = append(forms, kind.Name+":NAME")
		} else {
			forms = append(forms, kind.Name)
		}
	}
	for _, scope := range r.In {
		var parts []string
		for part := range strings.SplitSeq(strings.TrimSuffix(scope.String(), "/*"), "/*/") {
			parts = append(parts, "<"+strings.TrimPrefix(part, "/")+">")
		}
		form := strings.Join(parts, r.Separator)
		if r.Repeat != nil {
			form += "[" + r.Separator + "<" + strings.TrimSuffix(r.Repeat.String(), "/*") + ">…]"
		}
		forms = append(forms, form)
	}
	return strings.Join(forms, "|")
}
