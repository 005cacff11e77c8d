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
	"wicket.example/wicket/internal/doctor"
	"wicket.example/wicket/internal/source/upstream"
)

func doctorCommand(e *env) *cobra.Command {
	return &cobra.Command{
		Use:               "doctor [SERVER...]",
		Short:             "Check the config, each server and your clients, and say what to fix",
		ValidArgsFunction: e.completeServers,
		RunE: func(command *cobra.Command, names []string) error {
			cfg, err := config.Load(e.config, e.data)
			if err != nil {
				return e.showFindings([]doctor.Finding{{Level: doctor.Fail, Subject: "config", Message: err.Error()}})
			}
			if len(names) > 0 {
				cfg, err = cfg.Only(names...)
				if err != nil {
					return err
				}
			}
			e.profile = "" // doctor checks every profile, and calls no tool
			return e.using(command.Context(), cfg, app.Options{}, func(ctx context.Context, a *app.App) error {
				statuses := e.checkServers(ctx, a, cfg.SourceNames())
				if err := ctx.Err(); err != nil {
					return err
				}
				return e.showFindings(doctor.Examine(ctx, a, statuses, len(names) == 0))
			})
		},
	}
}

// checkServers connects to the named servers, several at a time.
func (e *env) checkServers(ctx context.Context, a *app.App, names []string) []upstream.Status {
	slog.SetLogLoggerLevel(slog.LevelError) // the caller reports each failure
	statuses := make([]upstream.Status, len(names))
	terminal := e.progressClient()
	var mu sync.Mutex
	waiting := slices.Clone(names)
	tell := func(answered string) {
		mu.Lock()
		defer mu.Unlock()
		waiting = slices.DeleteFunc(waiting, func(name string) bool { return name == answered })
		message := "waiting for " + strings.Join(waiting[:min(len(waiting), 8)], ", ")
		terminal.Progress(float64(len(names)-len(waiting)), float64(len(names)), message)
	}
	tell("")
	var checks errgroup.Group
	checks.SetLimit(16)
	for i, name := range names {
		checks.Go(func() error {
			statuses[i] = a.Check(ctx, name)
			tell(name)
			return nil
		})
	}
	_ = checks.Wait() // no check returns an error
	return statuses
}

// briefly returns the start of a server's error, for commands that leave the rest to doctor.
func briefly(err error) string {
	text := err.Error()
	if failure, ok := errors.AsType[*upstream.Failure](err); ok {
		text = strings.Replace(text, failure.Error(), failure.Summary, 1)
	}
	firstLine, _, _ := strings.Cut(indented(text, ""), "\n")
	return firstLine
}

func (e *env) showFindings(findings []doctor.Finding) (err error) {
	if slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Level == doctor.Fail }) {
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
	colours := map[doctor.Level]string{doctor.OK: green, doctor.Warn: yellow, doctor.Fail: red}
	for _, f := range findings {
		level := e.tint(colours[f.Level], fmt.Sprintf("%-4s", f.Level))
		e.printf("%s  %-*s  %s", level, width, f.Subject, indented(f.Message, margin))
		if f.Advice != "" {
			e.printf("%sfix: %s", margin, f.Advice)
		}
	}
	return err
}
