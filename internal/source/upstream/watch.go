package upstream

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
)

// Greet notes a caller's client. Servers are started as that client would start
// them, and what they say between calls goes to it.
func (p *Pool) Greet(caller string, client *mcp.Client) {
	if client == nil {
		return
	}
	p.mu.Lock()
	if client.Sole {
		p.sole = &mcp.Client{
			Capabilities: client.Capabilities.Clone(),
			Modern:       client.Modern,
			Sole:         true,
			Link:         client.Session,
		}
	} else if client.Session != nil {
		p.sessions[caller] = &mcp.Client{Capabilities: client.Capabilities, Link: client.Session}
	}
	p.mu.Unlock()
	if client.Sole && p.options.OnClient != nil {
		name := cmp.Or(client.Name, rawjson.Text(rawjson.Get(client.Meta, mcp.MetaClientInfo, "name")))
		p.options.OnClient(clip.Line(name, 100))
	}
	p.noteClient(client)
	p.expect()
	if client.Modern || !client.Can(mcp.Request{Method: mcp.ListRoots}) {
		return
	}
	for _, s := range p.all() {
		s.mu.Lock()
		for key, in := range s.instances {
			if in.live() && (client.Sole || key.owner == caller) {
				go in.session.RootsChanged()
			}
		}
		s.mu.Unlock()
	}
}

func (p *Pool) soleClient() *mcp.Client {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.sole
}

// between returns the client that an instance may turn to outside a call, or nil.
func (in *instance) between() *mcp.Client {
	s, p := in.server, in.server.pool
	s.mu.Lock()
	owner := in.key.owner
	s.mu.Unlock()
	if sole := p.soleClient(); sole != nil && sole.Link != nil {
		return sole
	}
	p.mu.Lock()
	client := p.sessions[owner]
	p.mu.Unlock()
	if client.Can(mcp.Request{Method: mcp.ListRoots}) { // what it lists may then tell of that caller's folders
		s.mu.Lock()
		in.used = true
		s.mu.Unlock()
	}
	return client
}

type watcher struct {
	caller string
	notify func(mcp.Notification)
}

// Watch reports changes of a caller's offers until ctx ends.
func (p *Pool) Watch(ctx context.Context, caller string, notify func(mcp.Notification)) {
	w := &watcher{caller, notify}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.watchers[w] = struct{}{}
	context.AfterFunc(ctx, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.watchers, w)
	})
}

func (p *Pool) announce(audience string, lists ...mcp.List) {
	var watchers []*watcher
	p.mu.Lock()
	for w := range p.watchers {
		if audience == everyone || audience == w.caller {
			watchers = append(watchers, w)
		}
	}
	p.mu.Unlock()
	for _, w := range watchers {
		for _, list := range lists {
			w.notify(mcp.Notification{Method: list.Changed()})
		}
	}
}

// A follow is a subscription to a resource. It outlasts a restart of the server.
type follow struct {
	owner, uri string
	notify     func(mcp.Notification)
	renew      func() // subscribes again, once the server's entry in the config has changed
}

// Subscribe reports changes of a server's resource until ctx ends.
func (p *Pool) Subscribe(ctx context.Context, caller, name, uri string, notify func(mcp.Notification)) error {
	s := p.server(name)
	if s == nil {
		return unavailable(name, errRetired)
	}
	in, err := s.acquire(ctx, caller)
	if err != nil {
		return unavailable(name, err)
	}
	defer s.release(in)
	f := &follow{s.owner(caller), uri, notify, func() { _ = p.Subscribe(ctx, caller, name, uri, notify) }}
	s.mu.Lock()
	in.used, s.follows[f] = true, struct{}{}
	s.mu.Unlock()
	patient, cancel := context.WithTimeout(ctx, s.startLimit())
	defer cancel()
	if err := in.session.Subscribe(patient, uri); err != nil {
		s.unfollow(f)
		return in.failure(ctx, in.fromHost(err), wicket.Read)
	}
	context.AfterFunc(ctx, func() { s.unfollow(f) })
	return nil
}

func (s *server) unfollow(f *follow) {
	s.mu.Lock()
	delete(s.follows, f)
	instances := s.owned(f.owner)
	for other := range s.follows {
		if other.owner == f.owner && other.uri == f.uri {
			instances = nil
		}
	}
	s.mu.Unlock()
	for _, in := range instances {
		in.session.Unsubscribe(f.uri)
		// Another subscriber may have come meanwhile, who relies on the subscription that has just ended.
		if slices.Contains(s.followedBy(in), f.uri) {
			_ = in.session.Subscribe(in.ctx, f.uri)
		}
	}
}

// followed reports whether an owner follows any resource. The lock is held.
func (s *server) followed(owner string) bool {
	for f := range s.follows {
		if f.owner == owner {
			return true
		}
	}
	return false
}

func (s *server) followedBy(in *instance) (uris []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for f := range s.follows {
		if f.owner == in.key.owner {
			uris = append(uris, f.uri)
		}
	}
	return uris
}

// updated passes on the change of a resource, which may be a part of the one followed.
func (s *server) updated(in *instance, n mcp.Notification) {
	uri := rawjson.Text(rawjson.Get(n.Params, "uri"))
	var follows []*follow
	s.mu.Lock()
	for f := range s.follows {
		if f.owner == in.key.owner && (uri == f.uri || strings.HasPrefix(uri, strings.TrimSuffix(f.uri, "/")+"/")) {
			follows = append(follows, f)
		}
	}
	s.mu.Unlock()
	for _, f := range follows {
		f.notify(n)
	}
}
