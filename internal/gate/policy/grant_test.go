package policy_test

import (
	"testing"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/policy"
)

func rulesOf(t *testing.T, texts ...string) policy.Rules {
	t.Helper()
	rules, err := policy.ParseRules(texts)
	if err != nil {
		t.Fatal(err)
	}
	return rules
}

func TestAGrantFollowsItsProfileFromConfigToConfig(t *testing.T) {
	grant := policy.Named("p", rulesOf(t, "hub/drop=deny"))
	open := map[string]*policy.Profile{"p": {}}
	asking := map[string]*policy.Profile{"p": {Ask: []policy.Scope{policy.Everything()}}}
	for want, profiles := range map[policy.Decision]map[string]*policy.Profile{
		policy.Allow: open, policy.Ask: asking, policy.Deny: nil,
	} {
		profile := grant.In(profiles)
		if got := profile.Decide("hub/get", wicket.Read); got != want {
			t.Errorf("got %v, want %v", got, want)
		}
		if profile.Decide("hub/drop", wicket.Write) != policy.Deny || grant.In(profiles) != profile {
			t.Errorf("%v: the rule was lost, or the profile made anew", want)
		}
	}
	if (*policy.Grant)(nil).In(open).MayReach("hub") || !policy.Fixed(nil).In(nil).MayReach("hub") {
		t.Error("no grant must allow nothing, and no profile everything")
	}
}

func TestTheLastRuleThatCoversAnOperationCounts(t *testing.T) {
	rules := rulesOf(t, "*=prompt", "hub=hints", "hub/drop=pin", "chat:read=allow", "mail=deny")
	for _, c := range []struct {
		id      string
		effect  wicket.Effect
		prompts bool
	}{
		{"hub/get", wicket.Read, false},
		{"hub/make", wicket.Write, true},
		{"hub/drop", wicket.Read, true},
		{"chat/list", wicket.Read, false},
		{"chat/post", wicket.Write, true},
	} {
		if rules.Prompts(c.id, c.effect) != c.prompts {
			t.Errorf("%+v: its standing is %s", c, rules.Of(c.id, c.effect))
		}
	}
	if !rules.Has(policy.Runs) || rules.ForChanges().Has(policy.Runs) {
		t.Error("a rule for reads counts for changes")
	}
	if profile := policy.Named("", rules).In(nil); profile.MayReach("mail") || !profile.MayReach("hub") {
		t.Error("the wrong domain is out of reach")
	}
	for _, text := range []string{"hub", "hub=maybe", "hub:raed=deny"} {
		if _, err := policy.ParseRules([]string{text}); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
