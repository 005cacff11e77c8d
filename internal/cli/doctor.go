package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/source/upstream"
)

// A finding is one line of doctor's report.
type finding struct {
	Level   level  `json:"level"`
	Subject string `json:"subject"`
	Message string `json:"message"`
	Advice  string `json:"advice,omitzero"`
}

type level string

const (
	fine    level = "ok"
	warning level = "warn"
	failure level = "fail"
)

func doctorCommand(e *env) *cobra.Command {
	return &cobra.Command{
		Use:               "doctor [SERVER...]",
		Short:             "Check the config, each server and your clients, and say what to fix",
		ValidArgsFunction: e.completeServers,
		RunE: func(command *cobra.Command, names []string) error {
			cfg, err := config.Load(e.config)
			if err != nil {
				return e.showFindings([]finding{{failure, "config", err.Error(), ""}})
			}
			if len(names) > 0 {
				if cfg, err = cfg.Only(names...); err != nil {
					return err
				}
			}
			e.profile = "" // doctor checks every profile, and calls no tool
			return e.using(command.Context(), cfg, app.Options{}, func(ctx context.Context, a *app.App) error {
				var findings []finding
				var working []string
				for i, status := range e.checkServers(ctx, a, cfg.ServerNames()) {
					findings = append(findings, diagnose(cfg.Servers[i], status))
					if status.Err == nil {
						working = append(working, status.Name)
					}
				}
				if err := ctx.Err(); err != nil {
					return err
				}
				if len(names) == 0 {
					findings = slices.Concat(examineFiles(ctx, a), findings, examineNames(a))
				}
				return e.showFindings(append(findings, examineClients(ctx, a, working, len(names) == 0)...))
			})
		},
	}
}

// checkServers connects to the named servers, several at a time.
func (e *env) checkServers(ctx context.Context, a *app.App, names []string) []upstream.Status {
	slog.SetLogLoggerLevel(slog.LevelError) // the caller reports each failure
	statuses := make([]upstream.Status, len(names))
	terminal := mcp.ClientFrom(e.withProgress(ctx))
	var mu sync.Mutex
	waiting := slices.Clone(names)
	tell := func(answered string) {
		mu.Lock()
		defer mu.Unlock()
		waiting = slices.DeleteFunc(waiting, func(name string) bool { return name == answered })
		terminal.Progress(float64(len(names)-len(waiting)), float64(len(names)), "waiting for "+strings.Join(waiting[:min(len(waiting), 8)], ", "))
	}
	tell("")
	var checks errgroup.Group
	checks.SetLimit(16)
	for i, name := range names {
		checks.Go(func() error {
			statuses[i] = a.Upstreams.Check(ctx, name)
			tell(name)
			return nil
		})
	}
	_ = checks.Wait() // no check returns an error
	return statuses
}

func diagnose(server upstream.Config, status upstream.Status) finding {
	switch {
	case status.Err != nil:
		return finding{failure, server.Name, status.Err.Error(), advise(server, status.Err)}
	case status.Tools == 0:
		return finding{warning, server.Name, "answers, but lists no tools", ""}
	}
	return finding{fine, server.Name, fmt.Sprintf("%s, protocol %s", counted(status.Tools, "tool"), status.Protocol), ""}
}

// advise says what to do about a server's error, unless the error does.
func advise(server upstream.Config, err error) string {
	text := err.Error()
	source := map[string]string{"npx": "Node.js", "node": "Node.js", "uvx": "uv", "uv": "uv", "docker": "Docker", "bunx": "Bun"}[server.Command]
	missing := strings.Contains(text, "was not found on PATH")
	switch {
	case server.Broken != nil, strings.Contains(text, "wicket login"):
		return ""
	case server.URL != "" && strings.Contains(text, "certificate"):
		return "if its certificate comes from your own authority, add that to the system's, or name it in SSL_CERT_FILE"
	case server.URL != "" && (strings.Contains(text, "Unauthorized") || strings.Contains(text, "Forbidden")):
		return `check the credentials in its "headers"`
	case server.URL != "":
		return `check that it is running, and that "url" is its MCP endpoint, which often ends in /mcp or /sse`
	case strings.Contains(server.Command, " ") && len(server.Args) == 0 && !canRun(server.Command):
		return `put only the program in "command", and its arguments in "args"`
	case strings.HasPrefix(text, "its working directory"):
		return `make that folder, or correct "cwd"`
	case strings.HasPrefix(text, "exec:") && strings.HasSuffix(text, "permission denied"):
		return `make it executable, or put its interpreter in "command" and the file in "args"`
	case missing && source != "":
		return server.Command + " comes with " + source
	case missing:
		return ""
	}
	return `run its "command" and "args" in a terminal: it must keep running, and write only MCP messages to stdout`
}

// briefly returns the start of a server's error, for commands that leave the rest to doctor.
func briefly(err error) string {
	start, _, _ := strings.Cut(indented(err.Error(), ""), "\n")
	start, _, _ = strings.Cut(start, "; its last output")
	return start
}

func (e *env) showFindings(findings []finding) (err error) {
	if slices.ContainsFunc(findings, func(f finding) bool { return f.Level == failure }) {
		err = errReported
	}
	if e.json {
		return errors.Join(e.printJSON(findings), err)
	}
	width := 0
	for _, f := range findings {
		width = min(max(width, len(f.Subject)), 24)
	}
	margin := strings.Repeat(" ", width+8)
	for _, f := range findings {
		tone := map[level]string{fine: green, warning: yellow, failure: red}[f.Level]
		e.printf("%s  %-*s  %s", e.tint(tone, fmt.Sprintf("%-4s", f.Level)), width, f.Subject, indented(f.Message, margin))
		if f.Advice != "" {
			e.printf("%sfix: %s", margin, f.Advice)
		}
	}
	return err
}
