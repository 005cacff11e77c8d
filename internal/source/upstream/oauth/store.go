// Package oauth logs in to remote servers and keeps their tokens fresh.
//
// [Login] needs a person and a browser. [Transport] never does: it uses what
// Login saved, and otherwise says what to run.
package oauth

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
	"golang.org/x/oauth2"

	"wicket.example/wicket/internal/source/upstream"
	"wicket.example/wicket/internal/storage/keyring"
)

const fileVersion = 2

// A record is what is saved about one server.
type record struct {
	credentials
	// Challenge holds the WWW-Authenticate headers of the last refusal. Some
	// servers ask for a login, or for more scopes, only when a tool is called.
	Challenge []string `json:"challenge,omitzero"`
}

// credentials are the part of a record that goes in the keyring.
type credentials struct {
	Grant grant `json:"grant,omitzero"`
	Token token `json:"token,omitzero"`
}

// A file is a record as it is saved. The credentials are in the keyring under
// Item or, if that is zero, in the file itself, where version 1 had them all.
type file struct {
	Version int `json:"version"`
	record
	Item keyring.Item `json:"keyring,omitzero"`
}

// A grant says who gave a token, to which client and for what.
type grant struct {
	AuthURL      string           `json:"authUrl"`
	TokenURL     string           `json:"tokenUrl"`
	AuthStyle    oauth2.AuthStyle `json:"authStyle"`
	ClientID     string           `json:"clientId"`
	ClientSecret string           `json:"clientSecret,omitzero"`
	Resource     string           `json:"resource"`
	Scopes       []string         `json:"scopes,omitzero"`
}

type token struct {
	Access  string `json:"access"`
	Refresh string `json:"refresh,omitzero"`
	// Renew is a little before the access token expires.
	Renew time.Time `json:"renew,omitzero"`
}

func tokenOf(t *oauth2.Token) token {
	saved := token{Access: t.AccessToken, Refresh: t.RefreshToken}
	if !t.Expiry.IsZero() {
		saved.Renew = t.Expiry.Add(-min(30*time.Second, time.Until(t.Expiry)/2))
	}
	return saved
}

// A store is the file of one server's record. Every process reads it for each
// request, so a login or logout takes effect at once.
type store struct {
	path    string
	keyring keyring.Keyring
}

// storeOf keys the file by address as well as by name, so that a token never
// follows a name to another server.
func storeOf(dataDir string, server upstream.Config) store {
	key := sha256.Sum256([]byte(server.Name + "\x00" + server.URL + "\x00" + server.OAuth.ClientID))
	path := filepath.Join(dataDir, "oauth", fmt.Sprintf("%x.json", key[:16]))
	return store{path, keyring.Keyring{DataDir: dataDir}}
}

func (s store) readFile() (file, error) {
	var f file
	data, err := os.ReadFile(s.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return file{}, nil
	case err != nil:
		return file{}, err
	case json.Unmarshal(data, &f) != nil:
		return file{}, nil // a new login replaces it
	case f.Version > fileVersion:
		return file{}, fmt.Errorf("%s is from a newer Wicket", s.path)
	}
	return f, nil
}

func (s store) writeFile(f file) error {
	f.Version = fileVersion
	data, err := json.Marshal(f)
	if err != nil {
		return err
	}
	return atomic.WriteFile(s.path, bytes.NewReader(data)) // a new file is for its owner alone
}

// recordIn returns a file's record with its credentials.
func (s store) recordIn(ctx context.Context, f file) (record, error) {
	if !f.Item.InKeyring() {
		return f.record, nil
	}
	text, err := s.keyring.Get(ctx, f.Item)
	if err == nil {
		err = json.Unmarshal([]byte(text), &f.credentials)
	}
	if err != nil {
		return f.record, fmt.Errorf("reading the saved login: %w", err)
	}
	return f.record, nil
}

func (s store) read(ctx context.Context) (record, error) {
	f, err := s.readFile()
	if err != nil {
		return record{}, err
	}
	r, err := s.recordIn(ctx, f)
	// Another process may just have replaced the keyring's entry, which is certain only under the lock.
	if errors.Is(err, keyring.ErrGone) || f.Version == 1 {
		moveErr := s.update(ctx, func(current *record) error {
			r, err = *current, nil
			return nil
		})
		if err != nil { // a file that cannot be rewritten still serves
			return r, moveErr
		}
	}
	return r, err
}

// locked gives use the file while no other goroutine or process can change it.
func (s store) locked(ctx context.Context, use func(file) error) error {
	if err := os.MkdirAll(filepath.Dir(s.path), 0o700); err != nil {
		return err
	}
	lock := flock.New(s.path + ".lock")
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	f, err := s.readFile()
	if err != nil {
		return err
	}
	return use(f)
}

// update changes the record. What change leaves in it is saved even if it returns an error.
func (s store) update(ctx context.Context, change func(*record) error) error {
	return s.locked(ctx, func(f file) error {
		before, err := s.recordIn(ctx, f)
		if errors.Is(err, keyring.ErrGone) { // the user has deleted it there
			f.Item, err = keyring.Item{}, nil
		}
		if err == nil && f.Item.InKeyring() {
			// A renewal spends the refresh token, so it must be known beforehand that the next can be saved.
			err = s.keyring.Unlock(ctx)
		}
		if err != nil {
			return err
		}
		after := before
		fault := change(&after)
		return errors.Join(fault, s.save(context.WithoutCancel(ctx), f, before, after))
	})
}

// save writes a record over the file that held the one before.
func (s store) save(ctx context.Context, old file, before, after record) error {
	fresh := file{record: after, Item: old.Item}
	switch {
	case reflect.DeepEqual(before.credentials, after.credentials) && old.Version != 1:
		if slices.Equal(before.Challenge, after.Challenge) {
			return nil
		}
	case after.Grant.TokenURL != "":
		text, err := json.Marshal(after.credentials)
		if err != nil {
			return err
		}
		fresh.Item, err = s.keyring.Put(ctx, "login", string(text), old.Item)
		// A login that is in the file anyway stays there while the keyring fails.
		if err != nil && old.Token.Access == "" {
			return fmt.Errorf("saving the login: %w", err)
		}
	}
	if fresh.Item.InKeyring() {
		fresh.credentials = credentials{}
	} else {
		fresh.Item = keyring.Item{}
	}
	return s.keyring.DeleteUnused(ctx, old.Item, fresh.Item, s.writeFile(fresh))
}

// InKeyring reports whether the login to a server is in the system's keyring, and returns the file that leads to it.
func InKeyring(dataDir string, server upstream.Config) (_ bool, path string) {
	s := storeOf(dataDir, server)
	f, _ := s.readFile() // then there is no login
	return f.Item.InKeyring(), s.path
}

// Logout forgets the login to a server, and reports whether there was one.
// If it is in a keyring that cannot be reached, left names the entry that stays there.
func Logout(ctx context.Context, dataDir string, server upstream.Config) (had bool, left string, err error) {
	s := storeOf(dataDir, server)
	err = s.locked(ctx, func(f file) (err error) {
		had = f.Token.Access != "" || f.Item.InKeyring()
		if left, err = s.keyring.Forget(ctx, f.Item); err != nil {
			return err
		}
		return s.writeFile(file{})
	})
	return had, left, err
}
