package main

import (
	"bytes"
	"embed"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/bench/harness"
	"wicket.example/wicket/internal/search/eval"
)

//go:embed heldout.jsonl long-*.jsonl
var ownCases embed.FS

// ownSet returns the folder of a set that is made of one of the files of cases
// here, and the servers that they name in an outside set. It is "" if that is missing.
func ownSet(casesFile, outsideSet string) string {
	tools := harness.Data("search", outsideSet, eval.ToolsFile)
	if tools == "" {
		return ""
	}
	cases := harness.Must(ownCases.ReadFile(casesFile))
	type server struct {
		Name        string         `json:"name"`
		Description string         `json:"description"`
		Tools       jsontext.Value `json:"tools"`
	}
	var catalog struct {
		Servers []server `json:"servers"`
	}
	harness.Check(json.Unmarshal(harness.Must(os.ReadFile(tools)), &catalog))
	catalog.Servers = slices.DeleteFunc(catalog.Servers, func(s server) bool {
		return !bytes.Contains(cases, []byte(`["`+s.Name+"/"))
	})
	dir := harness.Dir()
	harness.Check(os.Rename(harness.File(catalog), filepath.Join(dir, eval.ToolsFile)))
	harness.Check(os.WriteFile(filepath.Join(dir, eval.CasesFile), cases, 0o600))
	return dir
}
