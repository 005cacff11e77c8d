package serve

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

func (e *endpoint) allowsHost(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	_, err := netip.ParseAddr(name)
	if err == nil || strings.EqualFold(name, "localhost") {
		return true
	}
	return listed(e.options.Hosts, name) || listed(e.options.Hosts, host)
}

func (e *endpoint) allowsOrigin(origin, host string) bool {
	if listed(e.options.Origins, origin) {
		return true
	}
	page, err := url.Parse(origin)
	if err != nil {
		return false
	}
	address, _ := netip.ParseAddr(page.Hostname())
	// Where any host is allowed, a page on the same host may be one that rebound its name.
	sameHost := strings.EqualFold(page.Host, host) && !slices.Contains(e.options.Hosts, "*")
	return sameHost || address.IsLoopback() || page.Hostname() == "localhost"
}

func listed(list []string, name string) bool {
	return slices.ContainsFunc(list, func(s string) bool {
		return s == "*" || strings.EqualFold(strings.TrimSuffix(s, "/"), name)
	})
}
