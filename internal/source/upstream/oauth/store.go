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
	"time"

	"github.com/go-json-experiment/json"
	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
	"golang.org/x/oauth2"

	"wicket.example/wicket/internal/source/upstream"
)

const recordVersion = 1

// A record is what is saved about one server.
type record struct {
	Version int   `json:"version"`
	Grant   grant `json:"grant,omitzero"`
	Token   token `json:"token,omitzero"`
	// Challenge holds the WWW-Authenticate headers of the last refusal. Some
	// servers ask for a login, or for more scopes, only when a tool is called.
	Challenge []string `json:"challenge,omitzero"`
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
type store string

// storeOf keys the file by address as well as by name, so that a token never
// follows a name to another server.
func storeOf(dataDir string, server upstream.Config) store {
	key := sha256.Sum256([]byte(server.Name + "\x00" + server.URL + "\x00" + server.OAuth.ClientID))
	return store(filepath.Join(dataDir, "oauth", fmt.Sprintf("%x.json", key[:16])))
}

func (s store) read() (record, error) {
	var r record
	data, err := os.ReadFile(string(s))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return record{}, nil
	case err != nil:
		return record{}, err
	case json.Unmarshal(data, &r) != nil:
		return record{}, nil // a new login replaces it
	case r.Version > recordVersion:
		return record{}, fmt.Errorf("%s is from a newer Wicket", s)
	}
	return r, nil
}

// update changes the record while no other goroutine or process can. What
// change leaves in the record is saved even if it returns an error.
func (s store) update(ctx context.Context, change func(*record) error) error {
	if err := os.MkdirAll(filepath.Dir(string(s)), 0o700); err != nil {
		return err
	}
	lock := flock.New(string(s) + ".lock")
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	r, err := s.read()
	if err != nil {
		return err
	}
	r.Version = recordVersion
	before, _ := json.Marshal(r)
	fault := change(&r)
	after, err := json.Marshal(r)
	if err == nil && !bytes.Equal(before, after) {
		err = atomic.WriteFile(string(s), bytes.NewReader(after)) // a new file is for its owner alone
	}
	return errors.Join(fault, err)
}

// Logout forgets the login to a server, and reports whether there was one.
func Logout(ctx context.Context, dataDir string, server upstream.Config) (had bool, err error) {
	err = storeOf(dataDir, server).update(ctx, func(r *record) error {
		had, *r = r.Token.Access != "", record{Version: recordVersion}
		return nil
	})
	return had, err
}
