package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/envelope"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/model"
	"wicket.example/wicket/internal/model/change"
	"wicket.example/wicket/internal/model/yamltree"
	"wicket.example/wicket/internal/step/approval"
)

func modelCommand(e *env) *cobra.Command {
	m := &modelEnv{env: e}
	command := &cobra.Command{
		Use:   "model",
		Short: "Start, check, compare and build a typed YAML model",
		Long:  "Work on the config's model or, with --dir and --pack, on any other.",
	}
	flags := command.PersistentFlags()
	flags.StringVar(&m.dir, "dir", "", "the model's `DIR` (default the config's, else the working directory)")
	flags.StringVar(&m.pack, "pack", "", "a built-in `PACK`, or a pack's folder (default the config's)")
	command.AddCommand(m.initCommand(), m.validateCommand(), m.diffCommand(), m.impactCommand(),
		m.findCommand(), m.metricsCommand(), m.buildCommand())
	for _, p := range app.Packs() {
		command.AddCommand(m.packCommands(p)...)
	}
	return command
}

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
		m.warnf("The model has %s: `wicket model validate` lists them.", clip.Count(reply.Data.Errors, "error"))
	}
	if reply.Note != "" {
		m.warnf("%s", reply.Note)
	}
	m.printf("Wrote %s to %s.", clip.Count(reply.Data.Count, "file"), shortPath(reply.Data.Folder))
	return nil
}

func (m *modelEnv) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "init",
		Short:   "Start a small model",
		Example: "  wicket model init --dir catalog --pack backstage",
		Args:    cobra.NoArgs,
		RunE: m.withModel("", func(ctx context.Context, _ []string) error {
			if err := m.printWritten(ctx, "init", params{}); err != nil || m.json {
				return err
			}
			return m.printHowToServe()
		}),
	}
}

// printHowToServe says what is left to do before an agent has the model.
func (m *modelEnv) printHowToServe() error {
	const serve = "`wicket serve` gives an agent the model, and `wicket install CLIENT` points a client at that."
	if m.configured {
		m.warnf("%s", serve)
		return nil
	}
	cfg := m.app.Config()
	needed := model.Config{Dir: cfg.Model.Dir, Pack: cfg.Model.Pack}
	section, err := json.Marshal(needed, jsontext.SpaceAfterColon(true), jsontext.SpaceAfterComma(true))
	if err == nil {
		m.warnf("To serve it, put this in %s:\n  {\"model\": %s}\nThen %s", cfg.Path, section, serve)
	}
	return err
}

func (m *modelEnv) validateCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "validate",
		Short: "Print each fault as file:line:column, and exit 1 on errors",
		Args:  cobra.NoArgs,
		RunE: m.withModel("", func(ctx context.Context, _ []string) error {
			var all model.Validation
			err := eachPage(ctx, m, "validate", params{}, func(r envelope.Reply[model.Validation]) {
				r.Data.Faults = append(all.Faults, r.Data.Faults...)
				all = r.Data
			})
			if err != nil {
				return err
			}
			if m.json {
				err = m.printJSON(all)
			} else {
				for _, fault := range all.Faults {
					fault.File = shortPath(filepath.Join(m.app.Config().Model.Dir, fault.File))
					m.printf("%s", approval.Printable(fault.String()))
				}
				m.warnf("%s, %s, %s.",
					clip.Count(all.Elements, "element"), clip.Count(all.Errors, "error"),
					clip.Count(all.Warnings, "warning"))
			}
			switch cfg := m.app.Config().Model; {
			case err == nil && !all.Valid:
				return errReported
			case err == nil && all.Elements == 0:
				return fmt.Errorf("%s has no element of the pack %s", shortPath(cfg.Dir), cfg.Pack)
			}
			return err
		}),
	}
}

func (m *modelEnv) diffCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "diff [REVISION|DIR]",
		Short: "Show what differs in meaning from a git revision (HEAD) or another folder",
		Args:  cobra.MaximumNArgs(1),
		RunE: m.withModel("", func(ctx context.Context, args []string) error {
			in := params{"against": strings.Join(args, "")}
			return printRows(ctx, m, "diff", in, "No difference.", change.Delta.String)
		}),
	}
}

func (m *modelEnv) impactCommand() *cobra.Command {
	var depth int
	command := &cobra.Command{
		Use:   "impact ADDRESS",
		Short: "List what depends on something, with the references that lead to it",
		Args:  cobra.ExactArgs(1),
		RunE: m.withModel("", func(ctx context.Context, args []string) error {
			in := params{"at": args[0], "depth": depth}
			return printRows(ctx, m, "impact", in, "Nothing depends on it.", func(d model.Dependent) string {
				return strings.TrimSuffix(strings.TrimSuffix(d.At+"/"+d.Via, "/")+" → "+d.On, " → ")
			})
		}),
	}
	command.Flags().IntVar(&depth, "depth", 0, "go at most `N` references away")
	return command
}

func (m *modelEnv) findCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "find WORD...",
		Short: "Find elements by words in their names and values",
		Args:  cobra.MinimumNArgs(1),
		RunE: m.withModel("", func(ctx context.Context, args []string) error {
			in := params{"query": strings.Join(args, " ")}
			return printRows(ctx, m, "find", in, "Nothing has those words.", func(h model.Hit) string {
				return strings.TrimSuffix(h.At+"  "+h.Field+": "+h.Text, "  : ")
			})
		}),
	}
}

func (m *modelEnv) metricsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "metrics [KIND]",
		Short: "Count elements and references, and name hubs and cycles",
		Args:  cobra.MaximumNArgs(1),
		RunE: m.withModel("", func(ctx context.Context, args []string) error {
			return m.printReply(ctx, "metrics", params{"kind": strings.Join(args, "")})
		}),
	}
}

func (m *modelEnv) buildCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "build",
		Short: "Generate docs, diagrams and the pack's other outputs",
		Args:  cobra.NoArgs,
	}
	flags := command.Flags()
	options := map[string]*string{}
	out := flags.String("out", "", "write to `DIR` (default build in the model's folder)")
	force := flags.Bool("force", false, "build although the pack's rules are broken")
	for _, p := range app.Packs() {
		for _, o := range p.Options {
			if options[o.Name] == nil {
				options[o.Name] = flags.String(o.Name, "", p.Name+": "+o.Usage())
			}
		}
	}
	command.RunE = m.withModel("", func(ctx context.Context, _ []string) error {
		given := map[string]string{}
		for name, value := range options {
			if *value != "" {
				given[name] = *value
			}
		}
		return m.printWritten(ctx, "build", params{"out": *out, "force": *force, "options": given})
	})
	return command
}
