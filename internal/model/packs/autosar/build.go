package autosar

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/model/graph"
	"wicket.example/wicket/internal/model/pack"
	"wicket.example/wicket/internal/model/packs/autosar/manual"
	"wicket.example/wicket/internal/model/packs/autosar/swc"
	"wicket.example/wicket/internal/model/packs/autosar/writer"
)

func (d *decoder) build(
	ctx context.Context, m *graph.Model, options map[string]string,
) (_ pack.Files, note string, _ error) {
	model, err := d.whole(m, nil)
	if err != nil {
		return nil, "", err
	}
	out := pack.Files{}
	if options["only"] != "docs" {
		files, err := writer.Model(model, options["schema"])
		if err != nil {
			return nil, "", wicket.Errorf(wicket.Refused, "%v", err).WithHint("correct that text")
		}
		documents := files.Texts
		note = strings.TrimSpace(strings.Join(append(files.Notes, leftOut(model.All)), " "))
		for _, name := range slices.Sorted(maps.Keys(documents)) {
			if !filepath.IsLocal(name) {
				return nil, "", wicket.Errorf(wicket.Refused, "the file %q would be outside the build's folder", name).
					WithHint("correct its path")
			}
			if err := lint(ctx, options["xsd"], name, documents[name]); err != nil {
				return nil, "", err
			}
			out["arxml/"+name] = documents[name]
		}
	}
	if options["only"] != "arxml" {
		for name, text := range manual.Pages(model) {
			out["docs/"+name] = text
		}
	}
	return out, note, nil
}

// leftOut words what some definitions hold that their ARXML does not.
func leftOut(definitions []swc.Definition) string {
	has := map[string]bool{}
	note := func(what string, present bool) {
		if present {
			has[what] = true
		}
	}
	for _, d := range definitions {
		switch d := d.(type) {
		case *swc.Requirement:
			note("requirements", true)
		case *swc.Sequence:
			note("sequences", true)
		case *swc.ECU:
			note("partitions", len(d.Partitions) > 0)
			note("cores", len(d.Cores) > 0)
			note("memories", len(d.Memories) > 0)
			note("tasks", len(d.Tasks) > 0)
		case *swc.Component:
			note("ASILs", d.ASIL != "")
			note("memory needs", len(d.Memory) > 0)
			note("wcet", slices.ContainsFunc(d.Runnables, func(r *swc.Runnable) bool { return r.WCET != "" }))
		}
	}
	if len(has) == 0 {
		return ""
	}
	return "The ARXML leaves out what only the model and its docs hold: " +
		strings.Join(slices.Sorted(maps.Keys(has)), ", ") + "."
}

// lint checks a document against the user's schema, if there is one. Its path is absolute.
func lint(ctx context.Context, xsd, name string, document []byte) error {
	if xsd == "" {
		return nil
	}
	cmd := exec.CommandContext(ctx, "xmllint", "--nonet", "--noout", "--schema", xsd, "-")
	cmd.Stdin = bytes.NewReader(document)
	output, err := cmd.CombinedOutput()
	if _, ran := errors.AsType[*exec.ExitError](err); ran {
		return wicket.Errorf(wicket.Refused, "xmllint does not accept %s: %.2000s", name, bytes.TrimSpace(output)).
			WithHint("check that the XSD is of the release in the option schema, with xml.xsd beside it")
	} else if err != nil {
		return wicket.Errorf(wicket.Unavailable, "xmllint cannot be run: %v", err).
			WithHint("install libxml2's tools, or leave out xsd")
	}
	return nil
}
