package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"wicket.example/wicket/bench/harness"
)

func tables() {
	harness.Section("CSV", "`database/import` of four columns into the scratch database, and `database/export` of "+
		"the same rows. A bank's file has semicolons, `31/01/2026` and `1.234,50 €`. Medians of three.")
	table := harness.Table{{"Rows", "Import, clean", "Import, a bank's", "Export"}}
	for _, rows := range []int{1000, 100_000} {
		p := newProject(whole)
		clean, bank := statements(rows)
		p.write("clean.csv", clean)
		p.write("bank.csv", bank)
		c := harness.Serve(p.config, p.data)
		median := func(cmd string, request func(round int) params) time.Duration {
			var times []time.Duration
			for round := range 3 {
				times = append(times, harness.Time(1, func(int) { c.Facade("database", cmd, request(round)) }))
			}
			return harness.Median(times)
		}
		row := []any{rows}
		for _, name := range []string{"clean", "bank"} {
			row = append(row, median("import", func(round int) params {
				return params{"path": name + ".csv", "table": fmt.Sprint(name, round)}
			}))
		}
		row = append(row, median("export", func(round int) params {
			return params{"sql": "SELECT * FROM bank0", "path": fmt.Sprint("bank", round)}
		}))
		c.Facade("database", "export", params{"sql": "SELECT * FROM clean0", "path": "clean0"})
		expect(p.read("bank0") == p.read("clean0"), "a bank's file gave other rows than the clean one")
		c.Close()
		table.Add(row...)
	}
	table.Print()
}

// statements returns the same rows as a clean file and as a bank would export them.
func statements(rows int) (clean, bank string) {
	random := rand.New(rand.NewPCG(1, 0))
	var plain, local strings.Builder
	plain.WriteString("id,date,payee,amount\n")
	local.WriteString("id;date;payee;amount\n")
	for id := range rows {
		day := time.Date(2026, time.January, 1+random.IntN(365), 0, 0, 0, 0, time.UTC)
		thousands, units, cents := 1+random.IntN(99), random.IntN(1000), random.IntN(100)
		fmt.Fprintf(&plain, "%d,%s,Café Müller,%d%03d.%02d\n", id, day.Format(time.DateOnly), thousands, units, cents)
		fmt.Fprintf(&local, "%d;%s;Café Müller;%d.%03d,%02d €\n", id, day.Format("02/01/2006"), thousands, units, cents)
	}
	return plain.String(), local.String()
}
