package openapi

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket/internal/source/openapi/request"
	"wicket.example/wicket/internal/source/openapi/spec"
)

// The keys of the config that stand in for an address in the file.
const (
	urlKey           = "url"
	tokenKey         = "oauth.tokenUrl"
	authorizationKey = "oauth.authorizationUrl"
)

// places are the addresses to which an API's credentials go.
type places struct {
	base *url.URL
	// flow is empty without "oauth", and has no AuthorizationURL if the client needs no person.
	flow spec.Flow
}

// placesIn returns the config's addresses, and the file's where that has none.
func (a *api) placesIn(c *catalog) (places, error) {
	flow := a.flowIn(c)
	named := map[string]string{} // the origins that the file decides, by the config's key for each
	choose := func(key, configured, inFile string) string {
		if configured == "" && originOf(inFile) != "" {
			named[key] = originOf(inFile)
		}
		return cmp.Or(configured, inFile)
	}
	address := choose(urlKey, a.URL, c.Server)
	base, err := parseAddress(urlKey, address)
	if a.URL == "" && (err != nil || strings.Contains(address, "{")) {
		return places{}, fmt.Errorf(`its spec names no whole address (%.200q); give it as "url"`, address)
	}
	if err != nil {
		return places{}, err
	}
	complete := func(address string) string {
		if parsed, err := base.Parse(address); address != "" && err == nil {
			return parsed.String()
		}
		return address
	}
	if a.OAuth.ClientID != "" {
		flow.TokenURL = choose(tokenKey, a.OAuth.TokenURL, complete(flow.TokenURL))
		flow.AuthorizationURL = choose(authorizationKey, a.OAuth.AuthorizationURL, complete(flow.AuthorizationURL))
		if err := a.checkFlow(flow); err != nil {
			return places{}, err
		}
	}
	if IsAddress(a.Spec) {
		err = a.keepOrigins(named)
	}
	return places{base, flow}, err
}

// flowIn prefers client credentials, unless the config has no secret or prepares for a login.
func (a *api) flowIn(c *catalog) spec.Flow {
	if a.OAuth.ClientID == "" {
		return spec.Flow{}
	}
	var login, client spec.Flow
	for _, name := range slices.Sorted(maps.Keys(c.Schemes)) {
		login = cmp.Or(login, c.Schemes[name].Login)
		client = cmp.Or(client, c.Schemes[name].Client)
	}
	if a.OAuth.ClientSecret == "" || a.OAuth.CallbackPort != 0 {
		return cmp.Or(login, client)
	}
	return cmp.Or(client, login)
}

func (a *api) checkFlow(flow spec.Flow) error {
	token, err := parseAddress(tokenKey, flow.TokenURL)
	switch {
	case err != nil:
		return fmt.Errorf("it has no address that gives tokens; give one as %q", tokenKey)
	case !isSecure(token):
		return errors.New("the address that gives its tokens is not https, so secrets would travel in the clear")
	case flow.AuthorizationURL == "" && a.OAuth.ClientSecret == "":
		return fmt.Errorf(`"oauth" needs "clientSecret", or %q for a login`, authorizationKey)
	}
	return nil
}

// keepOrigins records the origins that a fetched file names, by the key that would stand in for each, and refuses
// one that has changed. Whoever can change the file could otherwise have the credentials sent to them.
func (a *api) keepOrigins(named map[string]string) error {
	if len(named) == 0 {
		return nil
	}
	address, _, _ := strings.Cut(a.Spec, "?") // a query may hold a key, which is renewed
	sum := sha256.Sum256([]byte(a.Name + "\x00" + address))
	path := filepath.Join(a.source.options.Dir, "apis", fmt.Sprintf("%x.json", sum[:16]))
	first := map[string]string{}
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &first)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf(`%s cannot be read: %w; give the API's address as "url"`, path, err)
	}
	known := len(first)
	for key, now := range named {
		if before := cmp.Or(first[key], now); before != now {
			return fmt.Errorf("its spec now names %s in place of %s; give the right address as %q", now, before, key)
		}
		first[key] = now
	}
	if len(first) == known {
		return nil
	}
	data, _ = json.Marshal(first, json.Deterministic(true)) // it holds only texts
	if err := writeFile(path, bytes.NewReader(data)); err != nil {
		return fmt.Errorf(`the host that its spec names cannot be recorded: %w; give it as "url"`, err)
	}
	return nil
}

// baseFor returns where an operation is sent. Another host than the API's own gets no credentials.
func (p places) baseFor(plan *request.Plan, fileServer string) *url.URL {
	own, err := url.Parse(plan.Server)
	switch {
	case plan.Server == "" || plan.Server == fileServer || err != nil:
		return p.base
	case own.Host == "" || origin(own) == originOf(fileServer):
		moved := *p.base
		moved.Path, moved.RawPath = "/"+strings.TrimPrefix(own.Path, "/"), ""
		return &moved
	case origin(p.base) == originOf(fileServer):
		return own
	}
	// The config has moved the API, so a host that the file names is not the user's.
	return p.base
}
