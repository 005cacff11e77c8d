package config

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/jsonschema-go/jsonschema"

	"wicket.example/wicket/internal/config/clients"
	"wicket.example/wicket/internal/config/document"
)

var update = flag.Bool("update", false, "write docs/"+schemaFile+" anew")

func TestTheSchemaInTheDocsIsCurrent(t *testing.T) {
	const path = "../../docs/" + schemaFile
	if *update {
		ok(t, os.WriteFile(path, Schema(), 0o644))
	}
	if read(path) != string(Schema()) {
		t.Error("docs/" + schemaFile + " is stale; run: go test ./internal/config -update")
	}
}

func TestTheSchemaAgreesWithLoad(t *testing.T) {
	var schema jsonschema.Schema
	ok(t, json.Unmarshal(Schema(), &schema))
	resolved := must(schema.Resolve(nil))
	for text, valid := range map[string]bool{
		`{"mcpServers": {"a": {"command": "x", "timeout": 5, "trust": true}}, "domains": ["memory"], "expose": {"a": "facade"}}`: true,
		`{"tools": {"a/b": {"effect": "write"}}, "profiles": {"r": {"allow": ["a/*:read"]}}, "model": {"dir": "m"}}`:             true,
		`{"embeddings": {"url": "http://localhost:11434/v1", "model": "m", "minSimilarity": 0.3}}`:                               true,
		`{"profiles": {"r": {"alow": []}}}`: false, `{"domains": ["memo"]}`: false, `{"expose": {"a": "all"}}`: false,
		`{"model": {}}`: false, `{"locked": "yes"}`: false, `{"mcpServers": {"a": {"args": "x"}}}`: false,
	} {
		var value any
		ok(t, json.Unmarshal([]byte(text), &value))
		_, faults := fromFile(clients.Recognize(must(document.Parse("c.json", []byte(text)))), nil)
		if err := resolved.Validate(value); (err == nil) != valid || (faults == nil) != valid {
			t.Errorf("%s\nschema: %v\nload: %v", text, err, faults)
		}
	}
}

func TestTheExampleInTheDocsLoads(t *testing.T) {
	home(t)
	t.Setenv("GH_TOKEN", "1")
	_, example, _ := strings.Cut(read("../../docs/config.md"), "```jsonc")
	example, _, _ = strings.Cut(example, "```")
	c := load(t, "config.json", example)
	equal(t, c.ServerNames(), []string{"github", "crm"})
	equal(t, c.Limits["crm"].Deny != nil, true)
}
