package main

import (
	_ "embed"

	"wicket.example/wicket/bench/harness"
	"wicket.example/wicket/bench/script"
)

//go:embed operations.txt
var operations string

func (b bench) operations() {
	harness.Section("Every gateway operation", "Medians of three runs of `bench/gateway/operations.txt`, over ten "+
		"stubs with 400 tools between them, and with 4,000 in the large case. The terminal's times include starting "+
		"Wicket and, for a call, the stub. The API is a small server on loopback.")
	rows, stop := startAPI()
	defer stop()
	script.Time(operations, func(scale int) (config, data string) {
		return harness.File(struct {
			Servers map[string]server `json:"mcpServers"`
			APIs    map[string]api    `json:"apis"`
		}{b.generated(400 * scale), map[string]api{"api": rows}}), harness.Dir()
	})
}
