// Package openapi turns REST APIs into domains, by their OpenAPI files.
//
// Package spec reads a file and package request places a call's arguments. This one saves what was read, adds the
// credentials, sends the request and passes on the reply.
package openapi

import (
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"wicket.example/wicket/internal/source/openapi/spec"
	"wicket.example/wicket/internal/source/upstream"
)

const (
	defaultTimeout = 5 * time.Minute
	// readTimeout limits the fetching of an API's files.
	readTimeout = time.Minute
)

// Config says how to reach one API. Its variables are already expanded.
type Config struct {
	Name        string
	Description string
	// Spec is the address or the absolute path of the OpenAPI file.
	Spec string
	// URL is the base address, in place of the one that the file names.
	URL     string
	Headers map[string]string
	// Credentials are by the name of the file's security scheme.
	Credentials map[string]string
	OAuth       OAuth
	// Stored are the values of the stored secrets that the entry reads.
	Stored []string
	// Timeout limits one call; zero means the default.
	Timeout time.Duration
	// Broken, if set, is why this API cannot be used, such as a variable that is not set.
	Broken error
}

// OAuth is the client that Wicket is to an API's provider.
type OAuth struct {
	ClientID     string   `json:"clientId" jsonschema:"the client's id"`
	ClientSecret string   `json:"clientSecret,omitzero" jsonschema:"the client's secret, if it has one"`
	Scopes       []string `json:"scopes,omitzero" jsonschema:"the scopes to ask for"`
	CallbackPort int      `json:"callbackPort,omitzero" jsonschema:"the port of http://localhost:PORT/callback"`

	AuthorizationURL string `json:"authorizationUrl,omitzero" jsonschema:"the login page, in place of the file's"`
	TokenURL         string `json:"tokenUrl,omitzero" jsonschema:"what gives tokens, in place of the file's"`
}

// Glob returns a glob over operationIds as one over the operations' names.
func Glob(ids string) string {
	parts := strings.Split(ids, "*")
	for i, part := range parts {
		parts[i] = spec.Name(part)
	}
	return strings.Join(parts, "*")
}

// IsAddress reports whether a spec is to be fetched, and is no file's path.
func IsAddress(spec string) bool {
	scheme, _, _ := strings.Cut(strings.ToLower(spec), "://")
	return (scheme == "http" || scheme == "https") && strings.Contains(spec, "://")
}

func (c Config) specAddress() (*url.URL, error) {
	if IsAddress(c.Spec) {
		return parseAddress("spec", c.Spec)
	}
	return &url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(c.Spec), "/")}, nil
}

// parseAddress keeps the address out of its error, since it may hold a key.
func parseAddress(key, address string) (*url.URL, error) {
	parsed, err := url.Parse(address)
	if err != nil || !IsAddress(address) || parsed.Hostname() == "" {
		return nil, fmt.Errorf("%q is not an http or https address", key)
	}
	return parsed, nil
}

// asServer returns what the login and the masking of secrets need to know, for an API at an address.
func (c Config) asServer(address string) upstream.Config {
	return upstream.Config{
		Name:    c.Name,
		URL:     address,
		Headers: c.Headers,
		Stored:  c.Stored,
		OAuth: upstream.OAuth{
			ClientID:     c.OAuth.ClientID,
			ClientSecret: c.OAuth.ClientSecret,
			Scopes:       c.OAuth.Scopes,
			CallbackPort: c.OAuth.CallbackPort,
		},
	}
}

// origin returns the scheme, host and port of an address, spelt one way.
func origin(address *url.URL) string {
	usualPort := map[string]string{"http": ":80", "https": ":443"}[address.Scheme]
	return address.Scheme + "://" + strings.TrimSuffix(strings.ToLower(address.Host), usualPort)
}

// originOf is origin for a text, or "" for one that is no address.
func originOf(address string) string {
	parsed, err := parseAddress("", address)
	if err != nil {
		return ""
	}
	return origin(parsed)
}

// withoutAddress returns the cause of an HTTP client's error, whose own text repeats the address.
func withoutAddress(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}
