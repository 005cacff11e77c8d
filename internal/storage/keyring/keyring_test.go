package keyring_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"wicket.example/wicket/internal/storage/keyring"
	"wicket.example/wicket/internal/storage/keyring/keyringtest"
)

func TestMain(m *testing.M) { keyringtest.Main(m) }

// A folder is the secrets of one data folder.
type folder struct {
	*testing.T
	keyring.Secrets
}

func newFolder(t *testing.T) folder { return folder{t, keyring.Secrets{DataDir: t.TempDir()}} }

func (f folder) set(name, value string) keyring.Item {
	f.Helper()
	item, err := f.Set(f.Context(), name, value)
	if err != nil {
		f.Error(err)
	}
	return item
}

func (f folder) has(name, want string) {
	f.Helper()
	if got, err := f.Get(f.Context(), name); got != want || err != nil {
		f.Errorf("%s is %.40q, %v; want %.40q", name, got, err, want)
	}
}

func (f folder) lacks(name string) {
	f.Helper()
	if _, err := f.Get(f.Context(), name); !errors.As(err, new(*keyring.MissingError)) {
		f.Errorf("%s: got %v, want it missing", name, err)
	}
}

func (f folder) remove(name string) (left string) {
	f.Helper()
	left, err := f.Remove(f.Context(), name)
	if err != nil {
		f.Error(err)
	}
	return left
}

func (f folder) file() string {
	data, _ := os.ReadFile(f.Path())
	return string(data)
}

func holds(t *testing.T, session *keyringtest.Session, want ...string) {
	t.Helper()
	if got := slices.Sorted(slices.Values(session.Values())); !slices.Equal(got, want) {
		t.Errorf("the keyring holds %q, want %q", got, want)
	}
}

func fails(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestASecretIsInTheKeyringAloneAndOnlyOnce(t *testing.T) {
	session, f := keyringtest.Start(t).Enter(), newFolder(t)
	f.set("a", "first")
	before := f.file()
	f.set("a", "second")
	f.has("a", "second")
	holds(t, session, "second")
	if strings.Contains(f.file(), "second") || f.file() == before {
		t.Errorf("the list was %s, and is %s", before, f.file())
	}
	f.remove("a")
	f.lacks("a")
	holds(t, session)
}

func TestALongValueIsKeptInPartsThatEverySystemTakes(t *testing.T) {
	session, f := keyringtest.Start(t).Enter(), newFolder(t)
	long := "x" + strings.Repeat("é😀", 2000)
	f.set("a", long)
	f.has("a", long)
	for _, part := range session.Values() {
		if len(part) > 2560 || !utf8.ValidString(part) {
			t.Errorf("Windows would refuse or misread a part of %d bytes", len(part))
		}
	}
	f.set("a", "short")
	holds(t, session, "short")
}

func TestDataFoldersKeepTheirSecretsApart(t *testing.T) {
	session := keyringtest.Start(t).Enter()
	one, other, copied := newFolder(t), newFolder(t), newFolder(t)
	one.set("a", "one")
	other.lacks("a")
	other.set("a", "other")
	if err := os.CopyFS(copied.DataDir, os.DirFS(one.DataDir)); err != nil {
		t.Fatal(err)
	}
	copied.remove("a")
	one.has("a", "one")

	moved := folder{t, keyring.Secrets{DataDir: filepath.Join(t.TempDir(), "moved")}}
	if err := os.Rename(one.DataDir, moved.DataDir); err != nil {
		t.Fatal(err)
	}
	moved.has("a", "one")
	moved.remove("a")
	holds(t, session, "other")
}

func TestASecretThatIsBeingReplacedIsNeverMissing(t *testing.T) {
	session, f := keyringtest.Start(t).Enter(), newFolder(t)
	f.set("a", "same")
	var all sync.WaitGroup
	for i := range 4 {
		all.Go(func() { f.set("a", "same") })
		all.Go(func() { f.set(fmt.Sprint(i), "same") })
		all.Go(func() {
			for range 10 {
				f.has("a", "same")
			}
		})
	}
	all.Wait()
	holds(t, session, slices.Repeat([]string{"same"}, 5)...)
}

func TestWithNoKeyringASecretIsInAPrivateFile(t *testing.T) {
	for name, arrange := range map[string]func(*testing.T){
		"switched off":         func(*testing.T) {},
		"a bus but no keyring": func(t *testing.T) { keyringtest.StartBus(t).Enter() },
	} {
		t.Run(name, func(t *testing.T) {
			arrange(t)
			f := newFolder(t)
			if f.set("a", "value").InKeyring() {
				t.Error("it is said to be in a keyring")
			}
			f.has("a", "value")
			if info, err := os.Stat(f.Path()); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
				t.Errorf("the file: %v, %v", info, err)
			}
			f.remove("a")
			if strings.Contains(f.file(), "value") {
				t.Errorf("the file still holds %s", f.file())
			}
		})
	}
}

func TestASecretInAKeyringThatIsOutOfReachGetsNoSecondCopy(t *testing.T) {
	keyringtest.Start(t).Enter()
	f := newFolder(t)
	item := f.set("a", "first")
	t.Setenv(keyring.Switch, "off")
	_, err := f.Set(t.Context(), "a", "second")
	fails(t, err, "`wicket secret remove a`")
	if left := f.remove("a"); left != item.Account {
		t.Errorf("the entry that stays is said to be %q", left)
	}
	f.set("a", "second")
}

func TestALockedKeyringIsAnErrorAndChangesNothing(t *testing.T) {
	session, f := keyringtest.Start(t).Enter(), newFolder(t)
	f.set("a", "first")
	f.set("used", "in use")
	f.has("used", "in use")
	before := f.file()
	session.Lock()
	f.has("used", "in use")
	_, err := f.Get(t.Context(), "a")
	fails(t, err, "unlock it")
	_, err = f.Set(t.Context(), "b", "second")
	fails(t, err, "unlock it")
	_, err = f.Remove(t.Context(), "a")
	fails(t, err, "unlock it")
	if f.file() != before {
		t.Errorf("the list became %s", f.file())
	}
}

func TestAQuestionForThePasswordIsWaitedForOnce(t *testing.T) {
	t.Cleanup(func() { // the bus has closed under the library, which must not end the process
		for keyring.Overdue() {
			runtime.Gosched()
		}
	})
	session, f := keyringtest.Start(t).Enter(), newFolder(t)
	item := f.set("a", "first")
	session.LockAndAsk()
	system := keyring.Keyring(f.Secrets)
	fails(t, system.GetWithin(t.Context(), 200*time.Millisecond, item), "does not answer")
	fails(t, system.GetWithin(t.Context(), time.Hour, item), "does not answer")
}

func TestBadNamesValuesAndListsAreRefused(t *testing.T) {
	f := newFolder(t)
	for _, c := range [][3]string{
		{"", "v", "name"}, {"a b", "v", "name"}, {"a}", "v", "name"}, {"-a", "v", "name"}, {strings.Repeat("a", 101), "v", "name"},
		{"a", " \n", "empty"}, {"a", "\xff", "UTF-8"}, {"a", "a\x00", "UTF-8"}, {"a", strings.Repeat("v", 65537), "64 KiB"},
	} {
		_, err := f.Set(t.Context(), c[0], c[1])
		fails(t, err, c[2])
	}
	for _, text := range []string{`{"secrets":`, `{"version":2}`} {
		if err := os.WriteFile(f.Path(), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := f.Set(t.Context(), "a", "v")
		fails(t, err, "damaged, or from a newer Wicket")
	}
}
