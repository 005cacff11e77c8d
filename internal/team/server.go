package team

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"wicket.example/wicket/internal/gate/policy"
	"wicket.example/wicket/internal/gate/relay"
	"wicket.example/wicket/internal/mcp/serve"
	"wicket.example/wicket/internal/step/audit"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/storage/share"
	"wicket.example/wicket/internal/team/limit"
	"wicket.example/wicket/internal/team/metrics"
	"wicket.example/wicket/internal/team/oidc"
	"wicket.example/wicket/internal/team/token"
)

// Options are what a server is made of, and what stays the same while it runs.
type Options struct {
	MCP   *serve.Server
	Store *db.Store
	Audit *audit.Log
	// Forget is told the key of each caller whose token has ended.
	Forget func(key string)
	// NoAuth makes every request the local user's. It is for loopback only.
	NoAuth bool
	// Profile, if set, is the only profile that callers get.
	Profile string
	// AllowPlain has the meaning that it has in the config.
	AllowPlain bool
}

// A Server serves MCP to many callers, and its own state to operators.
type Server struct {
	Metrics *metrics.Set

	options    Options
	endpoint   http.Handler
	tokens     *token.Verifier
	holders    holders
	limiter    limit.Limiter
	cores      *share.Cores
	settings   atomic.Pointer[settings]
	health     health
	refusalLog rate.Sometimes // A stranger can cause any number of refusals.
}

// settings are what a reload replaces, all at once.
type settings struct {
	Config
	profiles    map[string]*policy.Profile
	certificate *tls.Certificate
	oidc        *oidc.Verifier
}

// New returns a server that is not yet listening.
func New(cfg Config, profiles map[string]*policy.Profile, options Options) (*Server, error) {
	s := &Server{
		Metrics:    metrics.New(),
		options:    options,
		tokens:     token.NewVerifier(options.Store),
		cores:      share.NewCores(runtime.GOMAXPROCS(0)),
		refusalLog: rate.Sometimes{Interval: time.Second},
	}
	first, err := s.prepare(cfg, profiles)
	if err != nil {
		return nil, err
	}
	s.settings.Store(first)
	s.holders.byKey = map[string]holder{}
	s.endpoint = options.MCP.HTTP(serve.HTTPOptions{
		Caller:  relay.CallerKey,
		Hosts:   cfg.hosts(),
		Origins: cfg.Origins,
		MaxBody: cfg.Limits.MaxBody(),
		OnLimit: s.Metrics.Refusal,
	})
	options.Audit.Observe(s.Metrics.Call)
	s.Metrics.Gauge("wicket_http_requests_open", func() int { return s.limiter.Open(limit.Call) })
	s.Metrics.Gauge("wicket_http_streams_open", func() int { return s.limiter.Open(limit.Stream) })
	return s, nil
}

func (s *Server) prepare(cfg Config, profiles map[string]*policy.Profile) (*settings, error) {
	next := &settings{Config: cfg, profiles: profiles}
	if _, known := next.profile(s.options.Profile); !known {
		return nil, fmt.Errorf("the config has no profile %q", s.options.Profile)
	}
	if cfg.TLS != nil {
		certificate, err := cfg.TLS.load()
		if err != nil {
			return nil, fmt.Errorf("http.tls: %w", err)
		}
		next.certificate = &certificate
	}
	if cfg.OIDC != nil {
		for _, rule := range cfg.OIDC.Rules {
			if _, known := next.profile(rule.Profile); !known {
				return nil, fmt.Errorf("http.oidc.rules: the config has no profile %q", rule.Profile)
			}
		}
		next.oidc = oidc.NewVerifier(*cfg.OIDC, cfg.URL)
	}
	return next, nil
}

func (s *settings) profile(name string) (profile *policy.Profile, known bool) {
	profile, known = s.profiles[name]
	return profile, known || name == ""
}

// Reload puts new settings in force if they are sound and if the rest, which
// reloads everything else, then succeeds. Otherwise nothing changes.
func (s *Server) Reload(cfg Config, profiles map[string]*policy.Profile, rest func() error) error {
	if key := s.settings.Load().needsRestart(cfg); key != "" {
		return fmt.Errorf("a change of %s needs a restart", key)
	}
	next, err := s.prepare(cfg, profiles)
	if err != nil {
		return err
	}
	if err := rest(); err != nil {
		return err
	}
	s.settings.Store(next)
	return nil
}

// Listen opens an address, which is HOST:PORT or, for loopback, a port alone.
// It refuses one that others could reach unless that is safe or asked for.
func (s *Server) Listen(address string) (net.Listener, error) {
	if !strings.Contains(address, ":") {
		address = "127.0.0.1:" + address
	}
	at, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("--http takes HOST:PORT: %w", err)
	}
	switch cfg := s.settings.Load(); {
	case at.IP.IsLoopback():
	case s.options.NoAuth:
		return nil, fmt.Errorf("--no-auth is allowed on loopback only, and %s is not; "+
			"listen on 127.0.0.1, or make a token with wicket token create NAME", address)
	case cfg.TLS == nil && !cfg.AllowPlain && !s.options.AllowPlain:
		return nil, fmt.Errorf("%s is not loopback, and plain HTTP would expose callers' tokens; "+
			`set "http": {"tls": {"cert": …, "key": …}} or, behind a proxy that ends TLS, pass --allow-plain`, address)
	}
	return net.Listen("tcp", at.String())
}

// Serve serves until ctx ends, and then drains: it lets running calls finish.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler:           s,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		IdleTimeout:       11 * time.Minute, // longer than load balancers keep a connection
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
	scheme := "http"
	failed := make(chan error, 1)
	if s.settings.Load().TLS == nil {
		go func() { failed <- server.Serve(listener) }()
	} else {
		latest := func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return s.settings.Load().certificate, nil }
		server.TLSConfig = &tls.Config{GetCertificate: latest}
		scheme = "https"
		go func() { failed <- server.ServeTLS(listener, "", "") }()
	}
	slog.Info("listening", "url", scheme+"://"+listener.Addr().String()+"/mcp", "auth", !s.options.NoAuth)
	s.advise(ctx)
	var watching sync.WaitGroup
	defer watching.Wait()
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	watching.Go(func() { s.forgetRevoked(serving) })
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return s.drain(server)
	}
}

// advise says at once what would otherwise show only as refused requests.
func (s *Server) advise(ctx context.Context) {
	if s.options.NoAuth || s.settings.Load().oidc != nil {
		return
	}
	if tokens, err := token.List(ctx, s.options.Store); err != nil && ctx.Err() == nil {
		slog.Error("cannot read the tokens", "error", err)
	} else if err == nil && tokens == nil {
		slog.Warn("no caller has a token yet; make one with: wicket token create NAME")
	}
}

func (s *Server) drain(server *http.Server) error {
	cfg := s.settings.Load()
	s.health.draining.Store(true)
	slog.Info("draining", "requests", s.limiter.Open(limit.Call))
	time.Sleep(cfg.DrainDelay)
	s.options.MCP.Close()
	ctx, cancel := context.WithTimeout(context.Background(), cfg.drainLimit())
	defer cancel()
	if err := server.Shutdown(ctx); err != nil {
		const message = "%d requests were still running after %v (http.drainLimit)"
		late := fmt.Errorf(message, s.limiter.Open(limit.Call), cfg.drainLimit())
		return errors.Join(late, server.Close())
	}
	return nil
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	cfg := s.settings.Load()
	if s.shareWithPage(w, r, cfg.Origins) {
		return
	}
	switch path := r.URL.Path; {
	case path == "/mcp" || path == "/mcp/":
		s.serveMCP(w, r)
	case path == "/healthz":
		fmt.Fprintln(w, "ok")
	case path == "/readyz":
		s.serveReadiness(w)
	case path == "/metrics":
		s.Metrics.ServeHTTP(w, r)
	case strings.HasPrefix(path, metadataPath) && cfg.oidc != nil:
		cfg.serveMetadata(w)
	default:
		http.Error(w, "not found; MCP is at /mcp", http.StatusNotFound)
	}
}
