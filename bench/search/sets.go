package main

import (
	"bytes"
	_ "embed"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/bench/harness"
	"wicket.example/wicket/internal/search/eval"
)

//go:embed heldout.jsonl
var heldOutCases []byte

// setFolder returns the folder of a set, or "" if its data is missing.
func setFolder(name string) string {
	if name != "held-out" {
		return harness.Data("search", name)
	}
	toucan := harness.Data("search", "toucan-scale", eval.ToolsFile)
	if toucan == "" {
		return ""
	}
	type server struct {
		Name        string         `json:"name"`
		Description string         `json:"description"`
		Tools       jsontext.Value `json:"tools"`
	}
	var catalog struct {
		Servers []server `json:"servers"`
	}
	harness.Check(json.Unmarshal(harness.Must(os.ReadFile(toucan)), &catalog))
	catalog.Servers = slices.DeleteFunc(catalog.Servers, func(s server) bool {
		return !bytes.Contains(heldOutCases, []byte(`["`+s.Name+"/"))
	})
	dir := harness.Dir()
	harness.Check(os.Rename(harness.File(catalog), filepath.Join(dir, eval.ToolsFile)))
	harness.Check(os.WriteFile(filepath.Join(dir, eval.CasesFile), heldOutCases, 0o600))
	return dir
}
