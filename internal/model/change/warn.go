package change

import (
	"fmt"
	"slices"
	"strings"

	"wicket.example/wicket/internal/model/graph"
)

// warnOfLeftovers tells where a name that has gone may live on, in what is no reference that can be followed.
func (s *stager) warnOfLeftovers(after *graph.Model) []graph.Fault {
	var warnings []graph.Fault
	var gone []graph.Address
	for _, e := range s.draft.Edits {
		was := e.Was
		if e.Before == nil || len(gone) == MaxFaults || after.Lookup(was.Kind, was.Namespace, was.Name) != nil {
			continue
		}
		old := e.Original(s.base)
		if old == nil || old != old.Parts()[0] {
			continue
		}
		if was.Kind.OnRename != "" && !e.Removed {
			warnings = append(warnings, old.Warnf("renamed", "%s", was.Kind.OnRename))
		}
		if texts := after.Mentions(was); texts != nil {
			warning := old.Warnf("mentioned", "%s is still a word in %s", was.Name, placesOf(texts))
			warnings = append(warnings, warning.WithHint("update those that mean this %s", was.Kind.Name))
		}
		isNewKind := !slices.ContainsFunc(gone, func(other graph.Address) bool { return other.Kind == was.Kind })
		gone = append(gone, was)
		if !isNewKind {
			continue
		}
		if unseen := after.Placeholders(was.Kind); unseen != nil {
			warning := old.Warnf("placeholder", "what is filled in at %s may refer to it", placesOf(unseen))
			warnings = append(warnings, warning.WithHint("look in the files that those placeholders name"))
		}
	}
	return warnings
}

// placesOf lists the addresses of the first few values.
func placesOf(values []graph.Value) string {
	addresses := make([]string, len(values))
	for i, v := range values {
		addresses[i] = v.Address()
	}
	return someOf(addresses, 8)
}

// someOf lists the first few names, and counts the others.
func someOf(names []string, few int) string {
	list := strings.Join(names[:min(few, len(names))], ", ")
	if len(names) > few {
		list += fmt.Sprintf(" and %d more", len(names)-few)
	}
	return list
}

// warnOfDuplicates tells of each edited element that is defined a second time, where the edit does not reach.
func (s *stager) warnOfDuplicates() (warnings []graph.Fault) {
	for _, e := range s.draft.Edits {
		if was := e.Original(s.base); e.Before != nil && was.Duplicate() != nil && was.Node() == e.Before {
			other := was.Duplicate().File.Path
			warning := was.Warnf("duplicate", "it is defined again in %s, which stays as it is", other)
			warnings = append(warnings, warning.WithHint("rename or remove this one, and the address means the other"))
		}
	}
	return warnings
}
