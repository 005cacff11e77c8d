package permission

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/config/clients"
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/policy"
)

// A Server is one of Wicket's servers.
type Server struct {
	Name string
	// Own is its entry in Wicket's config, and Entries are the client's for the same server.
	Own     *clients.Entry
	Entries []*clients.Entry
	Tools   []*catalog.Entry
	// Barred is set if the client must not reach it through Wicket.
	Barred bool
}

// unknownServer is a name that no rule has.
const unknownServer = "?"

// readHints is the definition of any tool that only reads.
const readHints = `{"annotations":{"readOnlyHint":true}}`

// Restate returns the rules under which Wicket treats the servers' tools as the client does.
// earlier is the client's present entry for Wicket, or nil, and kept are that entry's rules.
func (s *Set) Restate(servers []Server, hasBuiltins bool, earlier *clients.Entry, kept policy.Rules) policy.Rules {
	base := s.baseRules(earlier, kept)
	rules := slices.Clone(base)
	// Once a server has left the client, only Wicket's entry still says how it was treated.
	for _, rule := range kept {
		restated := slices.ContainsFunc(servers, func(server Server) bool {
			return len(server.Entries) > 0 && server.Name == rule.Scope.Domain()
		})
		if !restated && rule.Scope.Domain() != "*" {
			rules = append(rules, rule)
		}
	}
	for _, server := range servers {
		if len(server.Entries) > 0 || !kept.Names(server.Name) {
			rules = s.restateServer(rules, server)
		}
	}
	// If nothing is left to prompt for, call_tool can run unasked, and Wicket asks about what is added later.
	rest := rules[len(base):]
	unruled := slices.ContainsFunc(servers, func(server Server) bool { return !rest.Settles(server.Name) })
	needsNoPrompt := len(servers) > 0 && !unruled && !hasBuiltins && !rest.Has(policy.Prompts)
	if base[0].Standing == policy.Prompts && needsNoPrompt {
		rules[0].Standing = policy.Asks
	}
	if !s.Followed() {
		return rest
	}
	return rules
}

// baseRules say how the client would treat a server that it has never had.
func (s *Set) baseRules(earlier *clients.Entry, kept policy.Rules) policy.Rules {
	everything := policy.Rule{Scope: policy.Everything(), Standing: policy.Runs}
	// The user may have allowed all that is behind Wicket, in the client or in the rules.
	allowedInClient := earlier != nil && len(kept) == 0 &&
		s.standing(tool{server: earlier.Node.Key, name: "call_tool"}) == policy.Runs
	allowedInRules := slices.Contains(kept, everything) && s.file.Client != clients.OpenCode // where it is the default
	if allowedInClient || allowedInRules {
		return policy.Rules{everything}
	}
	everything.Standing = s.standing(tool{server: unknownServer, name: "*"})
	reads := policy.Rule{
		Scope:    everything.Scope.UpTo(wicket.Read),
		Standing: s.standing(tool{unknownServer, "*", jsontext.Value(readHints)}),
	}
	if reads.Standing == everything.Standing {
		return policy.Rules{everything}
	}
	return policy.Rules{everything, reads}
}

// restateServer adds a rule wherever those so far differ from the client's.
func (s *Set) restateServer(rules policy.Rules, server Server) policy.Rules {
	if server.Barred {
		return append(rules, policy.Rule{Scope: policy.ToolScope(server.Name, "*"), Standing: policy.Denied})
	}
	before := slices.Clone(rules)
	correct := func(name string, effect wicket.Effect, definition jsontext.Value, onlyStricter bool) {
		id := server.Name + "/" + name
		has := rules.Of(id, effect)
		wants := s.serverStanding(server, name, definition, before.Of(id, effect))
		if wants == has || onlyStricter && freedom(wants) > freedom(has) {
			return
		}
		scope := policy.ToolScope(server.Name, name)
		if effect == wicket.Read && (freedom(wants) > freedom(has) || strings.Contains(name, "*")) {
			scope = scope.UpTo(wicket.Read)
		}
		rules = append(rules, policy.Rule{Scope: scope, Standing: wants})
	}
	// The names and globs in the client's rules stand for the tools that the server may come to have.
	for _, name := range s.mentioned(server) {
		known := slices.ContainsFunc(server.Tools, func(e *catalog.Entry) bool { return e.Name == name })
		if !known {
			correct(name, wicket.Destructive, nil, false)
			correct(name, wicket.Read, jsontext.Value(readHints), false)
		}
	}
	// Scopes ignore letter case, so a rule for one tool may free another. The second round takes that back.
	for _, onlyStricter := range []bool{false, true} {
		for _, e := range server.Tools {
			if !e.Withheld {
				correct(e.Name, e.Effect, e.Definition, onlyStricter)
			}
		}
	}
	return rules
}

// serverStanding says how the client treats a tool of one of Wicket's servers. For a
// server that the client does not have, a rule on its name can only make usual stricter.
func (s *Set) serverStanding(
	server Server, name string, definition jsontext.Value, usual policy.Standing,
) policy.Standing {
	if len(server.Entries) == 0 {
		named := s.standing(tool{server.Name, name, definition})
		if s.hasEntry(server.Name) { // which is another server
			named = s.standing(tool{unknownServer, name, definition})
		}
		if named == s.standing(tool{unknownServer, "*", definition}) {
			return usual
		}
		return slices.MinFunc([]policy.Standing{usual, named}, byFreedom)
	}
	standings := []policy.Standing{policy.Denied}
	for _, e := range server.Entries {
		// What Wicket's own entry leaves out needs no rule.
		if !e.Disabled && (offers(e, name) || !offers(server.Own, name)) {
			standings = append(standings, s.standing(tool{e.Node.Key, name, definition}))
		}
	}
	return slices.MaxFunc(standings, byFreedom)
}

func (s *Set) hasEntry(key string) bool {
	return slices.ContainsFunc(s.entries, func(e *clients.Entry) bool { return e.Node.Key == key })
}

// offers reports whether an entry's lists of tools let one through.
func offers(e *clients.Entry, name string) bool {
	names := func(listed string) bool { return policy.Match(clients.ToolName(listed), name) }
	included := e.IncludeTools == nil || slices.ContainsFunc(e.IncludeTools, names)
	return included && !slices.ContainsFunc(e.ExcludeTools, names)
}

// mentioned returns the names and globs that the client's rules have for a server's tools, the widest first.
func (s *Set) mentioned(server Server) []string {
	var names []string
	keys := []string{server.Name}
	for _, e := range server.Entries {
		keys = append(keys, e.Node.Key)
		for _, listed := range slices.Concat(e.IncludeTools, e.ExcludeTools) {
			names = append(names, clients.ToolName(listed))
		}
	}
	for _, r := range s.rules {
		for _, key := range keys {
			if name := s.toolPart(r, key); name != "" && !r.conditional {
				names = append(names, name)
			}
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return len(a) - len(b) })
	return append([]string{"*"}, names...)
}

// toolPart returns what a rule's pattern says of a server's tools, or "".
func (s *Set) toolPart(r rule, server string) string {
	if r.server != "" && r.server != server {
		return ""
	}
	if r.bareName != "" {
		return r.bareName
	}
	if name, ok := strings.CutPrefix(r.pattern, s.dialect.fullName(server, "")); ok {
		return name
	}
	// A wildcard may stand for the server, as in *_delete_*.
	_, name, wild := strings.Cut(r.pattern, "*")
	name = strings.TrimLeft(name, "_")
	if wild && s.covers(r, tool{server: server, name: name}) {
		return "*" + name
	}
	return ""
}
