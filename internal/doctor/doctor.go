// Package doctor finds what is wrong with a config, its servers and the user's clients, and says what to do.
package doctor

import (
	"context"
	"slices"

	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/source/upstream"
)

// A Finding is one line of the report.
type Finding struct {
	Level   Level  `json:"level"`
	Subject string `json:"subject"`
	Message string `json:"message"`
	Advice  string `json:"advice,omitzero"`
}

// A Level says how bad a finding is.
type Level string

// The levels.
const (
	OK   Level = "ok"
	Warn Level = "warn"
	Fail Level = "fail"
)

// Examine reports on servers and APIs, whose statuses are in the config's order, and on whether they also work as each
// client starts them. With everything set, it also reports on the config, the data folder and the clients themselves.
func Examine(ctx context.Context, a *app.App, statuses []upstream.Status, everything bool) []Finding {
	var findings []Finding
	var working []string
	for i, status := range statuses {
		if known := a.APIs.Status(status.Name); known != nil {
			findings = append(findings, examineAPI(status, known[0])...)
		} else {
			findings = append(findings, examineServer(a.Config().Servers[i], status))
		}
		if status.Err == nil {
			working = append(working, status.Name)
		}
	}
	if everything {
		files := slices.Concat(examineConfig(a.Config()), examineData(ctx, a), examineFolders(a.Config()))
		findings = slices.Concat(files, findings, examineSharing(a.Config().Servers), examineNames(a), examineSearch(a))
	}
	return append(findings, examineClients(ctx, a, working, everything)...)
}
