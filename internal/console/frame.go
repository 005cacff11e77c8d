package console

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/model"
	"wicket.example/wicket/internal/model/change"
)

// A frame is what every page has around its own data.
type frame struct {
	Title       string
	Pending     int
	ConfigError error
	Notice      string
	Problem     string
	Faults      []change.Fault // of a change set, if that is the problem
	Data        any            // each page's own type

	template string
	redirect string // if set, the address to go to, after the console's own path
}

// page renders what fill puts in the frame, by default with the template named
// like the title. An error is shown above whatever could be filled in.
func (c *Console) page(title string, fill func(*http.Request, *frame) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f := &frame{Title: title, ConfigError: c.app.ConfigError(), template: strings.ToLower(title)}
		err := r.ParseForm()
		if err == nil {
			err = fill(r, f)
		} else if errors.As(err, new(*http.MaxBytesError)) {
			err = fmt.Errorf("the form is larger than %d MiB", maxForm>>20)
		}
		status := http.StatusOK
		if err != nil {
			f.explain(err)
			status = http.StatusUnprocessableEntity
		} else if f.redirect != "" {
			http.Redirect(w, r, c.Path()+f.redirect, http.StatusSeeOther)
			return
		}
		if pending, err := c.app.Approvals.Store.Pending(r.Context()); err == nil {
			f.Pending = len(pending)
		}
		var page bytes.Buffer
		if err := c.pages.ExecuteTemplate(&page, f.template+".html", f); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(status)
		_, _ = page.WriteTo(w)
	})
}

func (f *frame) explain(err error) {
	f.Problem = err.Error()
	if known, ok := errors.AsType[*wicket.Error](err); ok {
		refusal, _ := known.Data.(model.Refusal)
		f.Faults = refusal.Faults
	}
}
