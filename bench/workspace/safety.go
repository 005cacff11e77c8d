package main

import (
	"fmt"
	"sync"

	"wicket.example/wicket/bench/harness"
	"wicket.example/wicket/internal/search/tokens"
)

func safety() {
	harness.Section("Workspace: nothing lost",
		"Four `wicket serve` processes start on one new data folder and add memories at once. In the second row each "+
			"is killed with SIGKILL in the middle of its writes, ten times over. A fresh process then looks for "+
			"every acknowledged memory.")
	table := harness.Table{{"Case", "Acknowledged", "Lost", "Target", "server-memory"}}
	acknowledged, lost := addTogether(1, false)
	table.Add("4 processes at once", acknowledged, lost, "none lost", "keeps about 140 of 400")
	acknowledged, lost = addTogether(10, true)
	table.Add("`kill -9` during writes", acknowledged, lost, "none lost", "")
	table.Print()
}

func addTogether(rounds int, kill bool) (acknowledged, lost int) {
	config, data := harness.File(object{}), harness.Dir()
	var mu sync.Mutex
	added := map[int64]string{}
	for round := range rounds {
		var writers sync.WaitGroup
		for writer := range 4 {
			writers.Go(func() {
				server := harness.Serve(config, data)
				for i := 0; kill || i < 100; i++ {
					if kill && i == 10+3*writer+round {
						go server.Cmd.Process.Kill() //nolint:errcheck // the next failed call shows that it worked
					}
					title := fmt.Sprintf("round %d writer %d memory %d", round, writer, i)
					add := object{"cmd": "add", "params": object{"title": title, "body": title}}
					reply, err := server.Try("memory", add)
					if err != nil && kill && i >= 10+3*writer+round {
						_ = server.Cmd.Wait()
						return
					}
					harness.Check(err)
					mu.Lock()
					added[decode[row](reply).Data.ID] = title
					acknowledged++
					mu.Unlock()
				}
				server.Close()
			})
		}
		writers.Wait()
	}
	server := harness.Serve(config, data)
	defer server.Close()
	lost = acknowledged
	for id, title := range added {
		reply, err := server.Try("memory", object{"cmd": "get", "params": object{"id": id}})
		if err == nil && decode[row](reply).Data.Title == title {
			lost--
		}
	}
	return acknowledged, lost
}

func listTokens() {
	harness.Section("Workspace: the cost of a list",
		"o200k tokens in a `minimal` list of 100 rows, envelope included, less the tokens of the titles.")
	server := harness.Serve(harness.File(object{}), harness.Dir())
	defer server.Close()
	table := harness.Table{{"List", "Tokens a row", "Target"}}
	domains := [][3]string{
		{"memory", "add", "body"},
		{"tasks", "upsert", "body"},
		{"docs", "upsert", "body"},
		{"projects", "upsert", "body"},
		{"artifacts", "upsert", "content"},
	}
	for _, domain := range domains {
		for i := range 100 {
			title := fmt.Sprintf("Review step %d of the release", i)
			server.Facade(domain[0], domain[1], object{"title": title, domain[2]: fmt.Sprint("Text ", i)})
		}
		reply := server.Call(domain[0], object{"cmd": "list", "detail": "minimal", "params": object{"limit": 100}})
		cost, rows := tokens.Count(reply), decode[[]row](reply).Data
		for _, r := range rows {
			cost -= tokens.Count(r.Title)
		}
		table.Add(domain[0], float64(cost)/float64(len(rows)), "≤ 8")
	}
	table.Print()
}
