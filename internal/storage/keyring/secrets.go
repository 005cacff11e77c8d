package keyring

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
)

const (
	// MaxName and MaxValue limit a secret, in bytes.
	MaxName  = 100
	MaxValue = 64 << 10

	indexVersion = 1
)

// Secrets are the values that the user has named, in one data folder.
type Secrets struct {
	DataDir string
}

type index struct {
	Version int             `json:"version"`
	Secrets map[string]Item `json:"secrets"`
}

// A MissingError says that no secret has a name.
type MissingError struct{ Name string }

func (e *MissingError) Error() string {
	return fmt.Sprintf("the secret %s is not set; the user must run `wicket secret set %[1]s` in a terminal", e.Name)
}

// CheckName refuses what cannot name a secret. It does not repeat the name, which may be a value in the wrong place.
func CheckName(name string) error {
	if name == "" || len(name) > MaxName || strings.TrimFunc(name, IsNameRune) != "" || name[0] == '-' {
		return fmt.Errorf("a secret's name is 1 to %d letters, digits and _ . - and does not start with -", MaxName)
	}
	return nil
}

// IsNameRune reports whether a secret's name may hold a character.
func IsNameRune(r rune) bool {
	return strings.ContainsRune("_.-", r) || '0' <= r && r <= '9' || 'A' <= r && r <= 'Z' || 'a' <= r && r <= 'z'
}

// CheckValue refuses what cannot be a secret.
func CheckValue(value string) error {
	switch {
	case strings.TrimSpace(value) == "":
		return errors.New("the value is empty")
	case len(value) > MaxValue:
		return fmt.Errorf("the value is larger than %d KiB", MaxValue>>10)
	case !utf8.ValidString(value) || strings.ContainsRune(value, 0):
		return errors.New("the value is not UTF-8 text")
	}
	return nil
}

// Path returns the file that lists the secrets. It changes whenever one is set or removed.
func (s Secrets) Path() string { return filepath.Join(s.DataDir, "secrets.json") }

// List returns the secrets' items by name, without asking the keyring.
func (s Secrets) List() (map[string]Item, error) {
	var listed index
	data, err := os.ReadFile(s.Path())
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return nil, err
	case json.Unmarshal(data, &listed) != nil || listed.Version > indexVersion:
		return nil, fmt.Errorf("%s is damaged, or from a newer Wicket", s.Path())
	}
	if listed.Secrets == nil {
		return map[string]Item{}, nil
	}
	return listed.Secrets, nil
}

// Get returns a secret's value, or a [*MissingError] if there is none.
func (s Secrets) Get(ctx context.Context, name string) (string, error) {
	var tried Item
	for {
		items, err := s.List()
		if err != nil {
			return "", err
		}
		item, found := items[name]
		if !found || item == tried {
			return "", &MissingError{name}
		}
		value, err := Keyring(s).Get(ctx, item)
		if !errors.Is(err, ErrGone) {
			return value, err
		}
		tried = item // another process may just have replaced it
	}
}

// Set adds or replaces a secret.
func (s Secrets) Set(ctx context.Context, name, value string) (item Item, err error) {
	if err := errors.Join(CheckName(name), CheckValue(value)); err != nil {
		return item, err
	}
	var old Item
	err = s.update(ctx, func(items map[string]Item) (err error) {
		old = items[name]
		item, err = Keyring(s).Put(ctx, "secret "+name, value, old)
		items[name] = item
		return err
	})
	if old.InKeyring() && errors.Is(err, ErrAbsent) {
		err = fmt.Errorf("%w; to do without it, run `wicket secret remove %s` first", err, name)
	}
	return item, Keyring(s).DeleteUnused(ctx, old, item, err)
}

// Remove deletes a secret. If no keyring can be reached, the secret is still
// taken off the list, and left names the entry that stays in the keyring.
func (s Secrets) Remove(ctx context.Context, name string) (left string, err error) {
	err = s.update(ctx, func(items map[string]Item) (err error) {
		item, found := items[name]
		if !found {
			return fmt.Errorf("there is no secret %s; `wicket secret list` names them", name)
		}
		delete(items, name)
		left, err = Keyring(s).Forget(ctx, item)
		return err
	})
	return left, err
}

// update changes the list while no other process can, and saves it unless change fails.
func (s Secrets) update(ctx context.Context, change func(map[string]Item) error) error {
	lock := flock.New(s.Path() + ".lock")
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	items, err := s.List()
	if err != nil {
		return err
	}
	if err := change(items); err != nil {
		return err
	}
	data, err := json.Marshal(index{indexVersion, items}, json.Deterministic(true))
	if err != nil {
		return err
	}
	return atomic.WriteFile(s.Path(), bytes.NewReader(data)) // a new file is for its owner alone
}
