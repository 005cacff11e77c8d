// Command openapi measures real OpenAPI files as sources. It needs these under $WICKET_BENCH_DATA/openapi:
// github.json, stripe.json, discord.json, kubernetes.json, gitea.json, and wapiibench, a folder with that
// benchmark's test_data_final.json and its four specs. Its arguments name the sections to run; by default all.
package main

import (
	"fmt"
	"os"
	"slices"

	"wicket.example/wicket/bench/harness"
)

// An api is a real file, with requests that a user might make of it.
type api struct {
	name    string
	queries []string
}

func (a api) path() string { return harness.Data("openapi", a.name+".json") }

func apis() []api {
	return []api{
		{"github", []string{"create a pull request", "list workflow runs", "add a label to an issue", "get a file"}},
		{"stripe", []string{"refund a payment", "create a checkout session", "list invoices", "cancel a subscription"}},
		{"discord", []string{"send a message", "ban a member", "list roles of a guild", "create a webhook"}},
		{"kubernetes", []string{"list pods", "scale a deployment", "read the log of a pod", "create a config map"}},
		{"gitea", []string{"create a repository", "merge a pull request", "upload an attachment", "list issues"}},
	}
}

// configOf returns a config file whose calls, of which the benchmark makes none, would stay on loopback.
func configOf(apis ...api) string {
	entries := map[string]map[string]string{}
	for _, a := range apis {
		entries[a.name] = map[string]string{"spec": a.path(), "url": "http://127.0.0.1:1"}
	}
	return harness.File(map[string]any{"apis": entries})
}

func main() {
	if slices.ContainsFunc(apis(), func(a api) bool { return a.path() == "" }) {
		fmt.Fprintln(os.Stderr, "openapi: its files are not under $WICKET_BENCH_DATA/openapi")
		return
	}
	harness.Main(func() {
		harness.RunParts(
			harness.Part{Name: "load", Run: load},
			harness.Part{Name: "tokens", Run: cost},
			harness.Part{Name: "oracle", Run: oracle},
			harness.Part{Name: "wapiibench", Run: expected})
	})
}
