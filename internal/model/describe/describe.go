// Package describe words a contract for an agent, within a budget of tokens.
package describe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/model/contract"
	"wicket.example/wicket/internal/model/graph"
	"wicket.example/wicket/internal/model/yamltree"
	"wicket.example/wicket/internal/search/tokens"
)

// The budgets leave room for the envelope, and for the estimate's error.
const (
	overviewBudget = 440
	kindBudget     = 800
	deepest        = 12
)

// object returns a map of the given keys and texts, less the empty ones.
func object(pairs ...string) *yamltree.Node {
	n := yamltree.NewMap()
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			n.Append(pair[0], yamltree.Text(pair[1]))
		}
	}
	return n
}

func firstSentence(text string) string {
	text, _, _ = strings.Cut(text, ". ")
	return strings.TrimSuffix(text, ".")
}

// Overview lists the kinds by layer, and says how to address and change them.
// The commands are the pack's own.
func Overview(c *contract.Contract, commands []string, detail wicket.Detail) *yamltree.Node {
	address := "kind/name/field/…, a list's member by its name; ~1 is a slash"
	if id := c.Identity; id.Namespace != nil {
		address += fmt.Sprintf("; kind/namespace:name outside the namespace %q", id.DefaultNamespace)
	}
	if group := c.Identity.Group; group != nil {
		address += fmt.Sprintf("; kind/%s:name in a %s below the model's folder", strings.ToUpper(group.Per), group.Per)
	}
	if c.Identity.Repeats {
		address += "; name@FILE is the part of an element in a further file"
	}
	overview := func(described bool) *yamltree.Node {
		out := object("pack", c.Name, "about", c.Description)
		layers := out.Append("kinds", object())
		for _, kind := range c.Kinds {
			if kind.Schema.IsOpaque() && detail != wicket.Full {
				continue
			}
			layer := cmp.Or(kind.Layer, "other")
			switch group := layers.Get(layer); {
			case described:
				if group == nil {
					group = layers.Append(layer, object())
				}
				group.Append(kind.Name, yamltree.Text(firstSentence(kind.Description)))
			case group == nil:
				layers.Append(layer, yamltree.Text(kind.Name))
			default:
				group.Text += ", " + kind.Name
			}
		}
		out.Items = append(out.Items, object(
			"address", address,
			"change", "create at kind/name, or at list/member to insert; "+
				"update sets a field or merges an object; rename rewrites references",
			"commands", strings.Join(commands, ", "),
			"next", `discover {"at":KIND} for its fields`).Items...)
		return out
	}
	out := overview(detail != wicket.Minimal)
	if detail == wicket.Full || tokens.Estimate(out.JSON()) <= overviewBudget {
		return out
	}
	return overview(false)
}

// At describes a kind, a field of one, or a layer. The path may hold the names
// of elements and members, as an address does.
func At(c *contract.Contract, path string, detail wicket.Detail) (*yamltree.Node, error) {
	steps := graph.Steps(path)
	kind := c.Kind(steps[0])
	if kind == nil {
		isNamed := func(l contract.Layer) bool { return strings.EqualFold(l.Name, steps[0]) }
		if i := slices.IndexFunc(c.Layers, isNamed); i >= 0 {
			return layer(c, c.Layers[i]), nil
		}
		a, err := graph.ParseAddress(c, steps[0]) // it may be kind:name
		if err != nil {
			return nil, err
		}
		kind = a.Kind
	}
	s, at := kind.Schema, kind.Name
	named := true // the element's name may come next
	for i, step := range steps[1:] {
		inner := s
		if s != nil && s.Fields == nil {
			inner = cmp.Or(s.Items, s.Values)
		}
		switch {
		case inner.FieldIndex(step) >= 0:
			s = inner.Entry(step)
			at = at + "/" + step
			named = false
		case inner != s:
			s = inner
		case s == nil || s.Fields == nil:
			return nil, wicket.Errorf(wicket.NotFound, "%s has no fields", at)
		case named && (i+2 < len(steps) || !strings.HasPrefix(graph.SuggestField(s, step), graph.DidYouMean)):
			named = false
		default:
			return nil, wicket.Errorf(wicket.NotFound, "%s has no field %.80q", at, step).
				WithHint("%s", graph.SuggestField(s, step))
		}
	}
	// What does not fit goes in this order: deep descriptions, then deep fields.
	w := writer{kind: kind, prose: deepest, depth: deepest}
	if detail == wicket.Minimal {
		w.prose = 0
	}
	for {
		out := w.describe(s, at)
		switch {
		case detail == wicket.Full || w.depth == 0 || tokens.Estimate(out.JSON()) <= kindBudget:
			return out, nil
		case w.prose > 1:
			w.prose = min(w.prose, 4) - 1
		case w.depth == 1 && w.prose == 1:
			w.prose = 0
		default:
			w.depth = min(w.depth, 5) - 1
		}
	}
}

func layer(c *contract.Contract, l contract.Layer) *yamltree.Node {
	out := object("layer", l.Name, "about", l.Description)
	kinds := out.Append("kinds", object())
	for _, kind := range c.Kinds {
		if kind.Layer == l.Name {
			kinds.Append(kind.Name, yamltree.Text(kind.Description))
		}
	}
	return out
}

// A writer describes a schema in the shape of its values.
type writer struct {
	kind         *contract.Kind
	prose, depth int // how deep descriptions and fields go

	shown map[string]string // where each shared schema is spelt out
	rules []string
	cut   bool
}

func (w writer) describe(s *contract.Schema, at string) *yamltree.Node {
	w.shown = map[string]string{}
	out := object("at", at)
	label := "is"
	if s != nil && s.Fields != nil {
		out = object("at", at, "about", s.Description)
		label = "fields"
	}
	if s == w.kind.Schema {
		out = object("kind", at, "about", w.kind.Description)
	}
	out.Append(label, w.value(s, strings.TrimPrefix(at, w.kind.Name), 0))
	if w.rules != nil {
		out.Append("rules", yamltree.Text(strings.Join(w.rules, "; ")))
	}
	if s == w.kind.Schema && w.kind.Example != nil {
		out.Append("example", w.kind.Example.Fresh())
	}
	legend := "* required; = default; → refers to"
	if strings.Contains(string(out.JSON()), "→<") {
		legend += "; <path> is the name of a member there"
	}
	if w.kind.Identity.Namespace != nil && !w.kind.Identity.BareReferences && s == w.kind.Schema {
		legend += "; a reference is [kind:][namespace/]name"
	}
	if w.cut || w.prose < deepest {
		legend += "; discover " + at + "/FIELD for more"
	}
	out.Append("legend", yamltree.Text(legend))
	return out
}

func (w *writer) value(s *contract.Schema, path string, depth int) *yamltree.Node {
	if s == nil {
		return yamltree.Text("any")
	}
	for _, rule := range s.Rules {
		if text := rule.ID + ": " + cmp.Or(rule.Hint, rule.Message); !slices.Contains(w.rules, text) {
			w.rules = append(w.rules, text)
		}
	}
	inner := cmp.Or(s.Items, s.Values)
	switch {
	case s.Fields != nil:
		return w.object(s, path, depth)
	case inner == nil, s.Ref != nil && s.Ref.Labels != nil:
		return w.withProse(w.scalar(s, path), s, depth)
	}
	head := "list"
	switch {
	case s.IsSet() && s.Values != nil:
		head = "set of " + w.scalar(s.Items, path) + ", or map from those to"
		return pair(w.withProse(head, s, depth), w.value(s.Values, path, depth))
	case s.IsSet():
		head = "set"
	case s.Keyed():
		head = "list by " + strings.Join(s.Key, ",")
	case s.Items == nil && s.KeyRef != nil:
		head = "map from →" + s.KeyRef.Forms()
	case s.Items == nil:
		head = "map"
	}
	if inner.Fields == nil && inner.Items == nil && inner.Values == nil {
		return w.withProse(head+" of "+w.scalar(inner, path), s, depth)
	}
	if where, again := w.shown[fmt.Sprintf("%p", s)]; again {
		return yamltree.Text("like " + where)
	}
	w.shown[fmt.Sprintf("%p", s)] = strings.TrimPrefix(path, "/")
	member := w.value(inner, path, depth)
	if member.IsScalar() {
		return w.withProse(head+" of "+member.Text, s, depth)
	}
	return pair(w.withProse(head, s, depth), member)
}

// pair returns a list of the words for a collection, and the description of its members.
func pair(head, member *yamltree.Node) *yamltree.Node {
	out := yamltree.NewList()
	out.Append("", head)
	out.Append("", member)
	return out
}

func (w *writer) object(s *contract.Schema, path string, depth int) *yamltree.Node {
	name := cmp.Or(s.Name, fmt.Sprintf("%p", s))
	if where, again := w.shown[name]; again {
		return yamltree.Text("like " + cmp.Or(where, "this"))
	}
	other := "" // what may stand in the object's place
	if s.Ref != nil || slices.ContainsFunc(s.Types, func(t string) bool { return t != "object" }) {
		other = w.scalar(s, path)
	}
	if depth >= w.depth {
		w.cut = true
		return yamltree.Text(strings.TrimPrefix(other+"|{"+strings.Join(s.FieldNames(), ",")+"}", "|"))
	}
	w.shown[name] = strings.TrimPrefix(path, "/")
	out := object("(or)", other)
	id := w.kind.Identity
	for _, field := range s.Fields {
		at := path + "/" + field.Name
		if field.Schema.IsOpaque() {
			continue
		}
		// The address gives the identity, and create fills in constants.
		if at == "/"+id.Kind.String() || at == "/"+id.Name.String() || at == "/"+id.Namespace.String() {
			continue
		}
		label := field.Name
		holdsName := strings.HasPrefix("/"+id.Name.String(), at+"/")
		if field.NeedsValue() && !holdsName {
			label += "*"
		}
		out.Append(label, w.value(field.Schema, at, depth+1))
	}
	if s.Open || s.Values != nil {
		out.Append("(other)", w.value(s.Values, path, depth+1))
	}
	return out
}

// withProse returns a text with the schema's description after it, if descriptions go so deep.
func (w *writer) withProse(text string, s *contract.Schema, depth int) *yamltree.Node {
	if s.Description != "" && depth <= w.prose {
		text += ". " + strings.TrimSuffix(s.Description, ".")
	}
	return yamltree.Text(text)
}

func (w *writer) scalar(s *contract.Schema, path string) string {
	isImplied := func(t string) bool { return t == "object" && s.Fields != nil }
	types := slices.DeleteFunc(slices.Clone(s.Types), isImplied)
	text := cmp.Or(strings.Join(types, "|"), "any")
	switch {
	case s.Ref != nil && s.Ref.Labels != nil:
		text = "labels that select →" + s.Ref.Forms()
	case s.Ref != nil && s.Ref.Pattern != nil:
		text += " with →" + s.Ref.Forms()
	case s.Ref != nil && s.Ref.Resolver == "":
		text = "→" + s.Ref.Forms()
		if where, again := w.shown[text]; !again {
			w.shown[text] = strings.TrimPrefix(path, "/")
		} else if len(text) > 2*len(where)+10 {
			text = "→as in " + where
		}
	case s.Enum != nil:
		text = strings.Join(s.Choices(), "|")
	}
	text += s.Bounds()
	for _, limit := range s.Limits {
		// A pattern is dear, and a refusal shows it.
		if limit.Key == "pattern" && s.Description == "" && s.Name == "" && s.Ref == nil {
			text += " /" + limit.Text + "/"
		}
	}
	if s.Default != nil && len(s.Enum) != 1 {
		text += " =" + cmp.Or(s.Default.Text, string(s.Default.JSON()))
	}
	if s.Immutable {
		text += " immutable"
	}
	return text
}
