package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/gate/policy"
	"wicket.example/wicket/internal/lock"
)

func lockCommand(e *env) *cobra.Command {
	var check bool
	command := &cobra.Command{
		Use:   "lock [SERVER|SERVER/TOOL]...",
		Short: "Record the servers' tools, or check them against the record",
		Long: `Record the servers' tools in a lock file beside the config: all of them, or those named.
With "locked": true in the config, a new or changed tool is hidden until it is recorded.`,
		Example: "  wicket lock\n  wicket lock --check\n  wicket lock 'github/get_*'",
		RunE: e.withApp(func(ctx context.Context, a *app.App, args []string) error {
			return e.lockTools(ctx, a, args, check)
		}),
	}
	command.Flags().BoolVar(&check, "check", false, "record nothing, and exit 1 if anything has changed")
	return command
}

func (e *env) lockTools(ctx context.Context, a *app.App, globs []string, check bool) error {
	path := lock.PathFor(a.Config().Path)
	file, err := lock.Read(path)
	first := errors.Is(err, fs.ErrNotExist)
	switch {
	case first && check:
		return fmt.Errorf(`there is no %s to check against; run "wicket lock"`, path)
	case first && len(a.Config().SourceNames()) == 0:
		return fmt.Errorf("%s has no servers to record", a.Config().Path)
	case !first && err != nil:
		return err
	}
	failed := e.refreshServers(ctx, a, a.Config().SourceNames())
	catalog := a.Catalog.Current()
	changes := file.Compare(catalog, failed)
	if !first {
		lock.NameRivals(changes, catalog)
	}
	changes, err = chosen(changes, globs)
	if err != nil && !check {
		return err
	}
	if !check {
		for _, change := range changes {
			file.Accept(change)
		}
		if err := file.Write(path); err != nil {
			return err
		}
	}

	if e.json {
		if err := e.printJSON(struct {
			File    string        `json:"file"`
			Changes []lock.Change `json:"changes"`
		}{path, changes}); err != nil {
			return err
		}
	} else {
		e.printChanges(changes, path, first, check)
	}
	if len(failed) > 0 {
		return fmt.Errorf("%s did not answer, and could not be compared", clip.Count(len(failed), "server"))
	} else if check && len(changes) > 0 {
		return errReported
	}
	return nil
}

// chosen returns the changes that the globs name, or all for none.
func chosen(changes []lock.Change, globs []string) ([]lock.Change, error) {
	names := func(glob string, c lock.Change) bool { return glob == c.Server || policy.Match(glob, c.Name()) }
	changes = slices.DeleteFunc(changes, func(c lock.Change) bool {
		return len(globs) > 0 && !slices.ContainsFunc(globs, func(glob string) bool { return names(glob, c) })
	})
	for _, glob := range globs {
		if !slices.ContainsFunc(changes, func(c lock.Change) bool { return names(glob, c) }) {
			return changes, fmt.Errorf(`no change matches %q; "wicket lock --check" lists them`, glob)
		}
	}
	return changes, nil
}

func (e *env) printChanges(changes []lock.Change, path string, first, check bool) {
	if first {
		tools := slices.DeleteFunc(changes, func(c lock.Change) bool { return c.Tool == "" })
		e.printf("Recorded %s in %s.", clip.Count(len(tools), "tool"), path)
		return
	}
	for _, change := range changes {
		e.printf("%-8s %s", change.Kind, clip.OneLine(change.Name()))
		if change.Rivals != nil {
			e.printf("  competes with %s", clip.OneLine(strings.Join(change.Rivals, ", ")))
		}
		for _, edit := range change.Edits {
			e.printf("  %s", clip.OneLine(edit.Path))
			// Whole values, since the part that matters may be anywhere in them.
			for i, value := range []jsontext.Value{edit.Was, edit.Now} {
				if len(value) > 0 {
					e.printf("    %c %s", "-+"[i], clip.OneLine(string(value)))
				}
			}
		}
	}
	switch {
	case len(changes) == 0:
		e.printf("No changes from %s.", path)
	case check:
		const advice = `"wicket lock" accepts them all, and "wicket lock SERVER/TOOL" one.`
		e.printf("%s. %s", clip.Count(len(changes), "change"), advice)
	default:
		e.printf("Recorded %s in %s.", clip.Count(len(changes), "change"), path)
	}
}
