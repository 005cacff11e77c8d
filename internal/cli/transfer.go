package cli

import (
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/storage/filetx"
)

// A transfer is an operation that only a terminal can ask for, since it reads
// or writes a file there. Dispatch authorizes and audits it like any other.
type transfer struct {
	domain, name string
	effect       wicket.Effect
	// workspace, if set, is used in place of the local one.
	workspace string
}

func runTransfer[Out any](
	ctx context.Context, e *env, a *app.App, t transfer, fn func(context.Context, *wicket.Call) (Out, error),
) (out Out, err error) {
	session := e.watchedSession()
	if t.workspace != "" {
		// The terminal's chat and directory belong to its own workspace.
		session.Workspace, session.Chat, session.Dir = t.workspace, "", ""
	}
	op := wicket.Op(t.name, t.effect, "", func(ctx context.Context, call *wicket.Call, _ struct{}) (_ Out, err error) {
		out, err = fn(ctx, call)
		return out, err
	})
	entry := catalog.NewEntry(&wicket.Domain{Name: t.domain}, op)
	_, err = a.Dispatcher.Run(ctx, session, dispatch.Request{Target: dispatch.Found(entry), Route: routeTerminal})
	if err != nil && !a.Dispatcher.Access(session).Sees(entry) {
		err = wicket.Errorf(wicket.Refused, "the profile does not allow %s", entry.ID)
	}
	return out, err
}

// reportTransfer prints a result as JSON or in words. It goes to stderr if the data itself went to stdout.
func (e *env) reportTransfer(dataOnStdout bool, result any, format string, args ...any) error {
	switch {
	case dataOnStdout:
		e.warnf(format, args...)
	case e.json:
		return e.printJSON(result)
	default:
		e.printf(format, args...)
	}
	return nil
}

// withInput is withApp for a command whose argument is a file to read, or - for standard input.
func (e *env) withInput(
	run func(ctx context.Context, a *app.App, path string, file io.Reader) error,
) func(*cobra.Command, []string) error {
	return e.withApp(func(ctx context.Context, a *app.App, args []string) error {
		if args[0] == "-" {
			return run(ctx, a, args[0], e.stdin)
		}
		file, err := os.Open(args[0])
		if err != nil {
			return err
		}
		defer file.Close()
		return run(ctx, a, args[0], file)
	})
}

// writeOutput has write fill a new private file, which appears only once it is
// whole and on disk, or with - standard output.
func (e *env) writeOutput(path string, force bool, write func(io.Writer) error) error {
	if path == "-" {
		return write(e.stdout)
	}
	existing, err := os.Lstat(path)
	if err == nil && !existing.Mode().IsRegular() {
		return wicket.Errorf(wicket.Refused, "%s is not a regular file", path).
			WithHint("name a file, or - for standard output")
	}
	if err == nil && !force {
		return wicket.Errorf(wicket.Conflict, "%s exists", path).WithHint("pass --force to overwrite it")
	}
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	if err := write(file); err != nil {
		return err
	}
	if err := file.Sync(); err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	return filetx.SyncFolder(filepath.Dir(path))
}
