package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"wicket.example/wicket/internal/mcp/mcptest"
	"wicket.example/wicket/internal/storage/keyring"
	"wicket.example/wicket/internal/storage/keyring/keyringtest"
)

// TestMain puts this binary on the PATH as wicket, for scripts and Go tests alike.
func TestMain(m *testing.M) {
	// The race detector otherwise lingers for a second in every process.
	_ = os.Setenv("GORACE", "atexit_sleep_ms=0")
	// This runs in every wicket that a test starts, so only one that is given a keyring of its own uses any.
	if _, given := os.LookupEnv(keyring.Switch); !given {
		_ = os.Setenv(keyring.Switch, "off")
	}
	testscript.Main(m, map[string]func(){"wicket": main, "mcptest": mcptest.Run})
}

// cleanEnv is the environment of a new user whose home folder is home.
func cleanEnv(home string) []string {
	return []string{
		"HOME=" + home,
		"USERPROFILE=" + home,
		"APPDATA=" + filepath.Join(home, ".config"), // so that Windows has the config where Linux does
		"LOCALAPPDATA=" + filepath.Join(home, ".local", "share"),
		"WICKET_DATA=" + filepath.Join(home, "data"),
		keyringtest.Off,
		"PATH=" + os.Getenv("PATH"),
		"GORACE=" + os.Getenv("GORACE"),
		"GOCOVERDIR=" + os.Getenv("GOCOVERDIR"), // so that go test -cover counts what the binary runs
	}
}

// stop ends a server. It asks first, since a process that is killed records no coverage.
func stop(server *exec.Cmd) {
	kill := func() { _ = server.Process.Kill() }
	if server.Process.Signal(os.Interrupt) != nil {
		kill()
	}
	defer time.AfterFunc(5*time.Second, kill).Stop()
	_ = server.Wait()
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, ".home")
			env.Vars = append(env.Vars, cleanEnv(home)...)
			return os.Mkdir(home, 0o700)
		},
	})
}
