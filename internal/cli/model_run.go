package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/envelope"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/model"
	"wicket.example/wicket/internal/model/yamltree"
	"wicket.example/wicket/internal/step/approval"
)

// A modelEnv is what the commands under `wicket model` have.
type modelEnv struct {
	*env
	dir, pack  string
	deferred   bool     // nobody is there to review a change set
	configured bool     // the model is the config's own
	app        *app.App // while a command runs
}

// params are the arguments of an operation.
type params map[string]any

// withModel is the RunE of a command on the model that the flags or the config
// name. ownPack, if set, is the pack to use when they name none.
func (m *modelEnv) withModel(ownPack string, run func(ctx context.Context, args []string) error) runE {
	return func(command *cobra.Command, args []string) error {
		cfg, err := config.Load(m.config, m.data)
		if err != nil {
			return err
		}
		section := *cmp.Or(cfg.Model, &model.Config{})
		// The user reviews at the terminal, unless that is left to `wicket approve`,
		// which knows only the config's model.
		m.configured = cfg.Model != nil && m.dir+m.pack == ""
		m.deferred = m.deferred && m.configured
		section.Terminal = true
		if !m.deferred {
			section.Review = model.ReviewAgent
		}
		if m.dir != "" {
			section.Pack = cmp.Or(ownPack, section.Pack)
		}
		section.Pack = cmp.Or(app.PackFolder(m.pack, "."), m.pack, section.Pack, ownPack)
		if section.Dir, err = filepath.Abs(cmp.Or(m.dir, section.Dir, ".")); err != nil {
			return err
		}
		cfg.Model, cfg.Servers, cfg.APIs = &section, nil, nil
		return m.using(command.Context(), cfg, app.Options{}, func(ctx context.Context, a *app.App) error {
			m.app = a
			return run(ctx, args)
		})
	}
}

// runModel runs one of the model's operations, and with --json prints its failure.
func runModel[T any](
	ctx context.Context, m *modelEnv, name string, detail wicket.Detail, in params,
) (reply envelope.Reply[T], err error) {
	arguments, err := json.Marshal(in)
	if err != nil {
		return reply, err
	}
	target := m.app.Dispatcher.Resolve(ctx, m.session, "model/"+name)
	request := dispatch.Request{Target: target, Arguments: arguments, Route: routeTerminal, Detail: detail}
	result, err := m.app.Dispatcher.Run(ctx, m.watchedSession(), request)
	failure, known := errors.AsType[*wicket.Error](err)
	switch {
	case err == nil:
		return envelope.As[T](target.Name, result)
	case m.json:
		m.printf("%s", envelope.Failure(target.Name, target.Explain(err)))
		return reply, errReported
	case known && failure.Data != nil:
		m.warnf("%s", asYAML(rawjson.Get(envelope.Failure(target.Name, err), "error", "data")))
	case known && failure.Code == wicket.Invalid:
		return reply, usageError{err}
	}
	return reply, err
}

// eachPage runs an operation until its list ends.
func eachPage[T any](ctx context.Context, m *modelEnv, name string, in params, visit func(envelope.Reply[T])) error {
	in["limit"] = model.MaxLimit
	for {
		reply, err := runModel[T](ctx, m, name, wicket.Standard, in)
		if err != nil {
			return err
		}
		visit(reply)
		if reply.Next == "" {
			return nil
		}
		in["cursor"] = reply.Next
	}
}

// printRows prints all that an operation lists: a line for each row, or one JSON array.
func printRows[T any](
	ctx context.Context, m *modelEnv, name string, in params, none string, line func(T) string,
) error {
	var rows []T
	var note string
	collect := func(r envelope.Reply[[]T]) {
		rows = append(rows, r.Data...)
		note = r.Note
	}
	if err := eachPage(ctx, m, name, in, collect); err != nil {
		return err
	}
	if note != "" && len(rows) <= model.MaxLimit {
		m.warnf("%s", approval.Printable(note))
	}
	if m.json {
		return m.printJSON(rows)
	}
	for _, row := range rows {
		m.printf("%s", approval.Printable(line(row)))
	}
	if rows == nil {
		m.warnf("%s", none)
	}
	return nil
}

func asYAML(data jsontext.Value) string {
	tree, err := yamltree.FromJSON(data)
	if err != nil {
		return string(data)
	}
	return strings.TrimSuffix(yamltree.Format(tree, ""), "\n")
}

// printReply runs an operation, and prints its reply.
func (m *modelEnv) printReply(ctx context.Context, name string, in params) error {
	reply, err := runModel[jsontext.Value](ctx, m, name, wicket.Standard, in)
	if err == nil {
		m.printData(reply)
	}
	return err
}

func (m *modelEnv) printData(reply envelope.Reply[jsontext.Value]) {
	if reply.Note != "" {
		m.warnf("%s", approval.Printable(reply.Note))
	}
	if m.json {
		m.printf("%s", []byte(reply.Data))
	} else if len(reply.Data) > 0 {
		m.printf("%s", asYAML(reply.Data))
	}
}

// shortPath returns a path from the working directory, if it lies below that.
func shortPath(path string) string {
	here, _ := os.Getwd()
	if rel, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return path
}

func (m *modelEnv) printWritten(ctx context.Context, name string, in params) error {
	reply, err := runModel[model.Written](ctx, m, name, wicket.Standard, in)
	switch {
	case err != nil:
		return err
	case m.json:
		return m.printJSON(reply.Data)
	case reply.Data.Errors > 0:
		m.warnf("The model has %s: `wicket model validate` lists them.", counted(reply.Data.Errors, "error"))
	}
	if reply.Note != "" {
		m.warnf("%s", reply.Note)
	}
	m.printf("Wrote %s to %s.", counted(reply.Data.Count, "file"), shortPath(reply.Data.Folder))
	return nil
}
