package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/config/clients"
	"wicket.example/wicket/internal/config/document"
)

// checkingForClient marks a doctor that another has started in a client's environment.
const checkingForClient = "WICKET_DOCTOR_FOR"

// examineClients says which of the user's clients start Wicket with this config. It tries the
// working servers again in the environment of each that does. With all unset, it reports only failures of those.
func examineClients(ctx context.Context, a *app.App, working []string, all bool) (findings []finding) {
	if os.Getenv(checkingForClient) != "" {
		return nil
	}
	for _, client := range clients.All() {
		doc, err := document.Read(client.UserFile())
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		var entries []*clients.Entry
		if err == nil {
			entries, err = client.File(doc).Entries()
		}
		f := finding{fine, string(client), "starts Wicket", ""}
		reinstall := fmt.Sprintf("run `wicket install %s`", client)
		i := slices.IndexFunc(entries, func(e *clients.Entry) bool { return !e.Disabled && config.StartsWicket(e, a.Config().Path) })
		switch {
		case err != nil:
			f.Level, f.Message = warning, err.Error()
		case i < 0:
			f.Message = "does not use this config; to change that, " + reinstall
		case !canRun(entries[i].Command):
			f.Level, f.Message, f.Advice = failure, "starts "+entries[i].Command+", which is not there", reinstall
		case len(entries) > 1:
			f.Message += " and lists " + counted(len(entries)-1, "other server")
		}
		if all {
			findings = append(findings, f)
		}
		if i >= 0 && len(working) > 0 {
			findings = append(findings, examineAs(ctx, a, client, entries[i], working)...)
		}
	}
	return findings
}

// examineAs runs doctor with the variables that a client gives Wicket, and returns what fails there.
func examineAs(ctx context.Context, a *app.App, client clients.Client, launcher *clients.Entry, servers []string) []finding {
	env := config.EnvironmentOf(client, launcher)
	if slices.Equal(slices.Compact(slices.Sorted(slices.Values(env))), slices.Sorted(slices.Values(os.Environ()))) {
		return nil
	}
	self, err := os.Executable()
	if err != nil {
		return []finding{{warning, string(client), "its environment was not tried: " + err.Error(), ""}}
	}
	args := append([]string{"doctor", "--json", "--config", a.Config().Path, "--data", a.DataDir, "--"}, servers...)
	command := exec.CommandContext(ctx, self, args...)
	command.Env = append(env, checkingForClient+"="+string(client))
	output, err := command.Output() // which also fails when a server does
	var findings []finding
	if json.Unmarshal(output, &findings) != nil {
		return []finding{{warning, string(client), fmt.Sprintf("its environment was not tried: %v", err), ""}}
	}
	findings = slices.DeleteFunc(findings, func(f finding) bool { return f.Level != failure })
	for i, f := range findings {
		findings[i].Message = fmt.Sprintf("works here, but not with the variables that %s passes on: %s", client, f.Message)
		findings[i].Advice = fmt.Sprintf(`name the variable in the server's "env" as ${NAME}, and run `+"`wicket install %s`", client)
		if client == clients.ClaudeDesktop || client == clients.Cline {
			findings[i].Advice = `put the value in a file, and name that in the server's "envFile" or as ${file:PATH}`
		}
	}
	return findings
}

func canRun(command string) bool {
	_, err := exec.LookPath(command)
	return err == nil || strings.Contains(command, "${")
}
