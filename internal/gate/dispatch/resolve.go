package dispatch

import (
	"context"
	"slices"
	"strings"
	"time"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/signature"
	"wicket.example/wicket/internal/search/words"
)

// patience is how long after the start a request that concerns no server in
// particular waits for those still loading. A server that hangs costs it once.
const patience = 5 * time.Second

// Settle waits briefly for the named servers, or all, to load.
func (d *Dispatcher) Settle(ctx context.Context, names ...string) {
	ctx, cancel := context.WithDeadline(ctx, d.started.Add(patience))
	defer cancel()
	d.Catalog.Wait(ctx, names...)
}

// Reach waits for one domain's operations to be known, and says why they are
// not. It returns nil and no error if the caller knows no such domain.
func (d *Dispatcher) Reach(ctx context.Context, domain string) (*catalog.Section, error) {
	caller := CallerFrom(ctx)
	section := d.Catalog.Current().For(caller.Key()).Section(domain)
	if section != nil && section.Upstream && len(section.Entries) == 0 && caller.SeesDomain(section) {
		d.Catalog.Retry(ctx, section.Name)
		if err := d.Catalog.Missing()[section.Name]; err != nil {
			return nil, wicket.Errorf(wicket.Unavailable, "%s is not available: %v", section.Name, err)
		}
		section = d.Catalog.Current().For(caller.Key()).Section(section.Name)
	}
	if section == nil || !caller.SeesDomain(section) {
		return nil, nil
	}
	if section.Upstream { // its catalog may have been saved for another client
		d.Catalog.Wait(ctx, section.Name)
		section = d.Catalog.Current().For(caller.Key()).Section(section.Name)
	}
	return section, nil
}

// Unsearched names the caller's servers whose tools are not known, so that
// their absence is not taken for "no such tool". It is empty if there are none.
func (d *Dispatcher) Unsearched(ctx context.Context) string {
	caller, missing := CallerFrom(ctx), d.Catalog.Missing()
	var parts []string
	for _, s := range d.Catalog.Current().Sections {
		switch err := missing[s.Name]; {
		case err == nil || !caller.SeesDomain(s):
		case len(parts) < 5:
			parts = append(parts, s.Name+" ("+clip.To(clip.OneLine(err.Error()), 120)+")")
		default:
			parts = append(parts, s.Name)
		}
	}
	if parts == nil {
		return ""
	}
	return "Not searched: " + signature.Enumerate(parts) + "."
}

// Resolve finds the operation that the caller means by name. If only one that
// it may not see has that name, that is returned with the error of an unknown name.
func (d *Dispatcher) Resolve(ctx context.Context, name string) (*catalog.Entry, error) {
	caller := CallerFrom(ctx)
	if e := d.Catalog.Current().For(caller.Key()).Entry(name); e != nil && caller.Sees(e) {
		return e, nil
	}
	name = strings.TrimSpace(name)
	domain, _, qualified := strings.Cut(name, "/")
	if !qualified {
		d.Settle(ctx)
	} else if _, err := d.Reach(ctx, domain); err != nil {
		return nil, err
	}
	snapshot := d.Catalog.Current().For(caller.Key())
	e, err := caller.choose(name, snapshot.Named(name))
	if e == nil || !caller.Sees(e) {
		if err == nil {
			otherwise := "search with find_tool"
			if note := d.Unsearched(ctx); note != "" && !qualified {
				otherwise += ". " + note + " Write domain/name to wait for one or try it again."
			}
			err = unknown(name, caller.Visible(snapshot.Entries), otherwise)
		}
		return e, err
	}
	return e, nil
}

// resolveAmong is Resolve for a facade's commands.
func (c Caller) resolveAmong(name string, among []*catalog.Entry) (*catalog.Entry, error) {
	var named []*catalog.Entry
	for _, e := range among {
		if strings.EqualFold(e.Name, name) || strings.EqualFold(e.ID, name) {
			named = append(named, e)
		}
	}
	e, err := c.choose(name, named)
	if err == nil && (e == nil || !c.Sees(e)) {
		visible := c.Visible(among)
		names := make([]string, len(visible))
		for i, e := range visible {
			names[i] = e.Name
		}
		err = unknown(name, visible, "use one of: "+clip.To(strings.Join(append([]string{"help"}, names...), ", "), 400))
	}
	return e, err
}

// choose picks the one visible entry among those that bear a name, else a hidden one, else nil.
func (c Caller) choose(name string, named []*catalog.Entry) (*catalog.Entry, error) {
	visible := c.Visible(named)
	exact := slices.DeleteFunc(slices.Clone(visible), func(e *catalog.Entry) bool { return e.ID != name && e.Name != name })
	switch {
	case len(exact) == 1:
		return exact[0], nil
	case len(visible) == 1:
		return visible[0], nil
	case len(visible) > 1:
		return nil, wicket.Errorf(wicket.Invalid, "%q names %d operations", name, len(visible)).
			WithHint("use one of %s", signatures(visible[:min(len(visible), 8)]))
	case len(named) > 0:
		return named[0], nil
	}
	return nil, nil
}

// unknown words the error for a name that is mistaken or denied; the two must read alike.
func unknown(name string, visible []*catalog.Entry, otherwise string) error {
	name = clip.To(name, 200)
	err := wicket.Errorf(wicket.NotFound, "no operation %q", name)
	domain, bare, qualified := strings.Cut(name, "/")
	if !qualified {
		domain, bare = "", name
	}
	inDomain := slices.DeleteFunc(slices.Clone(visible), func(e *catalog.Entry) bool { return !strings.EqualFold(e.Domain.Name, domain) })
	near := nearest(bare, inDomain, func(e *catalog.Entry) string { return e.Name })
	if near == nil {
		near = nearest(bare, visible, func(e *catalog.Entry) string { return e.Name })
	}
	if near == nil {
		near = nearest(name, visible, func(e *catalog.Entry) string { return e.ID })
	}
	if near == nil {
		return err.WithHint("%s", otherwise)
	}
	return err.WithHint("did you mean %s? Else %s", signatures(near), otherwise)
}

func nearest(name string, entries []*catalog.Entry, key func(*catalog.Entry) string) []*catalog.Entry {
	const most = 3
	keys := make([]string, len(entries))
	for i, e := range entries {
		keys[i] = key(e)
	}
	var near []*catalog.Entry
	for _, found := range words.Near(name, keys, most) {
		for i, e := range entries {
			if keys[i] == found && len(near) < most && !slices.Contains(near, e) {
				near = append(near, e)
			}
		}
	}
	return near
}

func signatures(entries []*catalog.Entry) string {
	parts := make([]string, len(entries))
	for i, e := range entries {
		parts[i] = signature.Brief(e.ID, e.Operation)
	}
	return strings.Join(parts, ", ")
}
