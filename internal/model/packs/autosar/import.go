package autosar

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/model/change"
	"wicket.example/wicket/internal/model/graph"
	"wicket.example/wicket/internal/model/pack"
	"wicket.example/wicket/internal/model/packs/autosar/arxml"
	"wicket.example/wicket/internal/model/packs/autosar/importer"
	"wicket.example/wicket/internal/model/packs/autosar/swc"
	"wicket.example/wicket/internal/model/yamltree"
)

// maxImport is the most ARXML that one import reads, in bytes.
const maxImport = 256 << 20

type importParams struct {
	Files     []string `json:"files" alias:"file" jsonschema:"ARXML files, all of a delivery at once"`
	Conflicts string   `json:"conflicts,omitzero" enum:"stop,keep,replace" jsonschema:"where the model defines a path differently: stop (the default), keep the model's, or replace it"`
}

type imported struct {
	*pack.Outcome
	Created   int                 `json:"created"`
	Reused    int                 `json:"reused"`
	Kept      []importer.Conflict `json:"kept,omitempty"`
	Replaced  []string            `json:"replaced,omitempty"`
	Externals []string            `json:"externals,omitempty"`
	Skipped   []importer.Skipped  `json:"skipped,omitempty"`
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
	plan := importer.Import(model.Model, documents)
	if err := conflicts(plan, in.Conflicts); err != nil {
		return nil, err
	}
	out, skipped := &imported{Reused: plan.Reused, Kept: plan.Repeats, Skipped: plan.Skipped}, 0
	for i, s := range out.Skipped {
		out.Skipped[i].At, skipped = few(s.At, 2, call), skipped+s.Count
	}
	var operations []change.Operation
	replace := plan.Define
	for _, r := range plan.Differ {
		if in.Conflicts == "keep" {
			out.Kept = append(out.Kept, r.Conflict)
		} else {
			replace = append(replace, r)
		}
	}
	for _, r := range replace {
		out.Replaced = append(out.Replaced, r.Old.Head().Address())
		again := create(r.New)
		if old := r.Old.Head(); old.Kind == r.New.Head().Kind && old.External == r.New.Head().External {
			value, err := yamltree.FromJSON(again.Value)
			if err != nil {
				return nil, err
			}
			carry(model.source[r.Old].Value, value)
			again.Value = value.JSON()
		}
		operations = append(operations, change.Operation{Op: change.Remove, At: r.Old.Head().Address()}, again)
	}
	for _, d := range plan.Create {
		if operations = append(operations, create(d)); d.Head().External {
			out.Externals = append(out.Externals, d.Head().Path())
		} else {
			out.Created++
		}
	}
	out.Externals, out.Replaced = few(out.Externals, 10, call), few(out.Replaced, 10, call)
	intent := "Import " + filepath.Base(in.Files[0])
	if len(in.Files) > 1 {
		intent += fmt.Sprintf(" and %d more", len(in.Files)-1)
	}
	if skipped > 0 {
		intent += fmt.Sprintf(", skipping %d parts that the model does not hold", skipped)
	}
	// The diff of an import restates the files, so only those who ask get it.
	brief := *call
	if brief.Detail == wicket.Standard {
		brief.Detail = wicket.Minimal
	}
	out.Outcome, err = c.host.Propose(ctx, &brief, pack.Proposal{Base: base, Intent: intent, Operations: operations, Lenient: true})
	return out, err
}

func (c commands) read(ctx context.Context, call *wicket.Call, paths []string) (documents []importer.File, _ error) {
	if len(paths) == 0 {
		return nil, wicket.Errorf(wicket.Invalid, "name at least one file")
	}
	var total int64
	measure := func(path string, file *os.File) error {
		info, err := file.Stat()
		if err != nil {
			return err
		}
		if total += info.Size(); total > maxImport {
			return wicket.Errorf(wicket.TooLarge, "with %s the files are over %d MiB", path, maxImport>>20).WithHint("import fewer at once")
		}
		return nil
	}
	var reader arxml.Reader
	parse := func(path string, file *os.File) error {
		root, err := reader.Read(file)
		if err != nil {
			return wicket.Errorf(wicket.Refused, "%s: %.300v", path, err)
		}
		documents = append(documents, importer.File{Name: path, Root: root})
		call.Progress(float64(len(documents)), float64(len(paths)), path)
		return ctx.Err()
	}
	for _, pass := range []func(string, *os.File) error{measure, parse} {
		for _, path := range paths {
			file, err := c.host.Open(path)
			if err != nil {
				return nil, err
			}
			err = pass(path, file)
			if file.Close(); err != nil {
				return nil, err
			}
		}
	}
	return documents, nil
}

func conflicts(plan *importer.Plan, choice string) error {
	list, hint := plan.Clashes, "move the model's element to another package, or rename it"
	if list == nil && choice != "keep" && choice != "replace" {
		list, hint = slices.Clone(plan.Repeats), "set conflicts to keep or replace; of two files, the first then counts"
		for _, r := range plan.Differ {
			list = append(list, r.Conflict)
		}
	}
	if list == nil {
		return nil
	}
	err := wicket.Errorf(wicket.Conflict, "nothing was imported: %d of the definitions differ, the first being %s in %s (%s)", len(list), list[0].Path, list[0].Between, list[0].Difference)
	err.Data = list[:min(len(list), 100)]
	return err.WithHint("%s", hint)
}

// carry gives a replacement, at every depth, what ARXML does not hold or need
// not repeat: budgets, tasks, descriptions, UUIDs and the user's own keys.
func carry(old graph.Value, now *yamltree.Node) {
	if old.IsList() && now.Kind == yamltree.List {
		for i, member := range now.Items {
			if old.Schema().Keyed() {
				carry(old.Get(old.Schema().MemberName(member)), member)
			} else if len(now.Items) == len(old.Node().Items) {
				carry(old.Get(strconv.Itoa(i)), member)
			}
		}
	}
	if !old.IsMap() || now.Kind != yamltree.Map || old.Schema() == nil || old.Schema().Fields == nil {
		return
	}
	for _, field := range old.Items() {
		key := field.Key()
		switch own := slices.Contains([]string{"description", "uuid", "uuids", "wcet", "memory"}, key) || old.Schema().FieldIndex(key) < 0; {
		case now.Get(key) != nil:
			carry(field, now.Get(key))
		case own, key == "tasks" && old.Get("ecu").String() == now.Get("ecu").Scalar():
			now.Append(key, field.Node().Fresh())
		}
	}
}

func create(d swc.Definition) change.Operation {
	head := d.Head()
	name := head.Name
	head.Name = "" // the address has it
	value, err := json.Marshal(d, json.Deterministic(true))
	if head.Name = name; err != nil {
		panic(err) // the XML parser has let through only valid UTF-8, and numbers are parsed
	}
	return change.Operation{Op: change.Create, At: head.Address(), Value: value}
}
