package openapi

import (
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"wicket.example/wicket/internal/source/openapi/request"
	"wicket.example/wicket/internal/source/openapi/spec"
	"wicket.example/wicket/internal/source/upstream/secret"
)

// shortestMasked is the length under which a credential would be found in too many innocent replies.
const shortestMasked = 6

// A credential is a value from the config in its place.
type credential struct {
	in          request.Place
	name, value string
}

// Secrets returns the credentials in an API's entry.
func (c Config) Secrets() []string {
	secrets := slices.Concat(c.asServer(c.URL).Secrets(), secret.In("", c.Spec))
	if login := c.loginInURL(); login != "" {
		secrets = append(secrets, login)
	}
	for _, value := range c.Credentials {
		secrets = append(secrets, secret.In("secret", value)...)
		if _, password, isLogin := strings.Cut(value, ":"); isLogin {
			secrets = append(secrets, secret.In("password", password)...)
			secrets = append(secrets, base64.StdEncoding.EncodeToString([]byte(value)))
		}
		if len(value) >= shortestMasked {
			secrets = append(secrets, value)
		}
	}
	return secrets
}

// loginInURL returns the user and password that "url" holds, encoded for Basic authentication, or "".
func (c Config) loginInURL() string {
	address, err := url.Parse(c.URL)
	if err != nil || address.User == nil {
		return ""
	}
	password, _ := address.User.Password()
	return base64.StdEncoding.EncodeToString([]byte(address.User.Username() + ":" + password))
}

// headers returns the credentials that go with every request.
func (c Config) headers() (headers []credential) {
	if login := c.loginInURL(); login != "" {
		headers = append(headers, credential{request.InHeader, "Authorization", "Basic " + login})
	}
	for name, value := range c.Headers {
		headers = append(headers, credential{request.InHeader, name, value})
	}
	return headers
}

func (c Config) checkCredentials(schemes map[string]spec.Scheme) error {
	for name := range c.Credentials {
		if _, known := schemes[name]; !known {
			names := strings.Join(slices.Sorted(maps.Keys(schemes)), ", ")
			return fmt.Errorf(`"credentials" has %q, which is not among its spec's security schemes (%s)`, name, names)
		}
	}
	return nil
}

// credentialsFor returns the headers, and the first set of schemes that the operation takes and the config has.
func (c Config) credentialsFor(plan *request.Plan, schemes map[string]spec.Scheme) (credentials []credential) {
	lacks := func(name string) bool { return c.Credentials[name] == "" }
	// Without a whole set, all that the operation may take is tried: another credential may be in "headers".
	chosen := slices.Concat(plan.Security...)
	if plan.Security == nil {
		chosen = slices.Sorted(maps.Keys(c.Credentials))
	}
	for _, names := range plan.Security {
		if len(names) > 0 && !slices.ContainsFunc(names, lacks) {
			chosen = names
			break
		}
	}
	for _, name := range chosen {
		if !lacks(name) {
			credentials = append(credentials, credentialOf(schemes[name], c.Credentials[name]))
		}
	}
	return append(credentials, c.headers()...)
}

func credentialOf(scheme spec.Scheme, value string) credential {
	if scheme.Prefix == "Basic" {
		if !strings.Contains(value, ":") {
			value += ":" // a key that stands for the user
		}
		value = base64.StdEncoding.EncodeToString([]byte(value))
	}
	if scheme.Prefix != "" {
		value = scheme.Prefix + " " + strings.TrimPrefix(value, scheme.Prefix+" ")
	}
	return credential{scheme.In, scheme.Name, value}
}

// maskError returns an error whose text holds no credential.
func (a *api) maskError(err error) error {
	if err != nil && a.secrets().AnyIn([]byte(err.Error())) {
		return errors.New(a.secrets().Text(err.Error()))
	}
	return err
}
