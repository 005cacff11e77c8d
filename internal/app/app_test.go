package app_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/gate/policy"
)

func TestARequestFromBeforeAReloadCannotReachWhatTheNewProfileDenies(t *testing.T) {
	dir := t.TempDir()
	load := func(text string) *config.Config {
		path := filepath.Join(dir, "config.json")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		cfg, err := config.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		return cfg
	}
	first := load(`{"domains":["tasks"],"profiles":{"denies":{},"allows":{},"gone":{},"same":{}}}`)
	a, err := app.New(first, app.Options{DataDir: dir})
	if err != nil {
		t.Fatal(err)
	}
	defer a.Close()
	err = a.Reload(load(`{"domains":["tasks","memory"],
		"profiles":{"denies":{"deny":["memory"]},"allows":{"allow":["tasks"]},"same":{}}}`))
	if err != nil {
		t.Fatal(err)
	}
	for name := range first.Profiles {
		ctx, session := t.Context(), dispatch.Local(policy.Named(name, nil))
		_, err := a.Dispatcher.Run(ctx, session, dispatch.Request{Target: a.Dispatcher.Resolve(ctx, session, "memory/list")})
		if refused := slices.Contains([]string{"denies", "allows", "gone"}, name); refused != (err != nil) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
