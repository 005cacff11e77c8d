// Package heap paces the collector for the wicket command, by being imported.
//
// It is Wicket's only init. The libraries' own allocate enough to set off a
// collection before main, and a package that imports so little runs ahead of them.
package heap

import (
	"runtime"
	"runtime/debug"
)

// floor is never touched, and so never resident, but the collector sets its pace
// by it. Wicket's own heap is so small that each large result would otherwise cost a collection.
var floor []byte

func init() {
	// The first collection is put off. The limit holds the heap down until the usual pace is back.
	percent, limit := debug.SetGCPercent(800), debug.SetMemoryLimit(64<<20)
	runtime.AddCleanup(new([64]byte), func(struct{}) {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(limit)
	}, struct{}{})
	floor = make([]byte, 12<<20)
	runtime.KeepAlive(floor)
}
