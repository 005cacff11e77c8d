package main

import (
	"os"
	"strconv"
	"strings"
	"time"

	"wicket.example/wicket/bench/harness"
	"wicket.example/wicket/internal/mcp/mcptest"
)

// changing returns the entry of a server that knows the config's version.
func changing(version string, shared bool) map[string]any {
	self, args := mcptest.Command()
	return map[string]any{"command": self, "args": args, "env": map[string]string{"VERSION": version}, "shared": shared}
}

// reload returns a trouble's cause. It breaks a config file, writes its next version, and waits
// until the changing server, which call reaches, has that version.
func reload(path string, config func(version string) any, call func(name, arguments string) string) func() string {
	count := 0
	return func() string {
		count++
		version := "version-" + strconv.Itoa(count)
		harness.Check(os.WriteFile(path, []byte("{"), 0o600))
		time.Sleep(time.Second)
		harness.Check(os.Rename(harness.File(config(version)), path))
		for deadline := time.Now().Add(patient); ; time.Sleep(brief) {
			reply := call("changing/env", `{"name":"VERSION"}`)
			switch {
			case strings.Contains(reply, version):
				return reloaded
			case !strings.Contains(reply, "version-") || time.Now().After(deadline):
				return reply
			}
		}
	}
}

const reloaded = "the new version answers"
