package permission

import (
	"slices"

	"wicket.example/wicket/internal/config/clients"
	"wicket.example/wicket/internal/config/document"
	"wicket.example/wicket/internal/gate/policy"
	"wicket.example/wicket/internal/gate/surface"
)

// A Request says what the client is to do about Wicket's tools.
type Request struct {
	Key      string // of Wicket's entry
	Launcher *clients.Launcher
	Listing  []surface.Listed
	Rules    policy.Rules
	// Direct is set if every server's tools are listed, and so the list may grow.
	Direct bool
}

// Grant changes the launcher and the files in [Set.Edited], so that the client
// prompts for those of Wicket's tools that need it and for no others.
func (s *Set) Grant(r Request) error {
	if !s.Followed() {
		return nil
	}
	return s.dialect.grant(s, r)
}

// names returns the listed tools that pass a test.
func (r Request) names(test func(surface.Listed) bool) []string {
	var names []string
	for _, listed := range r.Listing {
		if test(listed) {
			names = append(names, listed.Name)
		}
	}
	return names
}

func unprompted(listed surface.Listed) bool { return !listed.Prompted }

// Unmet returns those of Wicket's tools that the client treats more freely
// than the request asks, and those that it treats more strictly.
func (s *Set) Unmet(r Request) (freer, stricter []string) {
	if !s.Followed() {
		return nil, nil
	}
	for _, listed := range r.Listing {
		wanted := policy.Runs
		if listed.Prompted {
			wanted = policy.Prompts
		}
		switch byFreedom(s.listedStanding(r.Key, listed), wanted) {
		case 1:
			freer = append(freer, listed.Name)
		case -1:
			stricter = append(stricter, listed.Name)
		}
	}
	return freer, stricter
}

// Revoke returns one of a client's files without the permissions for Wicket's entry that it has gained since before.
func Revoke(doc, before *document.Document, key string) (*document.Document, error) {
	grants := func(doc *document.Document) []*document.Node {
		allowed := slices.Clone(doc.Root.Get("mcp", "allowed").Items())
		allowed = slices.DeleteFunc(allowed, func(n *document.Node) bool { return !n.Says(key) })
		return slices.Concat(allowed, openCodeGrants(doc, key), claudeGrants(doc, key))
	}
	gained := slices.DeleteFunc(grants(doc), func(n *document.Node) bool {
		same := func(old *document.Node) bool { return old.Key == n.Key && old.Text == n.Text }
		return slices.ContainsFunc(grants(before), same)
	})
	return doc.Remove(gained...)
}

// readAutoApprove reads the lists in Cline's and Kiro's entries.
func readAutoApprove(s *Set) error {
	for _, e := range s.entries {
		for _, n := range slices.Concat(e.Node.Get("autoApprove").Items(), e.Node.Get("alwaysAllow").Items()) {
			if n.Text != "*" || s.file.Client != clients.Cline { // which has no wildcard
				s.rules = append(s.rules, rule{node: n, server: e.Node.Key, pattern: n.Text, standing: policy.Runs})
			}
		}
	}
	return nil
}

func grantAutoApprove(_ *Set, r Request) error {
	clients.Set(r.Launcher, "autoApprove", r.names(unprompted))
	return nil
}
