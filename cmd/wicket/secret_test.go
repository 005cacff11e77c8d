package main

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"wicket.example/wicket/internal/storage/keyring"
	"wicket.example/wicket/internal/storage/keyring/keyringtest"
)

const secretConfig = `{"mcpServers":{"s":{"command":"mcptest","env":{"KEY":"${secret:key}"}}}}`

// runWith is [folder.run] with standard input and further variables.
func (f folder) runWith(env []string, stdin string, args ...string) string {
	command := f.command(args...)
	command.Env, command.Stdin = append(command.Env, env...), strings.NewReader(stdin)
	out, _ := command.CombinedOutput()
	return string(out)
}

// withoutBus is the environment of a process that may use a keyring, and is not told where one is.
func withoutBus(t *testing.T) []string {
	return []string{keyring.Switch + "=", "XDG_RUNTIME_DIR=" + t.TempDir()}
}

func TestASecretSetInATerminalIsFoundWithoutTheAddressOfTheBus(t *testing.T) {
	t.Parallel()
	session := keyringtest.Start(t)
	f := newDesk(t, `{}`).folder("here", "c.json", secretConfig)
	holds(t, f.runWith(session.Env(), "the value\n", "secret", "set", "key"), "in the system's keyring")
	holds(t, f.run("secret", "list"), "key  keyring")
	if got := session.Values(); !slices.Equal(got, []string{"the value"}) {
		t.Errorf("the keyring holds %q", got)
	}
	holds(t, f.runWith(withoutBus(t), "", "call", "s/env", `{"name":"KEY"}`), "the value")
	lacks(t, f.runWith(withoutBus(t), "", "call", "s/env", `{"name":"DBUS_SESSION_BUS_ADDRESS"}`), "unix:")

	session.Lock()
	holds(t, f.runWith(session.Env(), "", "call", "s/echo"), "the secret key cannot be read", "unlock it")
	holds(t, f.runWith(session.Env(), "another", "secret", "set", "other"), "other was not saved")
}

func TestWithNoBusNoneIsStarted(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("other systems' keyrings need no bus")
	}
	f := newDesk(t, `{}`).folder("here", "c.json", secretConfig)
	if err := os.WriteFile(filepath.Join(f.dir, "dbus-launch"), []byte("#!/bin/sh\necho yes >launched\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	for _, address := range []string{"", "autolaunch:", "disabled:", "unix:path=" + filepath.Join(f.dir, "gone")} {
		env := append(withoutBus(t), "PATH="+f.dir, "DBUS_SESSION_BUS_ADDRESS="+address)
		holds(t, f.runWith(env, "value", "secret", "set", "key"), "no keyring here")
	}
	lacks(t, f.read("launched"), "yes")
}

func TestAValueIsTheSameHoweverAShellPipesIt(t *testing.T) {
	t.Parallel()
	f := newDesk(t, `{}`).folder("here", "c.json", strings.Replace(secretConfig, "${secret:key}", "<${secret:key}>", 1))
	for _, piped := range []string{"a é", "a é\r\n", "\ufeffa é\n", "\xff\xfea\x00 \x00\xe9\x00\r\x00\n\x00"} {
		holds(t, f.runWith(nil, piped, "secret", "set", "key"), "${secret:key}")
		holds(t, f.run("call", "s/env", `{"name":"KEY"}`), "<a é>")
	}
}

func TestAChangedSecretReachesARunningChat(t *testing.T) {
	t.Parallel()
	site := newProgramSite(t, `"env":{"KEY":"${secret:key}"}`)
	c := site.liveChat()
	change := func(verb, value string) string {
		command := site.command("secret", verb, "key")
		command.Stdin = strings.NewReader(value)
		if out, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		c.logged("config reloaded")
		return c.call("s/env", map[string]any{"name": "KEY"})
	}
	holds(t, change("set", "first"), "first")
	holds(t, change("set", "second"), "second")
	holds(t, change("remove", ""), "`wicket secret set key`")
}
