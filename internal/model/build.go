package model

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/model/graph"
	"wicket.example/wicket/internal/model/pack"
	"wicket.example/wicket/internal/model/render"
)

type buildParams struct {
	Out     string            `json:"out,omitzero" jsonschema:"the folder to write; build in the model's folder by default"`
	Options map[string]string `json:"options,omitzero"`
	Force   bool              `json:"force,omitzero" jsonschema:"build although the pack's rules are broken"`
}

// Written is the reply of build and init.
type Written struct {
	Folder string   `json:"folder"`
	Count  int      `json:"count"`
	Files  []string `json:"files"`           // the first of them
	Errors int      `json:"errors,omitzero"` // in the model
}

func written(folder string, files pack.Files) *Written {
	names := slices.Sorted(maps.Keys(files))
	return &Written{Folder: folder, Count: len(names), Files: names[:min(len(names), 20)]}
}

func (e *engine) describeBuild() string {
	text := "Generate the model's docs, diagrams and other outputs."
	for _, o := range e.pack.Options {
		if e.Terminal || !o.Path {
			text += fmt.Sprintf(" Option %s: %s.", o.Name, strings.TrimSuffix(o.Usage(), "."))
		}
	}
	return text
}

func (e *engine) build(ctx context.Context, call *wicket.Call, in buildParams) (*wicket.Result, error) {
	options, err := e.options(ctx, call, in.Options)
	if err != nil {
		return nil, err
	}
	m, err := e.existing(ctx)
	if err != nil {
		return nil, err
	}
	errs := withSeverity(m.Faults(), graph.Error)
	var files pack.Files
	var note string
	switch forcible := !slices.ContainsFunc(errs, func(f graph.Fault) bool { return !f.OfPack }); {
	case e.pack.Build == nil:
		files = render.Docs(m)
	case errs != nil && (!in.Force || !forcible):
		refused := wicket.Errorf(wicket.Refused, "the model has %s, the first being %s",
			clip.Count(len(errs), "error"), errs[0]).
			WithHint("validate lists them")
		if forcible {
			refused.Hint += ", and force builds all the same"
		}
		return nil, refused
	default:
		if files, note, err = e.pack.Build(ctx, m, options); err != nil {
			return nil, err
		}
	}
	folder, err := e.write(ctx, in.Out, files, true)
	out := written(folder, files)
	out.Errors = len(errs)
	return &wicket.Result{Data: out, Note: note}, err
}

// options checks what the caller gave, and adds the defaults.
func (e *engine) options(ctx context.Context, call *wicket.Call, given map[string]string) (map[string]string, error) {
	options := map[string]string{}
	for _, o := range e.pack.Options {
		value := cmp.Or(given[o.Name], o.Default)
		if value != "" && o.Enum != nil && !slices.Contains(o.Enum, value) {
			return nil, wicket.Errorf(wicket.Invalid, "the option %s is one of %s, not %.80q",
				o.Name, strings.Join(o.Enum, ", "), value)
		}
		if value != "" && o.Path {
			if !e.Terminal {
				return nil, wicket.Errorf(wicket.Refused, "the option %s is for the terminal only", o.Name).
					WithHint("leave it out, or ask the user to run `wicket model build --%s`", o.Name)
			}
			file, err := e.Open(ctx, call, value)
			if err != nil {
				return nil, err
			}
			value = file.Name()
			file.Close()
		}
		options[o.Name] = value
	}
	for name := range given {
		if _, known := options[name]; !known {
			return nil, wicket.Errorf(wicket.Invalid, "this pack has no option %.80q", name).
				WithHint("%s", graph.Suggest(name, slices.Sorted(maps.Keys(options))))
		}
	}
	return options, nil
}
