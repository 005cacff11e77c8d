// Package token issues and checks the bearer tokens of HTTP callers.
package token

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"time"
	"unicode"

	"wicket.example/wicket/internal/storage/db"
)

// Prefix starts every token, so that secret scanners can find one.
const Prefix = "wkt_"

const maxName = 64

// A Token is what is kept of a token.
type Token struct {
	Name      string    `json:"name"`
	Workspace string    `json:"workspace"`
	Profile   string    `json:"profile,omitzero"`
	Created   time.Time `json:"created"`
	Expires   time.Time `json:"expires"`

	hash string
}

// ID tells an issued token from every other, also of its name. It is empty for one that was not read from the store.
func (t Token) ID() string { return t.hash }

// CheckName reports a name that cannot be a token's or a workspace's.
func CheckName(name string) error {
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._@-", r)
	}
	if name == "" || len(name) > maxName || strings.ContainsFunc(name, odd) || strings.ContainsAny(name[:1], "._@-") {
		return fmt.Errorf("%q is not a valid name: use up to %d letters, digits and . _ @ -, "+
			"starting with a letter or digit", name, maxName)
	}
	return nil
}

// Create stores a token and returns its secret, which cannot be read again.
// An expired token of the same name is replaced.
func Create(ctx context.Context, store *db.Store, t Token) (secret string, err error) {
	for _, name := range []string{t.Name, t.Workspace} {
		if err := CheckName(name); err != nil {
			return "", err
		}
	}
	secret = Prefix + rand.Text() + rand.Text()
	now := time.Now().UnixMilli()
	hash := hashOf(secret)
	made, err := store.Exec(ctx, `INSERT INTO tokens (name, hash, grants, profile, created, expires)
		VALUES (?, ?, ?, ?, ?, ?)
		ON CONFLICT (name) DO UPDATE SET hash = excluded.hash, grants = excluded.grants, profile = excluded.profile,
			created = excluded.created, expires = excluded.expires
		WHERE tokens.expires <= excluded.created`,
		t.Name, string(hash[:]), t.Workspace, t.Profile, now, t.Expires.UnixMilli())
	if err != nil {
		return "", err
	}
	if made == 0 {
		return "", fmt.Errorf("there is already a token named %q; revoke it first, or choose another name", t.Name)
	}
	return secret, nil
}

// Revoke deletes a token.
func Revoke(ctx context.Context, store *db.Store, name string) error {
	deleted, err := store.Exec(ctx, `DELETE FROM tokens WHERE name = ?`, name)
	if err == nil && deleted == 0 {
		return fmt.Errorf("there is no token named %q; see wicket token list", name)
	}
	return err
}

// List returns every token, expired ones too, by name.
func List(ctx context.Context, store *db.Store) (tokens []Token, err error) {
	var t Token
	var created, expires int64
	const query = `SELECT name, hash, grants, profile, created, expires FROM tokens ORDER BY name`
	err = store.Query(ctx, query).Each(func() error {
		t.Created = time.UnixMilli(created).UTC()
		t.Expires = time.UnixMilli(expires).UTC()
		tokens = append(tokens, t)
		return nil
	}, &t.Name, &t.hash, &t.Workspace, &t.Profile, &created, &expires)
	return tokens, err
}

// hashOf needs no salt or stretching, as a secret is 256 random bits.
func hashOf(secret string) (text [2 * sha256.Size]byte) {
	sum := sha256.Sum256([]byte(secret))
	hex.Encode(text[:], sum[:])
	return text
}
