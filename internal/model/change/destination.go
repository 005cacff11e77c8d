package change

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"wicket.example/wicket/internal/model/contract"
	"wicket.example/wicket/internal/model/graph"
	"wicket.example/wicket/internal/model/yamltree"
)

// firstPlace returns the first place for a kind in the layouts that cover a file, which may be empty, or nil.
func firstPlace(c *contract.Contract, kind *contract.Kind, file string) *contract.Place {
	for _, layout := range c.Layouts {
		if place := layout.PlaceOf(kind); place != nil && !kind.Tagged && (file == "" || layout.Covers(file)) {
			return place
		}
	}
	return nil
}

// destination returns where a new element goes. For one that is held, it makes the document too if there is none.
func (s *stager) destination(a graph.Address, file string) graph.Destination {
	c := s.base.Contract
	at := graph.Destination{File: file, Place: cmp.Or(firstPlace(c, a.Kind, file), firstPlace(c, a.Kind, ""))}
	if at.Place.IsNamedByFile() {
		at.File = cmp.Or(file, inGroup(a.Kind, a.Namespace, a.Name))
	}
	if !at.Place.IsHeld() {
		return at
	}
	at.Host = s.hostFor(a, file)
	if at.Host != nil {
		at.Place = at.Host.Place.Layout.PlaceOf(a.Kind)
		at.File = s.fileOf(at.Host)
		return at
	}
	at.File = cmp.Or(file, usualFile(a.Kind, a.Namespace, a.Name))
	own := at.Place.Layout.Place
	host := graph.Address{Kind: own.Kind, Namespace: a.Namespace, Name: s.base.NameOf(at.File)}
	at.Host = s.draft.Add(host, yamltree.NewMap(), graph.Destination{Place: own, File: at.File})
	at.Host.Stamp()
	normalize(at.Host.Node(), own.Schema())
	s.chosen[at.Host] = at.File
	return at
}

// hostFor returns the document that is to hold a new element: the one in the
// file if that is given, else the first that holds most in its namespace.
func (s *stager) hostFor(a graph.Address, file string) *graph.Element {
	var best *graph.Element
	for _, e := range s.draft.Elements() {
		place := e.Place
		switch {
		case place == nil || place.IsHeld() || place.Layout.PlaceOf(a.Kind) == nil:
		case file != "" && file == s.fileOf(e):
			return e
		case file != "" || e.Namespace != a.Namespace:
		case best == nil || cmp.Or(place.Rank-best.Place.Rank, len(best.Held)-len(e.Held)) < 0:
			best = e
		}
	}
	return best
}

// inGroup returns the path of a file within a namespace that is a file or a folder.
func inGroup(kind *contract.Kind, namespace, file string) string {
	switch group := kind.Identity.Group; {
	case group == nil:
		return file
	case group.Per == contract.PerFile:
		return cmp.Or(namespace, file)
	}
	return path.Join(namespace, file)
}

// refuseHeldValues refuses a document's value that would be read as elements of their own.
func (s *stager) refuseHeldValues(e *graph.Edit) {
	if e.Removed || e.Place.IsHeld() {
		return
	}
	for _, place := range e.Place.Layout.Holds {
		// Entries that are no elements stay with the document, and may be edited there.
		now, was := e.Node().Get(place.In...), e.Before.Get(place.In...)
		changed := len(place.In) > 0 && now != nil && !yamltree.Equal(now, was)
		reshaped := changed && (was == nil || was.Kind != now.Kind || len(now.Items) == 0)
		if reshaped || graph.HeldIn(e.Node(), place) != nil {
			fault := e.Get(place.In...).Errorf("identity", "each entry here is an element of its own")
			s.blame(fault.WithHint("create it at KIND/NAME, and give its file if it has to be this one"))
			return
		}
	}
}

// refuseMisplaced refuses each new or edited element that its file would not make the one that it is meant to be.
func (s *stager) refuseMisplaced(after *graph.Model) {
	for _, e := range s.draft.Edits {
		if e.Removed || e.Place == nil && e.Identity().Group == nil {
			continue
		}
		file := s.fileOf(e.Element)
		isThere := func(part *graph.Element) bool {
			// Where documents go by their position, another may have taken the name.
			return part.File.Path == file && (!e.Place.IsNamedByFile() || part.Hash() == e.Node().Hash())
		}
		if now := after.Lookup(e.Kind, e.Namespace, e.Name); now != nil && slices.ContainsFunc(now.Parts(), isThere) {
			continue
		}
		fault := e.Errorf("identity", "after this it would no longer be read as this element")
		fault = fault.WithHint("make this change by hand")
		if e.Before == nil {
			fault = e.Errorf("bad-file", "in %s it would not be read as this element", file)
			fault = fault.WithHint("give a file in its namespace that the pack reads: %s", globsOf(e.Place))
		}
		s.blame(fault)
	}
}

func globsOf(place *contract.Place) string {
	if place == nil || place.Layout.Files == nil {
		return "any"
	}
	return strings.Join(place.Layout.Files, ", ")
}
