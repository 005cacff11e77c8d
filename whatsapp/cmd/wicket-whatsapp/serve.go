package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/spf13/cobra"

	"wicket.example/wicket/server"
	"wicket.example/wicket/whatsapp/internal/account"
	"wicket.example/wicket/whatsapp/internal/domain"
	"wicket.example/wicket/whatsapp/internal/transcribe"
)

type serveFlags struct {
	expose, allow, http, endpoint, model string
	hosts, folders                       []string
}

func serveCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{Use: "serve", Short: "Serve MCP, and keep the history up to date", Args: cobra.NoArgs}
	flags := cmd.Flags()
	flags.StringVar(&f.expose, "expose", "core", "how operations are listed: the `MODE` core, search, facade or direct")
	flags.StringVar(&f.allow, "allow", "read", "the `LEVEL` read, or send for everything that acts")
	flags.StringArrayVar(&f.folders, "files", nil, "a `DIR` whose files may be sent; may be repeated")
	flags.StringVar(&f.http, "http", "", "serve HTTP at this `ADDRESS`, such as 127.0.0.1:8765, in place of stdio")
	flags.StringArrayVar(&f.hosts, "host", nil, "a `NAME` by which HTTP callers reach the server, besides localhost")
	flags.StringVar(&f.endpoint, "transcribe", "", "send voice notes to the OpenAI-compatible API at this `URL`")
	flags.StringVar(&f.model, "transcribe-model", "whisper-1", "the `MODEL` that it is asked for")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return withAccount(cmd, func(a *account.Account) error { return f.serve(cmd.Context(), a) })
	}
	return cmd
}

func (f serveFlags) serve(ctx context.Context, a *account.Account) error {
	d, err := f.domain(a)
	if err != nil {
		return err
	}
	options, err := f.options(a.Store.Dir)
	if err != nil {
		return err
	}
	s, err := server.New(options, d.Build())
	if err != nil {
		return err
	}
	defer s.Close()

	var background sync.WaitGroup
	defer background.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	background.Go(func() { a.Run(ctx) })
	if d.Transcriber != nil {
		background.Go(func() { d.Transcriber.Run(ctx) })
	}
	if f.http != "" {
		return serveHTTP(ctx, s, f.http, a.Store)
	}
	return s.Serve(ctx, os.Stdin, os.Stdout)
}

func (f serveFlags) domain(a *account.Account) (*domain.Domain, error) {
	d := &domain.Domain{Account: a}
	for _, given := range f.folders {
		folder, err := filepath.Abs(expandHome(given))
		if err != nil {
			return nil, err
		}
		if info, err := os.Stat(folder); given == "" || err != nil || !info.IsDir() {
			return nil, fmt.Errorf("--files: %q is no folder", given)
		}
		d.Folders = append(d.Folders, folder)
	}
	if f.endpoint != "" {
		endpoint, err := transcribe.ParseEndpoint(f.endpoint)
		if err != nil {
			return nil, fmt.Errorf("--transcribe: %w", err)
		}
		key := os.Getenv("WICKET_WHATSAPP_TRANSCRIBE_KEY")
		d.Transcriber = &transcribe.Transcriber{Account: a, Endpoint: endpoint, Model: f.model, Key: key}
	}
	return d, nil
}

func (f serveFlags) options(dataDir string) (server.Options, error) {
	options := server.Options{
		Name:     "wicket-whatsapp",
		Version:  "0.1",
		Expose:   server.Mode(f.expose),
		TextOnly: true,
		DataDir:  dataDir,
		Hosts:    f.hosts,
	}
	switch options.Expose {
	case "core":
		options.Expose, options.Pin = server.Search, domain.Core()
	case server.Search, server.Facade, server.Direct:
	default:
		return options, fmt.Errorf("--expose: %q is not core, search, facade or direct", f.expose)
	}
	if f.allow != "read" && f.allow != "send" {
		return options, fmt.Errorf("--allow: %q is not read or send", f.allow)
	}
	options.ScopesOf = func(caller server.Caller) server.Scopes {
		if f.allow == "send" && caller.Name != reader {
			return server.Scopes{Allow: []string{"*"}}
		}
		return server.Scopes{Allow: []string{"*:read"}}
	}
	return options, nil
}
