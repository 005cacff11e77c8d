package openapi

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"sync"
	"time"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/source/upstream"
)

// Options are what all APIs have in common.
type Options struct {
	// Dir is the data folder.
	Dir string
	// Version is Wicket's own.
	Version string
	// OnChange, if set, is called after a domain has changed.
	OnChange func()
}

// A Source is the APIs of a config.
type Source struct {
	options   Options
	transport func() *http.Transport
	ctx       context.Context
	cancel    context.CancelFunc
	running   sync.WaitGroup

	mu      sync.Mutex
	apis    []*api
	started bool
}

// New returns a source. It does no I/O.
func New(configs []Config, options Options) *Source {
	if options.OnChange == nil {
		options.OnChange = func() {}
	}
	s := &Source{options: options}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.transport = sync.OnceValue(func() *http.Transport {
		t := http.DefaultTransport.(*http.Transport).Clone()
		t.MaxIdleConnsPerHost = 32
		return t
	})
	s.replace(configs)
	return s
}

// send makes a request in Wicket's name, and follows the redirects that are safe.
func (s *Source) send(r *http.Request, transport *credentialTransport) (*http.Response, error) {
	r.Header.Set("User-Agent", "Wicket/"+cmp.Or(s.options.Version, "unknown"))
	client := &http.Client{Transport: transport, CheckRedirect: checkRedirect}
	return client.Do(r)
}

// Start loads the saved catalogs, and reads the other APIs' files in the background.
func (s *Source) Start() {
	s.mu.Lock()
	s.started = true
	s.mu.Unlock()
	s.load(s.named())
}

// Update swaps the config. Calls under way finish with the entry that they began with.
func (s *Source) Update(configs []Config) {
	started := s.replace(configs)
	if started {
		s.load(s.named())
	}
	s.options.OnChange()
}

func (s *Source) replace(configs []Config) (started bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	apis := make([]*api, len(configs))
	for i, config := range configs {
		isUnchanged := func(a *api) bool { return reflect.DeepEqual(a.Config, config) }
		if same := slices.IndexFunc(s.apis, isUnchanged); same >= 0 {
			apis[i] = s.apis[same]
		} else {
			apis[i] = newAPI(s, config)
		}
	}
	s.apis = apis
	return s.started
}

// named returns the APIs with these names, or all.
func (s *Source) named(names ...string) []*api {
	s.mu.Lock()
	defer s.mu.Unlock()
	isOther := func(a *api) bool { return len(names) > 0 && !slices.Contains(names, a.Name) }
	return slices.DeleteFunc(slices.Clone(s.apis), isOther)
}

// load begins on the APIs that nobody has begun on.
func (s *Source) load(apis []*api) {
	for _, a := range apis {
		if a.begun.Swap(true) {
			continue
		}
		restored := a.restore()
		if restored {
			close(a.loaded)
		}
		s.spawn(func() {
			if !restored {
				_ = a.refresh(s.ctx) // [Source.Missing] reports the error
				close(a.loaded)
			}
			s.keepFresh(a)
		})
	}
}

// keepFresh reads an API's file again when it is old or edited, for as long as the API is served.
func (s *Source) keepFresh(a *api) {
	const usualPause, pauseAfterFailure = 15 * time.Second, 5 * time.Minute
	for slices.Contains(s.named(), a) {
		pause := usualPause
		if c := a.state.Load().catalog; c != nil && c.stale() {
			if err := a.refresh(s.ctx); err != nil && s.ctx.Err() == nil {
				slog.Warn("the spec could not be read again", "api", a.Name, "reason", err)
				pause = pauseAfterFailure
			}
		}
		select {
		case <-time.After(pause):
		case <-s.ctx.Done():
			return
		}
	}
}

// spawn runs a job that Close waits for, unless the source is closed.
func (s *Source) spawn(job func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() == nil {
		s.running.Go(job)
	}
}

// Close ends the work in the background.
func (s *Source) Close() {
	s.mu.Lock()
	s.cancel()
	s.mu.Unlock()
	s.running.Wait()
	if len(s.named()) > 0 {
		s.transport().CloseIdleConnections()
	}
}

// Domains returns one domain for each API, the same one until it changes.
func (s *Source) Domains() (domains []*wicket.Domain) {
	for _, a := range s.named() {
		domains = append(domains, a.state.Load().domain)
	}
	return domains
}

// Wait returns when the named APIs, or all, have loaded or failed, or ctx has ended.
// Without [Source.Start] it loads them, and no others.
func (s *Source) Wait(ctx context.Context, names ...string) {
	apis := s.named(names...)
	s.load(apis)
	for _, a := range apis {
		select {
		case <-a.loaded:
		case <-ctx.Done():
		case <-s.ctx.Done():
		}
	}
}

// Missing says, by API, why its operations are not known.
func (s *Source) Missing() map[string]error {
	missing := map[string]error{}
	for _, a := range s.named() {
		if err := a.state.Load().err; err != nil {
			missing[a.Name] = err
		}
	}
	return missing
}

// Retry is [Source.Wait], but reads once more the file of an API that has failed.
func (s *Source) Retry(ctx context.Context, name string) {
	for _, a := range s.named(name) {
		if a.status().State == upstream.Failed {
			_ = a.refresh(ctx) // [Source.Missing] reports the error
		}
	}
	s.Wait(ctx, name)
}

// Files returns the paths of the local files that the APIs are read from. It loads those APIs to know them.
func (s *Source) Files() (paths []string) {
	for _, a := range s.named() {
		if IsAddress(a.Spec) || a.Spec == "" {
			continue
		}
		s.Wait(s.ctx, a.Name)
		paths = append(paths, a.Spec)
		if c := a.state.Load().catalog; c != nil {
			paths = slices.AppendSeq(paths, maps.Keys(c.Stamps))
		}
	}
	return paths
}

// Status returns the status of the named APIs, or of all, without loading any.
func (s *Source) Status(names ...string) (statuses []Status) {
	for _, a := range s.named(names...) {
		statuses = append(statuses, a.status())
	}
	return statuses
}

// Check reads an API's file afresh. It sends no call.
func (s *Source) Check(ctx context.Context, name string) Status {
	var status Status
	err := fmt.Errorf("there is no API %q", name)
	for _, a := range s.named(name) {
		err = a.refresh(ctx)
		status = a.status()
	}
	if err != nil {
		status.Name, status.State, status.Err = name, upstream.Failed, err
	}
	return status
}
