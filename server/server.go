// Package server serves domains to MCP clients, over stdio or HTTP, through the
// same gate as the wicket command: one path for scopes, validation and audit.
package server

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/gate/policy"
	"wicket.example/wicket/internal/gate/relay"
	"wicket.example/wicket/internal/gate/surface"
	"wicket.example/wicket/internal/mcp/serve"
	"wicket.example/wicket/internal/step/approval"
	"wicket.example/wicket/internal/step/audit"
)

// A Mode is how a domain's operations are listed.
type Mode string

// The modes.
const (
	Facade Mode = "facade" // one tool a domain; the default
	Search Mode = "search" // behind find_tool, read_tool and call_tool
	Direct Mode = "direct" // each operation as a tool
)

// Options say how to serve. The zero value serves facades and allows everything.
type Options struct {
	Name, Version string // what the server calls itself
	Expose        Mode
	// Pin lists operations, as domain/name, as tools of their own.
	Pin []string
	// Allow, Deny and Ask are scopes, GLOB[:EFFECT] over domain/name. Deny wins,
	// a nil Allow allows everything, and Ask needs a client that can ask its user.
	// A scope in Deny or Ask that matches no operation is an error, unless it starts with */.
	Allow, Deny, Ask []string
	// DataDir, if set, is where the audit log is kept. "wicket audit --data DIR" reads it.
	DataDir string
	// Hosts are the names by which HTTP callers may reach the server, besides localhost.
	Hosts []string
}

// A Server serves a fixed set of domains.
type Server struct {
	mcp     *serve.Server
	profile *policy.Profile
	hosts   []string
	audit   *audit.Log
}

// New returns a server of the domains. Close it when done.
func New(options Options, domains ...*wicket.Domain) (*Server, error) {
	layout := surface.Layout{Pin: options.Pin}
	if options.Expose != "" {
		if err := layout.All.UnmarshalText([]byte(options.Expose)); err != nil {
			return nil, fmt.Errorf("expose: %w", err)
		}
	}
	if err := checkNames(domains); err != nil {
		return nil, err
	}
	profile, err := policy.Parse(options.Allow, options.Deny, options.Ask)
	if err != nil {
		return nil, err
	}
	live := catalog.NewLive(catalog.Contents{Builtin: domains})
	if err := checkScopes(slices.Concat(profile.Deny, profile.Ask), live.Current().Entries); err != nil {
		return nil, err
	}
	s := &Server{profile: profile, hosts: options.Hosts}
	steps := dispatch.Steps{Approve: approval.Approver{}.Step}
	if options.DataDir != "" {
		s.audit = audit.New(options.DataDir, audit.Config{})
		steps.Audit = s.audit
	}
	// There is no select: only a process of its own can cap a filter's memory, and a library cannot start one.
	dispatcher := dispatch.New(live, steps)
	s.mcp = serve.New(relay.New(surface.New(dispatcher, layout), dispatcher, nil), serve.Info{Name: options.Name, Version: options.Version})
	return s, nil
}

func checkNames(domains []*wicket.Domain) error {
	seen := map[string]bool{}
	for _, domain := range domains {
		names := []string{domain.Name}
		for _, op := range domain.Operations {
			names = append(names, domain.Name+"/"+op.Name)
		}
		for _, name := range names {
			if name == "" || seen[name] {
				return fmt.Errorf("the name %q is empty or taken", name)
			}
			seen[name] = true
		}
	}
	return nil
}

// checkScopes refuses a scope that names nothing, since what it was meant for would be open.
// One for every domain, such as */delete_*, may be a precaution.
func checkScopes(scopes []policy.Scope, entries []*catalog.Entry) error {
	for _, scope := range scopes {
		named := func(e *catalog.Entry) bool { return scope.Names(e.ID) }
		if scope.Domain() != "*" && !slices.ContainsFunc(entries, named) {
			return fmt.Errorf("scope %q matches nothing, so it holds nothing back; write DOMAIN/NAME or */NAME", scope)
		}
	}
	return nil
}

// Serve serves one client, usually on os.Stdin and os.Stdout, until in or ctx ends.
func (s *Server) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	return s.mcp.Stdio(relay.WithSession(ctx, dispatch.NewChat(policy.Fixed(s.profile))), in, out)
}

// Handler returns the streamable HTTP endpoint. It has identify name each
// request's caller and workspace, and refuses the request if that fails.
func (s *Server) Handler(identify func(*http.Request) (caller, workspace string, err error)) http.Handler {
	endpoint := s.mcp.HTTP(serve.HTTPOptions{Hosts: s.hosts, Caller: relay.CallerKey})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name, workspace, err := identify(r)
		if err != nil {
			http.Error(w, "unauthorized", http.StatusUnauthorized)
			return
		}
		session := dispatch.Session{Caller: name, Workspace: workspace, Grant: policy.Fixed(s.profile)}
		session.Holder = fmt.Sprintf("%q %q", name, workspace)
		endpoint.ServeHTTP(w, r.WithContext(relay.WithSession(r.Context(), session)))
	})
}

// Close ends the clients' open streams and writes out the audit log.
func (s *Server) Close() error {
	s.mcp.Close()
	return s.audit.Close()
}
