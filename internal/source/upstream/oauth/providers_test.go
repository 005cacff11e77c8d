package oauth

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket/internal/source/upstream"
	"wicket.example/wicket/internal/source/upstream/oauth/oauthtest"
)

// followAdvice logs in, each time adding to the entry the settings that the refusal names, and returns those.
func (f *fixture) followAdvice() (added []string) {
	f.Helper()
	for range 3 {
		err := f.login()
		if err == nil {
			return added
		}
		_, advice, _ := strings.Cut(err.Error(), `set "oauth": `)
		settings := advice[:strings.LastIndex(advice, "}")+1]
		if json.Unmarshal([]byte(settings), &f.server.OAuth, json.RejectUnknownMembers(true)) != nil {
			f.Fatalf("the refusal names no setting: %v", err)
		}
		added = append(added, strings.ReplaceAll(settings, f.URL, "SITE"))
	}
	f.Fatalf("still refused with %s", added)
	return nil
}

func TestRealProvidersWorkOrNameTheSettingThatAllowsThem(t *testing.T) {
	for name, c := range map[string]struct {
		path     string
		behave   func(s *oauthtest.Settings, site string)
		settings string
	}{
		"Atlassian, whose issuer lacks the tenant": {
			behave: func(s *oauthtest.Settings, _ string) {
				s.Tenant, s.MetadataAt = "/app", "/.well-known/oauth-authorization-server/app"
			},
			settings: `[{"issuer": "SITE"}]`,
		},
		"Atlassian, whose issuer is another host": {
			behave: func(s *oauthtest.Settings, _ string) {
				s.MetadataIssuer, s.Issuer = "https://cf.example", "https://cf.example"
			},
			settings: `[{"issuer": "https://cf.example"}]`,
		},
		"Cognito": {
			behave: func(s *oauthtest.Settings, site string) {
				s.Tenant, s.MetadataAt = "/pool", "/pool/.well-known/openid-configuration"
				s.MetadataIssuer, s.Issuer, s.SilentPKCE = site+"/pool", site+"/pool", true
			},
			settings: `[{"assumePkce": true}]`,
		},
		"Entra ID": {
			behave: func(s *oauthtest.Settings, site string) {
				s.Tenant, s.MetadataAt = "/organizations/v2.0", "/organizations/v2.0/.well-known/openid-configuration"
				s.MetadataIssuer, s.Issuer = site+"/{tenantid}/v2.0", site+"/1234/v2.0"
				s.SilentPKCE, s.NoResource = true, true
			},
			settings: `[{"issuer": "SITE/{tenantid}/v2.0", "assumePkce": true} {"resource": "none"}]`,
		},
		"Google": {
			behave:   func(s *oauthtest.Settings, _ string) { s.Tenant, s.OnlineOnly = "/", true },
			settings: `[]`,
		},
		"a resource that is a parent path": {
			path:     "/team/one",
			behave:   func(*oauthtest.Settings, string) {},
			settings: `[]`,
		},
		"a resource that only starts alike": {
			behave:   func(s *oauthtest.Settings, site string) { s.Resource = site + "/m" },
			settings: `[{"resource": "SITE/m"}]`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := start(t)
			f.server.URL += c.path
			f.Change(func(s *oauthtest.Settings) { c.behave(s, f.URL) })
			if got := fmt.Sprint(f.followAdvice()); got != c.settings {
				t.Errorf("it needed %s, want %s", got, c.settings)
			}
			f.mustWork()
			f.Revoke(false)
			f.mustWork()
		})
	}
}

func TestTheIssuerSettingAllowsOnlyThatIssuer(t *testing.T) {
	const template = "https://login.example/{tenantid}/v2.0"
	for _, c := range []struct{ inMetadata, inAnswer, want string }{
		{"https://other.example", "https://other.example", "calls itself"},
		{template, "https://other.example/1/v2.0", "does not match"},
		{template, "https://login.example/1/2/v2.0", "does not match"},
	} {
		f := start(t)
		f.server.OAuth.Issuer = template
		f.Change(func(s *oauthtest.Settings) { s.MetadataIssuer, s.Issuer = c.inMetadata, c.inAnswer })
		if err := f.login(); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestARequestThatLacksALoginIsKnownNotToHaveRun(t *testing.T) {
	f := start(t)
	mustNotHaveRun := func() {
		t.Helper()
		if _, err := f.post("hello"); !errors.Is(err, upstream.ErrNotRun) {
			t.Errorf("got %v", err)
		}
	}
	mustNotHaveRun()
	f.mustLogIn()
	f.Revoke(false)
	f.Change(func(s *oauthtest.Settings) { s.Down = true })
	mustNotHaveRun()
}
