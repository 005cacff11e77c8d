package upstream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/time/rate"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/dial"
	"wicket.example/wicket/internal/source/upstream/child"
	"wicket.example/wicket/internal/source/upstream/secret"
)

const (
	defaultTimeout = 5 * time.Minute
	// A first start through npx or uvx downloads the server.
	leastStartLimit = time.Minute
	// longestWait is the longest back-off that a call sits out. A longer one fails it at once.
	longestWait = 2 * time.Second
	// longestBackoff is the longest pause before a program is started again.
	longestBackoff = 30 * time.Second
)

// callLimit is how long a call may go without an answer or progress.
func (c Config) callLimit() time.Duration { return cmp.Or(c.Timeout, defaultTimeout) }

func (s *server) startLimit() time.Duration {
	limit := max(s.Timeout, leastStartLimit)
	if s.hosted() {
		return limit + hostMargin
	}
	return limit
}

// An instance is one process of a server, or one session with a remote one.
type instance struct {
	server   *server
	declared declaration
	ctx      context.Context
	stop     context.CancelCauseFunc
	output   *tail
	logged   atomic.Pointer[string] // the output that was last put in the log
	changes  chan struct{}          // holds a token while stale is not empty
	done     chan struct{}          // closed when nothing is left of it
	listing  sync.Mutex             // keeps an older list from being published after a newer one
	failing  sync.Once
	secrets  *secret.Set // what it was given, and may repeat

	ready    chan struct{} // closed when the next four are set
	session  *dial.Session
	process  *child.Process // if it is this Wicket's own
	link     *hostLink      // if a host runs it
	startErr error

	// The rest is guarded by server.mu.
	key      instanceKey
	users    int
	lastUsed time.Time
	used     bool // a caller has used it, so it may hold something private
	kept     bool // it is not stopped for being idle
	timedOut bool // a call has, so the next first checks that it still answers
	tools    []byte
	domain   *wicket.Domain // of those tools
	lists    itemsByList
	stale    map[mcp.List]bool
	err      error // why it ended
	failures int   // in a row, of the instances with this key
	retryAt  time.Time
}

func newInstance(s *server, key instanceKey, declared declaration) *instance {
	secrets := secret.NewSet(s.secrets())
	in := &instance{
		server: s, key: key, declared: declared, lastUsed: time.Now(), stale: map[mcp.List]bool{},
		output:  &tail{log: s.pool.options.Log, server: s.Name, secrets: secrets, file: s.newLog(secrets)},
		secrets: secrets,
		changes: make(chan struct{}, 1), ready: make(chan struct{}), done: make(chan struct{}),
	}
	in.ctx, in.stop = context.WithCancelCause(s.pool.ctx)
	return in
}

func closed(event <-chan struct{}) bool {
	select {
	case <-event:
		return true
	default:
		return false
	}
}

// live reports whether it takes calls now, and ended whether it never will again.
func (in *instance) live() bool { return closed(in.ready) && !in.ended() }

func (in *instance) ended() bool {
	return in.ctx.Err() != nil || closed(in.ready) && (in.startErr != nil || in.session.Err() != nil)
}

// run is an instance's whole life. It begins when those whose place it takes have
// gone, which may hold a port or a lock, and the back-off has passed.
func (in *instance) run(leaving []*instance, pause time.Duration) {
	defer close(in.done)
	for _, last := range leaving {
		if in.server.Command != "" {
			last.stop(errReplaced)
			<-last.done
		}
	}
	if pause > 0 {
		select {
		case <-time.After(pause):
		case <-in.ctx.Done():
		}
	}
	err := in.start()
	if in.ctx.Err() != nil {
		in.startErr = context.Cause(in.ctx)
	} else if err != nil {
		in.startErr = in.explain(err)
		in.fail(in.startErr)
	} else {
		in.server.cleared.Store(0)
		in.server.recordSuccess()
		defer in.recordRunning()()
		in.server.pool.freeMemorySoon()
	}
	close(in.ready)
	if !errors.Is(in.startErr, errReplaced) {
		in.server.markLoaded()
	}
	if in.startErr == nil {
		in.follow()
	}
	in.withdraw()
	if in.link != nil {
		in.leave()
	}
	if in.session != nil {
		in.session.Close()
	}
	if in.process != nil {
		in.process.Stop()
	}
	in.output.file.Note("")
	in.stop(nil)
}

// withdraw takes the tools that only this instance had from its caller.
func (in *instance) withdraw() {
	s := in.server
	s.mu.Lock()
	own := in.own()
	in.tools, in.domain = nil, nil
	s.mu.Unlock()
	if own != nil {
		s.pool.changed()
	}
}

func (in *instance) start() error {
	s := in.server
	tooSlow := fmt.Errorf("it did not answer within %v of starting", s.startLimit())
	ctx, cancel := context.WithTimeoutCause(in.ctx, s.startLimit(), tooSlow)
	defer cancel()
	err := in.connect(ctx, in.declared.modern)
	if in.declared.modern && errors.Is(err, dial.ErrClosed) && in.process != nil {
		in.process.Stop() // some legacy servers crash at a request that they do not know
		err = in.connect(ctx, false)
	}
	if err != nil {
		return err
	}
	if in.session.Modern() != in.declared.modern {
		s.mu.Lock()
		s.oneEra = true
		s.mu.Unlock()
	}
	if err := in.refresh(ctx, mcp.Tools); err != nil {
		return err
	}
	// The other lists are waited for only briefly: a call does not need them.
	listed := make(chan struct{})
	listOthers := func() {
		defer close(listed)
		in.refreshAll(mcp.Prompts, mcp.Resources, mcp.Templates)
	}
	if s.pool.spawn(listOthers) {
		select {
		case <-listed:
		case <-time.After(time.Second):
		}
	}
	for _, uri := range s.followedBy(in) {
		_ = in.session.Subscribe(ctx, uri) // the resource may be gone
	}
	return nil
}

func (in *instance) connect(ctx context.Context, modern bool) (err error) {
	s, p := in.server, in.server.pool
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	options := dial.Options{
		Version: p.options.Version, Modern: modern, Capabilities: in.declared.capabilities,
		Timeout: s.callLimit(), MaxMessage: p.options.maxMessage,
		OnChange: in.notified, OnStray: in.output.line, Between: in.between,
		Mask: func(said jsontext.Value) jsontext.Value { return in.secrets.JSON(said, "progressToken") },
	}
	if s.Command == "" {
		remote, err := in.remote(ctx)
		if err == nil {
			in.session, err = dial.HTTP(ctx, remote, options)
		}
		return err
	}
	var command child.Command
	switch {
	case p.options.hosting != nil:
		command, options.LongestTurn = p.options.hosting.Command, longestTurn
	case s.hosted():
		var key string
		if command, key, err = s.sharedCommand(); err == nil {
			err = in.join(ctx, command, key, options)
		}
		if !errors.Is(err, errNoHost) || ctx.Err() != nil {
			return err
		}
		in.output.file.Note("[not shared] " + err.Error())
	default:
		command = child.Command{Name: s.Command, Args: s.Args, Dir: s.Dir, Env: p.environment(s.Config)}
	}
	command.Stderr = in.output
	process, err := child.Start(command)
	if err != nil {
		return err
	}
	in.process = process
	in.session, err = dial.Stdio(ctx, process.Stdout, process.Stdin, options)
	return err
}

// remote says how to reach a server over HTTP. It runs the server's headers helper.
func (in *instance) remote(ctx context.Context) (dial.Remote, error) {
	s, p := in.server, in.server.pool
	remote := dial.Remote{URL: s.URL, SSE: s.SSE, Shared: s.Shared}
	remote.Transport = &learningTransport{base: p.base(), secrets: in.secrets}
	remote.Header = http.Header{"User-Agent": {"wicket/" + p.options.Version}}
	for name, value := range s.Headers {
		remote.Header.Set(name, value)
	}
	if s.HeadersHelper != "" {
		helper, err := newHelperTransport(ctx, in, remote.Transport)
		if err != nil {
			return dial.Remote{}, err
		}
		remote.Transport = helper
	}
	if p.options.Transport != nil {
		remote.Transport = p.options.Transport(s.Config, remote.Transport)
	}
	return remote, nil
}

// follow keeps the lists fresh until the instance is to end.
func (in *instance) follow() {
	s := in.server
	// A server that keeps announcing changes must not make a busy loop.
	const listingsAtOnce = 20
	listings := rate.NewLimiter(rate.Every(time.Second), listingsAtOnce)
	for {
		select {
		case <-in.ctx.Done():
			return
		case <-in.session.Done():
			if s.Command != "" {
				in.fail(in.explain(in.session.Err()))
				return
			}
			// A remote session that has expired lets its calls finish; the last of them stops it.
			s.mu.Lock()
			idle := in.users == 0
			s.mu.Unlock()
			if !idle {
				<-in.ctx.Done()
			}
			return
		case <-in.changes:
		}
		s.mu.Lock()
		lists := slices.Collect(maps.Keys(in.stale))
		clear(in.stale)
		s.mu.Unlock()
		in.refreshAll(lists...)
		select {
		case <-time.After(max(50*time.Millisecond, listings.Reserve().Delay())):
		case <-in.ctx.Done():
		}
	}
}

// fail records why the instance ended. The first restart is at once, and each
// further one in a row waits twice as long.
func (in *instance) fail(err error) { in.failing.Do(func() { in.failOnce(err) }) }

func (in *instance) failOnce(err error) {
	s := in.server
	s.mu.Lock()
	in.err = err
	if s.instances[in.key] == in {
		s.err = err
	}
	in.failures++
	if in.failures > 1 {
		longest := longestBackoff
		if s.Command == "" {
			longest = longestWait // the user may have just logged in
		}
		in.retryAt = time.Now().Add(min(125*time.Millisecond<<min(in.failures-1, 10), longest))
	}
	s.mu.Unlock()
	in.recordFailure(err)
	if s.pool.serving() { // a command shows the error itself
		s.pool.options.Log.Warn("a server failed", "server", s.Name, "error", err)
	}
}
