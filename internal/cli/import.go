package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/config/clients"
	"wicket.example/wicket/internal/config/document"
	"wicket.example/wicket/internal/doctor"
	"wicket.example/wicket/internal/search/embed"
	"wicket.example/wicket/internal/search/report"
	"wicket.example/wicket/internal/step/approval"
)

type importJSON struct {
	Config  string            `json:"config"`
	Saved   bool              `json:"saved"`
	Servers []config.Imported `json:"servers"`
	// Credentials are those that the config spells out, or did until now.
	Credentials []config.Literal `json:"credentials,omitempty"`
	// Tokens is for all the servers in a client that lists every tool, and Clients for each client as it is.
	Tokens  *report.Cost `json:"tokens,omitzero"`
	Clients []clientCost `json:"clients,omitempty"`
}

type importFlags struct {
	dryRun, noStart, moveSecrets bool
	// askToMove is set unless --move-secrets was given, as true or false.
	askToMove bool
}

func importCommand(e *env) *cobra.Command {
	var flags importFlags
	command := &cobra.Command{
		Use:   "import [FILE | CLIENT]...",
		Short: "Copy the servers of your MCP clients into the config",
		Long: "Copy the servers of your MCP clients into the config, and start each once to count its tokens.\n\n" +
			"With no argument it reads every client's file for the user. It changes no client's file.",
		RunE: func(command *cobra.Command, args []string) error {
			files, unread := e.clientFiles(args)
			if len(files) == 0 && unread != nil {
				return unread
			}
			if len(files) == 0 {
				return fmt.Errorf("found no client's config; name a file, or use `wicket add`. Looked for:\n  %s",
					strings.Join(config.ClientFiles(), "\n  "))
			}
			flags.askToMove = !command.Flags().Changed("move-secrets")
			imported, faults, err := e.importFiles(command.Context(), files, flags)
			inConfig := func(s config.Imported) bool { return s.Name != "" }
			if err == nil && !flags.dryRun && !flags.noStart && slices.ContainsFunc(imported.Servers, inConfig) {
				err = e.afterImport(command.Context(), &imported, files)
			}
			if err == nil && e.json {
				err = e.printJSON(imported)
			}
			return errors.Join(err, unread, faults)
		},
	}
	command.Flags().BoolVar(&flags.dryRun, "dry-run", false, "show what would be added, and change nothing")
	command.Flags().BoolVar(&flags.noStart, "no-start", false, "start no server, and so count no tokens")
	command.Flags().BoolVar(&flags.moveSecrets, "move-secrets", false,
		"move the credentials that the config spells out into secrets, without asking")
	return command
}

// clientFiles reads the files or clients that are named, else those that exist.
func (e *env) clientFiles(names []string) (files []*clients.File, unread error) {
	paths := slices.Clone(names)
	if len(names) == 0 {
		paths = config.ClientFiles()
		e.warnOfProjectFiles()
	}
	for _, path := range paths {
		if client, ok := clients.Parse(path); ok {
			path = client.UserFile()
		}
		path, _ = filepath.Abs(path) // without a working directory, reading fails
		doc, err := document.Read(path)
		if err != nil {
			if len(names) > 0 || !errors.Is(err, fs.ErrNotExist) {
				unread = errors.Join(unread, err)
			}
			continue
		}
		file := clients.Recognize(doc)
		if dirs := file.OtherProjects(); len(dirs) > 0 {
			e.warnf("Not read: Claude Code's servers for single projects. To add them, run `wicket import` in:\n  %s",
				strings.Join(dirs, "\n  "))
		}
		if len(names) > 0 && file.Map() == nil && file.Client == clients.Generic {
			const keys = `"mcpServers", "servers", "context_servers" or "mcp"`
			unread = errors.Join(unread, fmt.Errorf("%s lists no servers: it has no %s", path, keys))
			continue
		}
		files = append(files, file)
	}
	return files, unread
}

// warnOfProjectFiles names the working directory's files of servers. They are not read unless they
// are named, since they may be a stranger's, and a config starts programs.
func (e *env) warnOfProjectFiles() {
	for _, client := range clients.All() {
		for _, name := range client.ProjectFiles() {
			doc, err := document.Read(name)
			if err == nil && client.File(doc).Map() != nil && !config.SameFile(doc.Path, client.UserFile()) {
				e.warnf("Not read: this project's %s. If you trust it, run `wicket import %[1]s`.", doc.Path)
			}
		}
	}
}

// importFiles adds the files' servers to the config. The faults are mistakes in those files, which do not stop it.
func (e *env) importFiles(
	ctx context.Context, files []*clients.File, flags importFlags,
) (imported importJSON, faults, err error) {
	draft, err := config.Edit(e.config, func() ([]string, error) {
		if flags.dryRun { // which opens no store
			return config.WorkspaceDomains(), nil
		}
		return e.domainsInUse(ctx)
	})
	if err != nil {
		return imported, nil, err
	}
	secrets, err := config.SecretsIn(e.data)
	if err != nil {
		return imported, nil, err
	}
	servers, mistakes, err := draft.Import(files, secrets)
	if err != nil {
		return imported, nil, err
	}
	literals, err := e.offerSecrets(ctx, draft, flags)
	if err != nil {
		return imported, nil, err
	}
	imported = importJSON{Config: draft.Path(), Servers: servers, Credentials: literals}
	imported.Saved = draft.Changed() && !flags.dryRun
	if imported.Saved {
		if err := e.saveConfig(ctx, draft); err != nil {
			return imported, nil, err
		}
	}
	if !e.json {
		e.showImport(imported, flags.dryRun)
		e.showLiterals(literals, secrets)
		e.showSwitchedOff(draft)
	}
	return imported, errors.Join(mistakes...), nil
}

func (e *env) showImport(imported importJSON, dryRun bool) {
	added, file := 0, ""
	for _, s := range imported.Servers {
		if s.File != file {
			file = s.File
			e.printf("%s", file)
		}
		line := fmt.Sprintf("  %-8s %s", s.Outcome, s.Key)
		if s.Name != "" && s.Name != s.Key {
			line += " as " + s.Name
		}
		if s.Reason != "" {
			line += ": " + strings.TrimPrefix(s.Reason, file+":")
		}
		e.printf("%s", approval.Printable(line))
		if s.Outcome == config.Added {
			added++
		}
	}
	switch {
	case added == 0:
		e.printf("Nothing new for %s.", imported.Config)
	case dryRun:
		e.printf("Would add %s to %s.", clip.Count(added, "server"), imported.Config)
	default:
		e.printf("Added %s to %s.", clip.Count(added, "server"), imported.Config)
	}
}

// afterImport starts the servers, says what they cost, and says what to do next.
func (e *env) afterImport(ctx context.Context, imported *importJSON, files []*clients.File) error {
	cfg, err := config.Load(e.config, e.data)
	if err != nil {
		return err
	}
	return e.using(ctx, cfg, app.Options{}, func(ctx context.Context, a *app.App) error {
		e.refreshServers(ctx, a, cfg.ServerNames())
		var targets []config.Target
		for _, file := range files {
			if file.Client != clients.Generic {
				targets = append(targets, config.Target{Client: file.Client, Path: file.Path})
			}
		}
		imported.Clients = costsIn(ctx, a, targets)
		imported.Tokens, err = e.countImport(ctx, a)
		if err != nil || e.json {
			return err
		}
		e.showTokens(imported)
		if suggestion := doctor.SuggestSharing(cfg.Servers); suggestion != "" {
			e.warnf("%s", suggestion)
		}
		if err := e.offerEmbedder(ctx, a, imported.Saved); err != nil {
			return err
		}
		var next []string
		for _, file := range files {
			if file.Client != clients.Generic && file.Path == file.Client.UserFile() {
				next = append(next, "wicket install "+string(file.Client))
			}
		}
		if next == nil {
			next = []string{"wicket install CLIENT"}
		}
		e.warnf("Next, point a client at Wicket:\n  %s", strings.Join(next, "\n  "))
		return nil
	})
}

// countImport compares the servers' tools with Wicket's whole list.
func (e *env) countImport(ctx context.Context, a *app.App) (*report.Cost, error) {
	r, err := a.Report(ctx, e.session)
	if err != nil {
		return nil, err
	}
	total := &report.Cost{After: r.After}
	for _, cost := range r.Servers {
		if section := a.Catalog.Current().Section(cost.Name); section != nil && section.Upstream {
			total.Tools += cost.Tools
			total.Before += cost.Before
		}
	}
	return total, nil
}

func (e *env) showTokens(imported *importJSON) {
	for _, cost := range imported.Clients {
		e.showCost(cost)
	}
	if len(imported.Clients) == 0 && imported.Tokens.Tools > 0 {
		e.printf("\nIn a client that lists every tool:")
		e.showBars(*imported.Tokens)
	}
	e.printf("")
}

// offerEmbedder downloads the local model only if a person says yes.
func (e *env) offerEmbedder(ctx context.Context, a *app.App, mayAsk bool) error {
	if _, err := embed.FolderIn(a.DataDir).Installed(); err == nil || a.Config().Embeddings.URL != "" {
		return nil
	}
	if !mayAsk || !isTerminal(e.stdin) || !isTerminal(e.stderr) {
		e.suggestEmbedder(a)
		return nil
	}
	question := "Download " + embed.DefaultModel + " (91 MB), to find tools by meaning as well as by words?"
	if yes, _ := e.confirm(ctx, question, false); !yes {
		return ctx.Err()
	}
	if err := e.pullEmbedder(ctx, a, ""); err != nil {
		e.warnf("The import is done, but the download failed: %v\n`wicket embedder pull` tries again.", err)
	}
	return ctx.Err()
}
