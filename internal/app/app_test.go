package app_test

import (
	"slices"
	"strings"
	"testing"

	"wicket.example/wicket/internal/app/apptest"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/gate/policy"
)

func TestASessionFromBeforeAReloadCannotReachWhatTheNewProfileDenies(t *testing.T) {
	a := apptest.New(t, `{"domains":["tasks"],"profiles":{"denies":{},"allows":{},"gone":{},"same":{}}}`)
	rules := policy.Rules{{Scope: policy.ToolScope("tasks", "purge"), Standing: policy.Denied}}
	sessions := map[string]dispatch.Session{}
	for name := range a.Config().Profiles {
		sessions[name] = dispatch.Local(policy.Named(name, rules))
		if _, err := apptest.Run(t, a, sessions[name], "tasks/list", ""); err != nil {
			t.Fatal(err)
		}
	}
	err := a.Reload(apptest.Config(t, `{"domains":["tasks","memory"],
		"profiles":{"denies":{"deny":["memory"]},"allows":{"allow":["tasks"]},"same":{}}}`))
	if err != nil {
		t.Fatal(err)
	}
	for name, session := range sessions {
		if _, err := apptest.Run(t, a, session, "memory/list", ""); (err == nil) != (name == "same") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAReloadThatNeedsARestartChangesNothing(t *testing.T) {
	a := apptest.New(t, `{"domains":["tasks"]}`)
	before := a.Config()
	err := a.Reload(apptest.Config(t, `{"domains":["memory"],"store":"postgres://elsewhere/db"}`))
	if err == nil || a.Config() != before || a.Catalog.Current().Section("memory") != nil {
		t.Errorf("got %v", err)
	}
}

func TestAScopeThatHoldsNothingBackIsRefused(t *testing.T) {
	a := apptest.New(t, `{"domains":["tasks"],"pin":["tasks/lst"],
		"profiles":{"typo":{"deny":["taks"]},"sound":{"deny":["memory","*/delete_*"]}}}`)
	if err := a.CheckProfiles("sound"); err != nil {
		t.Error(err)
	}
	if err := a.CheckProfiles("typo"); err == nil || !strings.Contains(err.Error(), "did you mean tasks") {
		t.Errorf("got %v", err)
	}
	var unsafe, harmless []string
	for _, stray := range a.Strays() {
		if stray.Unsafe {
			unsafe = append(unsafe, stray.Name)
		} else {
			harmless = append(harmless, stray.Name)
		}
	}
	if !slices.Equal(unsafe, []string{"taks/*"}) || !slices.Contains(harmless, "tasks/lst") {
		t.Errorf("unsafe are %q, and harmless %q", unsafe, harmless)
	}
	if _, err := a.Profile("other"); err == nil || !strings.Contains(err.Error(), "sound, typo") {
		t.Errorf("got %v", err)
	}
}

func TestADomainIsInUseOnceItIsCalled(t *testing.T) {
	a := apptest.New(t, `{"domains":["tasks","memory"]}`)
	if _, err := apptest.Run(t, a, dispatch.Local(policy.Fixed(nil)), "tasks/list", ""); err != nil {
		t.Fatal(err)
	}
	if inUse, err := a.DomainsInUse(t.Context()); err != nil || !slices.Equal(inUse, []string{"tasks"}) {
		t.Errorf("got %q, %v", inUse, err)
	}
}

func TestAnExportNeedsTheRightToSaveIt(t *testing.T) {
	a := apptest.New(t, `{"domains":["database","artifacts"],"profiles":{"p":{"deny":["artifacts:write"]}}}`)
	for profile, allowed := range map[string]bool{"": true, "p": false} {
		session := dispatch.Local(policy.Named(profile, nil))
		if _, err := apptest.Run(t, a, session, "database/export", `{"sql":"SELECT 1"}`); (err == nil) != allowed {
			t.Errorf("profile %q: got %v", profile, err)
		}
	}
}

func TestADomainKeepsItsStateUnlessItsOwnSettingsChange(t *testing.T) {
	a := apptest.New(t, `{"files":{"deny":["a"]}}`)
	before := a.Catalog.Current()
	if err := a.Reload(apptest.Config(t, `{"files":{"deny":["b"]},"pin":["tasks/list"]}`)); err != nil {
		t.Fatal(err)
	}
	for name, kept := range map[string]bool{"memory": true, "deepsearch": true, "files": false, "database": false} {
		if same := before.Section(name).Domain == a.Catalog.Current().Section(name).Domain; same != kept {
			t.Errorf("%s is the same domain: %v", name, same)
		}
	}
}
