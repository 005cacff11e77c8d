package surface

import (
	"context"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/gate/signature"
	"wicket.example/wicket/internal/mcp/rawjson"
)

// A finder is find_tool. It is built like an operation, so that its arguments are read like one's.
type finder struct {
	view *view
	op   *wicket.Operation
}

func (s *Surface) findOperation() *wicket.Operation {
	return wicket.Op(findTool, wicket.Read, "", func(ctx context.Context, _ *wicket.Call, q Query) (*wicket.Result, error) {
		found, err := s.Find(ctx, q)
		if err != nil {
			return nil, err
		}
		found.runnerFor = s.view(ctx).runnerFor
		return &wicket.Result{Raw: dispatch.TextResult(found.String())}, nil
	})
}

func (t finder) define(name string) jsontext.Value {
	searched := t.view.sectionsIn(Search)
	description := "Find tools by what they do. domain alone lists its tools; name gives one tool's full schema."
	if len(searched) > 0 {
		description += " Domains: " + signature.Enumerate(sectionNames(searched))
	}
	return definition(name, description, t.op.Schema(), wicket.Read)
}

func (finder) prompted(*view) bool { return false }

func (t finder) call(ctx context.Context, _ *Surface, arguments jsontext.Value) (jsontext.Value, error) {
	if arguments.Kind() == 'n' {
		arguments = nil
	}
	find, err := t.op.Bind(withoutClientKeys(arguments, nil))
	if err != nil {
		err = wicket.Errorf(wicket.Invalid, "%v", err).WithHint("%s", signature.Of(findTool, t.op))
		return dispatch.Failure(findTool, err), err
	}
	result, err := find(ctx, &wicket.Call{})
	if err != nil {
		return dispatch.Failure(findTool, err), err
	}
	return result.Raw, nil
}

// A Description is all that is known of an operation.
type Description struct {
	Name         string         `json:"name"`
	Effect       wicket.Effect  `json:"effect"`
	Description  string         `json:"description,omitempty"`
	InputSchema  jsontext.Value `json:"inputSchema,omitzero"`
	OutputSchema jsontext.Value `json:"outputSchema,omitzero"`
}

// Describe returns an entry's description.
func Describe(e *catalog.Entry) Description {
	return Description{e.ID, e.Effect, e.Description, e.Schema(), rawjson.Get(e.Definition, "outputSchema")}
}

// String returns the reply of find_tool. Only a hit's line starts with domain/name.
func (f *Found) String() string {
	var lines []string
	other := func(text string) { lines = append(lines, strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n  ")) }
	for _, e := range f.Hits {
		line := signature.Line(e.ID, e.Operation)
		if f.runnerFor != nil && f.runnerFor(e) != usualRunner(e) {
			line += " (use " + f.runnerFor(e) + ")"
		}
		lines = append(lines, line)
		if f.Whole {
			d := Describe(e)
			other("Description: " + d.Description)
			other("Input schema: " + string(d.InputSchema))
			if d.OutputSchema != nil {
				other("Output schema: " + string(d.OutputSchema))
			}
		}
	}
	for _, d := range f.Domains {
		other(strings.TrimSuffix(fmt.Sprintf("%s: %d tools · %s", d.Name, d.Tools, d.Description), " · "))
	}
	for _, note := range f.Notes {
		other(note)
	}
	if f.Next != "" {
		other("More: cursor " + f.Next)
	}
	return strings.Join(lines, "\n")
}
