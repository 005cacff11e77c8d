package surface

import (
	"context"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/envelope"
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/gate/signature"
	"wicket.example/wicket/internal/mcp/rawjson"
)

// A finder is find_tool.
type finder struct {
	surface *Surface
	view    *view
}

// queryReader returns an operation whose result is its [Query], so that find_tool's arguments are read like any others.
func queryReader() *wicket.Operation {
	echo := func(_ context.Context, _ *wicket.Call, q Query) (Query, error) { return q, nil }
	return wicket.Op(findTool, wicket.Read, "", echo)
}

func (t finder) define(name string) jsontext.Value {
	searched := t.view.sectionsIn(Search)
	description := "Find tools by what they do. domain alone lists its tools; name gives one tool's full schema."
	if len(searched) > 0 {
		description += " Domains: " + signature.Enumerate(sectionNames(searched))
	}
	return definition(name, description, t.surface.query.Schema(), wicket.Read)
}

func (finder) prompted(*view) bool { return false }

func (t finder) call(ctx context.Context, session dispatch.Session, arguments jsontext.Value) (jsontext.Value, error) {
	query, err := t.read(ctx, arguments)
	if err != nil {
		return envelope.ToolError(findTool, err), err
	}
	found, err := t.surface.Find(ctx, session, query)
	if err != nil {
		return envelope.ToolError(findTool, err), err
	}
	found.runnerFor = t.surface.view(session).runnerFor
	reply := envelope.TextResult(found.String())
	t.surface.lookedUp(session, arguments, reply)
	return reply, nil
}

func (t finder) read(ctx context.Context, arguments jsontext.Value) (Query, error) {
	if arguments.Kind() == 'n' {
		arguments = nil
	}
	op := t.surface.query
	echo, err := op.Bind(withoutClientKeys(arguments, nil))
	if err != nil {
		return Query{}, wicket.Errorf(wicket.Invalid, "%v", err).WithHint("%s", signature.Of(findTool, op))
	}
	result, err := echo(ctx, &wicket.Call{})
	if err != nil {
		return Query{}, err
	}
	return result.Data.(Query), nil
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
	output := rawjson.Get(e.Definition, "outputSchema")
	if e.Foreign && e.OutputSchema != nil {
		output = e.OutputSchema()
	}
	return Description{e.ID, e.Effect, e.Description, e.Schema(), output}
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
			if d.OutputSchema != nil && f.Returns[e] == "" {
				other("Output schema: " + string(d.OutputSchema))
			}
		}
		if shape := f.Returns[e]; shape != "" {
			lines = append(lines, "  returns "+shape)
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
