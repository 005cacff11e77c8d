package oauth

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket/internal/storage/keyring"
	"wicket.example/wicket/internal/storage/keyring/keyringtest"
)

func (f *fixture) saved() record {
	r, err := storeOf(f.dir, f.server).read(f.Context())
	if err != nil {
		f.Fatal(err)
	}
	return r
}

// mustBeInKeyringAlone also fails if the keyring holds an earlier token.
func (f *fixture) mustBeInKeyringAlone(session *keyringtest.Session) {
	f.Helper()
	token, values := f.saved().Token, session.Values()
	onDisk, _ := os.ReadFile(storeOf(f.dir, f.server).path)
	if len(values) != 1 || !strings.Contains(values[0], token.Refresh) || strings.Contains(string(onDisk), token.Refresh) {
		f.Errorf("the keyring holds %q, and the file %s", values, onDisk)
	}
}

// logInAsVersion1 leaves a login in a file as version 0.2 wrote it.
func (f *fixture) logInAsVersion1() {
	f.Setenv(keyring.Switch, "off")
	f.mustLogIn()
	f.Setenv(keyring.Switch, "")
	r := f.saved()
	grant, _ := json.Marshal(r.Grant)
	text := fmt.Sprintf(`{"version":1,"grant":%s,"token":{"access":%q,"refresh":%q}}`, grant, r.Token.Access, r.Token.Refresh)
	if err := os.WriteFile(storeOf(f.dir, f.server).path, []byte(text), 0o600); err != nil {
		f.Fatal(err)
	}
}

func TestALoginIsInTheKeyringAloneThroughRenewalsUntilItIsForgotten(t *testing.T) {
	session, f := keyringtest.Start(t).Enter(), start(t)
	f.mustLogIn()
	f.mustBeInKeyringAlone(session)
	for range 3 {
		f.Revoke(false)
		var all sync.WaitGroup
		for range 8 {
			all.Go(f.mustWork)
		}
		all.Wait()
	}
	f.mustBeInKeyringAlone(session)

	elsewhere := *f
	elsewhere.dir = t.TempDir()
	elsewhere.mustNeedLogin()

	if had, left, err := Logout(t.Context(), f.dir, f.server); !had || left != "" || err != nil || session.Values() != nil {
		t.Errorf("logout: %v, %q, %v; the keyring holds %q", had, left, err, session.Values())
	}
	f.mustNeedLogin()
}

func TestALoginOfVersion1MovesIntoTheKeyringAtItsFirstUse(t *testing.T) {
	session, f := keyringtest.Start(t).Enter(), start(t)
	f.logInAsVersion1()
	f.mustWork()
	f.mustBeInKeyringAlone(session)
	f.Revoke(false)
	f.mustWork()
}

func TestALoginOfVersion1WorksWhileTheKeyringIsLocked(t *testing.T) {
	session, f := keyringtest.Start(t).Enter(), start(t)
	f.logInAsVersion1()
	session.Lock()
	f.mustWork()
	f.Revoke(false)
	f.mustWork()
}

func TestARefreshTokenIsNotSpentWhileItsSuccessorCannotBeSaved(t *testing.T) {
	keyringtest.Start(t).Enter()
	f := start(t)
	f.mustLogIn()
	f.mustWork()
	f.Revoke(false)
	t.Setenv(keyring.Switch, "off")
	if _, err := f.post("hello"); err == nil || !strings.Contains(err.Error(), "keyring") {
		t.Errorf("got %v", err)
	}
	t.Setenv(keyring.Switch, "")
	f.mustWork()
}

func TestALockedKeyringStopsALoginBeforeTheBrowser(t *testing.T) {
	keyringtest.Start(t).Enter().Lock()
	f := start(t)
	err := Login(t.Context(), f.dir, f.server, func(string) { t.Fatal("a page was shown") })
	if files, _ := filepath.Glob(filepath.Join(f.dir, "oauth", "*")); err == nil || files != nil {
		t.Errorf("got %v, and the files %q", err, files)
	}
}
