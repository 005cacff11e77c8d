package upstream

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/source/upstream/serverlog"
)

// Options are what all servers of a pool have in common.
type Options struct {
	// Dir is the data folder. Without one, no catalog is saved.
	Dir string
	// ConfigPath names the config, whose servers' logs are kept apart from those of any other.
	ConfigPath string
	// Version is Wicket's own.
	Version string
	// Secrets names environment variables that no server inherits.
	Secrets []string
	// OnChange is called after a domain has changed.
	OnChange func()
	// OnRun, if set, is called after what [Pool.Running] returns has changed.
	OnRun func()
	// OnClient, if set, is told the name of the only client there is.
	OnClient func(name string)
	// StartHost, if set, has another process give some orders to [RunHost], and returns once that listens.
	// Without it, a shared server is shared only by the callers of this pool.
	StartHost func(ctx context.Context, orders []byte) error
	// Linger is how long a host waits for another chat once the last has gone; zero means a minute.
	Linger time.Duration
	// Locked, if set, reports whether a call is allowed only for the exact
	// definition that its tool had.
	Locked func() bool
	// Transport, if set, wraps the HTTP transport to a remote server.
	Transport func(Config, http.RoundTripper) http.RoundTripper
	Log       *slog.Logger
	// ManyCallers keeps what servers write to stderr out of errors, and puts it in the log.
	ManyCallers bool
	// Caller, if set, names the caller of a tool as the pool's methods are told it. Else the call's name does.
	Caller func(context.Context) string
	// Approved, if set, reports whether a person has approved a call.
	// Such a call is never passed on to an entry that has replaced the one that was shown.
	Approved func(context.Context) bool
	// MaxProcesses is how many callers may each have a process of one server; zero means 32.
	MaxProcesses int
	// Idle is how long an HTTP caller's process outlasts its last call; zero means 15 minutes.
	Idle time.Duration

	hosting    *hosting // set in a host
	maxMessage int      // lower in tests
}

// A Pool is the servers of a config.
type Pool struct {
	options   Options
	ctx       context.Context
	cancel    context.CancelFunc
	running   sync.WaitGroup  // every goroutine that may have a process
	inherited func() []string // the credentials in the environment
	base      func() *http.Transport
	// expected is closed once it is known, or no longer worth waiting to know,
	// which client the servers are to be started for.
	expected chan struct{}
	expect   func()
	starting chan struct{} // holds a token for each server that is being started for its catalog
	freeing  atomic.Bool   // memory is about to be freed

	mu        sync.Mutex
	servers   []*server
	secrets   []string
	lineage   string
	started   bool
	sole      *mcp.Client
	sessions  map[string]*mcp.Client // by caller, for what servers say between calls
	watchers  map[*watcher]struct{}
	processes map[*instance]Process

	lastClient *mcp.Client // the last one that could do something new
	clientsCan abilities
}

// New returns a pool. It does no I/O.
func New(configs []Config, options Options) *Pool {
	options.Log = cmp.Or(options.Log, slog.Default())
	options.MaxProcesses = cmp.Or(options.MaxProcesses, 32)
	options.Idle = cmp.Or(options.Idle, 15*time.Minute)
	options.Linger = cmp.Or(options.Linger, time.Minute)
	options.Version = cmp.Or(options.Version, "unknown")
	p := &Pool{
		options: options, expected: make(chan struct{}), starting: make(chan struct{}, 4*runtime.NumCPU()),
		sessions: map[string]*mcp.Client{}, watchers: map[*watcher]struct{}{}, processes: map[*instance]Process{},
	}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	p.inherited = sync.OnceValue(inheritedSecrets)
	p.expect = sync.OnceFunc(func() { close(p.expected) })
	p.base = sync.OnceValue(func() *http.Transport {
		t := http.DefaultTransport.(*http.Transport).Clone()
		t.MaxIdleConns, t.MaxIdleConnsPerHost = 1024, 256
		return t
	})
	p.replace(configs, options.Secrets)
	return p
}

// Start loads the saved catalogs, and has the other servers list theirs in the
// background. A server whose catalog is saved starts when a call needs it.
func (p *Pool) Start() {
	p.mu.Lock()
	servers, started := p.servers, p.started
	p.started = true
	p.mu.Unlock()
	if started {
		return
	}
	p.load(servers)
	p.spawn(p.maintain)
}

// Restore loads the saved catalogs for [Pool.Status], and starts no server.
func (p *Pool) Restore() {
	for _, s := range p.all() {
		s.restore()
	}
}

// Update swaps the config. A server whose entry is unchanged keeps running; any
// other ends once its calls have.
func (p *Pool) Update(configs []Config, secrets []string) {
	added, removed := p.replace(configs, secrets)
	for _, s := range removed {
		s.retire()
	}
	p.load(added)
	p.changed()
	p.announce(everyone, mcp.Prompts, mcp.Resources)
}

var errNested = errors.New("this Wicket was started by one with the same servers; take Wicket out of its own config")

// replace returns the servers that are to be loaded, and those to be retired.
func (p *Pool) replace(configs []Config, secrets []string) (added, removed []*server) {
	p.mu.Lock()
	defer p.mu.Unlock()
	old := make(map[string]*server, len(p.servers))
	for _, s := range p.servers {
		old[s.Name] = s
	}
	p.servers = make([]*server, len(configs))
	p.secrets = secrets
	p.lineage = lineageOf(configs)
	nested := descendsFrom(p.lineage)
	for i, config := range configs {
		if nested {
			config.Broken = errNested
		}
		if s := old[config.Name]; s != nil && s.equal(config) {
			p.servers[i] = s
			delete(old, config.Name)
			continue
		}
		p.servers[i] = newServer(p, config)
		if p.started {
			added = append(added, p.servers[i])
		}
	}
	for _, s := range old {
		removed = append(removed, s)
	}
	return added, removed
}

// load restores or fetches the catalogs of the servers that nobody has begun on.
func (p *Pool) load(servers []*server) {
	servers = slices.DeleteFunc(slices.Clone(servers), func(s *server) bool { return s.loadBegun.Swap(true) })
	if len(servers) == 0 {
		return
	}
	restored := make([]bool, len(servers))
	var next atomic.Int64
	var readers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(servers)) {
		readers.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(servers)); i = next.Add(1) - 1 {
				restored[i] = servers[i].restore()
			}
		})
	}
	readers.Wait()
	p.changed()
	for i, s := range servers {
		if restored[i] {
			s.markLoaded()
		}
		if s.due() {
			p.spawn(s.fetch)
		}
	}
}

// maintain stops idle processes and refreshes old catalogs.
func (p *Pool) maintain() {
	ticker := time.NewTicker(min(p.options.Idle/2, 15*time.Second))
	defer ticker.Stop()
	for prune := p.options.Dir != ""; ; prune = false {
		select {
		case <-p.ctx.Done():
			return
		case <-ticker.C:
		}
		if prune {
			pruneCatalogs(p.options.Dir)
			serverlog.Prune(p.options.Dir, keptFor)
		}
		for _, s := range p.all() {
			s.maintain()
			if s.due() {
				p.spawn(s.fetch)
			}
		}
	}
}

// spawn runs a job that Close waits for, and reports whether the pool was still open.
func (p *Pool) spawn(job func()) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ctx.Err() != nil {
		return false
	}
	p.running.Go(job)
	return true
}

// Close stops every server, and returns when their processes are gone.
func (p *Pool) Close() {
	p.mu.Lock()
	p.cancel()
	p.mu.Unlock()
	p.running.Wait()
	p.base().CloseIdleConnections()
}

func (p *Pool) serving() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.started
}

func (p *Pool) all() []*server {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.servers
}

func (p *Pool) server(name string) *server {
	servers := p.all()
	if i := slices.IndexFunc(servers, func(s *server) bool { return s.Name == name }); i >= 0 {
		return servers[i]
	}
	return nil
}

func (p *Pool) locked() bool { return p.options.Locked != nil && p.options.Locked() }

func (p *Pool) approved(ctx context.Context) bool {
	return p.options.Approved != nil && p.options.Approved(ctx)
}

func (p *Pool) changed() {
	if p.options.OnChange != nil {
		p.options.OnChange()
	}
}

// Domains returns one domain for each server, the same one until it changes.
func (p *Pool) Domains() []*wicket.Domain {
	servers := p.all()
	domains := make([]*wicket.Domain, len(servers))
	for i, s := range servers {
		domains[i] = s.domain.Load()
	}
	return domains
}

// Own returns, by caller, the domains that stand in for common ones because
// that caller's process lists other tools.
func (p *Pool) Own() map[string][]*wicket.Domain {
	own := map[string][]*wicket.Domain{}
	for _, s := range p.all() {
		s.mu.Lock()
		for key, in := range s.instances {
			if domain := in.own(); domain != nil && !in.ended() {
				own[key.owner] = append(own[key.owner], domain)
			}
		}
		s.mu.Unlock()
	}
	return own
}

// Wait returns when the named servers, or all, have loaded or failed, or ctx has ended.
// A catalog that was saved for other clients has loaded once it is listed again.
// Without [Pool.Start] it loads them, and no others.
func (p *Pool) Wait(ctx context.Context, names ...string) {
	if !p.serving() { // else a client is about to say what it can do
		p.expect()
	}
	wanted := make(map[string]bool, len(names))
	for _, name := range names {
		wanted[name] = true
	}
	servers := slices.DeleteFunc(slices.Clone(p.all()), func(s *server) bool {
		return len(names) > 0 && !wanted[s.Name]
	})
	p.load(servers)
	for _, s := range servers {
		p.await(ctx, s.loaded)
		if relisted := s.relisting(); relisted != nil {
			p.await(ctx, relisted)
		}
	}
}

func (p *Pool) await(ctx context.Context, event <-chan struct{}) {
	select {
	case <-event:
	case <-ctx.Done():
	case <-p.ctx.Done():
	}
}
