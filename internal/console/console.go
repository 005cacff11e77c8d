// Package console is the local web page. It is rendered on the server, runs no
// script, and reaches operations through dispatch like any caller.
package console

import (
	"bytes"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/gate/dispatch"
)

const (
	route   = "console" // in the audit log
	maxForm = 32 << 20

	contentPolicy = "default-src 'none'; style-src 'self'; img-src data:; form-action 'self'; " +
		"frame-ancestors 'none'; base-uri 'none'"
)

//go:embed pages style.css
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
}

// New returns the console of a running Wicket, in one session.
func New(a *app.App, session dispatch.Session) *Console {
	c := &Console{app: a, session: session, token: rand.Text()}
	c.pages = template.Must(template.New("").Funcs(functions()).ParseFS(assets, "pages/*.html"))
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", c.page("Servers", c.servers))
	mux.HandleFunc("POST /{$}", c.check)
	mux.Handle("GET /tools", c.page("Tools", c.tools))
	mux.Handle("GET /approvals", c.page("Approvals", c.approvals))
	mux.Handle("POST /approvals", c.page("Approvals", c.decide))
	mux.Handle("GET /activity", c.page("Activity", c.activity))
	mux.Handle("GET /workspace", c.page("Workspace", c.workspace))
	mux.Handle("POST /workspace", c.page("Workspace", c.change))
	mux.Handle("GET /style.css", http.FileServerFS(assets))
	c.routes = http.NewCrossOriginProtection().Handler(http.StripPrefix("/"+c.token, mux))
	return c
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

// A frame is what every page has around its own data.
type frame struct {
	Title   string
	Pending int
	Notice  string
	Problem string
	Data    any // each page's own type
}

// page renders the template named like the title, with what fill puts in the
// frame. An error is shown above whatever could be filled in.
func (c *Console) page(title string, fill func(*http.Request, *frame) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f, status := &frame{Title: title}, http.StatusOK
		err := r.ParseForm()
		if err == nil {
			err = fill(r, f)
		} else if errors.As(err, new(*http.MaxBytesError)) {
			err = fmt.Errorf("the form is larger than %d MiB", maxForm>>20)
		}
		if err != nil {
			f.Problem, status = err.Error(), http.StatusUnprocessableEntity
		}
		if pending, err := c.app.Approvals.Store.Pending(r.Context()); err == nil {
			f.Pending = len(pending)
		}
		var page bytes.Buffer
		if err := c.pages.ExecuteTemplate(&page, strings.ToLower(title)+".html", f); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(status)
		_, _ = page.WriteTo(w)
	})
}
