package config

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"wicket.example/wicket/internal/config/clients"
	"wicket.example/wicket/internal/source/upstream/secret"
	"wicket.example/wicket/internal/storage/keyring"
)

// A secretReader reads the secrets of one config. Once the keyring has failed it
// is not asked again, so that a user is asked for its password once.
type secretReader struct {
	keyring.Secrets
	failure error
}

func (r *secretReader) read(name string) (string, error) {
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	if r.failure != nil {
		cancel(r.failure) // which still gives what is at hand
	}
	value, err := r.Get(ctx, name)
	if err != nil && !errors.As(err, new(*keyring.MissingError)) {
		r.failure = err
		err = fmt.Errorf("the secret %s cannot be read: %w; then start Wicket again", name, err)
	}
	return value, err
}

// spellOut returns a server with the values of its secrets in place of their references, where they are set.
func (r *secretReader) spellOut(server clients.Server) (_ clients.Server, fault error) {
	server = server.Rewrite(func(_, text string) string {
		var out strings.Builder
		for piece := range piecesOf(text) {
			if piece.isReference && strings.HasPrefix(piece.text, "${secret:") {
				value, err := (&expander{secrets: r}).value(piece.reference())
				if err == nil {
					piece.text = value
				} else if !errors.As(err, new(*keyring.MissingError)) {
					fault = err
				}
			}
			out.WriteString(piece.text)
		}
		return out.String()
	})
	return server, fault
}

func (x *expander) secret(name string) (string, error) {
	if x.secrets == nil {
		return "", &keyring.MissingError{Name: name}
	}
	x.files = append(x.files, x.secrets.Path())
	value, err := x.secrets.read(name)
	if err == nil {
		x.stored = append(x.stored, value)
	}
	return value, err
}

// mask returns an error that does not repeat the values of secrets, as one about a wrong setting may.
func mask(err error, values []string) error {
	if len(values) == 0 {
		return err
	}
	if text := secret.NewSet(secret.Declared(values)).Text(err.Error()); text != err.Error() {
		return errors.New(text)
	}
	return err
}

func masked(faults []error, values []string) []error {
	for i, err := range faults {
		faults[i] = mask(err, values)
	}
	return faults
}
