package surface

import (
	"fmt"
	"slices"
	"strings"

	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/policy"
)

// A Mode is how a domain's operations are listed.
type Mode string

// The modes.
const (
	Search Mode = "search" // not at all; find_tool finds them
	Facade Mode = "facade" // as the commands of one tool
	Direct Mode = "direct" // each as a tool
)

// UnmarshalText reads a mode's name.
func (m *Mode) UnmarshalText(text []byte) error {
	*m = Mode(text)
	if !slices.Contains([]Mode{Search, Facade, Direct}, *m) {
		return fmt.Errorf("%q is not one of search, facade, direct", text)
	}
	return nil
}

// A Layout says which tools are listed.
type Layout struct {
	Expose  map[string]Mode  `json:"expose,omitzero" jsonschema:"how each domain is listed: search, facade or direct"`
	Pin     []string         `json:"pin,omitzero" jsonschema:"operations, as domain/name, to list as tools of their own"`
	Split   []string         `json:"split,omitzero" jsonschema:"built-in facades to list as NAME for reads and NAME_write"`
	Facades map[string]Group `json:"facades,omitzero" jsonschema:"facades that span servers"`

	// All, if set, is the mode of every domain.
	All Mode `json:"-"`
	// Structured gives a direct tool whose result has a known type an outputSchema, and structuredContent.
	Structured bool `json:"-"`
	// ScriptTarget, if set, lets read_tool and call_tool take scripts.
	ScriptTarget ScriptTarget `json:"-"`
}

// A Group is a facade over operations of any domains.
type Group struct {
	Description string         `json:"description,omitzero" jsonschema:"what the facade is for, in a few words"`
	Tools       []policy.Scope `json:"tools" jsonschema:"its operations, as GLOB[:EFFECT] over domain/name"`
}

func (l *Layout) mode(s *catalog.Section) Mode {
	switch {
	case s.Helper:
		return Search
	case l.All != "":
		return l.All
	case l.Expose[s.Name] != "":
		return l.Expose[s.Name]
	case s.Upstream:
		return Search
	}
	return Facade
}

// allDirect reports whether every domain is listed directly, so that there is
// nothing to search for. A facade's shortened results need read_tool too.
func (l *Layout) allDirect(sections []*catalog.Section) bool {
	domains := slices.DeleteFunc(slices.Clone(sections), func(s *catalog.Section) bool { return s.Helper })
	notDirect := func(s *catalog.Section) bool { return l.mode(s) != Direct }
	return len(domains) > 0 && len(l.Facades) == 0 && !slices.ContainsFunc(domains, notDirect)
}

// pins reports whether an operation is pinned, by a glob over domain/name or by its name alone.
func (l *Layout) pins(e *catalog.Entry) bool {
	return slices.ContainsFunc(l.Pin, func(pin string) bool { return policy.Match(pin, e.ID) || pin == e.Name })
}

// lists reports whether the list could name any of a domain's operations.
func (l *Layout) lists(s *catalog.Section) bool {
	for _, group := range l.Facades {
		if group.scopes().MayReach(s.Name) {
			return true
		}
	}
	return l.mode(s) != Search || slices.ContainsFunc(l.Pin, func(pin string) bool {
		domain, _, qualified := strings.Cut(pin, "/")
		return !qualified || policy.Match(domain, s.Name)
	})
}

func (g Group) scopes() *policy.Profile {
	return &policy.Profile{Allow: append([]policy.Scope{}, g.Tools...)}
}
