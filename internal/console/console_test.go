package console_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/app/apptest"
	"wicket.example/wicket/internal/console"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/gate/policy"
)

const origin = "http://127.0.0.1:8080"

type browser struct {
	*console.Console
	t   *testing.T
	app *app.App
}

func open(t *testing.T) browser {
	a := apptest.New(t, `{"domains":["memory"],"profiles":{"asks":{"ask":["*:write"]}}}`)
	return browser{console.New(a, dispatch.Local(policy.Fixed(nil))), t, a}
}

func (b browser) send(r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	b.ServeHTTP(w, r)
	return w
}

// want gets a page, or posts a form to it, and checks that the page which it ends at holds a text.
func (b browser) want(page string, form url.Values, text string) {
	b.t.Helper()
	r := httptest.NewRequest(http.MethodGet, origin+b.Path()+page, strings.NewReader(form.Encode()))
	if form != nil {
		r.Method = http.MethodPost
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	reply := b.send(r)
	if next, _, _ := strings.Cut(reply.Header().Get("Location"), "#"); next != "" {
		reply = b.send(httptest.NewRequest(http.MethodGet, origin+next, nil))
	}
	if got := strings.ReplaceAll(reply.Body.String(), "<wbr>", ""); !strings.Contains(got, text) {
		b.t.Errorf("%s %v lacks %q:\n%s", page, form, text, got)
	}
}

func (b browser) remember(profile, body string) error {
	_, err := apptest.Run(b.t, b.app, dispatch.Local(policy.Named(profile, nil)), "memory/add", `{"body":"`+body+`"}`)
	return err
}

func TestOnlyItsOwnAddressOpensTheConsole(t *testing.T) {
	b := open(t)
	ticket := b.Ticket()
	for _, c := range []struct {
		address, site string
		status        int
	}{
		{origin + b.Path(), "", http.StatusOK},
		{origin + "/", "", http.StatusUnauthorized},
		{origin + b.Path(), "cross-site", http.StatusForbidden},
		{"http://example.com:8080" + b.Path(), "", http.StatusForbidden},
		{origin + ticket, "", http.StatusSeeOther},
		{origin + ticket, "", http.StatusUnauthorized},
	} {
		r := httptest.NewRequest(http.MethodGet, c.address, nil)
		r.Header.Set("Sec-Fetch-Site", c.site)
		if got := b.send(r).Code; got != c.status {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

func TestARecordIsShownAsTextAndCanBeDeleted(t *testing.T) {
	b := open(t)
	if err := b.remember("", "<b>Tuesdays</b>"); err != nil {
		t.Fatal(err)
	}
	form := func(action, version string) url.Values {
		return url.Values{"domain": {"memory"}, "id": {"1"}, "version": {version}, "action": {action}}
	}
	b.want("workspace", nil, "&lt;b&gt;Tuesdays")
	b.want("workspace", form("delete", "7"), "Nothing was deleted")
	b.want("workspace", form("delete", "1"), "Undo")
	b.want("workspace", form("delete", "1"), "Undo") // a double click
	b.want("workspace?id=1", nil, "Memory 1 is deleted")
	b.want("workspace", form("restore", ""), "Restored.")
	b.want("workspace", form("shred", ""), "no action")
	b.want("activity?since=soon", nil, "is not a time")
	b.want("activity", nil, "memory/restore")
	b.want("tools?query=delete", nil, "memory/delete")
}

func TestAnApprovalLetsTheRepeatedCallRun(t *testing.T) {
	b := open(t)
	if b.remember("asks", "Tuesdays") == nil {
		t.Fatal("the call ran unasked")
	}
	items, err := b.app.Approvals.Store.Pending(t.Context())
	if err != nil || len(items) != 1 {
		t.Fatalf("got %v, %v", items, err)
	}
	b.want("approvals", nil, "Tuesdays")
	form := url.Values{"id": {items[0].ID}, "stamp": {"stale"}, "verdict": {"approved"}}
	b.want("approvals", form, "has changed")
	form.Set("stamp", items[0].Stamp())
	b.want("approvals", form, "is approved")
	b.want("approvals", form, "is approved") // a double click
	if err := b.remember("asks", "Tuesdays"); err != nil {
		t.Error(err)
	}
}

func TestAnAPIIsShownLikeAServer(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte("openapi: 3.0.0\npaths: {/pets: {get: {}}}"))
	}))
	defer server.Close()
	a := apptest.New(t, `{"apis":{"pets":{"spec":"`+server.URL+`"},"lost":{"spec":"lost.yaml"}}}`)
	a.Catalog.Wait(t.Context())
	b := browser{console.New(a, dispatch.Local(policy.Fixed(nil))), t, a}
	b.want("", nil, "Check pets")
	b.want("", nil, "reading its spec")
	b.want("tools?domain=pets", nil, "pets/get_pets")
}

func TestAFormCannotDoWhatThePageDoesNotOffer(t *testing.T) {
	a := apptest.New(t, `{"domains":["memory"],"profiles":{"asks":{"ask":["*:write"]},"reads":{"allow":["*:read"]}}}`)
	b := browser{console.New(a, dispatch.Local(policy.Named("reads", nil))), t, a}
	if err := b.remember("", "kept"); err != nil || b.remember("asks", "held") == nil {
		t.Fatal(err)
	}
	items, err := a.Approvals.Store.Pending(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	b.want("approvals", url.Values{"stamp": {items[0].Stamp()}, "verdict": {"approved"}}, "stays pending")
	for _, action := range []string{"save", "delete"} {
		form := url.Values{"domain": {"memory"}, "id": {"1"}, "version": {"1"}, "body": {"mine"}, "action": {action}}
		b.want("workspace", form, "does not allow "+action)
	}
	b.want("workspace", url.Values{"domain": {"docs"}, "body": {"mine"}, "action": {"save"}}, "mine</textarea>")
	b.want("workspace?id=1", nil, "kept")
}

func TestAMistakeInTheConfigIsOnEveryPage(t *testing.T) {
	b := open(t)
	b.app.SetConfigError(errors.New("config.json:3: a comma is missing"))
	for _, page := range []string{"", "tools", "usage", "approvals", "activity", "workspace"} {
		b.want(page, nil, "a comma is missing")
	}
}
