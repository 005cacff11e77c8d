package cli

import (
	"os"
	"runtime"

	"wicket.example/wicket/internal/app"
	_ "wicket.example/wicket/internal/cli/heap" // paces the collector
)

// fitThreads keeps a Wicket that only relays for one client to one processor.
// With more, the scheduler wakes an idle one at each hand-off, which adds to the CPU of every small call.
func fitThreads(a *app.App) {
	if os.Getenv("GOMAXPROCS") != "" {
		return
	}
	cfg := a.Config()
	if len(cfg.Domains) == 0 && cfg.Model == nil && a.Vectors.Model() == nil {
		runtime.GOMAXPROCS(1)
	} else {
		runtime.SetDefaultGOMAXPROCS()
	}
}
