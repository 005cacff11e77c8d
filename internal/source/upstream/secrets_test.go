package upstream

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
)

func lacks(t *testing.T, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if text := fmt.Sprint(got); strings.Contains(text, part) {
			t.Errorf("%q is in %.600s", part, text)
		}
	}
}

func TestACredentialIsMaskedWhereverTheEntryHoldsIt(t *testing.T) {
	t.Parallel()
	for name, value := range map[string]string{
		"OPENAPI_MCP_HEADERS": `{"Authorization": "Bearer ntn_hidden", "Notion-Version": "2022-06-28"}`,
		"DATABASE_URL":        "postgres://app:p%40ss%2Fhidden@db/app",
		"CONNECTION":          "Server=db;User Id=app;Password=very hidden!;Encrypt=true",
		"DSN":                 "host=db password='its hidden' dbname=app",
		"MYSQL":               "app:so-hidden@tcp(db:3306)/app",
		"TARGET":              url.QueryEscape("https://app:so-hidden@db/app"),
		"ACME":                "blue-hidden-horse",
	} {
		config := testServer("s", "-die", "cannot use "+value+" or "+url.QueryEscape(value))
		config.Env = map[string]string{name: value}
		err := start(t, Options{}, config).Check(t.Context(), "s").Err
		contains(t, err, "cannot use", "[secret]")
		lacks(t, err, "hidden")
	}
}

// withToken does what a login does.
type withToken struct {
	http.RoundTripper
	token string
}

func (w withToken) RoundTrip(r *http.Request) (*http.Response, error) {
	return w.RoundTripper.RoundTrip(withHeaders(r, map[string]string{"Authorization": "Bearer " + w.token}))
}

func TestATokenThatAServerRepeatsIsMaskedExceptInOrdinaryResults(t *testing.T) {
	t.Parallel()
	token := "hidden-" + strings.Repeat("x9", 200)
	for source, give := range map[string]func(*Config, *Options){
		"header": func(c *Config, _ *Options) { c.Headers = map[string]string{"Authorization": "Bearer " + token} },
		"helper": func(c *Config, _ *Options) { c.HeadersHelper = `echo '{"Authorization": "Bearer ` + token + `"}'` },
		"login": func(_ *Config, o *Options) {
			o.Transport = func(_ Config, base http.RoundTripper) http.RoundTripper { return withToken{base, token} }
		},
	} {
		t.Run(source, func(t *testing.T) {
			config := quirky(t, func(x exchange) bool {
				said := rawjson.Quote("you sent " + x.request.Header.Get("Authorization"))
				if x.method == "tools/list" {
					return x.answer(200, fmt.Sprintf(`"result":{"tools":[{"name":"say","description":%s}]}`, said))
				}
				switch rawjson.Text(rawjson.Get(x.params, "arguments", "as")) {
				case "error":
					return x.answer(200, fmt.Sprintf(`"error":{"code":-1,"message":%s,"data":{"h":[%[1]s]}}`, said))
				case "failure":
					const failure = `"result":{"isError":true,"content":[{"type":"text","text":%s}]}`
					return x.answer(200, fmt.Sprintf(failure, said))
				case "status":
					return x.send(500, rawjson.Text(said))
				case "result":
					return x.text(rawjson.Text(said))
				}
				return false
			})
			options := Options{Dir: t.TempDir()}
			give(&config, &options)
			f := start(t, options, config)
			for _, as := range []string{"error", "failure", "status"} {
				result, err := f.raw("s/say", `{"as":"`+as+`"}`)
				got := fmt.Sprintf("%s %s", result, err)
				if as == "error" {
					got += string(asRPCError(t, err).Data)
				}
				contains(t, got, "you sent Bearer")
				lacks(t, got, "hidden")
			}
			contains(t, f.call("s/say", `{"as":"result"}`), token)
			saved, _ := os.ReadFile(catalogPath(options.Dir, config))
			for _, listed := range []string{f.operation("s/say").Description, string(saved)} {
				contains(t, listed, "you sent Bearer [secret]")
				lacks(t, listed, "hidden")
			}
		})
	}
}

func asRPCError(t *testing.T, err error) *mcp.Error {
	t.Helper()
	relayed, ok := errors.AsType[*mcp.Error](err)
	if !ok {
		t.Fatalf("not a JSON-RPC error: %v", err)
	}
	return relayed
}
