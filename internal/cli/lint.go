package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/search/eval"
	"wicket.example/wicket/internal/search/lint"
	"wicket.example/wicket/internal/search/tools"
)

func lintCommand(e *env) *cobra.Command {
	var strict bool
	command := &cobra.Command{
		Use:   "lint [SERVER|FILE|DIR]...",
		Short: "Find tools that models confuse or clients refuse",
		Long: `Find tools that models confuse or clients refuse, in every server of the config, in those
named, or in JSON files that hold a reply to tools/list. It exits 1 if there is an error.`,
		Example: "  wicket lint\n  wicket lint github\n  wicket lint tools.json --strict",
		RunE: e.withApp(func(ctx context.Context, a *app.App, args []string) error {
			all, err := e.toolsToLint(ctx, a, args)
			if err != nil {
				return err
			}
			findings := lint.Check(all)
			if e.json {
				err = e.printJSON(map[string][]lint.Finding{"findings": findings})
			} else {
				e.printFindings(findings, len(all))
			}
			if err == nil && slices.ContainsFunc(findings, func(f lint.Finding) bool { return f.Error || strict }) {
				return errReported
			}
			return err
		}),
	}
	command.Flags().BoolVar(&strict, "strict", false, "exit 1 on warnings too")
	return command
}

func (e *env) toolsToLint(ctx context.Context, a *app.App, args []string) ([]tools.Tool, error) {
	configured := a.Config().SourceNames()
	if len(args) == 0 {
		args = configured
	}
	if len(args) == 0 {
		return nil, fmt.Errorf("%s has no servers; add one, or name a JSON file of tools", a.Config().Path)
	}
	var all []tools.Tool
	var servers []string
	for _, arg := range args {
		paths := []string{arg}
		if slices.Contains(configured, arg) {
			servers, paths = append(servers, arg), nil
		} else if entries, err := os.ReadDir(arg); err == nil {
			paths = jsonFiles(arg, entries)
		} else if _, err := os.Stat(arg); os.IsNotExist(err) { // On Windows, ReadDir says this of a file too.
			return nil, fmt.Errorf("%q is neither a file nor a server of the config", arg)
		}
		for _, path := range paths {
			some, err := eval.ReadTools(path)
			if err != nil {
				return nil, err
			}
			all = append(all, some...)
		}
	}
	if servers != nil {
		// An author lints what was just changed, so a saved catalog will not do.
		failed := e.refreshServers(ctx, a, servers)
		all = append(all, slices.DeleteFunc(a.Tools(e.session), func(t tools.Tool) bool {
			return !slices.Contains(servers, t.Domain.Name) || failed[t.Domain.Name] != nil
		})...)
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("no tools to check in %s", strings.Join(args, ", "))
	}
	return all, nil
}

// jsonFiles returns a folder's tools.json, or else all its JSON files.
func jsonFiles(dir string, entries []os.DirEntry) []string {
	var paths []string
	for _, entry := range entries {
		if entry.Name() == eval.ToolsFile {
			return []string{filepath.Join(dir, entry.Name())}
		} else if filepath.Ext(entry.Name()) == ".json" {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

func (e *env) printFindings(findings []lint.Finding, checked int) {
	const shown = 6
	errors := 0
	for i, f := range findings {
		if i == 0 || findings[i-1].Server != f.Server {
			e.printf("%s", clip.OneLine(f.Server))
		}
		severity := "warning"
		if f.Error {
			severity = "error"
			errors++
		}
		e.printf("  %s [%s] %s", severity, f.Rule, clip.OneLine(f.Message))
		list := strings.Join(f.Tools[:min(len(f.Tools), shown)], ", ")
		if len(f.Tools) > shown {
			list += fmt.Sprintf(" and %d more", len(f.Tools)-shown)
		}
		e.printf("    %s\n    Fix: %s\n", clip.OneLine(list), f.Remedy)
	}
	warnings := len(findings) - errors
	e.printf("%s, %s, %s.", clip.Count(checked, "tool"), clip.Count(errors, "error"), clip.Count(warnings, "warning"))
}
