package model

import (
	"slices"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/model/contract"
	"wicket.example/wicket/internal/model/graph"
	"wicket.example/wicket/internal/model/yamltree"
)

const maxSteps = 12 // of a path in fields or where

// checkPaths refuses a misspelt field, which would otherwise just match nothing.
func checkPaths(root *contract.Schema, paths []string) error {
	for _, path := range paths {
		s := root
		steps := graph.Steps(path)
		if len(steps) > maxSteps {
			return wicket.Errorf(wicket.TooLarge, "the path %.80q has more than %d steps", path, maxSteps).
				WithHint("impact follows references to any depth")
		}
		for _, step := range steps {
			switch {
			case s == nil || s.Ref != nil || path == "name":
				s = nil
			case s.Items != nil && s.Items.FieldIndex(step) >= 0:
				s = s.Items.Entry(step)
			case s.Items != nil:
				s = s.Items
			case step != "*" && !s.Knows(step):
				return wicket.Errorf(wicket.NotFound, "there is no field %.200q", path).
					WithHint("%s", graph.SuggestField(s, step))
			default:
				s = s.Entry(step)
			}
		}
	}
	return nil
}

// reach returns the values at a path, each once. It goes through references, and
// through every member of a list or map at a * or where the path names none.
func reach(v graph.Value, steps []string) (found []graph.Value) {
	type visit struct {
		target graph.Value
		left   int
	}
	seen := map[visit]bool{} // or else the ways through lists of references multiply
	var walk func(graph.Value, []string)
	walk = func(v graph.Value, steps []string) {
		v, steps = v.Walk(steps)
		if len(steps) == 0 {
			found = append(found, v)
			return
		}
		if v.HoldsScalars() { // Walk took the rest for one name, and there is no such member
			steps = strings.Split(steps[0], "/")
		}
		switch target := v.Target(); {
		case target.Exists():
			if next, rest := target.Walk(steps); len(rest) < len(steps) && !seen[visit{target, len(steps)}] {
				seen[visit{target, len(steps)}] = true
				walk(next, rest)
			}
			return
		case steps[0] == "*":
			steps = steps[1:]
		case !v.IsList():
			return
		}
		for _, item := range v.Items() {
			walk(item, steps)
		}
	}
	walk(v, steps)
	return found
}

// matches reports whether some value at a path is the wanted one. A list wants
// any of its members, null wants none at all, and {"not": x} the opposite of x.
func matches(v graph.Value, path []string, wanted *yamltree.Node) bool {
	if opposite := wanted.Get("not"); opposite != nil {
		return !matches(v, path, opposite)
	}
	if wanted.Kind == yamltree.List {
		return slices.ContainsFunc(wanted.Items, func(one *yamltree.Node) bool { return matches(v, path, one) })
	}
	found := reach(v, path)
	if len(path) == 1 && path[0] == "name" && found == nil {
		return fitsPattern(label(v), wanted.Text)
	}
	if wanted.Kind == yamltree.Null {
		return !slices.ContainsFunc(found, func(v graph.Value) bool { return v.Node().Kind != yamltree.Null })
	}
	return slices.ContainsFunc(found, func(v graph.Value) bool { return holds(v, wanted) })
}

func holds(v graph.Value, wanted *yamltree.Node) bool {
	switch {
	case yamltree.Equal(v.Node(), wanted):
		return true
	case !wanted.IsScalar():
		return false
	case !v.Node().IsScalar():
		return slices.ContainsFunc(v.Items(), func(item graph.Value) bool {
			isWantedScalar := item.Node().IsScalar() && v.IsList() && holds(item, wanted)
			return isWantedScalar || fitsPattern(item.Key(), wanted.Text) && (v.IsMap() || v.Schema().Keyed())
		})
	}
	fits := func(text string) bool { return fitsPattern(text, wanted.Text) }
	if fits(v.String()) {
		return true
	}
	target := v.Target() // a reference matches however it is spelt
	return target.Exists() && (fits(label(target)) || fits(target.Address()) || target == v.Resolve(wanted.Text))
}

// fitsPattern compares in any letter case, with * for any text.
func fitsPattern(text, pattern string) bool {
	text = strings.ToLower(text)
	parts := strings.Split(strings.ToLower(pattern), "*")
	text, ok := strings.CutPrefix(text, parts[0])
	if len(parts) == 1 {
		return ok && text == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		if ok {
			_, text, ok = strings.Cut(text, part)
		}
	}
	return ok && strings.HasSuffix(text, parts[len(parts)-1])
}
