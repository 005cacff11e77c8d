package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/signature"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/model"
	"wicket.example/wicket/internal/model/pack"
	"wicket.example/wicket/internal/step/approval"
)

// packCommands makes a command of each of a pack's operations.
func (m *modelEnv) packCommands(p pack.Pack) (commands []*cobra.Command) {
	if p.Commands == nil {
		return nil
	}
	for _, op := range p.Commands(nil) {
		commands = append(commands, m.packCommand(p, op))
	}
	return commands
}

// packCommand takes an operation's required parameters as arguments, and the others as flags.
func (m *modelEnv) packCommand(p pack.Pack, op *wicket.Operation) *cobra.Command {
	summary := strings.TrimSuffix(signature.Summary(op.Description), ".")
	command := &cobra.Command{Use: op.Name, Short: fmt.Sprintf("%s (%s)", summary, p.Name), Long: op.Description}
	flags := command.Flags()
	optional := map[string]any{}
	var required []string
	rest := false // whether the last argument is a list
	for _, param := range signature.Params(op) {
		kind := rawjson.Text(rawjson.Get(op.Schema(), "properties", param.Name, "type"))
		flag := flagName(param.Name)
		switch {
		case param.Required:
			required = append(required, param.Name)
			rest = kind == "array"
			command.Use += " " + strings.ToUpper(flag)
		case kind == "boolean":
			optional[param.Name] = flags.Bool(flag, false, param.Description)
		case kind == "array":
			optional[param.Name] = flags.StringArray(flag, nil, param.Description)
		default:
			optional[param.Name] = flags.String(flag, "", param.Description)
		}
	}
	command.Args = cobra.ExactArgs(len(required))
	if rest {
		command.Use = command.Use + "..."
		command.Args = cobra.MinimumNArgs(len(required))
	}
	var yes bool
	proposes := slices.Contains(p.Proposing, op.Name)
	if proposes {
		flags.BoolVarP(&yes, "yes", "y", false, "commit the change set without asking")
	}
	command.PreRun = func(*cobra.Command, []string) { m.deferred = !yes && !isTerminal(m.stdin) }
	command.RunE = m.withModel(p.Name, func(ctx context.Context, args []string) error {
		if configured := m.app.Config().Model.Pack; configured != p.Name {
			return usagef("%s belongs to the pack %s, and the model's is %s", op.Name, p.Name, configured)
		}
		in := params{}
		for i, name := range required {
			in[name] = args[i]
			if rest && i == len(required)-1 {
				in[name] = args[i:]
			}
		}
		for name, value := range optional {
			if flags.Changed(flagName(name)) {
				in[name] = value
			}
		}
		if proposes {
			return m.propose(ctx, op.Name, in, yes)
		}
		return m.printReply(ctx, op.Name, in)
	})
	return command
}

func flagName(param string) string {
	var name strings.Builder
	for _, r := range param {
		if unicode.IsUpper(r) {
			name.WriteByte('-')
		}
		name.WriteRune(unicode.ToLower(r))
	}
	return name.String()
}

// propose runs a command that stages a change set, and commits that if the user agrees.
func (m *modelEnv) propose(ctx context.Context, name string, in params, yes bool) error {
	detail := wicket.Full
	if yes {
		detail = wicket.Minimal
	}
	reply, err := runModel[jsontext.Value](ctx, m, name, detail, in)
	var outcome pack.Outcome
	if err == nil {
		err = json.Unmarshal(reply.Data, &outcome)
	}
	if err != nil {
		return err
	}
	if !yes && !m.json && outcome.Diff != "" {
		m.printf("%s", approval.Printable(outcome.Diff))
	}
	without := func(names ...string) {
		for _, name := range names {
			reply.Data = rawjson.With(reply.Data, rawjson.Member{Name: name})
		}
	}
	without("next")
	if !m.json {
		without("id", "status", "delta", "diff", "baseline")
		m.printData(reply)
	}
	if outcome.Status == pack.Staged && !yes && isTerminal(m.stdin) {
		answer, err := m.ask(ctx, "Commit? [y/N]")
		if err != nil {
			return err
		}
		yes = answer == "y" || answer == "yes"
	}
	switch {
	case outcome.Status != pack.Staged:
	case yes:
		commit := params{"commit": outcome.ID}
		if _, err := runModel[pack.Outcome](ctx, m, "change_set", wicket.Standard, commit); err != nil {
			return err
		}
		status := rawjson.Member{Name: "status", Value: rawjson.Quote(string(pack.Committed))}
		reply.Data = rawjson.With(reply.Data, status)
		m.warnf("Committed to %s.", shortPath(m.app.Config().Model.Dir))
	case m.deferred && m.app.Config().Model.Review != model.ReviewAgent:
		m.warnf("Nothing is written until you run `wicket approve %s`.", outcome.ID)
	default:
		m.warnf("Nothing was written. Add --yes to commit it.")
	}
	if m.json {
		m.printData(reply)
	}
	return nil
}
