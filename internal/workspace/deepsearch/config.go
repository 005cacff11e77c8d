package deepsearch

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"
	"unicode"
)

// Config is the "deepsearch" section of the config.
type Config struct {
	Contact    string        `json:"contact,omitzero" jsonschema:"an address for the User-Agent, which raises Wikipedia's rate limit"`
	Timeout    time.Duration `json:"timeout,omitzero" jsonschema:"how long a search waits for its slowest source; 8s by default"`
	GitHub     Service       `json:"github,omitzero" jsonschema:"a key adds code search and raises the rate limit"`
	Wikipedia  Service       `json:"wikipedia,omitzero" jsonschema:"the English one by default"`
	HackerNews Service       `json:"hackernews,omitzero" jsonschema:"Algolia's search of it, on by default"`
	Serper     Service       `json:"serper,omitzero" jsonschema:"Google's results; on with a key"`
	Brave      Service       `json:"brave,omitzero" jsonschema:"on with a key"`
	SearXNG    Service       `json:"searxng,omitzero" jsonschema:"on with a url"`
}

// A Service is how to reach one search service.
type Service struct {
	URL string `json:"url,omitzero" jsonschema:"the base URL, in place of the public one"`
	Key string `json:"key,omitzero" jsonschema:"an API key or token, best written as ${VAR}"`
	Off bool   `json:"off,omitzero" jsonschema:"never ask this service"`
}

// Validate reports a setting that cannot work. Its errors quote no URL or key.
func (c Config) Validate() error {
	if c.Timeout < 0 || c.Timeout > 2*time.Minute {
		return errors.New(`"timeout" must be between 0s and 2m`)
	}
	if strings.ContainsFunc(c.Contact, unicode.IsControl) {
		return errors.New(`"contact" must be one line`)
	}
	for _, s := range newSources(c, "") {
		base, err := url.Parse(s.URL)
		if s.URL != "" && (err != nil || base.Host == "" || (base.Scheme != "http" && base.Scheme != "https")) {
			return fmt.Errorf(`%s: "url" must be an address that starts with https:// or http://`, s.section)
		}
	}
	return nil
}
