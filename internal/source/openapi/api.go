package openapi

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/source/upstream"
	"wicket.example/wicket/internal/source/upstream/secret"
)

// An api is one entry of the config.
type api struct {
	Config
	source  *Source
	secrets func() *secret.Set
	empty   *wicket.Domain // the domain that stands in until the API has loaded

	begun   atomic.Bool
	loaded  chan struct{} // closed when it has first loaded or failed
	reading sync.Mutex
	state   atomic.Pointer[state]
}

// A state is an API as one reading of its file left it. It does not change.
type state struct {
	catalog    *catalog
	domain     *wicket.Domain
	operations []operation
	places     places
	transport  http.RoundTripper
	err        error // why it has no operations, if it has none
}

func newAPI(source *Source, config Config) *api {
	a := &api{
		Config:  config,
		source:  source,
		secrets: sync.OnceValue(func() *secret.Set { return secret.NewSet(config.Secrets()) }),
		empty:   &wicket.Domain{Name: config.Name, Description: config.Description},
		loaded:  make(chan struct{}),
	}
	a.state.Store(&state{domain: a.empty, err: errLoading})
	return a
}

func (a *api) timeout() time.Duration { return cmp.Or(a.Timeout, defaultTimeout) }

// restore puts the saved catalog in use, and reports whether there was one.
func (a *api) restore() bool {
	c, err := readCatalog(a.catalogPath())
	if a.Broken != nil || err != nil || c.edited() {
		return false
	}
	return a.use(c) == nil
}

// refresh reads the API's file again. If that fails, the operations that are known stay.
func (a *api) refresh(ctx context.Context) error {
	a.reading.Lock()
	defer a.reading.Unlock()
	c, err := a.readAfresh(ctx)
	if err != nil {
		if a.state.Load().catalog == nil {
			return a.fail(err)
		}
		return err
	}
	if err := a.save(c); err != nil {
		slog.Warn("the catalog is not saved, so the spec will be read each time", "api", a.Name, "reason", err)
	}
	return a.use(c)
}

func (a *api) readAfresh(ctx context.Context) (*catalog, error) {
	if a.Broken != nil {
		return nil, a.Broken
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	described, stamps, err := a.read(ctx)
	if err != nil {
		return nil, a.maskError(err)
	}
	c := a.newCatalog(described, stamps)
	return c, ctx.Err() // else a file that came too late would pass for a fault of the spec
}

// use makes a catalog the API's state, if the config fits it.
func (a *api) use(c *catalog) error {
	p, err := a.placesIn(c)
	if err == nil {
		err = a.checkCredentials(c.Schemes)
	}
	if err != nil {
		return a.fail(a.maskError(err))
	}
	s := &state{catalog: c, places: p, transport: a.transportTo(p)}
	a.addOperations(s)
	a.state.Store(s)
	a.source.options.OnChange()
	return nil
}

func (a *api) fail(err error) error {
	a.state.Store(&state{domain: a.empty, err: err})
	a.source.options.OnChange()
	return err
}

// A Status describes one API as a server's does.
type Status struct {
	upstream.Status
	// Address is where its calls go, without the credentials that it may hold.
	Address string
	// Checksum changes with its operations.
	Checksum uint32
	// Faults says what is wrong with its file.
	Faults []string
}

func (a *api) status() Status {
	s := a.state.Load()
	status := Status{Status: upstream.Status{Name: a.Name, Protocol: "OpenAPI", Tools: len(s.operations)}}
	switch {
	case s.catalog != nil:
		status.State = upstream.Saved
		status.Checksum = s.catalog.Checksum
		status.Faults = s.catalog.Faults
		status.Address = a.secrets().Text(origin(s.places.base) + s.places.base.Path)
	case errors.Is(s.err, errLoading):
		status.State = upstream.Loading
	default:
		status.State, status.Err = upstream.Failed, s.err
	}
	return status
}

var errLoading = errors.New("its spec is still being read")
