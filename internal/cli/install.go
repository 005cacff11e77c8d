package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/config/clients"
	"wicket.example/wicket/internal/gate/surface"
	"wicket.example/wicket/internal/step/approval"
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
		c.client, ok = clients.Parse(strings.Join(args, " "))
		if !ok {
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
		return false, errors.New("nothing was changed, since calls that ask now would run unasked; " +
			"narrow the client's rule, or add --yes")
	case !isTerminal(e.stdin):
		return true, nil
	case loosens:
		return e.confirm(ctx, "Make this change, and let those calls run unasked?", false)
	}
	return e.confirm(ctx, "Make this change?", true)
}

type installJSON struct {
	File     string        `json:"file"`
	Saved    bool          `json:"saved"`
	Backup   string        `json:"backup,omitzero"`
	Moved    []string      `json:"moved"`
	Kept     []config.Kept `json:"kept,omitempty"`
	Lapsed   []string      `json:"lapsedRules,omitempty"`
	Freer    []string      `json:"runUnasked,omitempty"`
	Stricter []string      `json:"heldBack,omitempty"`
	Tokens   *clientCost   `json:"tokens,omitzero"`
	Changes  string        `json:"diff,omitzero"`
}

func installCommand(e *env) *cobra.Command {
	var edit clientEdit
	command := edit.bind(&cobra.Command{
		Use:   "install CLIENT",
		Short: "Point a client at Wicket, and take out of it the servers that answer through Wicket",
	})
	flags := command.Flags()
	expose := flags.String("expose", "",
		"list every domain in this `MODE`: search, facade or direct; '' leaves it to the config")
	command.RunE = func(command *cobra.Command, args []string) error {
		target := config.Target{Client: edit.client, Path: edit.file}
		if flags.Changed("profile") {
			target.Profile = &e.profile
		}
		if flags.Changed("expose") {
			target.Expose = new(surface.Mode)
			if err := target.Expose.UnmarshalText([]byte(*expose)); err != nil && *expose != "" {
				return usagef("--expose: %w", err)
			}
		}
		install := func(ctx context.Context, a *app.App, _ []string) error { return e.install(ctx, a, edit, target) }
		return e.withApp(install)(command, args)
	}
	return command
}

func (e *env) install(ctx context.Context, a *app.App, edit clientEdit, target config.Target) error {
	var err error
	target.Command, err = ownPath()
	if err != nil {
		return err
	}
	// The client may not have this terminal's environment.
	if e.data != "" || os.Getenv("WICKET_DATA") != "" || os.Getenv("XDG_DATA_HOME") != "" {
		target.DataDir = a.DataDir
	}
	check := func(names []string) map[string]error {
		answers := map[string]error{}
		for _, status := range e.checkServers(ctx, a, names) {
			answers[status.Name] = nil
			if status.Err != nil {
				answers[status.Name] = errors.New(briefly(status.Err))
			}
		}
		return answers
	}
	in, err := config.PlanInstall(a.Config(), target, a.Gateway(ctx, check))
	if err := errors.Join(err, ctx.Err()); err != nil {
		return err
	}
	cost, err := costOf(ctx, a, edit.client, in)
	if err != nil {
		return err
	}
	report := installJSON{
		File: in.Path(), Moved: in.Moved, Kept: in.Kept, Changes: in.Diff(),
		Lapsed: in.Lapsed, Freer: in.Freer, Stricter: in.Stricter, Tokens: &cost,
	}
	if !e.json {
		e.showInstallation(edit.client, in, report)
	}
	var backup config.Backup
	if in.Changed() {
		report.Saved, err = edit.agreed(ctx, e, len(in.Freer) > 0)
		if report.Saved {
			backup, err = in.Save(ctx, a.DataDir)
			report.Backup = backup.Path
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
			e.warnf("Backup: %s, encrypted", report.Backup)
		}
		if backup.KeyFile != "" {
			e.warnOfNoKeyring("its key is", backup.KeyFile)
		}
		if names := a.Config().Secrets; len(names) > 0 {
			e.warnf("Start %s with the variables that the config reads: %s.", edit.client, strings.Join(names, ", "))
		}
		e.suggestEmbedder(a)
		e.warnf("Done. Restart %s; %s takes this back.", edit.client, e.undoCommand(edit))
	}
	return nil
}

// undoCommand names the uninstall command, with the flags that it needs to find this install.
func (e *env) undoCommand(edit clientEdit) string {
	command := fmt.Sprintf("`wicket uninstall %s`", edit.client)
	var flags []string
	if edit.file != edit.client.UserFile() {
		flags = append(flags, "--file")
	}
	if e.data != "" {
		flags = append(flags, "--data")
	}
	if len(flags) == 0 {
		return command
	}
	return command + " with the same " + strings.Join(flags, " and ")
}

func (e *env) showInstallation(client clients.Client, in *config.Installation, report installJSON) {
	say := func(format string, args ...any) { e.printf("%s", approval.Printable(fmt.Sprintf(format, args...))) }
	e.showDiff(report.Changes)
	if len(in.Moved) > 0 {
		say("Now behind Wicket: %s", strings.Join(in.Moved, ", "))
	}
	for _, kept := range in.Kept {
		say("Left in the client: %s, because %s", kept.Key, kept.Reason)
	}
	if len(in.Lapsed) > 0 {
		say("Through Wicket, these no longer let a tool run:\n  %s", strings.Join(in.Lapsed, "\n  "))
	}
	if len(in.Stricter) > 0 {
		say("%s will ask about or refuse %s, though what they run did not need that. Allow them there.",
			client, strings.Join(in.Stricter, ", "))
	}
	if len(in.Freer) > 0 {
		say("Another rule makes %s run %s unasked, and so tools that it now asks about.",
			client, strings.Join(in.Freer, ", "))
	}
	prompted := slices.ContainsFunc(in.Listing, func(tool surface.Listed) bool {
		return tool.Name == "call_tool" && tool.Prompted
	})
	switch {
	case len(in.Moved) == 0:
	case !in.Followed && in.Launch.Expose == surface.Direct:
		say("What %s remembers of your approvals outside its files does not carry over.", client)
	case !in.Followed:
		say("%s will approve find_tool, read_tool and call_tool, not each tool behind them, and what it remembers "+
			"outside its files does not carry over. Allow find_tool there, or install with --expose direct.", client)
	case prompted && client != clients.Codex: // where the choice is not offered
		say(`Do not answer "always allow" for call_tool, which stands for every tool. ` +
			"To allow one, add --rule SERVER/TOOL=allow to Wicket's arguments and run this again.")
	}
	if report.Tokens.Tools > 0 && in.Changed() {
		e.showCost(*report.Tokens)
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
