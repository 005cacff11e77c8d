package main

import (
	"context"
	"log"
	"maps"
	"slices"

	"wicket.example/wicket/bench/harness"
	"wicket.example/wicket/internal/source/openapi/openapitest"
)

func oracle() {
	harness.Section("Requests that kin-openapi accepts", "Each operation is called on loopback with arguments "+
		"made from kin-openapi's reading of the file: once with the required ones, once with all, to four levels.")
	table := harness.Table{{"File", "Operations", "Required arguments", "All arguments"}}
	for _, a := range apis() {
		var accepted []any
		operations := 0
		for _, onlyRequired := range []bool{true, false} {
			verdicts := harness.Must(openapitest.Judge(context.Background(), a.path(), harness.Dir(), onlyRequired))
			operations = len(verdicts)
			maps.DeleteFunc(verdicts, func(_ string, err error) bool { return err == nil })
			for _, operation := range slices.Sorted(maps.Keys(verdicts)) {
				log.Printf("%s, %s: %.300s", a.name, operation, verdicts[operation])
			}
			accepted = append(accepted, operations-len(verdicts))
		}
		table = append(table, append([]any{a.name, operations}, accepted...))
	}
	table.Print()
}
