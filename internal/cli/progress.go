package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/mcp"
)

// progressClient returns the terminal as a client that operations report their progress to, or nil if there is none.
func (e *env) progressClient() *mcp.Client {
	if !isTerminal(e.stderr) {
		return nil
	}
	return &mcp.Client{Meta: jsontext.Value(`{"progressToken":1}`), Link: progressLine{e}}
}

// watchedSession returns the terminal's session, for a call whose progress is shown.
func (e *env) watchedSession() dispatch.Session {
	session := e.session
	session.Client = e.progressClient()
	return session
}

// A progressLine shows progress on one line, which the next output overwrites.
type progressLine struct{ *env }

func (p progressLine) Notify(n mcp.Notification) {
	var report struct {
		Progress float64 `json:"progress"`
		Total    float64 `json:"total"`
		Message  string  `json:"message"`
	}
	if n.Method != mcp.Progressed || json.Unmarshal(n.Params, &report) != nil {
		return
	}
	line := fmt.Sprintf("%g", report.Progress)
	if report.Total > 0 {
		line = fmt.Sprintf("%3.0f%%", 100*report.Progress/report.Total)
	}
	line += " " + clip.To(clip.OneLine(report.Message), 60)
	if report.Progress == report.Total {
		line = ""
	}
	_, _ = fmt.Fprint(p.stderr, "\x1b[K"+line+"\r")
}

func (progressLine) Ask(context.Context, map[string]mcp.Request) (map[string]jsontext.Value, error) {
	return nil, mcp.Errorf(mcp.MissingCapability, "a terminal cannot answer a server's requests")
}

// progressBar returns a function that draws a bar on the terminal, and erases it when done.
func (e *env) progressBar(label string) func(done, total int) {
	var drawn time.Time
	return func(done, total int) {
		switch {
		case !isTerminal(e.stderr):
		case done >= total:
			_, _ = fmt.Fprint(e.stderr, "\x1b[K")
		case time.Since(drawn) > 100*time.Millisecond:
			drawn = time.Now()
			line := fmt.Sprintf("%s ▕%s▏ %s of %s", label, bar(done, total, 24), commas(done), commas(total))
			_, _ = fmt.Fprint(e.stderr, "\x1b[K"+line+"\r")
		}
	}
}
