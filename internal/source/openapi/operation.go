package openapi

import (
	"bytes"
	"cmp"
	"context"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/source/openapi/request"
)

// An operation is one line of a catalog, ready to run. Its JSON stays where the catalog has it.
type operation struct {
	wicket.Operation
	api          *api
	state        *state
	line         line
	method, path string
}

// addOperations gives a state the domain of its catalog.
func (a *api) addOperations(s *state) {
	lines := s.catalog.operations()
	s.domain = &wicket.Domain{Name: a.Name, Description: cmp.Or(a.Description, s.catalog.Title)}
	s.operations = make([]operation, len(lines))
	for i, l := range lines {
		op := &s.operations[i]
		*op = operation{api: a, state: s, line: l, method: rawjson.Text(l[methodColumn])}
		op.path, _, _ = strings.Cut(rawjson.Text(l[pathColumn]), "?")
		op.Name = rawjson.Text(l[nameColumn])
		op.Description = rawjson.Text(l[descriptionColumn])
		op.Keywords = rawjson.Text(l[keywordsColumn])
		op.Definition = l[definitionColumn]
		op.Schema = op.inputSchema
		op.Bind = op.bind
		if output := l[outputColumn]; len(output) > 0 {
			op.OutputSchema = func() jsontext.Value { return output }
		}
		if (&request.Plan{Method: op.method}).Reads() {
			op.Effect = wicket.Read
		}
		s.domain.Operations = append(s.domain.Operations, &op.Operation)
	}
}

func (op *operation) inputSchema() jsontext.Value {
	return rawjson.Get(op.line[definitionColumn], "inputSchema")
}

func (op *operation) bind(arguments jsontext.Value) (wicket.Func, error) {
	plan := new(request.Plan)
	if err := json.Unmarshal(op.line[planColumn], plan, rawjson.Lenient()); err != nil {
		return nil, err
	}
	if len(arguments) == 0 {
		arguments = jsontext.Value("{}")
	}
	r, err := plan.Build(arguments)
	if err != nil {
		return nil, err
	}
	// Scopes and approvals hold for an operation, so its arguments must not make it another.
	for i := range op.state.operations {
		if other := &op.state.operations[i]; other.method == op.method && r.Strays(op.path, other.path) {
			return nil, wicket.Errorf(wicket.Invalid, "the path %.300s would be another operation's", r.Path).
				WithHint("correct the arguments, or search for that one with find_tool")
		}
	}
	return func(ctx context.Context, _ *wicket.Call) (*wicket.Result, error) { return op.call(ctx, plan, r) }, nil
}

// Part returns what the description of an API's operation leaves out at a path, as that description says.
// It reads the file again, which is rarely needed and would be large to keep.
func (s *Source) Part(ctx context.Context, domain string, shown *wicket.Operation, path string) (string, error) {
	apis := s.named(domain)
	if len(apis) == 0 {
		return "", wicket.Errorf(wicket.NotFound, "%s/%s is shown whole", domain, shown.Name).
			WithHint("give its name alone")
	}
	a := apis[0]
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	described, _, err := a.read(ctx)
	if err != nil {
		return "", wicket.Errorf(wicket.Unavailable, "%s: %v", domain, a.maskError(err))
	}
	for _, op := range described.Operations {
		if op.Name == shown.Name && sameRequest(a.lineOf(op)[definitionColumn], shown.Definition) {
			text, err := op.Part(domain, path)
			return a.secrets().Text(text), a.maskError(err)
		}
	}
	_ = a.refresh(ctx) // if this fails, the operations that are known stay
	return "", wicket.Errorf(wicket.Conflict, "the spec of %s has changed", domain).WithHint("look the tool up again")
}

// sameRequest compares two definitions but for their hints, which the config may have corrected.
func sameRequest(a, b jsontext.Value) bool {
	noHints := rawjson.Member{Name: "annotations"}
	return bytes.Equal(rawjson.With(a, noHints), rawjson.With(b, noHints))
}
