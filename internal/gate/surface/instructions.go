package surface

import (
	"context"
	"slices"
	"strings"

	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/gate/signature"
)

// Instructions say what is behind the list and how to reach it, since a client that searches
// tools may show a model nothing else. They add the instructions of the domains that are
// listed directly. The others' reach the model through find_tool and help.
func (s *Surface) Instructions(ctx context.Context, session dispatch.Session) string {
	v := s.view(session)
	var parts []string
	if searched := v.sectionsIn(Search); len(searched) > 0 {
		parts = append(parts, "The tools of "+signature.Enumerate(sectionNames(searched))+
			" are here, unlisted. Search find_tool before you decide that no tool fits a task.")
	}
	if facades := v.sectionsIn(Facade); len(facades) > 0 {
		names := signature.Enumerate(sectionNames(facades))
		parts = append(parts, "Listed as tools that take cmd and params: "+names+".")
	}
	if len(v.sectionsIn(Direct)) == 0 {
		return strings.Join(parts, " ")
	}
	direct := s.loadedView(ctx, session).sectionsIn(Direct)
	parts = append(parts, "The tools of "+signature.Enumerate(sectionNames(direct))+" are listed here.")
	text := strings.Join(parts, " ")
	for _, section := range direct {
		if section.Instructions != "" {
			text += "\n\n" + section.Name + ": " + section.Instructions
		}
	}
	return text
}

// sectionsIn returns the caller's domains that are in a mode, without those that only serve other tools.
func (v *view) sectionsIn(mode Mode) []*catalog.Section {
	return slices.DeleteFunc(slices.Clone(v.sections), func(s *catalog.Section) bool {
		return s.Helper || v.layout.mode(s) != mode
	})
}
