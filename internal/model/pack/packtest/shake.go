package packtest

import (
	"math/rand/v2"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/model/change"
	"wicket.example/wicket/internal/model/graph"
)

// Shake stages random change sets, most of them wrong, made of a model's own
// addresses and values. The pack's rules must survive each, the writer must
// manage each, each fault must say how to repair it, and a rename must leave no
// reference behind.
func Shake(t *testing.T, m *graph.Model, rounds int) {
	var values []graph.Value
	for _, e := range m.Elements() {
		values = append(values, e.Value)
	}
	for i := 0; i < len(values); i++ {
		values = append(values, values[i].Items()...)
	}
	random := rand.New(rand.NewPCG(1, uint64(rounds)))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range rounds {
		var operations []change.Operation
		v := values[random.IntN(len(values))]
		for range 1 + random.IntN(3) {
			other := values[random.IntN(len(values))]
			verb := pick(change.Create, change.Update, change.Remove, change.Rename)
			op := change.Operation{Op: verb, At: v.Address()}
			switch op.Op {
			case change.Rename:
				op.To = "Shaken"
			case change.Create, change.Update:
				op.At += pick("", "", "/"+graph.Escape(other.Key()), "/-", "/a/b")
				borrowed := string(other.JSON()) // twice as likely as each of the others
				text := pick(borrowed, borrowed, string(v.JSON()), "", "null", "-1", "[]", "{}", `""`, "[null]")
				op.Value = jsontext.Value(text)
			}
			operations = append(operations, op)
			if random.IntN(2) == 0 && v.Parent().Exists() {
				v = v.Parent()
			} else if random.IntN(2) == 0 {
				v = other
			}
		}
		_, faults := change.Stage(m, operations, false)
		renames := len(operations) == 1 && operations[0].Op == change.Rename && m.Get(operations[0].At).IsElement()
		for _, fault := range faults {
			breaksReference := renames && fault.Rule == graph.BrokenReference
			if fault.Explained().Hint == "" || fault.Rule == "layout" || breaksReference {
				t.Fatalf("%s gives %s: %s", operations, fault.Address, fault.Message)
			}
		}
	}
}
