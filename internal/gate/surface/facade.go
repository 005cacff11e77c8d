package surface

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/envelope"
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/gate/policy"
	"wicket.example/wicket/internal/gate/signature"
	"wicket.example/wicket/internal/mcp/rawjson"
)

const (
	writeSuffix = "_write"
	helpCommand = "help"
	// maxDescription is under the 2 KB at which some clients cut a description.
	maxDescription = 1900
)

// A facade is one tool for many operations.
type facade struct {
	view        *view
	description string
	entries     []*catalog.Entry // all that cmd can name, so that dispatch can tell a denial from a mistake
	commands    []*catalog.Entry // those that are shown
	foreign     bool             // whether it stands for other servers' tools

	// The first half of a split facade refuses what is set apart, and names the other half.
	apart     func(*catalog.Entry) bool
	otherHalf string
}

// dividing returns the test for the commands that go in a second tool, so that a client's approval
// of one tool still means something. It returns nil if the facade stays whole.
func (f *facade) dividing(byEffect bool) func(*catalog.Entry) bool {
	v := f.view
	unprompted := func(e *catalog.Entry) bool { return !v.prompted(e) }
	mixed := f.prompted(v) && slices.ContainsFunc(f.commands, unprompted)
	switch {
	case v.prompting == promptsForSome && (mixed || f.foreign): // a server may gain tools of either kind
		return v.prompted
	case byEffect || f.foreign:
		return func(e *catalog.Entry) bool { return e.Effect != wicket.Read }
	}
	return nil
}

func (f *facade) split(apart func(*catalog.Entry) bool) (first, second *facade) {
	first, second = new(*f), new(*f)
	first.commands, second.commands = nil, nil
	first.apart = apart
	for _, e := range f.commands {
		if apart(e) {
			second.commands = append(second.commands, e)
		} else {
			first.commands = append(first.commands, e)
		}
	}
	return first, second
}

func (f *facade) define(name string) jsontext.Value {
	effect := wicket.Read
	for _, e := range f.commands {
		effect = max(effect, e.Effect)
	}
	schema := wrapperSchema("cmd", "params", f.foreign && f.view.dispatcher.Selects())
	return definition(name, f.describe(), schema, effect)
}

func (f *facade) prompted(v *view) bool { return slices.ContainsFunc(f.commands, v.prompted) }

// describe lists the commands with as much of their parameters as fits.
func (f *facade) describe() string {
	leftOut := func(e *catalog.Entry) bool { return e.Unlisted || f.view.layout.pins(e) }
	listed := slices.DeleteFunc(slices.Clone(f.commands), leftOut)
	head := cmp.Or(strings.TrimRight(signature.Summary(f.description), ". "), "Commands") + ": "
	names := f.names(listed)
	parts := slices.Clone(names)
	for i, e := range listed {
		if e.Shown != nil || e.Foreign {
			parts[i] = signature.Short(names[i], e.Operation)
		}
	}
	size := func() int { return len(head) + len(strings.Join(parts, ",")) }
	if size() > maxDescription {
		parts = names
	}
	if size() > maxDescription {
		kept := 0
		for room := maxDescription - len(head); room > len(parts[kept]); kept++ {
			room -= len(parts[kept]) + 1
		}
		parts = append(parts[:kept], "+"+strconv.Itoa(len(parts)-kept)+" more")
	}
	return head + strings.Join(append(parts, helpCommand), ",")
}

// names returns the entries' commands, with the domain only where a name needs it.
func (f *facade) names(entries []*catalog.Entry) []string {
	uses := map[string]int{}
	for _, e := range f.view.access.Visible(f.entries) {
		uses[e.Name]++
	}
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = e.Name
		if uses[e.Name] > 1 || strings.EqualFold(e.Name, helpCommand) {
			names[i] = e.ID
		}
	}
	return names
}

func (f *facade) call(ctx context.Context, session dispatch.Session, arguments jsontext.Value) (jsontext.Value, error) {
	w := wrapper{target: "cmd", inner: "params"}
	name, request, err := w.unwrap(session.Client, arguments)
	name = strings.TrimSpace(name)
	switch {
	case err != nil:
		request.Target = dispatch.Missed(name, err)
	case strings.EqualFold(name, helpCommand):
		reply, err := envelope.ToolResult(helpCommand, f.help(request.Arguments))
		f.view.lookedUp(session, arguments, reply)
		return reply, err
	default:
		request.Target = f.view.access.ResolveAmong(name, f.entries)
	}
	request.Route, request.Screen = routeFacade, f.screen
	return f.view.run(ctx, session, request)
}

func (f *facade) screen(session dispatch.Session, e *catalog.Entry) (policy.Decision, error) {
	if f.view.standsAlone(e) {
		return policy.Deny, f.view.refusal(e, f.view.runnerFor(e))
	}
	if f.apart != nil && f.apart(e) {
		return policy.Deny, f.view.refusal(e, f.otherHalf)
	}
	return f.view.decideWrapped(session, e), nil
}

// help gives one command whole if a parameter names one, else a line for each.
func (f *facade) help(params jsontext.Value) *wicket.Result {
	visible := f.view.access.Visible(f.entries) // those of the other half too
	all := f.names(visible)
	for _, value := range rawjson.Members(params) {
		wanted := rawjson.Text(value)
		if i := slices.IndexFunc(all, func(name string) bool { return strings.EqualFold(name, wanted) }); i >= 0 {
			e := visible[i]
			return &wicket.Result{Data: Describe(e), Note: e.Domain.Instructions}
		}
	}
	names, lines := f.names(f.commands), make([]string, len(f.commands))
	notes := []string{`params {"cmd":NAME} gives one command in full.`}
	for i, e := range f.commands {
		lines[i] = signature.Line(names[i], e.Operation)
		if text := e.Domain.Instructions; text != "" && !slices.Contains(notes, text) {
			notes = append(notes, text)
		}
	}
	return &wicket.Result{Data: lines, Count: new(len(lines)), Note: strings.Join(notes, " ")}
}
