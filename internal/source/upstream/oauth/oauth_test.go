package oauth

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"

	"wicket.example/wicket/internal/source/upstream"
	"wicket.example/wicket/internal/source/upstream/oauth/oauthtest"
)

type fixture struct {
	*testing.T
	*oauthtest.Server
	dir    string
	server upstream.Config
}

// start runs a protected server that echoes each request, or redirects it.
func start(t *testing.T) *fixture {
	s := oauthtest.New(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if target, ok := strings.CutPrefix(string(body), "go to "); ok {
			http.Redirect(w, r, target, http.StatusTemporaryRedirect)
			return
		}
		_, _ = w.Write(body)
	}))
	return &fixture{t, s, t.TempDir(), upstream.Config{Name: "crm", URL: s.URL + "/mcp"}}
}

func (f *fixture) visit(address string) int {
	resp, err := http.Get(address)
	if err != nil {
		f.Fatal(err)
	}
	resp.Body.Close()
	return resp.StatusCode
}

func (f *fixture) login() error {
	return Login(f.Context(), f.dir, f.server, func(address string) { f.visit(address) })
}

// post uses a transport of its own, which shares only the data folder, as another process would.
func (f *fixture) post(body string) (string, error) {
	client := http.Client{Transport: Transport(f.dir)(f.server, http.DefaultTransport)}
	resp, err := client.Post(f.server.URL, "text/plain", strings.NewReader(body))
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	return string(reply), err
}

func (f *fixture) mustLogIn() {
	f.Helper()
	if err := f.login(); err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) mustWork() {
	f.Helper()
	if reply, err := f.post("hello"); reply != "hello" {
		f.Errorf("got %q, %v", reply, err)
	}
}

func (f *fixture) mustNeedLogin() {
	f.Helper()
	_, err := f.post("hello")
	if _, ok := errors.AsType[*LoginError](err); !ok || !strings.Contains(err.Error(), "`wicket login crm`") {
		f.Errorf("got %v, want to be told to log in", err)
	}
}

func TestALoginOpensTheServerUntilItIsForgotten(t *testing.T) {
	f := start(t)
	f.mustNeedLogin()
	f.mustLogIn()
	f.mustWork()
	if info, err := os.Stat(storeOf(f.dir, f.server).path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the token's file: %v, %v", info.Mode(), err)
	}
	if had, _, err := Logout(t.Context(), f.dir, f.server); !had || err != nil {
		t.Errorf("logout: %v, %v", had, err)
	}
	f.mustNeedLogin()
}

func TestManyProcessesUseARefreshTokenOnce(t *testing.T) {
	for name, lifetime := range map[string]int{"expired": -1, "revoked": 3600} {
		t.Run(name, func(t *testing.T) {
			f := start(t)
			f.Change(func(s *oauthtest.Settings) { s.Lifetime = lifetime })
			f.mustLogIn()
			f.Change(func(s *oauthtest.Settings) { s.Lifetime = 3600 })
			f.Revoke(false)
			var callers sync.WaitGroup
			for range 12 {
				callers.Go(f.mustWork)
			}
			callers.Wait()
			if n := f.Refreshes(); n != 1 {
				t.Errorf("%d refreshes", n)
			}
		})
	}
}

func TestAnOutageKeepsTheLoginAndARefusalEndsIt(t *testing.T) {
	f := start(t)
	f.mustLogIn()
	f.Revoke(false)
	f.Change(func(s *oauthtest.Settings) { s.Down = true })
	if _, err := f.post("hello"); err == nil || !strings.Contains(err.Error(), "try again later") {
		t.Errorf("got %v", err)
	}
	f.Change(func(s *oauthtest.Settings) { s.Down = false })
	f.mustWork()
	f.Revoke(true)
	f.mustNeedLogin()
	f.mustNeedLogin()
	if n := f.Refreshes(); n != 2 {
		t.Errorf("%d refreshes; a dead token was tried again", n)
	}
}

func TestTheNextLoginAddsTheScopeThatACallLacked(t *testing.T) {
	f := start(t)
	f.mustLogIn()
	f.Change(func(s *oauthtest.Settings) { s.Scope = "write" })
	f.mustNeedLogin()
	f.mustLogIn()
	f.mustWork()
	f.Change(func(s *oauthtest.Settings) { s.Scope = "read" })
	f.mustWork()
}

func TestAClientRegisteredBeforehand(t *testing.T) {
	f := start(t)
	f.Change(func(s *oauthtest.Settings) { s.ClientSecret = "s3" })
	if err := f.login(); err == nil || !strings.Contains(err.Error(), `"clientId"`) {
		t.Errorf("without a client: %v", err)
	}
	f.server.OAuth = upstream.OAuth{ClientID: "mine", ClientSecret: "s3"}
	f.mustLogIn()
	f.Revoke(false)
	f.mustWork()

	_ = storeOf(f.dir, f.server).update(t.Context(), func(r *record) error {
		r.Grant.AuthURL = "https://first.example/authorize"
		return nil
	})
	if err := f.login(); err == nil || !strings.Contains(err.Error(), "has changed") {
		t.Errorf("with another authorization server: %v", err)
	}
}

func TestAServerMayNameItselfByItsOrigin(t *testing.T) {
	for _, path := range []string{"", "/", "/mcp/"} {
		f := start(t)
		f.server.URL += "?team=1"
		f.Change(func(s *oauthtest.Settings) { s.Resource = f.URL + path })
		f.mustLogIn()
		f.mustWork()
	}
}

func TestAWrongAnswerSavesNothing(t *testing.T) {
	for want, change := range map[string]func(*oauthtest.Settings){
		"does not match expected issuer": func(s *oauthtest.Settings) { s.Issuer = "https://other.example" },
		"none was received":              func(s *oauthtest.Settings) { s.Issuer = "" },
		"metadata cannot be used":        func(s *oauthtest.Settings) { s.Resource = "https://other.example/mcp" },
		"access_denied":                  func(s *oauthtest.Settings) { s.Refuse = true },
	} {
		f := start(t)
		f.Change(change)
		if err := f.login(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
		f.mustNeedLogin()
	}
}

func TestAStrayVisitToTheCallbackDoesNotEndTheLogin(t *testing.T) {
	f := start(t)
	err := Login(t.Context(), f.dir, f.server, func(address string) {
		page, _ := url.Parse(address)
		if status := f.visit(page.Query().Get("redirect_uri") + "?code=x&state=y"); status != http.StatusBadRequest {
			t.Errorf("status %d", status)
		}
		f.visit(address)
	})
	if err != nil {
		t.Fatal(err)
	}
	f.mustWork()
}

func TestATokenGoesOnlyToItsServer(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, "got:"+r.Header.Get("Authorization"))
	}))
	defer other.Close()
	f := start(t)
	f.mustLogIn()
	if reply, err := f.post("go to " + other.URL); reply != "got:" {
		t.Errorf("after a redirect: %q, %v", reply, err)
	}
	f.server.URL = other.URL
	if reply, err := f.post("hello"); reply != "got:" {
		t.Errorf("after the name moved: %q, %v", reply, err)
	}
}

func TestServersThatCannotBeLoggedInTo(t *testing.T) {
	open := httptest.NewServer(http.NotFoundHandler())
	defer open.Close()
	for want, server := range map[string]upstream.Config{
		"local program": {Command: "x"},
		"Authorization": {URL: open.URL, Headers: map[string]string{"authorization": "Bearer x"}},
		"in the clear":  {URL: "http://crm.invalid/mcp"},
		"does not ask":  {URL: open.URL},
	} {
		if err := Login(t.Context(), t.TempDir(), server, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
