// Package server serves domains to MCP clients, over stdio or HTTP, or invokes them in process,
// through the same gate as the wicket command: one path for scopes, validation and audit.
package server

import (
	"context"
	"fmt"
	"io"
	"net/http"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/library"
	"wicket.example/wicket/internal/mcp/serve"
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
	// TextOnly lists tools without an outputSchema and answers without structuredContent,
	// which shortens the list and spares each reply its second copy.
	TextOnly bool
	// Allow, Deny and Ask are scopes, GLOB[:EFFECT] over domain/name. Deny wins,
	// a nil Allow allows everything, and Ask needs a client that can ask its user.
	// A scope in Deny or Ask that matches no operation is an error, unless it starts with */.
	Allow, Deny, Ask []string
	// ScopesOf, if set, gives a caller scopes of its own. It is asked at each HTTP request and
	// each Invoke, and once for each Serve. A caller with a faulty scope is refused.
	ScopesOf func(Caller) Scopes
	// Steps wrap each call that is allowed, valid and approved. The first is the outermost.
	Steps []wicket.Step
	// DataDir, if set, is where the audit log is kept. "wicket audit --data DIR" reads it.
	DataDir string
	// Hosts are the names by which HTTP callers may reach the server, besides localhost.
	Hosts []string
}

// A Caller is who a call is made for. Over stdio it is "local", in the workspace "default".
type Caller struct {
	Name, Workspace string
}

// Scopes are one caller's own. Allow, unless nil, takes the place of that in
// [Options]. Deny and Ask add to those in Options.
type Scopes struct {
	Allow, Deny, Ask []string
}

// A Server serves domains. It is safe for concurrent use.
type Server library.Gate // so that package mcpsdk can reach the gate, and no user

func (s *Server) gate() *library.Gate { return (*library.Gate)(s) }

// New returns a server of the domains, or why one cannot be served. Close it when done.
func New(options Options, domains ...*wicket.Domain) (*Server, error) {
	config := library.Config{
		Info:    serve.Info{Name: options.Name, Version: options.Version},
		Hosts:   options.Hosts,
		Steps:   options.Steps,
		DataDir: options.DataDir,
		Scopes:  library.Scopes{Allow: options.Allow, Deny: options.Deny, Ask: options.Ask},
	}
	config.Layout.Pin = options.Pin
	config.Layout.Structured = !options.TextOnly
	if options.Expose != "" {
		if err := config.Layout.All.UnmarshalText([]byte(options.Expose)); err != nil {
			return nil, fmt.Errorf("expose: %w", err)
		}
	}
	if options.ScopesOf != nil {
		config.ScopesOf = func(caller, workspace string) library.Scopes {
			return library.Scopes(options.ScopesOf(Caller{caller, workspace}))
		}
	}
	gate, err := library.New(config, domains)
	return (*Server)(gate), err
}

// Serve serves one client, usually on os.Stdin and os.Stdout, until in or ctx ends. Other clients go on.
func (s *Server) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	return s.gate().Serve(ctx, in, out)
}

// Handler returns the streamable HTTP endpoint. It has identify name each
// request's caller and workspace, and refuses the request if that fails.
func (s *Server) Handler(identify func(*http.Request) (caller, workspace string, err error)) http.Handler {
	return s.gate().Handler(identify)
}

// Invoke runs an operation, named as domain/name, as a client's call would be run. The arguments
// are nil or a value that encodes as a JSON object. Nobody can be asked, so what needs an approval fails.
func (s *Server) Invoke(ctx context.Context, caller Caller, operation string, arguments any) (*wicket.Result, error) {
	session, err := s.gate().Session(caller.Name, caller.Workspace)
	if err != nil {
		return nil, err
	}
	return s.gate().Invoke(ctx, session, operation, arguments)
}

// SetDomains replaces all domains, and tells each client whose list of tools changes.
// Calls under way finish as they began. After an error the domains are as they were.
func (s *Server) SetDomains(domains ...*wicket.Domain) error { return s.gate().SetDomains(domains) }

// Close ends the clients' open streams and writes out the audit log.
func (s *Server) Close() error { return s.gate().Close() }
