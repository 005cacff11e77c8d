package main

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	"github.com/go-json-experiment/json"

	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/storage/db/dbtest"
)

// eachTeamStore gives a test the config's "store" member for each kind of store.
func eachTeamStore(t *testing.T, test func(t *testing.T, store string)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) { t.Parallel(); test(t, `"store":""`) })
	t.Run("postgres", func(t *testing.T) { t.Parallel(); test(t, fmt.Sprintf(`"store":%q`, dbtest.PostgresURL(t))) })
}

func TestATokenWorksOnEveryReplicaUntilItIsRevoked(t *testing.T) {
	eachTeamStore(t, func(t *testing.T, store string) {
		site := newTeamSite(t, store)
		one, two := site.serve(), site.serve()
		for _, wrong := range []string{"", "guess", "wkt_GUESS", site.run("token", "create", "old", "--expires", "1ms")} {
			reply := one.call(wrong, "up/get_allowed", "{}")
			if one.want(reply, 401, "token"); !strings.HasPrefix(reply.header.Get("WWW-Authenticate"), "Bearer") {
				t.Errorf("no challenge in %v", reply.header)
			}
		}
		token := site.run("token", "create", "desk")
		session := one.send("/mcp", token, teamInitialize).header.Get("Mcp-Session-Id")
		for _, replica := range []*teamReplica{one, two} {
			replica.want(replica.send("/mcp", token, teamCall("call_tool", `{"name":"up/put_allowed"}`), "Mcp-Session-Id", session), 200, "done")
		}
		two.want(two.send("/mcp", site.run("token", "create", "bot"), teamCall("find_tool", "{}"), "Mcp-Session-Id", session), 404, "session")

		stream, err := two.client.Do(two.request("/mcp", token, "", "Mcp-Session-Id", session))
		if err != nil {
			t.Fatal(err)
		}
		defer stream.Body.Close()
		site.run("token", "revoke", "desk")
		_, _ = io.Copy(io.Discard, stream.Body) // until the server ends it
		two.want(two.call(token, "up/get_allowed", "{}"), 401, "revoked")

		one.signal(syscall.SIGTERM)
		if log, err := one.ended(); err != nil || strings.Contains(log+site.run("audit", "--json"), token) || site.timesHeard(token) > 0 {
			t.Errorf("the token got out, or the server failed: %v\n%s", err, log)
		}
		site.run("audit", "--verify")
	})
}

func TestCallersAreKeptApart(t *testing.T) {
	eachTeamStore(t, func(t *testing.T, store string) {
		settings := store + `,"domains":["memory","artifacts","database","files"],"profiles":{"p":{"ask":["up/put_ask"]}}`
		site := newTeamSite(t, settings)
		desk, stranger := site.run("token", "create", "desk", "--profile", "p"), site.run("token", "create", "bot", "--profile", "p")
		colleague := site.run("token", "create", "kiosk", "--workspace", "desk")
		one := site.serve()
		one.want(one.call(desk, "files/list", "{}"), 200, `"ok":false`)

		site.configure(settings + fmt.Sprintf(`,"files":{"roots":[%q]}`, t.TempDir()))
		two := site.serve()
		two.want(two.call(desk, "files/put", `{"path":"plans.txt","content":"a"}`), 200, `"ok":true`)
		for _, test := range []struct{ write, with, key, read, by string }{
			{"memory/add", `{"body":"plans"}`, "id", "memory/get", `{"id":%s}`},
			{"artifacts/upsert", `{"title":"a","content":"plans"}`, "sha256", "artifacts/get", `{"id":%s}`},
			{"files/roundtrip_start", `{"paths":["plans.txt"]}`, "manifestId", "files/roundtrip_preview", `{"manifestId":%s,"changes":[{"path":"plans.txt","content":"b"}]}`},
			{"database/exec", `{"sql":"CREATE TABLE plans (a)"}`, "", "database/query", `{"sql":"SELECT a FROM plans%.0s"}`},
		} {
			arguments := fmt.Sprintf(test.by, []byte(rawjson.Get([]byte(two.call(desk, test.write, test.with).text()), "data", test.key)))
			two.want(two.call(colleague, test.read, arguments), 200, `"ok":true`)
			two.want(two.call(stranger, test.read, arguments), 200, `"ok":false`)
		}

		one.want(one.call(desk, "up/put_ask", "{}"), 200, "pending")
		site.run("approve", strings.Fields(site.run("approve"))[0], "--yes")
		two.want(two.call(stranger, "up/put_ask", "{}"), 200, "pending")
		two.want(two.call(desk, "up/put_ask", "{}"), 200, "done")

		saved := fmt.Sprintf(`{"id":%s,"select":".[-2].id"}`, rawjson.Get([]byte(one.call(desk, "up/rows", "{}").text()), "id"))
		two.want(two.call(desk, "results/get", saved), 200, `"data":9007199254740993`)
		two.want(two.call(colleague, "results/get", saved), 200, "not_found")
	})
}

func TestLimitsBindEachCallerAlone(t *testing.T) {
	t.Parallel()
	site := newTeamSite(t, `"http":{"limits":{"concurrent":1,"requestMegabytes":1}}`)
	desk, bot := site.run("token", "create", "desk"), site.run("token", "create", "bot")
	server, slow := site.serve(), make(chan teamReply)
	go func() { slow <- server.call(desk, "up/wait", "{}") }()
	<-site.waiting
	server.want(server.call(desk, "up/get_allowed", "{}"), 429, "at once")
	server.want(server.send("/mcp", desk, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":7}}`), 202, "")
	server.want(server.call(bot, "up/get_allowed", "{}"), 200, "done")
	close(site.release)
	server.want(<-slow, 200, "done")
	server.want(server.call(bot, "up/get_allowed", `{"a":"`+strings.Repeat("a", 1<<20)+`"}`), 413, "")

	site.configure(`"http":{"limits":{"perSecond":0.001,"requestMegabytes":1}}`)
	server.signal(syscall.SIGHUP)
	server.logged("config reloaded")
	server.want(server.call(desk, "up/get_allowed", "{}"), 200, "done")
	server.want(server.call(desk, "up/get_allowed", "{}"), 429, "a second")
	server.want(server.call(bot, "up/get_allowed", "{}"), 200, "done")
	for _, series := range []string{`wicket_http_refusals_total{status="429"} 2`, `wicket_calls_total{effect="read",outcome="ok"} 4`} {
		server.want(server.send("/metrics", "", ""), 200, series)
	}
}

func TestReloadingAndDrainingDropNoCall(t *testing.T) {
	t.Parallel()
	site := newTeamSite(t, `"profiles":{"p":{},"gone":{}}`)
	token, orphan := site.run("token", "create", "desk", "--profile", "p"), site.run("token", "create", "bot", "--profile", "gone")
	server, slow := site.serve(), make(chan teamReply)
	server.want(server.send("/healthz", "", ""), 200, "ok")
	server.want(server.send("/readyz", "", ""), 200, "ok")
	go func() { slow <- server.call(token, "up/wait", "{}") }()
	<-site.waiting

	const stricter = `"profiles":{"p":{"deny":["up/put_*"]}}`
	for _, bad := range []string{`"profiles":`, stricter + `,"http":{"hosts":["new"]}`, stricter + `,"store":"postgres://127.0.0.1:1/none"`, `"profiles":{"p":{"deny":["pu/put_*"]}}`} {
		site.configure(bad)
		server.signal(syscall.SIGHUP)
		server.logged("config not reloaded")
		server.want(server.call(token, "up/put_allowed", "{}"), 200, "done")
	}
	session := server.send("/mcp", token, teamInitialize).header.Get("Mcp-Session-Id")
	stream, err := server.client.Do(server.request("/mcp", token, "", "Mcp-Session-Id", session))
	if err != nil || stream.StatusCode != http.StatusOK {
		t.Fatal(stream, err)
	}
	defer stream.Body.Close()
	site.configure(stricter)
	server.signal(syscall.SIGHUP)
	server.logged("config reloaded")
	_, _ = io.Copy(io.Discard, stream.Body) // it was opened under the old profile, so the server ends it
	server.want(server.call(token, "up/put_allowed", "{}"), 200, "not_found")
	server.want(server.call(orphan, "up/get_allowed", "{}"), 403, "profile")

	server.signal(syscall.SIGTERM)
	server.logged("draining")
	if reply := server.send("/readyz", "", ""); reply.status == 200 {
		t.Error("ready while draining")
	}
	close(site.release)
	server.want(<-slow, 200, "done")
	if log, err := server.ended(); err != nil {
		t.Errorf("%v\n%s", err, log)
	}
	if calls := site.audited(); calls[len(calls)-1].Tool != "up/wait" || calls[len(calls)-1].Outcome != "ok" {
		t.Errorf("the last call was not audited: %+v", calls)
	}
}

func TestTLS(t *testing.T) {
	t.Parallel()
	lender := httptest.NewTLSServer(nil) // of a certificate for loopback, and a client that trusts it
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	site := newTeamSite(t, `"http":{"tls":{"cert":"cert.pem","key":"key.pem"}}`)
	cert := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}))
	site.write("cert.pem", []byte("\ufeff"+strings.ReplaceAll(cert, "\n", "\r\n"))) // as Notepad saves it
	site.write("key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))
	server := site.serve("--no-auth")
	server.client = lender.Client()
	site.write("key.pem", nil)
	server.signal(syscall.SIGHUP)
	server.logged("config not reloaded")
	if server.want(server.call("", "up/get_allowed", "{}"), 200, "done"); !strings.HasPrefix(server.base, "https:") {
		t.Errorf("serving at %s", server.base)
	}
}

func TestOIDC(t *testing.T) {
	t.Parallel()
	key, _ := rsa.GenerateKey(rand.Reader, 2048)
	forger, _ := rsa.GenerateKey(rand.Reader, 2048)
	var keysDown atomic.Bool
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/keys" && keysDown.Load() {
			w.WriteHeader(http.StatusBadGateway)
		} else if r.URL.Path == "/keys" {
			_ = json.MarshalWrite(w, map[string]any{"keys": []*jose.JSONWebKey{{Key: key.Public(), Use: "sig"}}})
		} else {
			fmt.Fprintf(w, `{"issuer":"http://%s","jwks_uri":"http://%[1]s/keys"}`, r.Host)
		}
	}))
	defer provider.Close()
	const resource = "https://wicket.example/mcp"
	type claims = map[string]any
	sign := func(algorithm jose.SignatureAlgorithm, key any, changes claims) string {
		all := claims{"iss": provider.URL, "aud": resource, "sub": "u1", "exp": time.Now().Add(time.Hour).Unix(), "groups": []string{"staff"}}
		maps.Copy(all, changes)
		signer, _ := jose.NewSigner(jose.SigningKey{Algorithm: algorithm, Key: key}, nil)
		token, err := jwt.Signed(signer).Claims(all).Serialize()
		if err != nil {
			t.Fatal(err)
		}
		return token
	}
	issue := func(changes claims) string { return sign(jose.RS256, key, changes) }

	site := newTeamSite(t, fmt.Sprintf(`"profiles":{"reader":{"allow":["*:read"]}},"http":{"url":%q,"oidc":{"issuer":%q,"rules":[
		{"claim":"realm.roles","value":"admin","workspace":"ops"},
		{"claim":"scope","value":"mcp:write"},
		{"claim":"groups","value":"staff","profile":"reader"}]}}`, resource, provider.URL))
	server := site.serve()
	keysDown.Store(true)
	server.want(server.call(issue(nil), "up/put_allowed", "{}"), 503, "try again")
	keysDown.Store(false)
	for _, test := range []struct {
		token  string
		status int
		text   string
	}{
		{issue(nil), 200, "not_found"},
		{issue(claims{"scope": "openid mcp:write", "sub": "u2"}), 200, "done"},
		{issue(claims{"realm": claims{"roles": []string{"admin"}}, "sub": "u3"}), 200, "done"},
		{issue(claims{"groups": []string{"staffers"}}), 403, "no rule"},
		{issue(claims{"aud": "https://other.example"}), 401, "audience"},
		{issue(claims{"iss": "https://other.example"}), 401, "provider"},
		{issue(claims{"exp": time.Now().Add(-time.Minute).Unix()}), 401, "expired"},
		{issue(claims{"exp": 0}), 401, "expired"},
		{issue(claims{"sub": ""}), 401, "sub"},
		{sign(jose.RS256, forger, nil), 401, "signature"},
		{sign(jose.HS256, key.N.Bytes(), nil), 401, "algorithm"},
	} {
		server.want(server.call(test.token, "up/put_allowed", "{}"), test.status, test.text)
	}

	// A user has one upstream session in each workspace, whichever token comes.
	server.want(server.call(issue(claims{"sub": "u4"}), "up/get_allowed", "{}"), 200, "done")
	sessions := site.timesHeard(`"initialize"`)
	server.call(issue(claims{"sub": "u4", "jti": "again"}), "up/get_allowed", "{}")
	server.call(issue(claims{"sub": "u4", "realm": claims{"roles": []string{"admin"}}}), "up/get_allowed", "{}")
	if opened := site.timesHeard(`"initialize"`) - sessions; opened != 1 {
		t.Errorf("%d sessions were opened", opened)
	}

	const path = "/.well-known/oauth-protected-resource/mcp"
	if challenge := server.call("", "up/get_allowed", "{}").header.Get("WWW-Authenticate"); !strings.Contains(challenge, `resource_metadata="https://wicket.example`+path+`"`) {
		t.Errorf("the challenge is %s", challenge)
	}
	server.want(server.send(path, "", ""), 200, fmt.Sprintf(`"authorization_servers":[%q]`, provider.URL))

	server.signal(syscall.SIGTERM)
	log, _ := server.ended()
	var got []string
	for _, call := range site.audited() {
		got = append(got, call.Caller+" in "+call.Workspace)
	}
	const want = "oidc:u1 in oidc:u1, oidc:u2 in oidc:u2, oidc:u3 in ops, " +
		"oidc:u4 in oidc:u4, oidc:u4 in oidc:u4, oidc:u4 in ops"
	if strings.Join(got, ", ") != want || strings.Contains(log, "eyJ") || site.timesHeard("eyJ") > 0 {
		t.Errorf("audited %q, with the log\n%s", got, log)
	}
}
