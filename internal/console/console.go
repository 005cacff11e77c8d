// Package console is the local web page. It is rendered on the server, and
// reaches operations through dispatch like any caller.
package console

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"html/template"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/step/audit"
)

const (
	route   = audit.RouteConsole
	maxForm = 32 << 20

	contentPolicy = "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; " +
		"img-src data:; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
)

//go:embed pages style.css live.js
var assets embed.FS

// A Console is an http.Handler. Every address starts with its launch token: a
// cookie would also be sent to every other server on this machine.
type Console struct {
	app     *app.App
	session dispatch.Session
	token   string
	ticket  atomic.Pointer[string]
	pages   *template.Template
	routes  http.Handler

	deciding sync.Mutex
	last     decision

	checks checks
}

// New returns the console of a running Wicket, in one session.
func New(a *app.App, session dispatch.Session) *Console {
	c := &Console{app: a, session: session, token: rand.Text()}
	c.checks.ctx, c.checks.cancel = context.WithCancel(context.Background())
	c.pages = template.Must(template.New("").Funcs(functions()).ParseFS(assets, "pages/*.html"))
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", c.page("Servers", c.servers))
	mux.Handle("POST /{$}", c.page("Servers", c.check))
	mux.Handle("GET /tools", c.page("Tools", c.tools))
	mux.Handle("GET /usage", c.page("Usage", c.usage))
	mux.HandleFunc("GET /waiting", c.waiting)
	mux.Handle("GET /approvals", c.page("Approvals", c.approvals))
	mux.Handle("POST /approvals", c.page("Approvals", c.decide))
	mux.Handle("GET /activity", c.page("Activity", c.activity))
	mux.Handle("GET /workspace", c.page("Workspace", c.workspace))
	mux.Handle("POST /workspace", c.page("Workspace", c.change))
	mux.Handle("GET /style.css", http.FileServerFS(assets))
	mux.HandleFunc("GET /live.js", serveScript)
	c.routes = http.NewCrossOriginProtection().Handler(http.StripPrefix("/"+c.token, mux))
	return c
}

// serveScript names the type itself, since Windows may have another for the extension.
func serveScript(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
	http.ServeFileFS(w, r, assets, "live.js")
}

// Wait ends the checks of servers, and returns when no approved change is being written.
func (c *Console) Wait() {
	c.checks.stop()
	c.deciding.Lock()
	defer c.deciding.Unlock()
}

func (c *Console) access() dispatch.Access { return c.app.Dispatcher.Access(c.session) }

// Path returns the path of the first page.
func (c *Console) Path() string { return "/" + c.token + "/" }

// Ticket returns a path that leads to the first page once. It is for a
// browser's command line, which other users of the machine can read.
func (c *Console) Ticket() string {
	ticket := rand.Text()
	c.ticket.Store(&ticket)
	return "/" + ticket + "/"
}

func (c *Console) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", contentPolicy)
	header.Set("Referrer-Policy", "same-origin")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-store")
	given, _, slash := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	is := func(secret string) bool {
		return slash && subtle.ConstantTimeCompare([]byte(given), []byte(secret)) == 1
	}
	ticket, site := c.ticket.Load(), r.Header.Get("Sec-Fetch-Site")
	switch {
	case !loopback(r.Host), site == "cross-site", site == "same-site":
		http.Error(w, "The console answers only its own pages, on this machine.", http.StatusForbidden)
	case is(c.token):
		r.Body = http.MaxBytesReader(w, r.Body, maxForm)
		c.routes.ServeHTTP(w, r)
	case ticket != nil && is(*ticket) && c.ticket.CompareAndSwap(ticket, nil):
		http.Redirect(w, r, c.Path(), http.StatusSeeOther)
	default:
		http.Error(w, "Open the address that \"wicket ui\" printed.", http.StatusUnauthorized)
	}
}

func loopback(address string) bool {
	host, _, _ := net.SplitHostPort(address)
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}
