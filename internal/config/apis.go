package config

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"wicket.example/wicket/internal/config/clients"
	"wicket.example/wicket/internal/config/document"
	"wicket.example/wicket/internal/gate/policy"
	"wicket.example/wicket/internal/source/openapi"
)

const apisKey = "apis"

// An API is an entry of "apis" as it is written.
type API struct {
	Spec        string `json:"spec" jsonschema:"the path or the address of its OpenAPI file"`
	URL         string `json:"url,omitzero" jsonschema:"its base address, in place of the one that the file names"`
	Description string `json:"description,omitzero" jsonschema:"a few words on what it is for"`

	Headers     map[string]string `json:"headers,omitempty" jsonschema:"headers to send with each request"`
	Credentials map[string]string `json:"credentials,omitempty" jsonschema:"keys and logins, by the file's security scheme"`
	OAuth       openapi.OAuth     `json:"oauth,omitzero" jsonschema:"a client, for client credentials or wicket login"`

	Timeout      string   `json:"timeout,omitzero" jsonschema:"the limit on one call, as for a server"`
	IncludeTools []string `json:"includeTools,omitzero" jsonschema:"the only operations that any caller may use"`
	ExcludeTools []string `json:"excludeTools,omitempty" jsonschema:"operations that no caller may use"`
	Disabled     bool     `json:"disabled,omitzero" jsonschema:"keep the entry but do not use it"`
}

// addAPIs reads "apis", which may be nil, after the servers.
func (c *Config) addAPIs(d *decoder, apis *document.Node) {
	if apis == nil || d.fault(apis.Expect(document.Object)) {
		return
	}
	for _, n := range apis.Children {
		isSame := func(name string) bool { return strings.EqualFold(name, n.Key) }
		switch {
		case n.Key == "" || n.Key != clients.DomainName(n.Key):
			d.fault(n.Errorf("cannot name an API: leave out / : * ? and brackets"))
		case slices.ContainsFunc(slices.Concat(c.SourceNames(), c.Off), isSame):
			d.fault(n.Errorf("a server or another API has this name"))
		default:
			c.addAPI(d, n)
		}
	}
}

func (c *Config) addAPI(d *decoder, n *document.Node) {
	if n.Get("disabled").Says("true") { // so it is no reason to ask the keyring
		defer func(secrets *secretReader) { d.secrets = secrets }(d.secrets)
		d.secrets = nil
	}
	readBefore := len(d.stored)
	written, timeout, unresolved := d.decodeAPI(n)
	if written.Disabled {
		c.Off = append(c.Off, n.Key)
		return
	}
	// What is optional and unset is left out, not sent empty.
	isEmpty := func(_, value string) bool { return value == "" }
	maps.DeleteFunc(written.Headers, isEmpty)
	maps.DeleteFunc(written.Credentials, isEmpty)
	api := openapi.Config{
		Name:        n.Key,
		Description: written.Description,
		Spec:        strings.TrimSpace(written.Spec),
		URL:         strings.TrimSpace(written.URL),
		Headers:     written.Headers,
		Credentials: written.Credentials,
		OAuth:       written.OAuth,
		Stored:      sortedSet(d.stored[readBefore:]),
		Timeout:     timeout,
		Broken:      unresolved,
	}
	if api.Broken == nil && api.Spec == "" {
		api.Broken = n.Errorf(`"spec" is empty`)
	}
	if !openapi.IsAddress(api.Spec) {
		api.Spec = d.path(api.Spec)
	}
	c.APIs = append(c.APIs, api)
	if written.IncludeTools != nil || len(written.ExcludeTools) > 0 {
		c.Limits[api.Name] = &policy.Profile{
			Allow: operationScopes(api.Name, written.IncludeTools),
			Deny:  operationScopes(api.Name, written.ExcludeTools),
		}
	}
}

// decodeAPI returns the fault of a variable apart, since that costs only this API.
func (d *decoder) decodeAPI(n *document.Node) (written API, timeout time.Duration, unresolved error) {
	rest := *n
	if limit := n.Get("timeout"); limit != nil {
		var err error
		timeout, err = clients.Timeout(limit)
		d.fault(err)
		rest.Children = slices.DeleteFunc(slices.Clone(n.Children), func(m *document.Node) bool { return m == limit })
	}
	before := len(d.faults)
	d.decode(&rest, reflect.ValueOf(&written).Elem(), "")
	own := slices.Clone(d.faults[before:])
	d.faults = d.faults[:before]
	for _, err := range own {
		if !errors.As(err, new(variableError)) {
			d.fault(err)
		} else if unresolved == nil {
			unresolved = err
		}
	}
	return written, timeout, unresolved
}

// operationScopes also takes an operationId as its file spells it, so that what is excluded by that stays out.
func operationScopes(api string, operations []string) []policy.Scope {
	names := slices.Clone(operations)
	for i, name := range names {
		names[i] = openapi.Glob(name)
	}
	return toolScopes(api, names)
}

// SourceNames returns the names of the servers that are on, and then those of the APIs.
func (c *Config) SourceNames() []string {
	names := c.ServerNames()
	for _, api := range c.APIs {
		names = append(names, api.Name)
	}
	return names
}

// API returns the API that is on under a name, in any letter case.
func (c *Config) API(name string) (_ openapi.Config, found bool) {
	for _, api := range c.APIs {
		if strings.EqualFold(api.Name, name) {
			return api, true
		}
	}
	return openapi.Config{}, false
}

// AddAPI adds an API under a name that is not in use.
func (d *Draft) AddAPI(name string, api API) error {
	if err := d.checkNew(name); err != nil {
		return err
	}
	return d.addTo(apisKey, []document.Member{{Key: name, Value: api}})
}
