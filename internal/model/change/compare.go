package change

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/model/graph"
	"wicket.example/wicket/internal/model/yamltree"
)

// Compare returns what differs between two models in meaning: not in comments,
// quoting, files, or the order of keys. An element or member whose name alone
// differs counts as renamed.
func Compare(before, after *graph.Model) []Delta {
	c := comparison{matching: guessMatching(before, after)}
	return c.run()
}

// A comparison collects the differences between two states of a model.
type comparison struct {
	*matching
	renames, deltas []Delta
	weakenings      []weakening
}

func (c *comparison) run() []Delta {
	taken := map[*graph.Element]bool{}
	for _, old := range c.before.Elements() {
		now := c.successorOfElement(old)
		taken[now] = true
		if now == nil || c.renamed[old] != nil || now.Hash() != old.Hash() {
			c.element(old, now)
		}
	}
	for _, now := range c.after.Elements() {
		if !taken[now] {
			c.created(now)
		}
	}
	return append(c.renames, c.deltas...)
}

func (c *comparison) created(e *graph.Element) {
	count := len(c.weakenings)
	c.checkAdditions(graph.Value{}, e.Value)
	weakens := len(c.weakenings) > count
	c.deltas = append(c.deltas, Delta{Op: Create, At: e.Address(), After: shown(e.Value), Weakens: weakens})
}

// element compares an element with its successor, which may be nil.
func (c *comparison) element(old, now *graph.Element) {
	deltas, weakenings := len(c.deltas), len(c.weakenings)
	if now == nil {
		c.deltas = append(c.deltas, Delta{Op: Remove, At: old.Address(), Before: shown(old.Value)})
		c.checkRemoval(old.Value, old.Address(), false)
	} else {
		c.values(old.Value, now.Value)
		c.checkChange(old.Value, now.Value, now.Address())
		c.checkAdditions(old.Value, now.Value)
	}
	if c.renamed[old] != nil {
		c.renames = append(c.renames, Delta{Op: Rename, At: old.Address(), To: now.Label()})
		id := now.Identity()
		c.forget(deltas, now.Address()+"/"+id.Name.String(), now.Address()+"/"+id.Namespace.String())
	}
	for _, w := range c.weakenings[weakenings:] {
		for i := deltas; i < len(c.deltas); i++ {
			if strings.HasPrefix(w.at+"/", c.deltas[i].At+"/") {
				c.deltas[i].Weakens = true
			}
		}
	}
}

// forget drops the deltas at some addresses, of those from the given one on.
func (c *comparison) forget(from int, addresses ...string) {
	kept := slices.DeleteFunc(c.deltas[from:], func(d Delta) bool { return slices.Contains(addresses, d.At) })
	c.deltas = c.deltas[:from+len(kept)]
}

// shown returns a value as a delta has it. Opaque content is left to the diff of the files.
func shown(v graph.Value) jsontext.Value {
	if v.Schema().IsOpaque() {
		return nil
	}
	return v.Shown().JSON()
}

func (c *comparison) values(old, now graph.Value) {
	if yamltree.Equal(old.Node(), now.Node()) {
		return
	}
	count := len(c.deltas) + len(c.renames)
	if haveNames(old, now) && !now.Schema().IsOpaque() && (now.IsMap() || c.keepsOrder(old, now)) {
		c.items(old, now)
	}
	if len(c.deltas)+len(c.renames) == count {
		c.deltas = append(c.deltas, Delta{Op: Update, At: now.Address(), Before: shown(old), After: shown(now)})
	}
}

// haveNames reports whether both are maps, or both lists with named members.
func haveNames(old, now graph.Value) bool {
	return old.IsMap() && now.IsMap() || old.IsList() && now.IsList() && now.Schema().Keyed()
}

// keepsOrder reports whether the members that two lists share are in one order.
func (c *comparison) keepsOrder(old, now graph.Value) bool {
	successors := c.successors(old, now)
	places := map[graph.Value]int{}
	for i, item := range now.Items() {
		places[item] = i
	}
	var order []int
	for _, item := range old.Items() {
		if successor := successors[item]; successor.Exists() {
			order = append(order, places[successor])
		}
	}
	return slices.IsSorted(order)
}

func (c *comparison) items(old, now graph.Value) {
	at := now.Address()
	successors := c.successors(old, now)
	origins := c.origins(old, now)
	for _, item := range old.Items() {
		if !successors[item].Exists() {
			c.deltas = append(c.deltas, Delta{Op: Remove, At: at + "/" + graph.Escape(item.Key()), Before: shown(item)})
		}
	}
	for _, item := range now.Items() {
		switch was := origins[item]; {
		case !was.Exists():
			c.deltas = append(c.deltas, Delta{Op: Create, At: item.Address(), After: shown(item)})
		case was.Key() != item.Key() && hasOwnName(item):
			c.renames = append(c.renames, Delta{Op: Rename, At: at + "/" + graph.Escape(was.Key()), To: item.Key()})
			from := len(c.deltas)
			c.values(was, item)
			if now.IsList() {
				c.forget(from, item.Address()+"/"+now.Schema().Key[0])
			}
		default:
			c.values(was, item)
		}
	}
}

// hasOwnName reports whether an item is named by a map's key, or by one field
// that is no reference. Any other new name is an update of what it is made of.
func hasOwnName(item graph.Value) bool {
	list := item.Parent()
	if list.IsMap() {
		return true
	}
	key := list.Schema().Key
	field := item.Get(key[0]).Schema()
	return item.IsMap() && len(key) == 1 && (field == nil || field.Ref == nil)
}

// A Delta is one difference in meaning between two models.
type Delta struct {
	Op     string         `json:"op"`
	At     string         `json:"at"`
	Before jsontext.Value `json:"before,omitzero"`
	After  jsontext.Value `json:"after,omitzero"`
	To     string         `json:"to,omitempty"` // of a rename
	// Weakens is set if the contract says that a change like this weakens a check.
	Weakens bool `json:"weakens,omitzero"`
}

// String returns one line, whatever the names hold, so that none can pose as another change.
func (d Delta) String() string {
	if d.Weakens {
		d.Weakens = false
		return d.String() + " (weakens a check)"
	}
	d.At, d.To = EscapeBreaks(d.At), EscapeBreaks(d.To)
	switch d.Op {
	case Create:
		return strings.TrimSuffix(fmt.Sprintf("+ %s: %s", d.At, []byte(d.After)), ": ")
	case Remove:
		return strings.TrimSuffix(fmt.Sprintf("- %s: %s", d.At, []byte(d.Before)), ": ")
	case Rename:
		return fmt.Sprintf("> %s → %s", d.At, d.To)
	}
	if d.Before == nil && d.After == nil {
		return "~ " + d.At
	}
	return fmt.Sprintf("~ %s: %s → %s", d.At, d.Before, d.After)
}

// EscapeBreaks writes line breaks as escapes. Other white space stays, since a reviewer must see a name as it is.
func EscapeBreaks(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\n", `\n`), "\r", `\r`)
}
