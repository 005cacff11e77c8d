package autosar

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/model/change"
	"wicket.example/wicket/internal/model/pack"
	"wicket.example/wicket/internal/model/packs/autosar/importer"
	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

type importParams struct {
	Files     []string `json:"files" alias:"file" jsonschema:"ARXML files, all of a delivery at once"`
	Conflicts string   `json:"conflicts,omitzero" enum:"stop,keep,replace" jsonschema:"where the model defines a path differently: stop (the default), keep the model's, or replace it"`
	SkipOther bool     `json:"skipOther,omitzero" jsonschema:"leave out unmodelled elements, such as buses"`
}

type imported struct {
	*pack.Outcome
	Created   int                 `json:"created"`
	Reused    int                 `json:"reused"`
	Kept      []importer.Conflict `json:"kept,omitempty"`
	Replaced  []string            `json:"replaced,omitempty"`
	Split     []string            `json:"split,omitempty"`
	Externals []string            `json:"externals,omitempty"`
	// Unmodelled is kept out of sight, and written again by build.
	Unmodelled []importer.Content `json:"unmodelled,omitempty"`
	Skipped    []importer.Content `json:"skipped,omitempty"`
}

func (c commands) importFiles(ctx context.Context, call *wicket.Call, in importParams) (*imported, error) {
	base, err := c.host.Model(ctx)
	if err != nil {
		return nil, err
	}
	documents, err := c.read(ctx, call, in.Files)
	if err != nil {
		return nil, err
	}
	model := c.decode(base)
	options := importer.Options{
		KeepOld:   in.Conflicts == "keep",
		Replace:   in.Conflicts == "replace",
		SkipOther: in.SkipOther,
	}
	plan, err := importer.Import(model.Model, documents, options)
	if err != nil {
		return nil, wicket.Errorf(wicket.Refused, "nothing was imported: %v", err).WithHint("import the other files")
	}
	if err := conflicts(plan, in.Conflicts); err != nil {
		return nil, err
	}
	out := &imported{
		Reused:     plan.Reused,
		Kept:       plan.Repeats,
		Split:      few(plan.Split, 10, call),
		Unmodelled: commonest(plan.Unmodelled, call),
		Skipped:    commonest(plan.Skipped, call),
	}
	var operations []change.Operation
	replace := plan.Define
	for _, r := range plan.Differ {
		if options.KeepOld {
			out.Kept = append(out.Kept, r.Conflict)
		} else {
			replace = append(replace, r)
		}
	}
	for _, r := range replace {
		again, err := replacement(model.source[r.Old], r)
		if err != nil {
			return nil, err
		}
		out.Replaced = append(out.Replaced, r.Old.Head().Address())
		operations = append(operations, change.Operation{Op: change.Remove, At: r.Old.Head().Address()}, again)
	}
	sizes := map[string]int{}
	for _, d := range plan.Create {
		operations = append(operations, filed(create(d), d, sizes))
		if d.Head().Elsewhere() {
			out.Externals = append(out.Externals, d.Head().Path())
		} else if d.Head().Kind != swc.KindFile {
			out.Created++
		}
	}
	if operations != nil {
		operations = append(operations, relink(base, out.Replaced, plan.Link)...)
	}
	out.Externals, out.Replaced = few(out.Externals, 10, call), few(out.Replaced, 10, call)
	intent := "Import " + filepath.Base(in.Files[0])
	if len(in.Files) > 1 {
		intent += fmt.Sprintf(" and %d more", len(in.Files)-1)
	}
	if plan.Skipped != nil {
		intent += ", skipping the elements that the pack does not model"
	}
	// The diff of an import restates the files, so only those who ask get it.
	brief := *call
	if brief.Detail == wicket.Standard {
		brief.Detail = wicket.Minimal
	}
	proposal := pack.Proposal{Base: base, Intent: intent, Operations: operations, Lenient: true}
	out.Outcome, err = c.host.Propose(ctx, &brief, proposal)
	return out, err
}

// commonest shortens a list of content, which has the most frequent first, unless the caller wants it whole.
func commonest(list []importer.Content, call *wicket.Call) []importer.Content {
	const shown = 8
	if call.Detail == wicket.Full {
		return list
	}
	for i, content := range list {
		list[i].At = content.At[:1]
	}
	if len(list) <= shown+1 {
		return list
	}
	rest := importer.Content{What: fmt.Sprintf("%d more sorts, with detail full", len(list)-shown)}
	for _, content := range list[shown:] {
		rest.Count += content.Count
	}
	return append(list[:shown], rest)
}

func conflicts(plan *importer.Plan, choice string) error {
	list, hint := plan.Clashes, "move the model's element to another package, or rename it"
	if list == nil && choice != "keep" && choice != "replace" {
		list = slices.Clone(plan.Repeats)
		hint = "set conflicts to keep or replace; of two files, the first then counts"
		for _, r := range plan.Differ {
			list = append(list, r.Conflict)
		}
	}
	if list == nil {
		return nil
	}
	first := list[0]
	err := wicket.Errorf(wicket.Conflict,
		"nothing was imported: %d of the definitions differ, the first being %s in %s (%s)",
		len(list), first.Path, first.Between, first.Difference)
	err.Data = list[:min(len(list), 100)]
	return err.WithHint("%s", hint)
}
