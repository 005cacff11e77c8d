package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/config/clients"
)

// A clientEdit is the command line of install and uninstall.
type clientEdit struct {
	client      clients.Client
	file        string
	dryRun, yes bool
}

// bind gives a command the flags and the argument, which are checked before it runs.
func (c *clientEdit) bind(command *cobra.Command) *cobra.Command {
	for _, client := range clients.All() {
		command.ValidArgs = append(command.ValidArgs, string(client))
	}
	known := strings.Join(command.ValidArgs, ", ")
	command.Long = command.Short + ".\n\nCLIENT is one of " + known + "."
	command.Args = func(_ *cobra.Command, args []string) (err error) {
		var ok bool
		if c.client, ok = clients.Parse(strings.Join(args, " ")); !ok {
			return fmt.Errorf("name one client: %s", known)
		}
		if c.file == "" {
			c.file = c.client.UserFile()
		}
		c.file, err = filepath.Abs(c.file)
		return err
	}
	flags := command.Flags()
	flags.StringVar(&c.file, "file", "", "the client's config `FILE`, such as a project's (default the user's)")
	flags.BoolVar(&c.dryRun, "dry-run", false, "show the change and make none")
	flags.BoolVarP(&c.yes, "yes", "y", false, "do not ask, even on a terminal")
	return command
}

// agreed reports whether to make the change that was just shown. One that
// loosens a rule of the client's takes an explicit yes.
func (c *clientEdit) agreed(ctx context.Context, e *env, loosens bool) (bool, error) {
	switch {
	case c.dryRun || c.yes:
		return !c.dryRun, nil
	case !isTerminal(e.stdin) && loosens:
		return false, errors.New("nothing was changed, since rules that hold tools back would stop applying; restate them in Wicket's config, then add --yes")
	case !isTerminal(e.stdin):
		return true, nil
	case loosens:
		return e.confirm(ctx, "Make this change, and do without those rules?", false)
	}
	return e.confirm(ctx, "Make this change?", true)
}

type installJSON struct {
	File    string        `json:"file"`
	Saved   bool          `json:"saved"`
	Backup  string        `json:"backup,omitzero"`
	Moved   []string      `json:"moved"`
	Kept    []config.Kept `json:"kept,omitempty"`
	Lapsed  []string      `json:"lapsedRules,omitempty"`
	Changes string        `json:"diff,omitzero"`
}

func installCommand(e *env) *cobra.Command {
	var edit clientEdit
	return edit.bind(&cobra.Command{
		Use:   "install CLIENT",
		Short: "Point a client at Wicket, and take out of it the servers that answer through Wicket",
		RunE:  e.withApp(func(ctx context.Context, a *app.App, _ []string) error { return e.install(ctx, a, edit) }),
	})
}

func (e *env) install(ctx context.Context, a *app.App, edit clientEdit) error {
	target := config.Target{Client: edit.client, Path: edit.file, Profile: e.profile}
	var err error
	if target.Command, err = ownPath(); err != nil {
		return err
	}
	// The client may not have this terminal's environment.
	if e.data != "" || os.Getenv("WICKET_DATA") != "" || os.Getenv("XDG_DATA_HOME") != "" {
		target.DataDir = a.DataDir
	}
	profile, _ := a.Profile(e.profile) // using has checked the name
	in, err := config.PlanInstall(a.Config(), target, func(names []string) map[string]error {
		answers := map[string]error{}
		for _, status := range e.checkServers(ctx, a, names) {
			switch {
			case status.Err != nil:
				answers[status.Name] = errors.New(briefly(status.Err))
			case !profile.MayReach(status.Name):
				answers[status.Name] = fmt.Errorf("the profile %s hides it", e.profile)
			default:
				answers[status.Name] = nil
			}
		}
		return answers
	})
	if err = errors.Join(err, ctx.Err()); err != nil {
		return err
	}

	report := installJSON{File: in.Path(), Moved: in.Moved, Kept: in.Kept, Changes: in.Diff()}
	for _, rule := range in.Lapsed {
		report.Lapsed = append(report.Lapsed, rule.Text)
	}
	if !e.json {
		e.showInstallation(report)
	}
	if in.Changed() {
		if report.Saved, err = edit.agreed(ctx, e, in.Loosens()); report.Saved {
			report.Backup, err = in.Save(ctx, a.DataDir)
		}
	}
	switch {
	case e.json:
		report.Saved = report.Saved && err == nil
		return errors.Join(err, e.printJSON(report))
	case err != nil:
		return err
	case !in.Changed():
		e.warnf("%s already points at Wicket.", in.Path())
	case !report.Saved:
		e.warnf("Nothing was changed.")
	default:
		if report.Backup != "" {
			e.warnf("Backup: %s", report.Backup)
		}
		if names := a.Config().Secrets; len(names) > 0 {
			e.warnf("Start %s with the variables that the config reads: %s.", edit.client, strings.Join(names, ", "))
		}
		e.warnf("Done. Restart %s; `wicket uninstall %[1]s` takes this back.", edit.client)
	}
	return nil
}

func (e *env) showInstallation(report installJSON) {
	e.showDiff(report.Changes)
	if len(report.Moved) > 0 {
		e.printf("Now behind Wicket: %s", strings.Join(report.Moved, ", "))
	}
	for _, kept := range report.Kept {
		e.printf("Left in the client: %s, because %s", kept.Key, kept.Reason)
	}
	if len(report.Lapsed) > 0 {
		e.printf("These rules do not apply to calls through Wicket:\n  %s", strings.Join(report.Lapsed, "\n  "))
		e.printf(`To keep one, give the server "excludeTools" in Wicket's config, or install with a --profile that has "deny" or "ask".`)
	}
	if len(report.Moved) > 0 {
		e.printf("The client now approves read_tool and call_tool, not each tool behind them.")
	}
}

// ownPath returns the path that a client should start Wicket by. The one on the
// PATH comes first, since it may be a link that outlasts an upgrade.
func ownPath() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	if found, err := exec.LookPath("wicket"); err == nil && config.SameFile(found, self) {
		return filepath.Abs(found)
	}
	if strings.Contains(self, string(filepath.Separator)+"go-build") {
		return "", errors.New("this binary is a temporary one of `go run`; run `go install ./cmd/wicket`, and use that")
	}
	return self, nil
}
