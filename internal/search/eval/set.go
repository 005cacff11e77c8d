// Package eval measures how well search finds the tools that requests need.
package eval

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/search/tools"
	"wicket.example/wicket/internal/storage/textfile"
)

// The files of a set's folder.
const (
	ToolsFile = "tools.json"
	CasesFile = "cases.jsonl"
)

const maxFile, maxTools = 64 << 20, 200_000

// A Case is a request and the tools that would serve it.
type Case struct {
	Query string
	Gold  []string // as domain/name, or a name alone
	Line  int
}

// ReadCases reads a file with one case on each line. It keeps those that meet
// every condition, such as "core=false".
func ReadCases(path string, conditions []string) ([]Case, error) {
	text, err := textfile.Read(path, maxFile)
	if err != nil {
		return nil, err
	}
	cases, err := parseCases(text, conditions)
	if err != nil {
		return nil, fmt.Errorf("%s:%w", path, err)
	}
	if len(cases) == 0 {
		return nil, fmt.Errorf("%s has no case%s", path, strings.Join(append([]string{""}, conditions...), " with "))
	}
	return cases, nil
}

func parseCases(text []byte, conditions []string) ([]Case, error) {
	var cases []Case
	number := 0
	for line := range bytes.Lines(text) {
		number++
		line = bytes.TrimSpace(line)
		if len(line) == 0 || line[0] == '#' || bytes.HasPrefix(line, []byte("//")) {
			continue
		}
		c := Case{Line: number}
		var fields map[string]jsontext.Value
		if err := json.Unmarshal(line, &fields); err != nil {
			return nil, fmt.Errorf("%d: not one JSON object: %w", c.Line, err)
		}
		if fields["gold"].Kind() == '"' {
			fields["gold"] = slices.Concat([]byte("["), fields["gold"], []byte("]"))
		}
		err := errors.Join(json.Unmarshal(fields["query"], &c.Query), json.Unmarshal(fields["gold"], &c.Gold))
		if err != nil || strings.TrimSpace(c.Query) == "" || len(c.Gold) == 0 {
			return nil, fmt.Errorf(`%d: a case is {"query": "…", "gold": ["domain/name"]}`, c.Line)
		}
		fails := func(condition string) bool {
			name, want, _ := strings.Cut(condition, "=")
			got := string(fields[name])
			_ = json.Unmarshal(fields[name], &got) // a string loses its quotes
			return got != want
		}
		if !slices.ContainsFunc(conditions, fails) {
			cases = append(cases, c)
		}
	}
	return cases, nil
}

// A listing is a list of tools in any of the shapes that people keep one in.
type listing struct {
	Name        string           `json:"name"`
	Description string           `json:"description"`
	Tools       []jsontext.Value `json:"tools"`
	Servers     []listing        `json:"servers"`
	Result      *listing         `json:"result"`
}

// ReadTools reads MCP tool definitions from {"servers": [{"name", "tools"}]},
// from a reply to tools/list, or from a plain list. Tools that are in no server
// get a domain with the file's name.
func ReadTools(path string) ([]tools.Tool, error) {
	text, err := textfile.Read(path, maxFile)
	if err != nil {
		return nil, err
	}
	all, err := parseTools(text, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return all, nil
}

func parseTools(text []byte, name string) ([]tools.Tool, error) {
	lenient := json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	var file listing
	var err error
	if jsontext.Value(text).Kind() == '[' {
		err = json.Unmarshal(text, &file.Tools, lenient)
	} else {
		err = json.Unmarshal(text, &file, lenient)
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		line := 1 + bytes.Count(text[:min(syntax.ByteOffset, int64(len(text)))], []byte("\n"))
		return nil, fmt.Errorf("line %d: not JSON: %w", line, syntax.Err)
	}
	if err != nil {
		return nil, fmt.Errorf("not a list of tools: %w", err)
	}
	var all []tools.Tool
	for _, server := range append(file.Servers, *cmp.Or(file.Result, &file)) {
		if len(all)+len(server.Tools) > maxTools {
			return nil, fmt.Errorf("more than %d tools", maxTools)
		}
		domain := &wicket.Domain{Name: cmp.Or(server.Name, name), Description: server.Description}
		for i, definition := range server.Tools {
			var tool struct {
				Name        string         `json:"name"`
				Description string         `json:"description"`
				Schema      jsontext.Value `json:"inputSchema"`
			}
			if json.Unmarshal(definition, &tool, lenient) != nil || tool.Name == "" {
				return nil, fmt.Errorf("tool %d of %s needs a name, and a description that is text", i+1, domain.Name)
			}
			op := &wicket.Operation{Name: tool.Name, Description: tool.Description, Definition: definition}
			op.Schema = func() jsontext.Value { return tool.Schema }
			all = append(all, tools.Tool{Domain: domain, Operation: op})
		}
	}
	if all == nil {
		return nil, errors.New(`no tools; expected {"tools": […]} or {"servers": [{"name": "…", "tools": […]}]}`)
	}
	return all, nil
}
