// Package keyringtest runs GNOME's keyring on a session bus of a test's own.
package keyringtest

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/godbus/dbus/v5"

	"wicket.example/wicket/internal/storage/keyring"
)

// Off is the variable that keeps a process away from the developer's own keyring.
const Off = keyring.Switch + "=off"

// Main runs a package's tests away from the developer's own keyring.
func Main(m *testing.M) {
	_ = os.Setenv(keyring.Switch, "off")
	m.Run()
}

// busConfig names no folder of services, so that the bus starts no program.
const busConfig = `<busconfig><type>session</type><listen>unix:path=%s</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`

// A Session is a private session bus.
type Session struct {
	// Address is the bus's, and Dir a runtime folder in which no bus is.
	Address, Dir string

	t    testing.TB
	conn *dbus.Conn
}

// Start returns a session with an unlocked keyring. It skips the test if the programs are missing.
func Start(t testing.TB) *Session {
	t.Helper()
	s := StartBus(t)
	s.must(s.conn.AddMatchSignal(dbus.WithMatchMember("NameOwnerChanged"), dbus.WithMatchArg(0, secretsName)))
	owners := make(chan *dbus.Signal, 8)
	s.conn.Signal(owners)
	defer s.conn.RemoveSignal(owners)
	daemon := s.command("gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets")
	daemon.Stdin = strings.NewReader("password")
	s.start(daemon)
	for signal := range owners {
		if signal.Name == "org.freedesktop.DBus.NameOwnerChanged" {
			break
		}
	}
	return s
}

const secretsName = "org.freedesktop.secrets"

// StartBus returns a session without a keyring.
func StartBus(t testing.TB) *Session {
	t.Helper()
	for _, program := range []string{"dbus-daemon", "gnome-keyring-daemon", "secret-tool"} {
		if _, err := exec.LookPath(program); err != nil || runtime.GOOS != "linux" {
			t.Skipf("this test needs Linux and %s", program)
		}
	}
	s := &Session{t: t}
	var err error
	s.Dir, err = os.MkdirTemp("", "bus") // a test's own folder can be too long for a socket
	s.must(err)
	t.Cleanup(func() { _ = os.RemoveAll(s.Dir) })
	config := filepath.Join(s.Dir, "bus.conf")
	s.must(os.WriteFile(config, fmt.Appendf(nil, busConfig, filepath.Join(s.Dir, "socket")), 0o600))
	bus := s.command("dbus-daemon", "--nofork", "--print-address", "--config-file", config)
	output, err := bus.StdoutPipe()
	s.must(err)
	s.start(bus)
	line, err := bufio.NewReader(output).ReadString('\n')
	s.must(err)
	s.Address = strings.TrimSpace(line)
	s.conn, err = dbus.Connect(s.Address)
	s.must(err)
	t.Cleanup(func() { _ = s.conn.Close() })
	return s
}

// Env returns the variables that give a process this session, and no way to another.
func (s *Session) Env() []string {
	return []string{keyring.Switch + "=", "XDG_RUNTIME_DIR=" + s.Dir, "DBUS_SESSION_BUS_ADDRESS=" + s.Address}
}

// Enter gives the test's own process this session.
func (s *Session) Enter() *Session {
	for _, variable := range s.Env() {
		name, value, _ := strings.Cut(variable, "=")
		s.t.Setenv(name, value)
	}
	shared, err := dbus.SessionBus()
	s.must(err)
	s.t.Cleanup(func() { _ = shared.Close() })
	return s
}

// Values returns the values of Wicket's entries, as another program sees them.
func (s *Session) Values() (values []string) {
	output, err := s.command("secret-tool", "search", "--all", "service", "wicket").Output()
	s.must(err)
	for line := range strings.Lines(string(output)) {
		if value, found := strings.CutPrefix(line, "secret = "); found {
			values = append(values, strings.TrimSuffix(value, "\n"))
		}
	}
	return values
}

// Lock locks the keyring. Nothing is there to ask for its password, so it refuses at once.
func (s *Session) Lock() {
	login := []dbus.ObjectPath{"/org/freedesktop/secrets/collection/login"}
	secrets := s.conn.Object(secretsName, "/org/freedesktop/secrets")
	s.must(secrets.Call("org.freedesktop.Secret.Service.Lock", 0, login).Err)
}

// LockAndAsk locks the keyring, which will then ask for its password and get no answer.
func (s *Session) LockAndAsk() {
	s.Lock()
	s.must(s.conn.Export(prompter{}, "/org/gnome/keyring/Prompter", "org.gnome.keyring.internal.Prompter"))
	_, err := s.conn.RequestName("org.gnome.keyring.SystemPrompter", 0)
	s.must(err)
}

// A prompter stands for a dialog that nobody sees.
type prompter struct{}

func (prompter) BeginPrompting(dbus.ObjectPath) *dbus.Error { return nil }

func (s *Session) command(name string, args ...string) *exec.Cmd {
	command := exec.Command(name, args...)
	command.Env = append(s.Env(), "HOME="+s.Dir)
	return command
}

func (s *Session) start(command *exec.Cmd) {
	s.must(command.Start())
	s.t.Cleanup(func() {
		_ = command.Process.Kill()
		_ = command.Wait()
	})
}

func (s *Session) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}
