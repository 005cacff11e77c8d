package library

import (
	"context"
	"io"
	"log/slog"
	"net/http"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/gate/relay"
	"wicket.example/wicket/internal/mcp/serve"
)

// routeLibrary is the route of a call that a program makes in process.
const routeLibrary = "library"

func (g *Gate) newTransport() *serve.Server {
	return serve.New(relay.New(g.tools.Surface, g.tools.dispatcher, nil), g.config.Info)
}

// Serve serves the person who runs the process, until in or ctx ends.
func (g *Gate) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	chat := dispatch.NewChat(nil)
	known, err := g.Session(chat.Caller, chat.Workspace)
	if err != nil {
		return err
	}
	chat.Grant = known.Grant
	// The end of stdio closes its transport, so that is not shared with other clients.
	transport := g.newTransport()
	stop := context.AfterFunc(g.open, transport.Close)
	defer stop()
	return transport.Stdio(relay.WithSession(ctx, chat), in, out)
}

// Handler returns the streamable HTTP endpoint.
func (g *Gate) Handler(identify func(*http.Request) (caller, workspace string, err error)) http.Handler {
	endpoint := g.http.HTTP(serve.HTTPOptions{Hosts: g.config.Hosts, Caller: relay.CallerKey})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		caller, workspace, err := identify(r)
		if err != nil {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "unauthorized", http.StatusUnauthorized)
			return
		}
		session, err := g.Session(caller, workspace)
		if err != nil {
			slog.Error("a caller was refused", "error", err)
			http.Error(w, "this caller's scopes are faulty; see the server's log", http.StatusInternalServerError)
			return
		}
		endpoint.ServeHTTP(w, r.WithContext(relay.WithSession(r.Context(), session)))
	})
}

// Invoke runs an operation in process.
func (g *Gate) Invoke(
	ctx context.Context, session dispatch.Session, operation string, arguments any,
) (*wicket.Result, error) {
	encoded, err := json.Marshal(arguments, json.Deterministic(true))
	if err != nil {
		return nil, wicket.Errorf(wicket.Invalid, "the arguments of %s cannot be JSON: %v", operation, err)
	}
	dispatcher := g.tools.dispatcher
	target := dispatcher.Resolve(ctx, session, operation)
	request := dispatch.Request{Target: target, Arguments: encoded, Route: routeLibrary, Verbatim: true}
	result, err := dispatcher.Run(ctx, session, request)
	if err != nil {
		return nil, target.Explain(err)
	}
	return result, nil
}
