package autosar

import (
	"slices"
	"strconv"

	"wicket.example/wicket/internal/model/graph"
	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

// literalsOf resolves a text in a value: it returns the rows of text tables that the text names. A constant has no
// type, so a text in one names a row for each type that the constant is used as.
func literalsOf(text graph.Value) (rows []graph.Value) {
	for _, shape := range shapesOf(text, map[graph.Value][]graph.Value{}) {
		table := nearestWith(shape, "compuMethod").Target().Get("table")
		if row := rowOf(table, text.String()); row.Exists() && !slices.Contains(rows, row) {
			rows = append(rows, row)
		}
	}
	return rows
}

func rowOf(table graph.Value, text string) graph.Value {
	if row := table.Get(text); row.Exists() && !row.Get("text").Exists() {
		return row
	}
	for _, row := range table.Items() {
		if row.Get("text").String() == text || row.Get("symbol").String() == text {
			return row
		}
	}
	return graph.Value{}
}

// shapesOf returns what gives a value its type: types, their fields, or members that have a type.
// The map holds the answers for constants so far.
func shapesOf(v graph.Value, constants map[graph.Value][]graph.Value) (shapes []graph.Value) {
	holder := v.Parent()
	switch key := v.Key(); {
	case holder.IsList():
		position, _ := strconv.Atoi(key)
		for _, whole := range shapesOf(holder, constants) {
			if array := nearestWith(whole, "array"); array.Exists() {
				shapes = append(shapes, array)
			} else if fields := nearestWith(whole, "fields").Items(); position < len(fields) {
				shapes = append(shapes, fields[position])
			}
		}
	case key == "init" && holder.Parent().Key() == "comSpecs":
		shapes = append(shapes, holder.Get("name").Target())
	case key == "init" || key == "invalid":
		shapes = append(shapes, holder)
	case key == "record" || key == "raw" || key == "physical":
		return shapesOf(holder, constants)
	case key == "value":
		return usesOf(v, constants)
	}
	return shapes
}

// usesOf returns the shapes that a constant's value is used as, each once.
func usesOf(v graph.Value, constants map[graph.Value][]graph.Value) []graph.Value {
	if shapes, known := constants[v]; known {
		return shapes
	}
	constants[v] = nil // constants may contain each other
	seen := map[graph.Value]bool{}
	for _, user := range v.Owner().Referrers() {
		if user.Key() != "constant" {
			continue
		}
		for _, shape := range shapesOf(user.Parent(), constants) {
			if !seen[shape] {
				seen[shape] = true
				constants[v] = append(constants[v], shape)
			}
		}
	}
	return constants[v]
}

// nearestWith returns a field of a shape, or else of the nearest type that it is an alias of.
func nearestWith(shape graph.Value, field string) graph.Value {
	for depth := 0; shape.Exists() && !shape.Get(field).Exists() && depth < swc.MaxDepth; depth++ {
		shape = shape.Get("type").Target()
	}
	return shape.Get(field)
}
