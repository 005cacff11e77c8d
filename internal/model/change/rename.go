package change

import (
	"slices"
	"strings"

	"wicket.example/wicket/internal/model/graph"
)

func (s *stager) rename(v graph.Value, to string) {
	switch {
	case !s.mayChange(v) || !s.knowsUsers(v):
	case v.IsElement():
		s.renameElement(v.Owner().Parts()[0], to)
	default:
		s.renameMember(v, to)
	}
}

func (s *stager) renameElement(e *graph.Element, to string) {
	to = strings.TrimPrefix(to, e.Kind.Name+"/")
	if e.Kind.Identity.Namespace != nil {
		to = strings.Replace(to, "/", ":", 1) // as a reference spells a namespace
	}
	namespace, name := graph.SplitLabel(e.Kind, to)
	if name == to {
		namespace = e.Namespace
	}
	address := e.Address()
	old := e.Name
	other := s.draft.Lookup(e.Kind, namespace, name)
	isFixed := func(part *graph.Element) bool { return part.Identity().Namespace == nil }
	switch {
	case e.Place.IsNamedByFile():
		s.refuse(address, "bad-operation", "move the file by hand", "it is named after its file")
	case namespace != e.Namespace && slices.ContainsFunc(e.Parts(), isFixed):
		s.refuse(address, "bad-operation", "remove it, and create it there", "its namespace is that of its file")
	case slices.Contains(e.Kind.Predefined, old) || slices.Contains(e.Kind.Predefined, name):
		s.refuse(address, "bad-operation", "create the new one, and update what is to use it",
			"%s is used without being named, so a rename cannot follow that", strings.Join(e.Kind.Predefined, " or "))
	case other != nil && other != e || name == "":
		s.refuse(address, "exists", "choose another name", "the name %q is not free", to)
	default:
		s.draft.RenameElement(e, namespace, name)
		s.tookEffectAt(e.Address())
		s.renames = append(s.renames, rename{address, e.Address()}, rename{old, name})
	}
}

func (s *stager) renameMember(v graph.Value, to string) {
	old := v.Key()
	parent := v.Parent()
	switch {
	case parent.IsList() && (!parent.Schema().Keyed() || len(parent.Schema().Key) > 1 || old == ""):
		s.refuse(v.Address(), "bad-operation", "update its fields", "this list's members have no single name")
		return
	case parent.Get(to).Exists():
		s.refuse(v.Address(), "exists", "choose another name", "%s has a %q already", parent.Address(), to)
		return
	}
	// References name the member in the first part, and so stand for that in each of the others.
	if parts := v.Owner().Parts(); parts[0] == v.Owner() {
		steps := graph.Steps(v.Address())[2:]
		for _, part := range parts[1:] {
			if same := part.Get(steps...); same.Exists() && !same.Parent().Get(to).Exists() {
				s.draft.RenameMember(same, to)
				part.Stamp() // if that was its name, the first part's refusal says so
			}
		}
	}
	s.draft.RenameMember(v, to)
	s.tookEffectAt(v.Address())
	s.renames = append(s.renames, rename{old, to})
}
