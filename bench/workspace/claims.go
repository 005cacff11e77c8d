package main

import (
	"fmt"
	"os"
	"slices"
	"sync"

	"wicket.example/wicket/bench/harness"
)

const claimants, claimedTasks = 8, 1000

func claims() {
	harness.Section("Workspace: claims",
		"Eight `wicket serve` processes on one store call `tasks/claim` until none of 1,000 tasks is free.")
	table := harness.Table{{"Store", "Claims", "Tasks taken", "Target", "Claims a second"}}
	claimAll(&table, "SQLite", sqlite)
	if os.Getenv("WICKET_TEST_POSTGRES") != "" {
		claimAll(&table, "PostgreSQL", postgres)
	}
	table.Print()
}

func claimAll(table *harness.Table, name string, store newStore) {
	settings, drop := store()
	defer drop()
	config, data := harness.File(settings), harness.Dir()
	servers := make([]*harness.Client, claimants)
	for i := range servers {
		servers[i] = harness.Serve(config, data)
		defer servers[i].Close()
	}
	for i := range claimedTasks {
		servers[0].Facade("tasks", "upsert", object{"title": fmt.Sprint("Task ", i), "priority": 2 + i%9})
	}
	taken := make([][]int64, claimants)
	took := harness.Time(1, func(int) {
		var agents sync.WaitGroup
		for i, server := range servers {
			agents.Go(func() { taken[i] = claimUntilNone(server, fmt.Sprint("agent ", i)) })
		}
		agents.Wait()
	})
	all := slices.Concat(taken...)
	distinct := slices.Compact(slices.Sorted(slices.Values(all)))
	table.Add(name, len(all), len(distinct), "each taken once", float64(len(all))/took.Seconds())
}

func claimUntilNone(server *harness.Client, assignee string) (ids []int64) {
	for {
		id := decode[row](server.Facade("tasks", "claim", object{"assignee": assignee})).Data.ID
		if id == 0 {
			return ids
		}
		ids = append(ids, id)
	}
}
