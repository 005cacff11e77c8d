// Package team holds what serving many callers over HTTP needs: who they are,
// what each may use up, and what operators see.
package team

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	"wicket.example/wicket/internal/storage/textfile"
	"wicket.example/wicket/internal/team/limit"
	"wicket.example/wicket/internal/team/oidc"
)

// Config is the "http" section of the config.
type Config struct {
	URL         string        `json:"url,omitzero" jsonschema:"the address that callers use, such as https://wicket.example.com/mcp; needed for oidc"`
	Hosts       []string      `json:"hosts,omitzero" jsonschema:"host names that callers use, besides the url's, localhost and IP addresses"`
	Origins     []string      `json:"origins,omitzero" jsonschema:"web origins whose requests are accepted, besides loopback and the server's own"`
	TLS         *TLS          `json:"tls,omitzero" jsonschema:"serve HTTPS with this certificate"`
	AllowPlain  bool          `json:"allowPlain,omitzero" jsonschema:"serve plain HTTP off loopback, as behind a proxy that ends TLS; false by default"`
	OIDC        *oidc.Config  `json:"oidc,omitzero" jsonschema:"accept the access tokens of an OpenID provider"`
	Limits      limit.Config  `json:"limits,omitzero" jsonschema:"what each caller may use of each replica"`
	Processes   int           `json:"processes,omitzero" jsonschema:"how many callers may each have a process of one stdio server; 32 by default"`
	ProcessIdle time.Duration `json:"processIdle,omitzero" jsonschema:"how long a caller's process outlasts its last call; 15m by default"`
	DrainDelay  time.Duration `json:"drainDelay,omitzero" jsonschema:"how long to go on taking calls after SIGTERM while reporting not ready; 0s by default"`
	DrainLimit  time.Duration `json:"drainLimit,omitzero" jsonschema:"how long running calls then get to finish; 25s by default"`
}

// TLS names a certificate and its key.
type TLS struct {
	Cert string `json:"cert" path:"true" jsonschema:"a PEM file with the certificate and its chain"`
	Key  string `json:"key" path:"true" jsonschema:"a PEM file with the private key"`
}

func (t TLS) load() (tls.Certificate, error) {
	const limit = 1 << 20
	cert, certErr := textfile.Read(t.Cert, limit)
	key, keyErr := textfile.Read(t.Key, limit)
	if err := errors.Join(certErr, keyErr); err != nil {
		return tls.Certificate{}, err
	}
	return tls.X509KeyPair(cert, key)
}

// Validate reports settings that cannot work.
func (c Config) Validate() error {
	if c.URL != "" && !isWebAddress(c.URL) {
		return fmt.Errorf("url: %q is not of the form https://HOST/mcp", c.URL)
	}
	if c.OIDC != nil && c.URL == "" {
		return errors.New(`oidc needs "url", the address that callers use`)
	}
	if c.DrainDelay < 0 || c.DrainLimit < 0 {
		return errors.New("drainDelay and drainLimit cannot be negative")
	}
	if c.Processes < 0 || c.ProcessIdle != 0 && c.ProcessIdle < time.Second {
		return errors.New("processes cannot be negative, nor processIdle under 1s")
	}
	return nil
}

func isWebAddress(text string) bool {
	address, err := url.Parse(text)
	return err == nil && address.Host != "" && (address.Scheme == "https" || address.Scheme == "http")
}

func (c Config) drainLimit() time.Duration { return cmp.Or(c.DrainLimit, 25*time.Second) }

func (c Config) publicURL() *url.URL {
	public, _ := url.Parse(c.URL) // Validate has passed it
	return public
}

func (c Config) hosts() []string {
	if c.URL == "" {
		return c.Hosts
	}
	return append(slices.Clip(c.Hosts), c.publicURL().Hostname())
}

// needsRestart names a setting that differs and is fixed once serving begins.
func (c Config) needsRestart(next Config) string {
	switch {
	case !slices.Equal(c.hosts(), next.hosts()):
		return "http.hosts or http.url"
	case !slices.Equal(c.Origins, next.Origins):
		return "http.origins"
	case (c.TLS == nil) != (next.TLS == nil):
		return "http.tls"
	case c.AllowPlain != next.AllowPlain:
		return "http.allowPlain"
	case c.Processes != next.Processes, c.ProcessIdle != next.ProcessIdle:
		return "http.processes or http.processIdle"
	case c.Limits.MaxBody() != next.Limits.MaxBody():
		return "http.limits.requestMegabytes"
	}
	return ""
}
