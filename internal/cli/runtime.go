package cli

import (
	"os"
	"runtime"
	"runtime/debug"

	"wicket.example/wicket/internal/app"
)

// heapFloor is added to the live heap, from which the collector sets its pace.
// Wicket's own is so small that each large result would otherwise cost a collection.
const heapFloor = 12 << 20

// raiseHeapFloor reserves memory that is never touched, and so never resident, until release is called.
func raiseHeapFloor() (release func()) {
	// Reserving it would set off a collection at start-up, so the first one is put off.
	usual := debug.SetGCPercent(800)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
	floor := make([]byte, heapFloor)
	return func() { runtime.KeepAlive(floor) }
}

// fitThreads keeps a Wicket that only relays for one client to one processor.
// With more, the scheduler wakes an idle one at each hand-off, which is a third
// of what a small call costs.
func fitThreads(a *app.App) {
	cfg := a.Config()
	if len(cfg.Domains) == 0 && cfg.Model == nil && a.Vectors.Model() == nil && os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(1)
	}
}
