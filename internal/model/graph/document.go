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
	mentions        []uint64                                     // as mentionsOf has them
	wide            []site                                       // the values with rules that look beyond the element
	members         map[*yamltree.Node]map[string]*yamltree.Node // of long lists and maps
}

func parseDocument(c *contract.Contract, text string) *document {
	root, err := yamltree.Parse(text)
	d := &document{root: root, values: root.Size()}
	if syntax, ok := errors.AsType[*yamltree.SyntaxError](err); ok {
		if c.IsTemplate(linesAt(text, int(syntax.At.Line))) {
			return d.templateAt(syntax.At)
		}
		d.unreadable, d.values = true, syntax.Expanded
		d.faults = []Fault{{Severity: Error, Rule: "syntax", Message: syntax.Message, Hint: "repair it, or " + ignoreIt, Position: positionOf(syntax.At)}}
	}
	if name := root.Get(c.Identity.Name...); name != nil && c.IsTemplate(name.Text) && c.Mismatch(root) == nil {
		return d.templateAt(name.At)
	}
	if root == nil || !d.identify(c) {
		d.root, d.foreign = nil, root != nil || d.unreadable
		return d
	}
	d.aliased = strings.Contains(text, "*") && root.HasAlias()
	e := &Element{Kind: d.kind, document: d, File: &File{lines: []int{0}}}
	e.Value = Value{e, root, d.kind.Schema}
	for _, violation := range d.kind.Validate(root) {
		v := e.valueOf(violation.Node)
		fault, schema := v.Errorf(violation.Rule, "%s", violation.Message), v.schema
		if violation.Missing != "" {
			fault.Address, schema = fault.Address+"/"+Escape(violation.Missing), schema.Entry(violation.Missing)
		}
		if fault.Hint = violation.Hint; fault.Hint == "" {
			fault.Hint = "give " + schema.Expected()
		}
		d.faults = append(d.faults, fault)
	}
	d.violations, d.hash = len(d.faults), root.Hash()
	d.survey(e.Value)
	d.mentions = mentionsOf(c, d.references)
	for i, s := range d.references {
		spelt := s.spelling(c)
		if kinds := spelt.kinds(c, s.ref); len(kinds) == 1 && s.ref.Labels == nil {
			d.references[i].likely = kinds[0].Key(cmp.Or(spelt.namespace, d.namespace), spelt.name)
		}
		d.acyclic = d.acyclic || s.ref.Acyclic
	}
	for i := range d.faults {
		d.faults[i].Address = strings.TrimPrefix(d.faults[i].Address, e.Address())
	}
	return d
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
func (d *document) identify(c *contract.Contract) bool {
	fail := func(severity Severity, at *yamltree.Node, rule, message, hint string) bool {
		d.faults = []Fault{{Severity: severity, Rule: rule, Message: message, Hint: hint, Position: positionOf(at.At)}}
		d.unreadable = severity == Error
		return false
	}
	tag := d.root.Get(c.Identity.Kind...)
	kind, mismatch := c.Kind(tag.Scalar()), c.Mismatch(d.root)
	switch {
	case tag == nil && d.root.Get(c.External.Identity.Name...).Scalar() != "":
		kind = c.External
	case mismatch != nil && kind != nil && d.root.Get(c.Identity.Name...) != nil:
		// One that only lacks the field is an element, and its schema says so.
		if field := d.root.Get(mismatch...); field != nil {
			return fail(Warning, field, "not-an-element", fmt.Sprintf("with the %s %.80s, this %s is no part of the model", mismatch, field.JSON(), kind.Name), "correct that, or "+ignoreIt)
		}
	case mismatch != nil, tag == nil && d.root.Get("format") != nil && d.root.Get("kinds") != nil: // the latter is a pack, kept in its model
		return false
	case tag == nil:
		return fail(Warning, d.root, "not-an-element", "this document has no "+c.Identity.Kind.String()+", so it is passed over", "give it one, or "+ignoreIt)
	case kind == nil || kind == c.External:
		return fail(Error, tag, "unknown-kind", "there is no kind "+string(tag.JSON()), "use one of "+strings.Join(contract.KindNames(c.Kinds[:len(c.Kinds)-1]), ", ")+"; or "+ignoreIt)
	}
	if d.namespace, d.name = nameOf(kind, d.root); d.name == "" {
		return fail(Error, d.root, "required", "this "+kind.Name+" has no "+kind.Identity.Name.String(), "give it a name")
	}
	d.kind, d.key = kind, kind.Key(d.namespace, d.name)
	return true
}

func nameOf(kind *contract.Kind, root *yamltree.Node) (namespace, name string) {
	id := kind.Identity
	if id.Namespace != nil {
		namespace = cmp.Or(root.Get(id.Namespace...).Scalar(), id.DefaultNamespace)
	}
	return namespace, root.Get(id.Name...).Scalar()
}

// survey notes the references below v, and the faults that need no other element.
func (d *document) survey(v Value) {
	d.references = appendReferences(nil, v.node, v.schema)
	var visit func(Value)
	visit = func(v Value) {
		if v.schema == nil {
			return
		}
		if d.violations == 0 {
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
