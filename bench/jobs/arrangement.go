package main

import (
	_ "embed"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"wicket.example/wicket/bench/harness"
)

//go:embed codemode.py
var codeModeServer string

// An arrangement is a way to give a model the tools.
type arrangement string

const (
	throughWicket arrangement = "wicket"
	fullList      arrangement = "full"     // every tool is listed
	clientSearch  arrangement = "search"   // the client hides them behind a search of its own
	codeMode      arrangement = "codemode" // FastMCP's
)

type server struct {
	Command string   `json:"command"`
	Args    []string `json:"args"`
}

// servers returns four real servers on a world, and stubs with the catalogs of 14 others.
func servers(w *world) map[string]server {
	all := map[string]server{}
	for _, file := range harness.Must(filepath.Glob(filepath.Join(needed("catalogs"), "*.json"))) {
		name := strings.TrimSuffix(filepath.Base(file), ".json")
		all[name] = server{needed("mcpbench/stub"), []string{"-catalog", file}}
	}
	browser := []string{
		"--headless", "--isolated", "--output-dir", w.path("out"),
		"--executable-path", harness.Must(exec.LookPath("chromium")),
	}
	if os.Geteuid() == 0 {
		browser = append(browser, "--no-sandbox")
	}
	all["playwright"] = server{needed("jobs/node_modules/.bin/playwright-mcp"), browser}
	all["filesystem"] = server{needed("jobs/node_modules/.bin/mcp-server-filesystem"), []string{w.dir}}
	all["git"] = server{needed("jobs/git/bin/mcp-server-git"), []string{"--repository", w.path("shop")}}
	all["sqlite"] = server{needed("jobs/sqlite/bin/mcp-server-sqlite"), []string{"--db-path", w.path("shop.db")}}
	return all
}

func needed(name string) string {
	path := harness.Data(name)
	if path == "" {
		log.Fatal("bench/jobs/install puts the servers in place")
	}
	return path
}

// connect starts an arrangement. For those without Wicket, it only joins the servers
// into one list: with --expose direct it changes neither definitions nor results.
func (a arrangement) connect(w *world) *harness.Client {
	config, data := harness.File(map[string]any{"mcpServers": servers(w)}), harness.Dir()
	// This waits for every server and saves its catalog, as a user's first chat would have.
	doctor := harness.Command(config, data, "doctor")
	doctor.Dir = w.dir
	if output, err := doctor.CombinedOutput(); err != nil {
		log.Fatalf("%v: %s", err, output)
	}
	command := harness.Command(config, data, "serve")
	if a != throughWicket {
		command.Args = append(command.Args, "--expose", "direct")
	}
	if a == codeMode {
		args := append([]string{"-c", codeModeServer}, command.Args...)
		command = exec.Command(needed("jobs/fastmcp/bin/python"), args...)
	}
	command.Dir = w.dir
	return harness.Start(command)
}
