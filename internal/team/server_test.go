package team_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/app/apptest"
	"wicket.example/wicket/internal/team"
	"wicket.example/wicket/internal/team/token"
)

type site struct {
	*team.Server
	t   *testing.T
	app *app.App
}

func newSite(t *testing.T, options team.Options) site {
	a := apptest.New(t, `{"domains":["memory"],"profiles":{"reader":{"allow":["*:read"]}}}`)
	server, err := a.Team(options)
	if err != nil {
		t.Fatal(err)
	}
	return site{server, t, a}
}

func (s site) issue(name, profile string) string {
	issued := token.Token{Name: name, Workspace: name, Profile: profile, Expires: time.Now().Add(time.Hour)}
	secret, err := token.Create(s.t.Context(), s.app.Store, issued)
	if err != nil {
		s.t.Fatal(err)
	}
	return secret
}

// want calls the tool memory, and checks the reply's status and a part of its text.
func (s site) want(secret, arguments string, status int, text string) {
	s.t.Helper()
	body := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"memory","arguments":` + arguments + `}}`
	r := httptest.NewRequest(http.MethodPost, "http://localhost/mcp", strings.NewReader(body))
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Authorization", "Bearer "+secret)
	w := httptest.NewRecorder()
	s.ServeHTTP(w, r)
	if w.Code != status || !strings.Contains(w.Body.String(), text) {
		s.t.Errorf("%s: got %d %s, want %d with %s", arguments, w.Code, w.Body, status, text)
	}
}

const add, list = `{"cmd":"add","body":"Tuesdays"}`, `{"cmd":"list"}`

func TestATokenGivesItsWorkspaceAndProfile(t *testing.T) {
	s := newSite(t, team.Options{})
	ann, bo, cy := s.issue("ann", ""), s.issue("bo", "reader"), s.issue("cy", "gone")
	s.want(ann, add, http.StatusOK, `\"ok\":true`)
	s.want(ann, list, http.StatusOK, "Tuesdays")
	s.want(bo, list, http.StatusOK, `\"count\":0`)
	s.want(bo, add, http.StatusOK, "not_found")
	s.want(cy, list, http.StatusForbidden, "does not offer")
	s.want("", list, http.StatusUnauthorized, "Bearer TOKEN")
	s.want(token.Prefix+"guess", list, http.StatusUnauthorized, "token")
}

func TestAServersProfileNarrowsATokenThatHasNone(t *testing.T) {
	s := newSite(t, team.Options{Profile: "reader"})
	s.want(s.issue("ann", ""), add, http.StatusOK, "not_found")
}

func TestAReloadIsAllOrNothing(t *testing.T) {
	s := newSite(t, team.Options{})
	bo := s.issue("bo", "reader")
	reload := func(text string) error {
		cfg := apptest.Config(t, text)
		return s.app.ReloadTeam(s.Server, cfg)
	}
	if reload(`{"domains":["memory"],"profiles":{"reader":{}},"http":{"hosts":["example.com"]}}`) == nil {
		t.Error("the hosts changed while serving")
	}
	s.want(bo, add, http.StatusOK, "not_found")
	if err := reload(`{"domains":["memory"],"profiles":{"reader":{}}}`); err != nil {
		t.Fatal(err)
	}
	s.want(bo, add, http.StatusOK, `\"ok\":true`)
}

func TestAnAddressOffLoopbackNeedsTokensAndTLS(t *testing.T) {
	for text, options := range map[string]team.Options{"loopback only": {NoAuth: true, AllowPlain: true}, "plain HTTP": {}} {
		if _, err := newSite(t, options).Listen(":0"); err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("want %q, got %v", text, err)
		}
	}
}

func TestOperatorsNeedNoToken(t *testing.T) {
	s := newSite(t, team.Options{})
	for path, status := range map[string]int{"/healthz": 200, "/readyz": 200, "/metrics": 200, "/other": 404} {
		w := httptest.NewRecorder()
		s.ServeHTTP(w, httptest.NewRequest(http.MethodGet, path, nil))
		if w.Code != status {
			t.Errorf("%s: got %d", path, w.Code)
		}
	}
}
