package upstream

import (
	"net/http"
	"os"
	"strings"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/source/upstream/secret"
)

// Secrets returns the credentials in a server's entry.
func (c Config) Secrets() (secrets []string) {
	secrets = secret.Declared(c.Stored)
	for _, named := range []map[string]string{c.Env, c.Headers} {
		for name, value := range named {
			secrets = append(secrets, secret.InSetting(name, value)...)
		}
	}
	for i, arg := range c.Args {
		name, value := "", arg
		if before, after, ok := strings.Cut(arg, "="); ok && !strings.ContainsAny(before, "/{ ") {
			name, value = before, after
			secrets = append(secrets, secret.In("", arg)...) // it may be a connection string
		} else if before, after, ok := strings.Cut(arg, ":"); ok && secret.Named(before) && arg[0] != '{' { // a header
			name, value = before, after
		} else if i > 0 && strings.HasPrefix(c.Args[i-1], "-") && !strings.HasPrefix(arg, "-") {
			name = c.Args[i-1]
		}
		secrets = append(secrets, secret.In(name, value)...)
	}
	secrets = append(secrets, secret.In("", c.URL)...)
	return append(secrets, secret.In("secret", c.OAuth.ClientSecret)...)
}

// inheritedSecrets returns the credentials in Wicket's own environment, which a program inherits.
func inheritedSecrets() (secrets []string) {
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if name == "PWD" || name == "OLDPWD" { // folders, which may be gone
			continue
		}
		if secret.Named(name) || strings.Contains(value, "://") {
			secrets = append(secrets, secret.In(name, value)...)
		}
	}
	return secrets
}

// maskListed masks a tool, a prompt or a resource, but not what a client must repeat to use it.
func (in *instance) maskListed(item jsontext.Value) jsontext.Value {
	return in.secrets.JSON(item, "name", "uri", "uriTemplate", "enum", "const", "required", "pattern", "$ref")
}

// A learningTransport notes the token that each request carries, such as a login's, so that it can be masked.
type learningTransport struct {
	base    http.RoundTripper
	secrets *secret.Set
	last    atomic.Pointer[string]
}

func (t *learningTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	sent := request.Header.Get("Authorization")
	if last := t.last.Load(); last == nil || *last != sent {
		t.secrets.Learn(secret.In("Authorization", sent))
		t.last.Store(&sent)
	}
	return t.base.RoundTrip(request)
}
