// Command wicket-whatsapp gives an agent its owner's WhatsApp, over MCP.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/adrg/xdg"
	"github.com/spf13/cobra"

	"wicket.example/wicket/whatsapp/internal/account"
	"wicket.example/wicket/whatsapp/internal/store"
)

func main() {
	root := &cobra.Command{
		Use:               "wicket-whatsapp",
		Short:             "Your own WhatsApp, for an agent",
		SilenceUsage:      true,
		SilenceErrors:     true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	usual := filepath.Join(xdg.DataHome, "wicket-whatsapp")
	root.PersistentFlags().String("data", usual, "the `DIR` of the history and keys")
	root.AddCommand(importCommand(), pairCommand(), serveCommand())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := root.ExecuteContext(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "wicket-whatsapp:", err)
		os.Exit(1)
	}
}

// withAccount runs a command on the data folder.
func withAccount(cmd *cobra.Command, run func(*account.Account) error) error {
	dir := cmd.Flag("data").Value.String()
	if dir == "" {
		return errors.New("--data is empty")
	}
	history, err := store.Open(cmd.Context(), expandHome(dir))
	if err != nil {
		return err
	}
	return errors.Join(run(&account.Account{Store: history, Network: account.Live}), history.Close())
}

// expandHome does for a leading ~ what a shell would, since a client starts the server without one.
func expandHome(path string) string {
	if rest, found := strings.CutPrefix(filepath.ToSlash(path)+"/", "~/"); found {
		return filepath.Join(xdg.Home, rest)
	}
	return path
}
