package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/config/clients"
	"wicket.example/wicket/internal/config/document"
)

// checkingForClient marks a doctor that another has started in a client's environment.
const checkingForClient = "WICKET_DOCTOR_FOR"

// examineClients tries the working servers again in the environment of each client that starts Wicket with this
// config. With everything set, it also says which clients those are.
func examineClients(ctx context.Context, a *app.App, working []string, everything bool) (findings []Finding) {
	if os.Getenv(checkingForClient) != "" {
		return nil
	}
	for _, client := range clients.All() {
		entries, err := entriesOf(client)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		launcher := findLauncher(entries, a.Config().Path)
		f := Finding{OK, string(client), "starts Wicket", ""}
		reinstall := fmt.Sprintf("run `wicket install %s`", client)
		switch {
		case err != nil:
			f.Level, f.Message = Warn, err.Error()
		case launcher == nil:
			f.Message = "does not use this config; to change that, " + reinstall
		case !canRun(launcher.Command):
			f = Finding{Fail, string(client), "starts " + launcher.Command + ", which is not there", reinstall}
		case len(entries) > 1:
			f.Message += " and lists " + clip.Count(len(entries)-1, "other server")
		}
		if everything {
			findings = append(findings, f)
		}
		if launcher != nil && len(working) > 0 {
			env := config.EnvironmentOf(client, launcher)
			findings = append(findings, examineAs(ctx, a, client, env, working)...)
		}
	}
	return findings
}

func entriesOf(client clients.Client) ([]*clients.Entry, error) {
	doc, err := document.Read(client.UserFile())
	if err != nil {
		return nil, err
	}
	return client.File(doc).Entries()
}

// findLauncher returns the entry that starts Wicket with the given config, or nil.
func findLauncher(entries []*clients.Entry, configPath string) *clients.Entry {
	for _, e := range entries {
		if !e.Disabled && config.StartsWicket(e, configPath) {
			return e
		}
	}
	return nil
}

// examineAs runs doctor with the variables that a client gives Wicket, and returns what fails there.
func examineAs(ctx context.Context, a *app.App, client clients.Client, env, servers []string) []Finding {
	if slices.Equal(slices.Compact(slices.Sorted(slices.Values(env))), slices.Sorted(slices.Values(os.Environ()))) {
		return nil
	}
	findings, err := runDoctor(ctx, a, append(env, checkingForClient+"="+string(client)), servers)
	if err != nil {
		return []Finding{{Warn, string(client), "its environment was not tried: " + err.Error(), ""}}
	}
	advice := `name the variable in the server's "env" as ${NAME}, and run ` + "`wicket install " + string(client) + "`"
	if client == clients.ClaudeDesktop || client == clients.Cline {
		advice = "keep the value with `wicket secret set NAME`, and write ${secret:NAME} in the server's entry"
	}
	var failures []Finding
	for _, f := range findings {
		if f.Level == Fail {
			message := fmt.Sprintf("works here, but not with the variables that %s passes on: %s", client, f.Message)
			failures = append(failures, Finding{Fail, f.Subject, message, advice})
		}
	}
	return failures
}

// runDoctor has another process of this program examine the servers.
func runDoctor(ctx context.Context, a *app.App, env, servers []string) ([]Finding, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	args := []string{"doctor", "--json", "--config", a.Config().Path, "--data", a.DataDir, "--"}
	command := exec.CommandContext(ctx, self, append(args, servers...)...)
	command.Env = env
	// The command also fails when a server does, so its error counts only if there is no report.
	output, exitErr := command.Output()
	var findings []Finding
	if err := json.Unmarshal(output, &findings); err != nil {
		return nil, cmp.Or(exitErr, err)
	}
	return findings, nil
}
