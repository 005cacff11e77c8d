package graph

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"wicket.example/wicket/internal/model/contract"
	"wicket.example/wicket/internal/model/yamltree"
)

// A document is what can be known of a piece of a file by itself.
type document struct {
	root            *yamltree.Node // nil unless it is an element
	kind            *contract.Kind // nil unless it is an element
	namespace, name string
	key, hash       uint64
	violations      int     // of the schema; they are the first faults
	acyclic         bool    // whether any of its references is
	aliased         bool    // whether it has YAML aliases
	foreign         bool    // it holds something that is no element
	unreadable      bool    // and that something may have been meant as one
	values          int     // how many were made in parsing it
	faults          []Fault // positioned in the piece, with addresses inside the element
	references      []site
	mentions        []uint64 // as mentionsOf has them
	wide            []site   // the values with rules that look beyond the element
	placeholders    []site
	place           *contract.Place                              // nil if it says its kind
	held            []*document                                  // the elements that stand inside it, and are cut out of its root
	joins           []string                                     // the files that share its namespace
	members         map[*yamltree.Node]map[string]*yamltree.Node // of long lists and maps
}

func parseDocument(c *contract.Contract, file, text string) *document {
	root, err := yamltree.Parse(text)
	d := &document{root: root, values: root.Size()}
	if syntax, ok := errors.AsType[*yamltree.SyntaxError](err); ok {
		switch {
		case !c.MayDescribe(file, text):
			return &document{foreign: true}
		case c.IsTemplate(linesAt(text, int(syntax.At.Line))):
			return d.templateAt(syntax.At)
		}
		d.unreadable, d.values = true, syntax.Expanded
		d.faults = []Fault{{Severity: Error, Rule: "syntax", Message: syntax.Message, Hint: "repair it, or " + ignoreIt, Position: positionOf(syntax.At)}}
	}
	if at := unfilledName(c, root); at != nil && c.Mismatch(root) == nil {
		return d.templateAt(at.At)
	}
	if root == nil || !d.identify(c, file) {
		d.root, d.foreign = nil, root != nil || d.unreadable
		return d
	}
	d.aliased = strings.Contains(text, "*") && root.HasAlias()
	d.joins = joinsOf(c, file, root)
	d.split(c)
	d.examine(c)
	return d
}

// unfilledName returns the value, if any, that keeps a document from having a name until some other tool fills it in.
func unfilledName(c *contract.Contract, root *yamltree.Node) *yamltree.Node {
	if !c.HasTags {
		return nil
	}
	n := root
	for _, step := range c.Identity.Name {
		if n = n.Get(step); n == nil || c.IsPlaceholder(n) {
			return n
		}
	}
	if c.IsTemplate(n.Text) {
		return n
	}
	return nil
}

// schema returns that of the document's element.
func (d *document) schema() *contract.Schema {
	if d.place != nil {
		return d.place.Schema()
	}
	return d.kind.Schema
}

// examine finds the references of an element, and the faults that need no other.
func (d *document) examine(c *contract.Contract) {
	e := &Element{Kind: d.kind, document: d, File: &File{lines: []int{0}}}
	e.Value = Value{e, d.root, d.schema()}
	if e.schema != nil {
		d.checkShape(c, e)
	}
	if names := d.kind.Names; names != nil && d.name != "" && !names.MatchString(d.name) {
		d.faults = append(d.faults, e.Errorf("pattern", "the name has not the right form").WithHint("it must match %s", names))
	}
	d.violations, d.hash = len(d.faults), d.root.Hash()
	d.survey(c, e.Value)
	d.mentions = mentionsOf(c, d.references)
	for i, s := range d.references {
		spelt := s.spelling(c)
		if kinds := spelt.kinds(c, s.ref); len(kinds) == 1 && s.ref.Labels == nil && c.Identity.Group == nil {
			d.references[i].likely = kinds[0].Key(cmp.Or(spelt.namespace, d.namespace), spelt.name)
		}
		d.acyclic = d.acyclic || s.ref.Acyclic
	}
	for i := range d.faults {
		d.faults[i].Address = strings.TrimPrefix(d.faults[i].Address, e.Address())
	}
}

func (d *document) checkShape(c *contract.Contract, e *Element) {
	for _, violation := range d.kind.Validate(d.root) {
		if inPlaceholder(c, violation.Node) {
			continue
		}
		v := e.valueOf(violation.Node)
		fault, schema := v.Errorf(violation.Rule, "%s", violation.Message), v.schema
		if violation.Missing != "" {
			fault.Address, schema = fault.Address+"/"+Escape(violation.Missing), schema.Entry(violation.Missing)
		}
		if fault.Hint = violation.Hint; fault.Hint == "" {
			fault.Hint = "give " + schema.Expected()
		}
		if around := v.Parent().schema; fault.Rule == UnknownField && around != nil {
			fault.advice = func() string { return SuggestField(around, violation.Node.Key) }
		}
		d.faults = append(d.faults, fault)
	}
}

// inPlaceholder reports whether a value is a placeholder, or the one entry of one.
func inPlaceholder(c *contract.Contract, n *yamltree.Node) bool {
	return c.IsPlaceholder(n) || n.Parent != nil && c.IsPlaceholder(n.Parent)
}

const ignoreIt = "list the file in " + contract.IgnoreFile + " if it is no part of the model"

// templateAt returns the document as one that some other tool fills in.
func (d *document) templateAt(at yamltree.Position) *document {
	fault := Fault{Severity: Warning, Rule: "not-an-element", Message: "this is a template, and is passed over", Hint: ignoreIt, Position: positionOf(at)}
	return &document{foreign: true, values: d.values, faults: []Fault{fault}}
}

// linesAt returns a line of text, counted from 1, with the one before it.
func linesAt(text string, line int) string {
	lines := strings.SplitN(text, "\n", line+1)
	return strings.Join(lines[min(max(line-2, 0), len(lines)):min(line, len(lines))], "\n")
}

// identify sets the document's kind, namespace and name, if it is an element.
func (d *document) identify(c *contract.Contract, file string) bool {
	fail := func(severity Severity, at *yamltree.Node, rule, message, hint string) bool {
		d.faults = []Fault{{Severity: severity, Rule: rule, Message: message, Hint: hint, Position: positionOf(at.At)}}
		d.unreadable = severity == Error
		return false
	}
	tag := d.root.Get(c.Identity.Kind...)
	kind, mismatch := c.Kind(tag.Scalar()), c.Mismatch(d.root)
	if kind != nil && !kind.Tagged {
		kind = nil
	}
	layout := c.LayoutOf(file, d.root)
	switch {
	case tag == nil && d.root.Get(c.External.Identity.Name...).Scalar() != "":
		kind = c.External
	case layout != nil && (kind == nil || mismatch != nil):
		d.place, kind = layout.Place, layout.Place.Kind
	case !c.HasTags:
		return false
	case mismatch != nil && kind != nil && d.root.Get(c.Identity.Name...) != nil:
		// One that only lacks the field is an element, and its schema says so.
		if field := d.root.Get(mismatch...); field != nil {
			return fail(Warning, field, "not-an-element", fmt.Sprintf("with the %s %.80s, this %s is no part of the model", mismatch, field.JSON(), kind.Name), "correct that, or "+ignoreIt)
		}
	case mismatch != nil, tag == nil && d.root.Get("format") != nil && d.root.Get("kinds") != nil: // the latter is a pack, kept in its model
		return false
	case tag == nil:
		return fail(Warning, d.root, "not-an-element", "this document has no "+c.Identity.Kind.String()+", so it is passed over", "give it one, or "+ignoreIt)
	case kind == nil:
		return fail(Error, tag, "unknown-kind", "there is no kind "+string(tag.JSON()), "use one of "+strings.Join(contract.KindNames(c.Kinds[:len(c.Kinds)-1]), ", ")+"; or "+ignoreIt)
	}
	id := identityAt(kind, d.place)
	if d.namespace, d.name = nameOf(id, d.root); d.name == "" && !d.place.IsNamedByFile() {
		return fail(Error, d.root, "required", "this "+kind.Name+" has no "+id.Name.String(), "give it a name")
	}
	d.kind, d.key = kind, kind.Key(d.namespace, d.name)
	return true
}

// identityAt returns how an element of a kind is named at a place, which may be nil.
func identityAt(kind *contract.Kind, place *contract.Place) *contract.Identity {
	if place != nil {
		return place.Identity
	}
	return kind.Identity
}

// nameOf returns what an element's tree says of its identity. That of a whole document has no key.
func nameOf(id *contract.Identity, root *yamltree.Node) (namespace, name string) {
	if id.Namespaced {
		namespace = id.DefaultNamespace
	}
	if id.Namespace != nil {
		namespace = cmp.Or(root.Get(id.Namespace...).Scalar(), namespace)
	}
	if id.Name == nil {
		return namespace, root.Key
	}
	return namespace, root.Get(id.Name...).Scalar()
}

// survey notes the references below v, and the faults that need no other element.
func (d *document) survey(c *contract.Contract, v Value) {
	d.references = slices.DeleteFunc(appendReferences(nil, v.node, v.schema), func(s site) bool { return inPlaceholder(c, s.node) })
	var visit func(Value)
	visit = func(v Value) {
		if v.schema == nil {
			return
		}
		if c.IsPlaceholder(v.node) {
			d.placeholders = append(d.placeholders, site{node: v.node, schema: v.schema})
			return
		}
		if d.violations == 0 && (v.schema.Rules == nil || !holdsPlaceholder(c, v.node)) {
			d.faults = v.appendBrokenRules(d.faults, false)
			if slices.ContainsFunc(v.schema.Rules, func(r *contract.Rule) bool { return r.Wide }) {
				d.wide = append(d.wide, site{node: v.node, schema: v.schema})
			}
		}
		d.checkNames(v)
		for _, item := range v.node.Items {
			visit(v.child(item))
		}
	}
	visit(v)
}

func holdsPlaceholder(c *contract.Contract, n *yamltree.Node) bool {
	return c.IsPlaceholder(n) || slices.ContainsFunc(n.Items, func(item *yamltree.Node) bool { return holdsPlaceholder(c, item) })
}

func (d *document) checkNames(v Value) {
	const long = 12
	if v.IsMap() {
		for _, item := range v.node.Items {
			if v.schema.Knows(item.Key) {
				continue
			}
			fault := v.child(item).Warnf(UnknownField, "the contract has no field %s here", item.Key)
			// A schema that forbids other keys has reported it already, as an error.
			i := slices.IndexFunc(d.faults[:d.violations], func(f Fault) bool { return f.Rule == fault.Rule && f.Address == fault.Address })
			if i < 0 {
				i, d.faults = len(d.faults), append(d.faults, fault)
			}
			d.faults[i].advice = func() string { return SuggestField(v.schema, item.Key) }
		}
	}
	if n := len(v.node.Items); n < 2 || v.IsMap() && n < long || v.IsList() && !v.schema.Keyed() {
		return
	}
	members := map[string]*yamltree.Node{}
	for _, item := range v.node.Items {
		switch name := v.child(item).Key(); {
		case members[name] == nil:
			members[name] = item
		case name == "" && v.schema.Repeats:
		case v.schema.IsSet() || v.schema.Repeats:
			d.faults = append(d.faults, v.child(item).Warnf("duplicate", "%s is listed twice", name).WithHint("remove one"))
		default:
			d.faults = append(d.faults, v.child(item).Errorf("duplicate", "two members are named %s", name).WithHint("rename or remove one"))
		}
	}
	if len(members) >= long {
		if d.members == nil {
			d.members = map[*yamltree.Node]map[string]*yamltree.Node{}
		}
		d.members[v.node] = members
	}
}
