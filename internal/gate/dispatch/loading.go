package dispatch

import (
	"context"
	"time"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/signature"
)

// patience is how long after the start a request that concerns no server in
// particular waits for those still loading. A server that hangs costs it once.
const patience = 5 * time.Second

// WaitBriefly waits for the named servers, or all, to load, but only shortly after the start.
func (d *Dispatcher) WaitBriefly(ctx context.Context, names ...string) {
	ctx, cancel := context.WithDeadline(ctx, d.started.Add(patience))
	defer cancel()
	d.Catalog.Wait(ctx, names...)
}

// Reach waits for one domain's operations to be known, and says why they are
// not. It returns nil and no error if the caller knows no such domain.
func (d *Dispatcher) Reach(ctx context.Context, session Session, domain string) (*catalog.Section, error) {
	section := d.Access(session).Section(domain)
	if section != nil && section.Upstream && len(section.Entries) == 0 {
		d.Catalog.Retry(ctx, section.Name)
		if err := d.Catalog.Missing()[section.Name]; err != nil {
			return nil, wicket.Errorf(wicket.Unavailable, "%s is not available: %v", section.Name, err)
		}
		section = d.Access(session).Section(section.Name)
	}
	if section != nil && section.Upstream { // its catalog may have been saved for another client
		d.Catalog.Wait(ctx, section.Name)
		section = d.Access(session).Section(section.Name)
	}
	return section, nil
}

// Unsearched names the caller's servers whose tools are not known, so that
// their absence is not taken for "no such tool". It is empty if there are none.
func (d *Dispatcher) Unsearched(session Session) string {
	const mostReasons = 5
	access, missing := d.Access(session), d.Catalog.Missing()
	var parts []string
	for _, s := range access.Catalog.Sections {
		err := missing[s.Name]
		if err == nil || !access.SeesDomain(s) {
			continue
		}
		part := s.Name
		if len(parts) < mostReasons {
			part += " (" + clip.To(clip.OneLine(err.Error()), 120) + ")"
		}
		parts = append(parts, part)
	}
	if parts == nil {
		return ""
	}
	return "Not searched: " + signature.Enumerate(parts) + "."
}
