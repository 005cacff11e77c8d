// Package keyring keeps credentials in the system's keyring or, where there is none, in private files.
//
// [Keyring.Put] returns an [Item], which its caller saves in a private file of the data folder. That file is the only
// way to the value, so data folders do not share values, and replacing it replaces a value of any length at once.
package keyring

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	system "github.com/zalando/go-keyring"
)

const (
	// service is the name under which the system's keyring lists Wicket's entries.
	service = "wicket"
	// partSize fits in one entry everywhere. Windows takes 2,560 bytes, and macOS about 3,000.
	partSize = 2400

	// A locked keyring asks for its password. Reading gives up sooner, since clients give Wicket ten seconds to start.
	readWait  = 8 * time.Second
	writeWait = 30 * time.Second
)

var (
	// ErrAbsent says that this process has no keyring.
	ErrAbsent = errors.New("the system's keyring cannot be reached")
	// ErrGone says that the keyring no longer has a value.
	ErrGone = errors.New("it is no longer in the system's keyring")
)

// A Keyring is the system's keyring, as one data folder uses it.
type Keyring struct {
	DataDir string
}

// An Item leads to a value in the keyring or, where there is none, holds it.
type Item struct {
	Value string `json:"value,omitzero"`

	// Account names the keyring's entry. No two values ever have the same.
	Account string `json:"account,omitzero"`
	Parts   int    `json:"parts,omitzero"`
	// Owner is the data folder that made the entry.
	Owner string `json:"owner,omitzero"`
}

// InKeyring reports whether the value is in the system's keyring, and not in the item.
func (i Item) InKeyring() bool { return i.Account != "" }

// accountOf names the entry of one of the value's parts.
func (i Item) accountOf(part int) string {
	if part == 0 {
		return i.Account
	}
	return fmt.Sprintf("%s part %d", i.Account, part+1)
}

// Unlock returns nil once the keyring is ready for use. It may ask the user for its password.
func (k Keyring) Unlock(ctx context.Context) error {
	return k.call(ctx, writeWait, func() error {
		_, err := system.Get(service, "probe")
		return ignoreGone(err)
	})
}

// Put keeps a text under a short label. It is to replace old, which may be zero; see [Keyring.DeleteUnused].
// A keyring that fails is an error, and so is the absence of the one that holds old.
func (k Keyring) Put(ctx context.Context, label, value string, old Item) (Item, error) {
	err := k.Unlock(ctx) // so that no write waits for the password, and completes after the caller has given up
	if errors.Is(err, ErrAbsent) && !old.InKeyring() {
		return Item{Value: value}, nil
	}
	if err != nil {
		return Item{}, err
	}
	parts := split(value)
	item := Item{Account: label + " " + rand.Text()[:12], Parts: len(parts), Owner: k.DataDir}
	ctx = context.WithoutCancel(ctx)
	err = k.call(ctx, writeWait, func() error {
		for i, part := range parts {
			if err := system.Set(service, item.accountOf(i), part); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		err = k.verify(ctx, item, value)
	}
	if err != nil {
		_ = k.Delete(ctx, item) // the first error says more
		return Item{}, err
	}
	return item, nil
}

// verify reads a value back, since the caller is about to drop its only other copy.
func (k Keyring) verify(ctx context.Context, item Item, value string) error {
	kept, err := k.read(ctx, item)
	if errors.Is(err, ErrGone) || err == nil && kept != value {
		return errors.New("the system's keyring did not keep the value")
	}
	return err
}

// known holds, by account, the values that this process has read. An account's value never changes.
var known sync.Map

// Get returns an item's value. It asks the keyring once, so what is in use goes on working when that is locked.
func (k Keyring) Get(ctx context.Context, item Item) (string, error) {
	if !item.InKeyring() {
		return item.Value, nil
	}
	if value, found := known.Load(item.Account); found {
		return value.(string), nil
	}
	value, err := k.read(ctx, item)
	if err == nil {
		known.Store(item.Account, value)
	}
	return value, err
}

func (k Keyring) read(ctx context.Context, item Item) (string, error) {
	var value strings.Builder
	err := k.call(ctx, readWait, func() error {
		for i := range item.Parts {
			part, err := system.Get(service, item.accountOf(i))
			if err != nil {
				return err
			}
			value.WriteString(part)
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	return value.String(), nil
}

// Delete takes an item's value out of the keyring. In a copy of a data folder it leaves the value to the original.
func (k Keyring) Delete(ctx context.Context, item Item) error {
	known.Delete(item.Account)
	if !item.InKeyring() || k.isCopyOf(item.Owner) {
		return nil
	}
	return k.call(ctx, writeWait, func() error {
		for i := range item.Parts {
			if err := ignoreGone(system.Delete(service, item.accountOf(i))); err != nil {
				return err
			}
		}
		return nil
	})
}

// Forget is [Keyring.Delete] for a user who must be able to go on without the
// keyring. If none can be reached, left names the entry that stays in it.
func (k Keyring) Forget(ctx context.Context, item Item) (left string, err error) {
	err = k.Delete(ctx, item)
	if errors.Is(err, ErrAbsent) {
		return item.Account, nil
	}
	return "", err
}

// DeleteUnused ends the replacement of an item, given the error of saving the new one, which it returns.
// It deletes whichever of the two is not on file.
func (k Keyring) DeleteUnused(ctx context.Context, old, fresh Item, saving error) error {
	if old == fresh {
		return saving
	}
	unused := old
	if saving != nil {
		unused = fresh
	}
	if err := k.Delete(context.WithoutCancel(ctx), unused); err != nil {
		slog.Warn("an unused entry stays in the keyring", "entry", unused.Account, "error", err)
	}
	return saving
}

func (k Keyring) isCopyOf(dataDir string) bool {
	original, err := os.Stat(dataDir)
	if err != nil { // it has moved here
		return false
	}
	own, err := os.Stat(k.DataDir)
	return err == nil && !os.SameFile(original, own)
}

// split cuts between characters, since on Windows the library reads what is not UTF-8 as UTF-16.
func split(value string) (parts []string) {
	for len(value) > partSize {
		end := partSize
		for end > partSize-utf8.UTFMax && !utf8.RuneStart(value[end]) {
			end--
		}
		parts = append(parts, value[:end])
		value = value[end:]
	}
	return append(parts, value)
}

func ignoreGone(err error) error {
	if errors.Is(err, system.ErrNotFound) {
		return nil
	}
	return err
}
