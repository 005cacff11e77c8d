package main

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"wicket.example/wicket/bench/harness"
	"wicket.example/wicket/internal/search/tokens"
	"wicket.example/wicket/internal/source/openapi/openapitest"
)

func load() {
	harness.Section("Reading an OpenAPI file", "From the start of `wicket serve` to the reply to its first search, "+
		"with an empty data folder and with the saved catalog. Medians of five.")
	table := harness.Table{{"File", "First search", "CPU", "Peak, MB", "When saved", "CPU", "Peak, MB"}}
	for _, a := range apis() {
		config, saved := configOf(a), harness.Dir()
		firstSearch(a, config, func() string { return saved })
		table = append(table, slices.Concat([]any{a.name},
			firstSearch(a, config, harness.Dir), firstSearch(a, config, func() string { return saved })))
	}
	table.Print()
}

func firstSearch(a api, config string, data func() string) []any {
	var walls, cpus []time.Duration
	var peaks []float64
	for range 5 {
		start := time.Now()
		client := harness.Serve(config, data())
		client.Call("find_tool", map[string]string{"query": a.queries[0], "domain": a.name})
		walls = append(walls, time.Since(start))
		cpus = append(cpus, client.CPU())
		peaks = append(peaks, client.Megabytes("VmHWM"))
		client.Close()
	}
	return []any{harness.Median(walls), harness.Median(cpus), harness.Median(peaks)}
}

func cost() {
	harness.Section("Tokens of REST APIs", "With all five files in one config. A search is one of four everyday "+
		"requests, among all five; a schema is the whole reply of `find_tool` to an operation's name.")
	client := harness.Serve(configOf(apis()...), harness.Dir())
	defer client.Close()
	for _, a := range apis() {
		client.Call("find_tool", map[string]string{"domain": a.name})
	}
	table := harness.Table{{"File", "Operations", "Search, mean", "Schema, median", "Schema, largest", "Shortened"}}
	for _, a := range apis() {
		searches, shortened := 0, 0
		for _, query := range a.queries {
			searches += tokens.Count(client.Call("find_tool", map[string]string{"query": query}))
		}
		recorder := harness.Must(openapitest.Record(context.Background(), a.path(), harness.Dir()))
		var schemas []int
		for _, op := range recorder.Operations {
			text := client.Call("find_tool", map[string]string{"name": a.name + "/" + op.Name})
			schemas = append(schemas, tokens.Count(text))
			shortened += strings.Count(text, "Shortened: find_tool")
		}
		recorder.Close()
		mean := searches / len(a.queries)
		table.Add(a.name, len(schemas), mean, harness.Median(schemas), slices.Max(schemas), shortened)
	}
	table.Print()
	list := strings.Join(slices.Collect(maps.Values(client.Tools())), "")
	harness.Table{{"The tool list"}, {tokens.Count(list)}}.Print()
}
