package cli

import (
	"context"
	"os"

	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/config/clients"
	"wicket.example/wicket/internal/gate/surface"
	"wicket.example/wicket/internal/search/report"
)

// turnTokens is about what a client sends on each turn besides its MCP tools, and so what one search costs.
const turnTokens = 10_000

// A clientCost is what one client's servers cost, listed whole and behind Wicket.
type clientCost struct {
	report.Cost
	// Searches is set for a client that can leave tools unlisted itself, and then pays neither figure in full.
	Searches bool `json:"searchesTools"`

	expose surface.Mode
}

// costsIn returns the cost in each client's file, as it is or would be after `wicket install`.
// The servers must have loaded.
func costsIn(ctx context.Context, a *app.App, targets []config.Target) []clientCost {
	gateway := a.Gateway(ctx, func(servers []string) map[string]error {
		missing, answers := a.Catalog.Missing(), map[string]error{}
		for _, name := range servers {
			answers[name] = missing[name]
		}
		return answers
	})
	var costs []clientCost
	for _, target := range targets {
		target.Command = "wicket"
		in, err := config.PlanInstall(a.Config(), target, gateway)
		if err != nil {
			continue // install and doctor say what is wrong with the file
		}
		if cost, err := costOf(ctx, a, target.Client, in); err == nil && cost.Tools > 0 {
			costs = append(costs, cost)
		}
	}
	return costs
}

func costOf(ctx context.Context, a *app.App, client clients.Client, in *config.Installation) (clientCost, error) {
	cost, err := a.CostIn(ctx, in)
	cost.Name = string(client)
	return clientCost{Cost: cost, Searches: client.SearchesTools(), expose: in.Launch.Expose}, err
}

// usersClients returns the user's file of each client that has one.
func usersClients() []config.Target {
	var targets []config.Target
	for _, client := range clients.All() {
		path := client.UserFile()
		if _, err := os.Stat(path); err == nil {
			targets = append(targets, config.Target{Client: client, Path: path})
		}
	}
	return targets
}

func (e *env) showCost(c clientCost) {
	tools := clip.Count(c.Tools, "tool")
	switch {
	case c.Searches && c.expose == surface.Direct:
		e.printf("\n%s searches Wicket's %s itself, so they cost what they would without Wicket.", c.Name, tools)
	case c.Searches:
		e.printf("\n%s can search tools itself. Where it does, Wicket's list adds %s tokens to every request.",
			c.Name, commas(c.After))
		e.printf("Where it does not, that list replaces %s tokens, for %s.", commas(c.Before), tools)
	default:
		e.printf("\nIn %s:", c.Name)
		e.showBars(c.Cost)
		if c.Before < turnTokens && c.expose == "" {
			e.printf("With so few tools, searching can cost more than this saves. "+
				"`wicket install %s --expose facade` needs no search.", c.Name)
		}
	}
}

func (e *env) showBars(c report.Cost) {
	longest := max(c.Before, c.After)
	tools := clip.Count(c.Tools, "tool")
	e.printf("Before %s %s tokens on every request, for %s", bar(c.Before, longest, 32), commas(c.Before), tools)
	e.printf("After  %s %s", bar(c.After, longest, 32), commas(c.After))
}
