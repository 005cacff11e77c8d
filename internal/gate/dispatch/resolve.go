package dispatch

import (
	"context"
	"errors"
	"slices"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/signature"
	"wicket.example/wicket/internal/search/words"
)

// maxName is how much of a name that a caller chose is repeated in a reply or a record.
const maxName = 200

const searchHint = "search with find_tool"

// A Target is what came of looking for the operation that a request means.
type Target struct {
	// Name is what a reply calls it: the caller's own word, unless it may know a better one.
	Name string
	// Entry is the operation, or nil. With an Err, it is one that the caller may not know of.
	Entry *catalog.Entry
	// Err, if set, is why nothing can run.
	Err error
}

// Found returns the target of an operation that needs no looking for.
func Found(e *catalog.Entry) Target { return Target{Name: e.Name, Entry: e} }

// Missed returns the target of a name that leads to nothing. A nil err stands for "no such operation".
func Missed(name string, err error) Target { return Target{Name: clip.To(name, maxName), Err: err} }

// failure says why the target does not run.
func (t Target) failure() error {
	if t.Err != nil {
		return t.Err
	}
	return unknown(t.Name, nil, searchHint)
}

// Explain adds the signature to a mistake in the arguments, so that one reply is enough to repair it.
func (t Target) Explain(err error) error {
	mistake, ok := errors.AsType[*wicket.Error](err)
	if !ok || mistake.Code != wicket.Invalid || t.Entry == nil || t.Entry.Schema == nil {
		return err
	}
	explained := *mistake
	if explained.Hint != "" {
		explained.Hint += "; "
	}
	explained.Hint += signature.Of(t.Entry.ID, t.Entry.Operation)
	return &explained
}

// Resolve finds the operation that the caller means by a name, with or without its domain.
func (d *Dispatcher) Resolve(ctx context.Context, session Session, name string) Target {
	access := d.Access(session)
	if e := access.Catalog.Entry(name); e != nil && access.Sees(e) {
		return Found(e)
	}
	name = strings.TrimSpace(name)
	domain, _, qualified := strings.Cut(name, "/")
	if !qualified {
		d.WaitBriefly(ctx)
	} else if _, err := d.Reach(ctx, session, domain); err != nil {
		return Missed(name, err)
	}
	access = d.Access(session)
	return access.choose(name, access.Catalog.Named(name), func() error {
		hint := searchHint
		if note := d.Unsearched(session); note != "" && !qualified {
			hint += ". " + note + " Write domain/name to wait for one or try it again."
		}
		return unknown(name, access.Visible(access.Catalog.Entries), hint)
	})
}

// ResolveAmong is [Dispatcher.Resolve] for a facade's commands.
func (a Access) ResolveAmong(name string, commands []*catalog.Entry) Target {
	var named []*catalog.Entry
	for _, e := range commands {
		if strings.EqualFold(e.Name, name) || strings.EqualFold(e.ID, name) {
			named = append(named, e)
		}
	}
	return a.choose(name, named, func() error {
		visible, names := a.Visible(commands), []string{"help"}
		for _, e := range visible {
			names = append(names, e.Name)
		}
		return unknown(name, visible, "use one of: "+clip.To(strings.Join(names, ", "), 400))
	})
}

// choose picks the one visible entry among those that bear a name. If none is visible, notFound words the error.
func (a Access) choose(name string, named []*catalog.Entry, notFound func() error) Target {
	visible := a.Visible(named)
	inexact := func(e *catalog.Entry) bool { return e.ID != name && e.Name != name }
	exact := slices.DeleteFunc(slices.Clone(visible), inexact)
	switch {
	case len(exact) == 1:
		return Found(exact[0])
	case len(visible) == 1:
		return Found(visible[0])
	case len(visible) > 1:
		return Missed(name, wicket.Errorf(wicket.Invalid, "%q names %d operations", name, len(visible)).
			WithHint("use one of %s", signatures(visible[:min(len(visible), 8)])))
	}
	target := Missed(name, notFound())
	if len(named) > 0 {
		target.Entry = named[0]
	}
	return target
}

// unknown words the error for a name that is mistaken or denied; the two must read alike.
func unknown(name string, visible []*catalog.Entry, otherwise string) error {
	name = clip.To(name, maxName)
	err := wicket.Errorf(wicket.NotFound, "no operation %q", name)
	domain, bare, qualified := strings.Cut(name, "/")
	if !qualified {
		domain, bare = "", name
	}
	elsewhere := func(e *catalog.Entry) bool { return !strings.EqualFold(e.Domain.Name, domain) }
	byName := func(e *catalog.Entry) string { return e.Name }
	near := nearest(bare, slices.DeleteFunc(slices.Clone(visible), elsewhere), byName)
	if near == nil {
		near = nearest(bare, visible, byName)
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
