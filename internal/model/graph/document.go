package graph

import (
	"cmp"
	"errors"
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
	aliased         bool    // whether it has YAML aliases
	foreign         bool    // it holds something that is no element
	unreadable      bool    // and that something may have been meant as one
	values          int     // how many were made in parsing it
	faults          []Fault // positioned in the piece, with addresses inside the element
	references      []occurrence
	mentions        []uint64     // as mentionsOf has them
	wide            []occurrence // the values with rules that look beyond the element
	placeholders    []occurrence
	place           *contract.Place                              // nil if it says its kind
	held            []*document                                  // the elements that are cut out of its root
	joins           []string                                     // the files that share its namespace
	members         map[*yamltree.Node]map[string]*yamltree.Node // of long lists and maps
}

func parseDocument(c *contract.Contract, file, text string) *document {
	root, err := yamltree.Parse(text)
	d := &document{root: root, values: root.Size()}
	if syntax, ok := errors.AsType[*yamltree.SyntaxError](err); ok {
		switch line := int(syntax.At.Line); {
		case !c.MayDescribe(file, text):
			return &document{foreign: true}
		case c.IsTemplate(strings.Join(yamltree.Lines(text, line-1, line), "\n")):
			return d.templateAt(syntax.At)
		}
		d.unreadable, d.values = true, syntax.Expanded
		d.faults = []Fault{faultAt(syntax.At, Error, "syntax", syntax.Message, "repair it, or "+ignoreIt)}
	}
	if at := unfilledName(c, root); at != nil && c.Mismatch(root) == nil {
		return d.templateAt(at.At)
	}
	if root == nil || !d.identify(c, file) {
		d.root = nil
		d.foreign = root != nil || d.unreadable
		return d
	}
	d.aliased = strings.Contains(text, "*") && root.HasAlias()
	d.joins = joinsOf(c, file, root)
	d.split(c)
	d.examine(c)
	return d
}

// schema returns the schema of the document's element.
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
		fault := e.Errorf("pattern", "the name has not the right form")
		d.faults = append(d.faults, fault.WithHint("it must match %s", names))
	}
	d.violations = len(d.faults)
	d.hash = d.root.Hash()
	d.inspect(c, e.Value)
	d.mentions = mentionsOf(c, d.references)
	for i, o := range d.references {
		spelt := o.spelling(c)
		if kinds := spelt.kinds(c, o.ref); len(kinds) == 1 && o.ref.Labels == nil && c.Identity.Group == nil {
			d.references[i].likely = kinds[0].Key(cmp.Or(spelt.namespace, d.namespace), spelt.name)
		}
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
		fault := v.Errorf(violation.Rule, "%s", violation.Message)
		schema := v.schema
		if violation.Missing != "" {
			fault.Address = fault.Address + "/" + Escape(violation.Missing)
			schema = schema.Entry(violation.Missing)
		}
		fault.Hint = violation.Hint
		if fault.Hint == "" {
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

// inspect notes the references below v, and the faults that need no other element.
func (d *document) inspect(c *contract.Contract, v Value) {
	d.references = appendReferences(nil, v.node, v.schema)
	d.references = slices.DeleteFunc(d.references, func(o occurrence) bool { return inPlaceholder(c, o.node) })
	var visit func(Value)
	visit = func(v Value) {
		if v.schema == nil {
			return
		}
		if c.IsPlaceholder(v.node) {
			d.placeholders = append(d.placeholders, occurrence{node: v.node, schema: v.schema})
			return
		}
		if d.violations == 0 && (v.schema.Rules == nil || !holdsPlaceholder(c, v.node)) {
			d.faults = v.appendBrokenRules(d.faults, false)
			if slices.ContainsFunc(v.schema.Rules, func(r *contract.Rule) bool { return r.Wide }) {
				d.wide = append(d.wide, occurrence{node: v.node, schema: v.schema})
			}
		}
		d.checkKeys(v)
		d.indexMembers(v)
		for _, item := range v.node.Items {
			visit(v.child(item))
		}
	}
	visit(v)
}

func holdsPlaceholder(c *contract.Contract, n *yamltree.Node) bool {
	inItem := func(item *yamltree.Node) bool { return holdsPlaceholder(c, item) }
	return c.IsPlaceholder(n) || slices.ContainsFunc(n.Items, inItem)
}

// checkKeys warns of each key of a map that its schema does not declare.
func (d *document) checkKeys(v Value) {
	for _, item := range v.node.Items {
		if !v.IsMap() || v.schema.Knows(item.Key) {
			continue
		}
		fault := v.child(item).Warnf(UnknownField, "the contract has no field %s here", item.Key)
		// A schema that forbids other keys has reported it already, as an error.
		isSame := func(f Fault) bool { return f.Rule == fault.Rule && f.Address == fault.Address }
		i := slices.IndexFunc(d.faults[:d.violations], isSame)
		if i < 0 {
			i = len(d.faults)
			d.faults = append(d.faults, fault)
		}
		d.faults[i].advice = func() string { return SuggestField(v.schema, item.Key) }
	}
}

// indexMembers reports members that share a name, and keeps an index by name if there are many.
func (d *document) indexMembers(v Value) {
	const long = 12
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
			fault := v.child(item).Warnf("duplicate", "%s is listed twice", name).WithHint("remove one")
			d.faults = append(d.faults, fault)
		default:
			fault := v.child(item).Errorf("duplicate", "two members are named %s", name).
				WithHint("rename or remove one")
			d.faults = append(d.faults, fault)
		}
	}
	if len(members) >= long {
		if d.members == nil {
			d.members = map[*yamltree.Node]map[string]*yamltree.Node{}
		}
		d.members[v.node] = members
	}
}
