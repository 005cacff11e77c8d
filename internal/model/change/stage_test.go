package change

import (
	"os"
	"strings"
	"testing"

	"wicket.example/wicket/internal/model/contract"
	"wicket.example/wicket/internal/model/graph"
)

// Each line of the input is an operation: op, address, and a value or new name.
func FuzzStage(f *testing.F) {
	read := func(name string) string {
		data, err := os.ReadFile("../testdata/plant/" + name)
		if err != nil {
			f.Fatal(err)
		}
		return string(data)
	}
	c, err := contract.Parse(read("pack.yaml"), nil)
	if err != nil {
		f.Fatal(err)
	}
	base := graph.New(c, graph.Code{}, nil).With(map[string]string{"plant.yaml": read("starter/plant.yaml")})
	f.Add("rename signal/flow/fields/mean avg\nrename machine/pump fan\nremove machine/site\ncreate external/signal:*")
	f.Add("create machine/line/wires/a,b\nupdate machine/line/parts/first/type \"x\"\ncreate signal/flow/samples/- 1\nremove machine/pump/ports")
	f.Add("create machine/m {\"ports\":{\"a\":{\"signal\":\"flow\"}}}\ncreate machine/m/ports/a/limits {\"field\":\"mean\"}\nupdate machine/m/name null\nrename machine/site/rooms/north.first north")
	f.Add("create signal/flow/samples/-\ncreate machine/line/parts/-\ncreate machine/pump/alarms/-\nrename machine/pump/name n\nupdate machine/site/parts/north 5")
	f.Fuzz(func(t *testing.T, script string) {
		var operations []Operation
		for line := range strings.Lines(script) {
			words := append(strings.SplitN(strings.TrimSpace(line), " ", 3), "", "")
			op := Operation{Op: words[0], At: words[1], Value: []byte(words[2])}
			if op.Op == Rename {
				op.Value, op.To = nil, words[2]
			}
			operations = append(operations, op)
		}
		staged, faults := Stage(base, operations, false)
		for _, fault := range faults {
			if fault.Explained().Rule == "layout" && strings.ToValidUTF8(script, "") == script && len(script) < 500 {
				t.Fatalf("plain YAML cannot be written: %+v", faults)
			}
		}
		if faults != nil {
			return
		}
		for _, fault := range staged.Model.Faults() {
			if fault.Severity == graph.Error {
				t.Fatalf("an error got through: %v", fault)
			}
		}
	})
}
