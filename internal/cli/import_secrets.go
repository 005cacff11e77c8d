package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/step/approval"
	"wicket.example/wicket/internal/storage/keyring"
)

// offerSecrets moves the credentials that the draft spells out into secrets, if the user wants that.
// It returns them either way.
func (e *env) offerSecrets(ctx context.Context, draft *config.Draft, flags importFlags) ([]config.Literal, error) {
	literals := draft.Literals()
	move := flags.moveSecrets
	if flags.askToMove && !flags.dryRun && len(literals) > 0 && isTerminal(e.stdin) && isTerminal(e.stderr) {
		e.warnf("These look like credentials:\n  %s", placesOf(literals))
		var err error
		if move, err = e.confirm(ctx, "Move them out of the config, into secrets?", true); err != nil {
			return nil, err
		}
	}
	if !move || flags.dryRun {
		return literals, nil
	}
	dataDir, err := config.DataDir(e.data)
	if err == nil {
		err = config.SealBackups(ctx, dataDir)
	}
	if err == nil {
		literals, err = draft.MoveLiterals(ctx, keyring.Secrets{DataDir: dataDir})
	}
	if err != nil {
		return nil, fmt.Errorf("nothing was imported: %w", err)
	}
	return literals, nil
}

func placesOf(literals []config.Literal) string {
	var lines []string
	for _, l := range literals {
		if l.Secret == "" {
			lines = append(lines, l.Place)
		} else {
			lines = append(lines, l.Place+" as "+l.Secret)
		}
	}
	return approval.Printable(strings.Join(slices.Compact(lines), "\n  "))
}

func (e *env) showLiterals(literals []config.Literal, secrets keyring.Secrets) {
	if len(literals) == 0 {
		return
	}
	if literals[0].Secret == "" {
		e.warnf("These look like credentials; `wicket import --move-secrets` takes them out of the config:\n  %s",
			placesOf(literals))
		return
	}
	e.warnf("Moved into secrets:\n  %s", placesOf(literals))
	items, _ := secrets.List() // they were just saved
	if slices.ContainsFunc(literals, func(l config.Literal) bool { return !items[l.Secret].InKeyring() }) {
		e.warnOfNoKeyring("they are", secrets.Path())
	}
}
