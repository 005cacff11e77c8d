//go:build unix

package main

import (
	"bufio"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"wicket.example/wicket/internal/source/upstream/oauth/oauthtest"
)

// logIn runs "wicket login up", visits the page that it names, and returns what it printed.
func (s *teamSite) logIn() string {
	s.t.Helper()
	cmd := s.command("login", "up", "--no-browser")
	stderr, _ := cmd.StderrPipe()
	if err := cmd.Start(); err != nil {
		s.t.Fatal(err)
	}
	var printed strings.Builder
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		fmt.Fprintln(&printed, lines.Text())
		if page := strings.TrimSpace(lines.Text()); strings.HasPrefix(page, "http://") {
			if response, err := http.Get(page); err == nil {
				response.Body.Close()
			}
		}
	}
	_ = cmd.Wait() // what it printed tells
	return printed.String()
}

func TestALoginTakesItsSettingsAndHelperFromTheEntry(t *testing.T) {
	t.Parallel()
	site := newTeamSite(t, `"profiles":{}`)
	provider := oauthtest.New(t, http.HandlerFunc(site.answer))
	provider.Change(func(s *oauthtest.Settings) {
		s.MetadataIssuer, s.Issuer = "https://login.example/{tenantid}", "https://login.example/1"
		s.SilentPKCE, s.NoResource = true, true
	})
	configure := func(oauth string) {
		const entry = `{"mcpServers":{"up":{"url":%q,"headersHelper":%q,"env":{"PASS":"open"},"oauth":{%s}}}}`
		const helper = `echo "{\"Proxy-Pass\":\"${PASS}\"}"`
		site.write("config.json", fmt.Appendf(nil, entry, provider.URL+"/mcp", helper, oauth))
	}
	const settings = `"issuer": "https://login.example/{tenantid}", "assumePkce": true`
	for _, step := range [][2]string{
		{``, settings},
		{settings, `"resource": "none"`},
		{settings + `, "resource": "none"`, "Logged in to up: 8 tools."},
	} {
		configure(step[0])
		if printed := site.logIn(); !strings.Contains(printed, step[1]) {
			t.Fatalf("with {%s}: %s", step[0], printed)
		}
	}
	if got := site.run("call", "up/get_allowed"); got != "done" || site.timesHeard("Proxy-Pass:[open]") == 0 {
		t.Errorf("got %s, after %s", got, &site.heard)
	}
}
