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
