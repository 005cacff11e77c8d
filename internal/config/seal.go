package config

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"wicket.example/wicket/internal/storage/filetx"
	"wicket.example/wicket/internal/storage/keyring"
)

// sealedSuffix ends the name of a backup that is encrypted. A client's file may hold
// credentials anywhere, also in comments, so no part of its backup is left readable.
const sealedSuffix = ".sealed"

// makeKey gives the history a key, unless it has one.
func (h *history) makeKey(ctx context.Context) (err error) {
	if h.Key == (keyring.Item{}) {
		h.Key, err = h.keyring.Put(ctx, "backups of a client", rand.Text(), keyring.Item{})
	}
	return err
}

func (h *history) cipher(ctx context.Context) (cipher.AEAD, error) {
	text, err := h.keyring.Get(ctx, h.Key)
	if errors.Is(err, keyring.ErrGone) || errors.Is(err, keyring.ErrAbsent) {
		err = fmt.Errorf("%w; to go on without the backups, delete %s", err, h.dir)
	}
	if err != nil {
		return nil, fmt.Errorf("the key to the backups of %s: %w", h.Path, err)
	}
	key := sha256.Sum256([]byte(text))
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// seal makes data the step's backup, and returns the change that writes it.
func (h *history) seal(ctx context.Context, s *step, data []byte) (filetx.Change, error) {
	if err := h.makeKey(ctx); err != nil {
		return filetx.Change{}, fmt.Errorf("the key to the backups of %s: %w", h.Path, err)
	}
	sealer, err := h.cipher(ctx)
	if err != nil {
		return filetx.Change{}, err
	}
	s.Backup += sealedSuffix
	return changeOf(h.backupOf(*s), nil, private(sealer.Seal(nil, nil, data, nil))), nil
}

// open returns what a step's backup holds.
func (h *history) open(ctx context.Context, s step) ([]byte, error) {
	backup := contentOf(h.backupOf(s))
	if backup == nil {
		return nil, fmt.Errorf("the backup %s cannot be read", h.backupOf(s))
	}
	if !strings.HasSuffix(s.Backup, sealedSuffix) {
		return backup.Data, nil
	}
	sealer, err := h.cipher(ctx)
	if err != nil {
		return nil, err
	}
	data, err := sealer.Open(nil, nil, backup.Data, nil)
	if err != nil {
		return nil, fmt.Errorf("the backup %s is damaged", h.backupOf(s))
	}
	return data, nil
}

// sealPlain returns the changes that encrypt the backups of version 1.
func (h *history) sealPlain(ctx context.Context) (changes []filetx.Change, err error) {
	for i, s := range h.Steps {
		plain := contentOf(h.backupOf(s))
		if s.Backup == "" || strings.HasSuffix(s.Backup, sealedSuffix) || plain == nil {
			continue
		}
		sealed, err := h.seal(ctx, &h.Steps[i], plain.Data)
		if err != nil {
			return nil, err
		}
		changes = append(changes, sealed, changeOf(h.backupOf(s), plain, nil))
	}
	return changes, nil
}

// SealBackups encrypts the backups of clients' files that are not yet, and that `uninstall` needs.
func SealBackups(ctx context.Context, dataDir string) error {
	installs := filepath.Join(dataDir, installsDir)
	dirs, _ := os.ReadDir(installs) // there may be none
	for _, dir := range dirs {
		if err := sealBackupsIn(ctx, dataDir, filepath.Join(installs, dir.Name())); err != nil {
			return err
		}
	}
	return nil
}

func sealBackupsIn(ctx context.Context, dataDir, dir string) error {
	h, err := readHistoryIn(dataDir, dir)
	if err != nil {
		return err
	}
	changes, err := h.sealPlain(ctx)
	if err == nil && changes != nil {
		err = commit(ctx, dataDir, append(changes, h.change())...)
	}
	return h.dropUnusedKey(ctx, err)
}

// dropUnusedKey is given the error of saving the history, and returns it.
func (h *history) dropUnusedKey(ctx context.Context, saving error) error {
	return h.keyring.DeleteUnused(ctx, h.oldKey, h.Key, saving)
}
