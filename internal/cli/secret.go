package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/storage/keyring"
	"wicket.example/wicket/internal/storage/textfile"
)

func secretCommand(e *env) *cobra.Command {
	command := &cobra.Command{
		Use:   "secret",
		Short: "Keep credentials in the system's keyring, for ${secret:NAME} in the config",
	}
	command.AddCommand(&cobra.Command{
		Use:               "set NAME",
		Short:             "Add or replace a secret, with its value from standard input or a prompt",
		Example:           "  wicket secret set github\n  gh auth token | wicket secret set github",
		Args:              oneSecret,
		ValidArgsFunction: e.completeSecrets,
		RunE:              e.withSecrets(e.setSecret),
	}, &cobra.Command{
		Use:   "list",
		Short: "List the secrets' names, and where each is kept",
		Args:  cobra.NoArgs,
		RunE:  e.withSecrets(e.listSecrets),
	}, &cobra.Command{
		Use:               "remove NAME",
		Short:             "Delete a secret",
		Args:              oneSecret,
		ValidArgsFunction: e.completeSecrets,
		RunE:              e.withSecrets(e.removeSecret),
	})
	return command
}

func oneSecret(_ *cobra.Command, args []string) error {
	if len(args) != 1 {
		return errors.New("give one name; a value is never an argument, which other users could see")
	}
	return keyring.CheckName(args[0])
}

// withSecrets is the RunE of a command that needs no config, since that may be waiting for a secret.
func (e *env) withSecrets(run func(ctx context.Context, secrets keyring.Secrets, args []string) error) runE {
	return func(command *cobra.Command, args []string) error {
		dataDir, err := config.DataDir(e.data)
		if err != nil {
			return err
		}
		return run(command.Context(), keyring.Secrets{DataDir: dataDir}, args)
	}
}

func (e *env) setSecret(ctx context.Context, secrets keyring.Secrets, args []string) error {
	name := args[0]
	value, err := e.readSecret(ctx, name)
	if err != nil {
		return err
	}
	item, err := secrets.Set(ctx, name, value)
	if err != nil {
		return fmt.Errorf("%s was not saved: %w", name, err)
	}
	if item.InKeyring() {
		e.warnf("Saved %s in the system's keyring.", name)
	} else {
		e.warnOfNoKeyring(name+" is", secrets.Path())
	}
	e.warnf("In the config, write ${secret:%s}.", name)
	return nil
}

// readSecret returns standard input without its last line ends, or what the user types unseen.
func (e *env) readSecret(ctx context.Context, name string) (string, error) {
	read := func() ([]byte, error) {
		data, err := io.ReadAll(io.LimitReader(e.stdin, 4*keyring.MaxValue)) // it may be UTF-16
		return textfile.Decode(data), err
	}
	if isTerminal(e.stdin) {
		terminal := int(e.stdin.(*os.File).Fd())
		state, err := term.GetState(terminal)
		if err != nil {
			return "", err
		}
		defer term.Restore(terminal, state) //nolint:errcheck // it matters only after an interrupt
		_, _ = fmt.Fprintf(e.stderr, "Value of %s (not shown): ", name)
		defer e.warnf("")
		read = func() ([]byte, error) { return readUnseen(terminal) }
	}
	var value []byte
	done := make(chan error, 1)
	go func() { // a read cannot be interrupted; it ends with the process
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case err := <-done:
		return strings.TrimRight(string(value), "\r\n"), err
	}
}

func readUnseen(terminal int) ([]byte, error) {
	const longestLine = 4095 // Linux drops the rest
	line, err := term.ReadPassword(terminal)
	if len(line) >= longestLine || strings.HasPrefix(string(line), "-----BEGIN") {
		return nil, errors.New("a prompt takes one short line; give this value on standard input")
	}
	return line, err
}

type secretJSON struct {
	Name string `json:"name"`
	// Place is "keyring" or "file".
	Place string `json:"place"`
}

func (e *env) listSecrets(_ context.Context, secrets keyring.Secrets, _ []string) error {
	items, err := secrets.List()
	if err != nil {
		return err
	}
	var listed []secretJSON
	width := 0
	for _, name := range slices.Sorted(maps.Keys(items)) {
		place := "file"
		if items[name].InKeyring() {
			place = "keyring"
		}
		listed = append(listed, secretJSON{name, place})
		width = max(width, len(name))
	}
	if e.json {
		return e.printJSON(listed)
	}
	for _, s := range listed {
		e.printf("%-*s  %s", width, s.Name, s.Place)
	}
	if len(listed) == 0 {
		e.warnf("There are no secrets. `wicket secret set NAME` adds one.")
	}
	return nil
}

func (e *env) removeSecret(ctx context.Context, secrets keyring.Secrets, args []string) error {
	left, err := secrets.Remove(ctx, args[0])
	if err != nil {
		return err
	}
	e.warnOfLeft(left)
	e.warnf("Removed %s.", args[0])
	return nil
}

func (e *env) completeSecrets(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	secrets, _ := config.SecretsIn(e.data) // then there is nothing to offer
	items, _ := secrets.List()
	return slices.Sorted(maps.Keys(items)), cobra.ShellCompDirectiveNoFileComp
}

// warnOfNoKeyring says where something is in place of the keyring. subject ends in its verb.
func (e *env) warnOfNoKeyring(subject, path string) {
	e.warnf("There is no keyring here, so %s in a private file, not encrypted: %s", subject, path)
}

// warnOfLeft names an entry that could not be taken out of the keyring, if there is one.
func (e *env) warnOfLeft(entry string) {
	if entry != "" {
		e.warnf("The system's keyring cannot be reached, so its entry %q stays; delete it there.", entry)
	}
}
