package upstream

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/time/rate"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/source/upstream/secret"
)

// A server is one entry of the config: its catalog, and the instances of it that are running.
type server struct {
	Config
	pool       *Pool
	domain     atomic.Pointer[wicket.Domain]
	loaded     chan struct{} // closed when the catalog is known, or the first try at it has failed
	markLoaded func()
	loadBegun  atomic.Bool // the catalog is being loaded, or has been
	path       func() string
	secrets    func() []string
	saving     sync.Mutex
	saves      *rate.Limiter
	failures   *rate.Limiter // of those that are recorded, since every call to a server that is down fails
	cleared    atomic.Int64  // the second in which its last failure was last forgotten

	mu        sync.Mutex
	catalog   *catalog
	err       error
	instances map[instanceKey]*instance
	displaced map[string]bool // the callers yet to be told that their process has made room
	oneEra    bool            // it is known not to speak both eras
	retired   bool
	fetching  chan struct{} // is closed when the running fetch ends; nil if there is none
	nextFetch time.Time
	follows   map[*follow]struct{}
}

func newServer(p *Pool, config Config) *server {
	s := &server{
		Config:    config,
		pool:      p,
		loaded:    make(chan struct{}),
		saves:     rate.NewLimiter(rate.Every(time.Minute), savesAtOnce),
		failures:  rate.NewLimiter(1, savesAtOnce),
		err:       config.Broken,
		instances: map[instanceKey]*instance{},
		displaced: map[string]bool{},
		follows:   map[*follow]struct{}{},
	}
	s.secrets = sync.OnceValue(func() []string {
		if config.Command == "" {
			return config.Secrets()
		}
		return append(config.Secrets(), p.inherited()...)
	})
	s.markLoaded = sync.OnceFunc(func() { close(s.loaded) })
	s.path = sync.OnceValue(func() string { return catalogPath(p.options.Dir, config) })
	s.domain.Store(&wicket.Domain{Name: s.Name, Description: s.Description})
	if s.Broken != nil {
		s.markLoaded()
	}
	return s
}

// restore loads the saved catalog, and reports whether there was one.
func (s *server) restore() bool {
	if s.Broken != nil || s.pool.options.Dir == "" {
		return false
	}
	c, err := readCatalog(s.path(), secret.NewSet(s.secrets()))
	if err != nil {
		return false
	}
	s.mu.Lock()
	if s.catalog == nil {
		s.adopt(c)
	}
	s.mu.Unlock()
	return true
}

// due reports whether the catalog is missing, old or for other clients, and it is
// time to fetch it, which the caller must then do.
func (s *server) due() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.Broken != nil || s.fetching != nil || time.Now().Before(s.nextFetch) {
		return false
	}
	if s.catalog != nil && !s.catalog.stale() && !s.mayLackTools() {
		return false
	}
	s.fetching = make(chan struct{})
	return true
}

// fetch has the server list its catalog, in the background.
func (s *server) fetch() {
	p := s.pool
	// A server is told what its client can do, and a client over stdio is about to say.
	select {
	case <-p.expected:
	case <-time.After(100 * time.Millisecond):
	case <-p.ctx.Done():
	}
	select {
	case p.starting <- struct{}{}:
		// One that hangs must not keep the others from starting.
		release := sync.OnceFunc(func() { <-p.starting })
		defer release()
		defer time.AfterFunc(time.Second, release).Stop()
	case <-p.ctx.Done():
	}
	_ = s.listTools(p.ctx) // its status tells
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.fetching)
	s.fetching, s.nextFetch = nil, time.Now().Add(time.Minute)
	if s.Command != "" {
		s.nextFetch = time.Now().Add(freshFor) // a program may open a login page each time it starts
	}
}

// listTools has an instance list its tools, and starts one if there is none.
func (s *server) listTools(ctx context.Context) error {
	in, fresh, err := s.anyInstance(ctx)
	if err != nil {
		return err
	}
	defer s.release(in)
	if fresh {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, s.startLimit())
	defer cancel()
	if err := in.refresh(ctx, mcp.Tools); err != nil {
		explained := in.explain(err)
		if !errors.Is(ctx.Err(), context.Canceled) {
			in.recordFailure(explained)
		}
		return explained
	}
	s.recordSuccess()
	return nil
}

// adopt makes c the catalog, and reports whether the domain has changed. The lock is held.
func (s *server) adopt(c *catalog) bool {
	old := s.catalog
	s.catalog = c
	if old != nil && old.sameDomain(c) {
		c.tools = old.tools
		return false
	}
	domain := s.domainOf(c)
	s.domain.Store(domain)
	for _, in := range s.instances {
		if bytes.Equal(in.tools, c.tools) {
			in.tools, in.domain = c.tools, domain
		}
	}
	return true
}

// publish takes in what an instance has listed. Once a caller has used it, that
// may tell what the caller did, so it is not for the others or the saved catalog.
func (s *server) publish(in *instance, list mcp.List, items []jsontext.Value) {
	if list == mcp.Tools {
		s.publishTools(in, toolLines(items))
		return
	}
	s.mu.Lock()
	c, audience := *cmp.Or(s.catalog, &catalog{}), in.key.owner
	changed := !slices.EqualFunc(in.offer(&c)[list], items, slices.Equal)
	in.lists = withList(in.lists, list, items)
	save := !in.used && !slices.EqualFunc(c.Lists[list], items, slices.Equal)
	if save {
		c.Lists, audience = withList(c.Lists, list, items), everyone
		s.catalog = &c
	}
	s.mu.Unlock()
	if changed {
		s.pool.announce(audience, list)
	}
	if save {
		s.save(in.secrets)
	}
}

func (s *server) publishTools(in *instance, lines []byte) {
	s.mu.Lock()
	c, about := *cmp.Or(s.catalog, &catalog{}), in.session.Server
	// An instance that is kept or hosted serves all the callers there are.
	common := !in.used || in.kept || in.link != nil || bytes.Equal(lines, c.tools)
	c.private = in.used && (c.private || !bytes.Equal(lines, c.tools))
	c.Protocol, c.Capabilities = about.Protocol, about.Capabilities
	c.Instructions, c.Description = in.secrets.Text(about.Instructions), in.secrets.Text(describe(about.Info))
	c.confirm(lines, in.declared.abilities())
	c.tools, c.listed, s.err = lines, time.Now(), nil
	before, changed := in.domain, false
	if common {
		changed = s.adopt(&c)
		in.tools, in.domain = c.tools, s.domain.Load()
	} else if !bytes.Equal(lines, in.tools) {
		in.tools, in.domain = lines, s.domainOf(&c)
	}
	changed = changed || before != nil && before != in.domain
	s.mu.Unlock()
	if changed {
		s.pool.changed()
	}
	if common {
		s.save(in.secrets)
	}
}

// own returns the instance's domain if that is its caller's alone, else nil. The lock is held.
func (in *instance) own() *wicket.Domain {
	if in.kept || in.key.owner == nobody || in.domain == in.server.domain.Load() {
		return nil
	}
	return in.domain
}

// maintain stops the instances that have had no call for long, and restarts those
// that have ended while somebody follows their resources.
func (s *server) maintain() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key, in := range s.instances {
		if s.followed(key.owner) && !errors.Is(context.Cause(in.ctx), errDisplaced) {
			if closed(in.done) {
				_, _ = s.startInstance(key, in.declared) // it is tried again at the next round
			}
		} else if in.users == 0 && time.Since(in.lastUsed) > s.pool.options.Idle && (!in.kept || in.ended()) {
			delete(s.instances, key)
			in.stop(errIdle)
		}
	}
}

// retire stops each instance as soon as it has no calls.
func (s *server) retire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.retired = true
	for _, in := range s.instances {
		if in.users == 0 {
			in.stop(errRetired)
		}
	}
	for f := range s.follows {
		go f.renew()
	}
	s.markLoaded()
}

var (
	errIdle    = errors.New("it was idle")
	errRetired = errors.New("its entry in the config has changed")
)
