// Package apptest runs Wicket on a config for the length of a test.
package apptest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/gate/dispatch"
)

// Config returns the config that has a text.
func Config(t *testing.T, text string) *config.Config {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	cfg, err := config.Load(path, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

// New returns Wicket on the config that has a text, with a data folder of its own.
func New(t *testing.T, text string) *app.App {
	t.Helper()
	a, err := app.New(Config(t, text), app.Options{DataDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := a.Close(); err != nil {
			t.Error(err)
		}
	})
	return a
}

// Run calls an operation in a session.
func Run(t *testing.T, a *app.App, session dispatch.Session, name, arguments string) (*wicket.Result, error) {
	target := a.Dispatcher.Resolve(t.Context(), session, name)
	request := dispatch.Request{Target: target, Arguments: jsontext.Value(arguments)}
	return a.Dispatcher.Run(t.Context(), session, request)
}
