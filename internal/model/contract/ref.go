package contract

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"wicket.example/wicket/internal/model/yamltree"
)

// A Ref says what a value refers to: an element of one of the kinds To, a member
// of one of the scopes In, whatever has an Address, or what a Resolver finds.
type Ref struct {
	To       []*Kind `json:"-"`
	Default  *Kind   `json:"-"`
	Explicit bool    `json:"explicit"`
	// KindFrom and NamespaceFrom are sibling fields that say where the name is sought.
	KindFrom      string `json:"kindFrom"`
	NamespaceFrom string `json:"namespaceFrom"`
	// Labels makes the value a label selector. A target has its labels at the first of these paths that it has.
	Labels []Path `json:"labels"`

	// In a scope, each "*" takes a name, and an empty first step is the element.
	In        []Path `json:"-"`
	Repeat    Path   `json:"repeat"`
	Separator string `json:"separator"`
	// Dotted is set if the reference's text may hold several names.
	Dotted bool `json:"-"`

	Address  bool   `json:"address"`
	Resolver string `json:"resolver"` // one of a built-in pack's functions

	// Pattern finds the references inside a string: the first group that takes part in each match.
	Pattern *regexp.Regexp `json:"-"`
	Acyclic bool           `json:"acyclic"`
	// Spreads is unset if impact is to list the reference only when asked about its very target.
	Spreads bool `json:"spreads"`
	// Severity is that of naming nothing: error, warning or [Harmless].
	Severity string `json:"severity"`

	when []matcher
	node *yamltree.Node
}

// Harmless is the severity of a reference that need not name anything.
const Harmless = "none"

// Partial reports whether a value may hold no reference, or other text beside one.
func (r *Ref) Partial() bool {
	return r.Pattern != nil || r.when != nil || r.KindFrom != "" || r.Resolver != ""
}

// Applies reports whether the fields beside a value let it be this reference.
func (r *Ref) Applies(n *yamltree.Node) bool {
	for _, m := range r.when {
		if !m.pattern.MatchString(n.Parent.Get(m.path...).Scalar()) {
			return false
		}
	}
	if r.KindFrom == "" {
		return true
	}
	tag := n.Parent.Get(r.KindFrom)
	isMeant := func(kind *Kind) bool { return strings.EqualFold(kind.Tag, tag.Text) }
	return tag == nil || slices.ContainsFunc(r.To, isMeant)
}

// A Span is the part of a string from the byte From up to To.
type Span struct{ From, To int }

// Spans returns where the references in a text are.
func (r *Ref) Spans(text string) []Span {
	if r.Pattern == nil {
		return []Span{{0, len(text)}}
	}
	var spans []Span
	for _, match := range r.Pattern.FindAllStringSubmatchIndex(text, -1) {
		for group := range slices.Chunk(match[2:], 2) {
			if group[0] < group[1] {
				spans = append(spans, Span{group[0], group[1]})
				break
			}
		}
	}
	return spans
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
	r := &Ref{node: n, Spreads: true, Severity: "error"}
	to := n
	p.refs[n] = r
	if n.Kind == yamltree.Map {
		p.decode(n, r, "to", "default", "in", "pattern", "when")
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
		r.Default = p.contract.Kind(name.Text)
		if !slices.Contains(r.To, r.Default) {
			p.fail(name, "the default must be one of the kinds in to")
		}
	}
	for _, scope := range texts(n.Get("in")) {
		r.In = append(r.In, strings.Split(scope, "/"))
		p.contract.HasScopes = true
	}
	r.Dotted = r.Repeat != nil || slices.ContainsFunc(r.In, func(scope Path) bool { return scope.Names() > 1 })
	r.Pattern = p.pattern(n.Get("pattern"))
	r.when = p.matchers(n.Get("when"))
	if r.Resolver != "" {
		p.contract.Resolvers = append(p.contract.Resolvers, r.Resolver)
	}
	p.contract.HasAddresses = p.contract.HasAddresses || r.Address
	p.checkRef(r, len(texts(to)) > 0)
	for _, scope := range append(slices.Clone(r.In), r.Repeat) {
		if scope != nil && scope[len(scope)-1] != "*" {
			p.fail(n, "the scope %s must end in /*", scope)
		}
	}
	return r
}

// checkRef refuses keys that do not go together.
func (p *parser) checkRef(r *Ref, hasKinds bool) {
	forms := []bool{hasKinds, r.In != nil, r.Address, r.Resolver != ""}
	given := slices.DeleteFunc(forms, func(isGiven bool) bool { return !isGiven })
	switch {
	case len(given) != 1:
		p.fail(r.node, "x-ref needs either kinds (to), a scope (in), address or resolver")
	case !hasKinds && (r.Labels != nil || r.KindFrom != "" || r.NamespaceFrom != ""):
		p.fail(r.node, "labels, kindFrom and namespaceFrom need kinds (to)")
	case r.Labels != nil && r.Pattern != nil:
		p.fail(r.node, "a selector is a map, and takes no pattern")
	case r.Pattern != nil && r.Pattern.NumSubexp() == 0:
		p.fail(r.node.Get("pattern"), "the pattern needs a group, in parentheses, around the reference")
	case !slices.Contains([]string{"error", "warning", Harmless}, r.Severity):
		p.fail(r.node.Get("severity"), "severity is error, warning or none")
	}
}

// Forms says in a few words how the reference is written.
func (r *Ref) Forms() string {
	if r.Address {
		return "kind/name/…"
	}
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
