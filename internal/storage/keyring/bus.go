//go:build unix && !darwin

package keyring

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/godbus/dbus/v5"
	"github.com/natefinch/atomic"
)

const busVariable = "DBUS_SESSION_BUS_ADDRESS"

// connected runs use once the library is connected to a session bus that has a keyring. Left to itself, the library
// would start a bus where it finds none. It takes an address only from the environment.
func (k Keyring) connected(use func() error) error {
	if given, set := os.LookupEnv(busVariable); set {
		defer os.Setenv(busVariable, given)
	} else {
		defer os.Unsetenv(busVariable)
	}
	for _, address := range k.buses() {
		if err := os.Setenv(busVariable, address); err != nil {
			continue
		}
		bus, err := dbus.SessionBus()
		if err != nil {
			continue
		}
		if err := findKeyring(bus); err != nil {
			return err
		}
		k.noteBus(address)
		return use()
	}
	return fmt.Errorf("%w, since there is no session bus; start Wicket with your session's %s", ErrAbsent, busVariable)
}

// buses returns the addresses to try. Clients start Wicket with few variables, so without
// one these are the bus on which the keyring was last found, and the bus in its usual place.
func (k Keyring) buses() (addresses []string) {
	if given := os.Getenv(busVariable); given != "" && given != "autolaunch:" {
		return []string{given}
	}
	runtimeDir := cmp.Or(os.Getenv("XDG_RUNTIME_DIR"), fmt.Sprintf("/run/user/%d", os.Getuid()))
	for _, socket := range []string{k.notedSocket(), filepath.Join(runtimeDir, "bus")} {
		// Once a session has ended, another user could put a socket in its place.
		if info, err := os.Lstat(socket); err == nil && int(info.Sys().(*syscall.Stat_t).Uid) == os.Getuid() {
			addresses = append(addresses, "unix:path="+dbus.EscapeBusAddressValue(socket))
		}
	}
	return addresses
}

// findKeyring tells a session without a keyring from one whose keyring is locked, which the library does not.
func findKeyring(bus *dbus.Conn) error {
	var collection dbus.ObjectPath
	secrets := bus.Object("org.freedesktop.secrets", "/org/freedesktop/secrets")
	err := secrets.Call("org.freedesktop.Secret.Service.ReadAlias", 0, "default").Store(&collection)
	refusal, _ := errors.AsType[dbus.Error](err)
	if refusal.Name == "org.freedesktop.DBus.Error.ServiceUnknown" || err == nil && collection == "/" {
		return fmt.Errorf("%w, since this session has none", ErrAbsent)
	}
	return err
}

func (k Keyring) busNote() string { return filepath.Join(k.DataDir, "keyring-bus") }

func (k Keyring) notedSocket() string {
	socket, _ := os.ReadFile(k.busNote()) // there may be none
	return string(socket)
}

func (k Keyring) noteBus(address string) {
	first, _, _ := strings.Cut(address, ",")
	escaped, isSocket := strings.CutPrefix(first, "unix:path=")
	socket, err := dbus.UnescapeBusAddressValue(escaped)
	if isSocket && err == nil && socket != k.notedSocket() {
		_ = atomic.WriteFile(k.busNote(), strings.NewReader(socket)) // this process does not need it
	}
}
