package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/envelope"
	"wicket.example/wicket/internal/model"
	"wicket.example/wicket/internal/model/change"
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
					counted(all.Elements, "element"), counted(all.Errors, "error"), counted(all.Warnings, "warning"))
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
