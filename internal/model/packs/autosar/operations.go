package autosar

import (
	"fmt"
	"slices"
	"strconv"

	"wicket.example/wicket/internal/model/change"
	"wicket.example/wicket/internal/model/graph"
	"wicket.example/wicket/internal/model/packs/autosar/importer"
	"wicket.example/wicket/internal/model/packs/autosar/kept"
	"wicket.example/wicket/internal/model/packs/autosar/swc"
	"wicket.example/wicket/internal/model/yamltree"
)

// replacement returns the operation that creates an element again, once it is removed.
func replacement(old *graph.Element, r importer.Replacement) (change.Operation, error) {
	again := create(r.New)
	was, now := r.Old.Head(), r.New.Head()
	if was.Kind != now.Kind || was.External != now.External {
		return again, nil
	}
	value, err := yamltree.FromJSON(again.Value)
	if err != nil {
		return again, err
	}
	carry(old.Value, value)
	again.Value = value.JSON()
	return again, nil
}

// filed puts what the pack does not model into a YAML file for each ARXML file, or into
// several if it is large. The sizes are those of what has been put there so far.
func filed(op change.Operation, d swc.Definition, sizes map[string]int) change.Operation {
	const perFile = 2 << 20
	if d.Head().Kind != swc.KindOther {
		return op
	}
	name := d.Head().Source[0].File
	op.File = "imported/" + name + ".yaml"
	if part := sizes[name] / perFile; part > 0 {
		op.File = fmt.Sprintf("imported/%s.%d.yaml", name, part+1)
	}
	sizes[name] += len(op.Value)
	return op
}

// ownFields are those that ARXML does not hold or need not repeat.
var ownFields = []string{
	"description", "uuid", "uuids", "wcet", "memory",
	"asil", "satisfies", "measures", "cores", "memories", "partitions",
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
		own := slices.Contains(ownFields, key) || old.Schema().FieldIndex(key) < 0
		switch {
		case now.Get(key) != nil:
			carry(field, now.Get(key))
		case own, (key == "tasks" || key == "partition") && old.Get("ecu").String() == now.Get("ecu").Scalar():
			now.Append(key, field.Node().Fresh())
		}
	}
}

func create(d swc.Definition) change.Operation {
	head := d.Head()
	name := head.Name
	head.Name = "" // the address has it
	value, err := swc.Marshal(d)
	head.Name = name
	if err != nil {
		panic(err) // the XML parser has let through only valid UTF-8, and numbers are parsed
	}
	return change.Operation{Op: change.Create, At: head.Address(), Value: value}
}

// relink returns the updates that tie what earlier imports kept to what this one defines.
func relink(base *graph.Model, replaced []string, link func(path string) string) (updates []change.Operation) {
	slices.Sort(replaced)
	for _, e := range base.Elements() {
		if _, gone := slices.BinarySearch(replaced, e.Address()); gone {
			continue
		}
		visitKept(e.Value, func(text graph.Value) {
			if linked := kept.Relink(text.String(), link); linked != text.String() {
				value := yamltree.Text(linked).JSON()
				updates = append(updates, change.Operation{Op: change.Update, At: text.Address(), Value: value})
			}
		})
	}
	return updates
}
