// Package heap paces the collector for the wicket command, by being imported.
//
// It is Wicket's only init. The libraries' own allocate enough to set off a
// collection before main, and a package that imports so little runs ahead of them.
package heap

import (
	"runtime"
	"runtime/debug"
)

// ballast is never touched, and so never resident, but the collector sets its pace by it.
// Wicket's own heap is so small that each large result would otherwise cost a collection.
var ballast []byte

func init() {
	// The first collection is put off, since it would delay the first tool list.
	// The limit holds the heap down until that collection runs the clean-up, which restores the usual pace.
	percent := debug.SetGCPercent(800)
	limit := debug.SetMemoryLimit(64 << 20)
	runtime.AddCleanup(new([64]byte), func(struct{}) {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(limit)
	}, struct{}{})
	ballast = make([]byte, 12<<20)
	runtime.KeepAlive(ballast)
}
