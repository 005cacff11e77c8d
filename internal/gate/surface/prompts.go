package surface

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/gate/policy"
	"wicket.example/wicket/internal/mcp/rawjson"
)

// A client grants permission by the name of a tool, and one of Wicket's tools
// stands for many. This file keeps the operations that the client must ask its
// user about out of the tools that it runs unasked.

// prompting says how many operations the client asks about.
type prompting int

const (
	promptsForNone prompting = iota // or there are no rules that say
	promptsForSome
	promptsForAll
)

func promptingOf(profile *policy.Profile) prompting {
	rules := profile.Rules()
	switch {
	case !rules.Has(policy.Prompts, policy.ByHints):
		return promptsForNone
	case spares(profile, rules):
		return promptsForSome
	}
	return promptsForAll
}

// spares reports whether the rules, or an approval that Wicket asks for itself,
// can spare an operation the client's prompt.
func spares(profile *policy.Profile, rules policy.Rules) bool {
	return rules.Has(policy.Runs, policy.ByHints, policy.Asks) || len(profile.Ask) > 0
}

// listsWriteTool reports whether some changes run unasked while others do not.
func (v *view) listsWriteTool() bool {
	profile := v.access.Profile
	return v.prompting == promptsForSome && spares(profile, profile.Rules().ForChanges())
}

// sparesByHintsAlone reports whether every change that runs unprompted is [Harmless].
func (v *view) sparesByHintsAlone() bool {
	profile := v.access.Profile
	return !profile.Rules().ForChanges().Has(policy.Runs, policy.Asks) && len(profile.Ask) == 0
}

// standsAlone reports whether an operation runs only as a tool of its own.
func (v *view) standsAlone(e *catalog.Entry) bool {
	return !e.Granted && v.access.Profile.Rules().Of(e.ID, e.Effect) == policy.Pinned
}

// prompted reports whether the client must ask its user before an operation runs.
func (v *view) prompted(e *catalog.Entry) bool {
	profile := v.access.Profile
	if profile.Rules() == nil || e.Granted || profile.Decide(e.ID, e.Effect) == policy.Ask {
		return false
	}
	if e.Foreign && profile.Rules().Of(e.ID, e.Effect) == policy.ByHints {
		return !Harmless(e.Definition)
	}
	return profile.Rules().Prompts(e.ID, e.Effect)
}

const harmlessHints = `{"readOnlyHint":false,"destructiveHint":false,"openWorldHint":false}`

// Harmless reports whether a tool's hints say that it only reads, or that it
// destroys nothing and stays within its own system. Codex runs such a tool unasked.
func Harmless(definition jsontext.Value) bool {
	annotations := rawjson.Get(definition, "annotations")
	hint := func(name string) string { return string(rawjson.Get(annotations, name)) }
	if hint("destructiveHint") == "true" {
		return false
	}
	return hint("readOnlyHint") == "true" || hint("destructiveHint") == "false" && hint("openWorldHint") == "false"
}

// decideWrapped has Wicket ask about a tool that needs a person, since the client
// cannot see that behind a wrapper. Rules speak for a client that ignores the mark.
func (v *view) decideWrapped(session dispatch.Session, e *catalog.Entry) policy.Decision {
	heeded := v.access.Profile.Rules() == nil || session.Client.Is(claudeCode)
	if heeded && catalog.NeedsPerson(e.Definition) {
		return policy.Ask
	}
	return policy.Allow
}

// usualRunner returns the tool that a model expects to run an operation with.
func usualRunner(e *catalog.Entry) string {
	if e.Effect == wicket.Read {
		return readTool
	}
	return callTool
}

// runnerFor returns the tool that runs an operation with no more prompts than are due.
func (v *view) runnerFor(e *catalog.Entry) string {
	switch {
	case v.standsAlone(e), v.pages.draws(e) && v.directNames[e] != "":
		return v.directNames[e]
	case v.prompting != promptsForSome:
		return usualRunner(e)
	case v.prompted(e):
		return callTool
	case e.Effect == wicket.Read:
		return readTool
	}
	return writeTool
}

// refusal says why an operation cannot run by the way that was tried, and names the right tool.
func (v *view) refusal(e *catalog.Entry, instead string) error {
	err := wicket.Errorf(wicket.Refused, "%s is not a read: its effect is %v", e.ID, e.Effect)
	if v.standsAlone(e) || v.prompting == promptsForSome && v.prompted(e) {
		err = wicket.Errorf(wicket.Refused, "%s needs the user's approval", e.ID)
	}
	return err.WithHint("run it with %s", instead)
}

// A Listed tool is one item of the list, with what the client must do about its calls.
type Listed struct {
	Name       string
	Definition jsontext.Value
	// Prompted is set if the client must ask its user before each call.
	Prompted bool
	// Pinned is set if that is due to a rule on this very tool.
	Pinned bool
}

// Listing returns the caller's tools, for setting a client's permissions to match.
func (s *Surface) Listing(ctx context.Context, session dispatch.Session) []Listed {
	v := s.loadedView(ctx, session)
	listing := make([]Listed, len(v.names))
	for i, name := range v.names {
		listed := v.byName[name]
		listing[i] = Listed{Name: name, Definition: v.definitions()[i], Prompted: listed.prompted(v)}
		if single, ok := listed.(direct); ok {
			listing[i].Pinned = listing[i].Prompted && v.standsAlone(single.Entry)
		}
	}
	return listing
}
