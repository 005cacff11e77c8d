package keyring

import (
	"context"
	"time"

	system "github.com/zalando/go-keyring"
)

// GetWithin reads an item's first part, with a limit that a test can wait for.
func (k Keyring) GetWithin(ctx context.Context, wait time.Duration, item Item) error {
	return k.call(ctx, wait, func() error {
		_, err := system.Get(service, item.Account)
		return err
	})
}

// Overdue reports whether a call that was given up on still waits.
func Overdue() bool { return overdue.Load() > 0 }
