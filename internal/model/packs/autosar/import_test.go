package autosar

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/domaintest"
	"wicket.example/wicket/internal/model/change"
	"wicket.example/wicket/internal/model/graph"
	"wicket.example/wicket/internal/model/pack/packtest"
	"wicket.example/wicket/internal/model/packs/autosar/arxml"
	"wicket.example/wicket/internal/model/packs/autosar/importer"
	"wicket.example/wicket/internal/model/packs/autosar/manual"
	"wicket.example/wicket/internal/model/packs/autosar/swc"
	"wicket.example/wicket/internal/model/packs/autosar/writer"
)

func importRequest(conflicts, dir string) map[string]any {
	paths, _ := filepath.Glob(filepath.Join(dir, "*.arxml"))
	return map[string]any{"files": paths, "conflicts": conflicts}
}

// importAll imports and commits the ARXML in a folder.
func importAll(m *packtest.Model, conflicts, dir string) imported {
	m.T.Helper()
	reply := domaintest.Run[imported](m.Client, "import", importRequest(conflicts, dir)).Data
	if reply.ID != "" {
		m.Commit(reply.ID)
	}
	return reply
}

// built returns the folder of a model's ARXML.
func built(m *packtest.Model) string {
	out := m.T.TempDir()
	m.Text("build", map[string]any{"out": out, "options": map[string]string{"only": "arxml"}})
	return filepath.Join(out, "arxml")
}

// delivery returns a folder with some elements in the package /P.
func delivery(t *testing.T, elements ...string) string {
	dir := t.TempDir()
	for i, text := range elements {
		text = "<AUTOSAR><AR-PACKAGES><AR-PACKAGE><SHORT-NAME>P</SHORT-NAME><ELEMENTS>" + text + "</ELEMENTS></AR-PACKAGE></AR-PACKAGES></AUTOSAR>"
		if err := os.WriteFile(filepath.Join(dir, string(rune('a'+i))+".arxml"), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestEveryConstructComesBackFromARXML(t *testing.T) {
	m, again := open(t, everything), packtest.New(t, Pack(), nil)
	wantValid(m)
	dir := built(m)
	if reply := importAll(again, "", dir); len(reply.Externals) != 6 {
		t.Errorf("got %+v", reply)
	}
	if !maps.Equal(documents(t, dir), documents(t, built(again))) {
		t.Error(again.Text("diff", map[string]string{"against": m.Dir}))
	}
	for name, text := range again.Files() {
		if strings.Contains(text, "xml: ") || strings.Contains(text, "verbatim: ") && !strings.HasPrefix(name, "imported/") {
			t.Errorf("something is kept, and not modelled:\n%s", text)
		}
	}
}

func TestIdenticalDefinitionsAreReused(t *testing.T) {
	for _, dir := range []string{example, everything} {
		m := open(t, dir)
		before := m.Files()
		if reply := importAll(m, "", built(m)); reply.Created != 0 || reply.Reused < 40 || !maps.Equal(before, m.Files()) {
			t.Errorf("%s: got %+v", dir, reply)
		}
	}
}

func TestDifferingDefinitionsAreConflicts(t *testing.T) {
	m, supplier := open(t, "starter"), open(t, "starter")
	const fan = "components/FanControl.yaml"
	edit(supplier, fan, "period: 0.1", "period: 0.2")
	edit(m, fan, "    wcet: 0.0005", "    # measured on the bench\n    wcet: 0.0005\n    reviewed: yes\n    description: Sets the fan.")
	dir, before := built(supplier), m.Files()
	wantAll(t, m.Fail("import", importRequest("", dir), wicket.Conflict).Message, "/ComponentTypes/FanControl", `PERIOD is "0.1" against "0.2"`)
	if reply := importAll(m, "keep", dir); len(reply.Kept) != 1 || !maps.Equal(before, m.Files()) {
		t.Errorf("got %+v", reply)
	}
	importAll(m, "replace", dir)
	if got := m.Files()[fan]; got != strings.Replace(before[fan], "period: 0.1", "period: 0.2", 1) {
		t.Errorf("more than the period has changed:\n%s", got)
	}

	const unit = "<UNIT><SHORT-NAME>U</SHORT-NAME><DISPLAY-NAME>m</DISPLAY-NAME></UNIT>"
	wantAll(t, m.Fail("import", importRequest("", delivery(t, unit, strings.Replace(unit, ">m<", ">s<", 1))), wicket.Conflict).Message, "a.arxml and ", "b.arxml")
	if reply := importAll(m, "", delivery(t, unit, unit)); reply.Created != 1 || reply.Unmodelled != nil {
		t.Errorf("got %+v", reply)
	}
}

func TestUUIDsOutliveRenames(t *testing.T) {
	dir, count := built(open(t, example)), 0
	for _, path := range importRequest("", dir)["files"].([]string) {
		text, err := os.ReadFile(path)
		if err == nil {
			err = os.WriteFile(path, regexp.MustCompile(`>\s*<SHORT-NAME>`).ReplaceAllFunc(text, func([]byte) []byte {
				count++
				return fmt.Appendf(nil, ` UUID="u%d"><SHORT-NAME>`, count)
			}), 0o666)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	m := packtest.New(t, Pack(), nil)
	uuids := func() []string {
		var all []string
		for _, path := range importRequest("", built(m))["files"].([]string) {
			text, _ := os.ReadFile(path)
			all = append(all, regexp.MustCompile(`UUID="u\d+"`).FindAllString(string(text), -1)...)
		}
		return slices.Sorted(slices.Values(all))
	}
	importAll(m, "", dir)
	before := uuids()
	m.Change(`{"op":"rename","at":"component/WipeArbiter/runnables/Decide","to":"Choose"}`, `{"op":"rename","at":"component/WipeArbiter/ports/Rain","to":"Wet"}`,
		`{"op":"rename","at":"component/WipeArbiter","to":"Judge"}`, `{"op":"rename","at":"ecu/Body","to":"Cabin"}`, `{"op":"rename","at":"composition/Wiping/instances/rain","to":"wet"}`)
	if after := uuids(); len(before) < 100 || !slices.Equal(before, after) {
		t.Errorf("%d UUIDs became %d", len(before), len(after))
	}
}

func TestAnExternalGivesWayToItsDefinition(t *testing.T) {
	m := packtest.New(t, Pack(), nil)
	reply := importAll(m, "", delivery(t, `<APPLICATION-SW-COMPONENT-TYPE><SHORT-NAME>C</SHORT-NAME><PORTS><R-PORT-PROTOTYPE><SHORT-NAME>In</SHORT-NAME>
		<REQUIRED-INTERFACE-TREF DEST="TRIGGER-INTERFACE">/P/I</REQUIRED-INTERFACE-TREF></R-PORT-PROTOTYPE></PORTS></APPLICATION-SW-COMPONENT-TYPE>`))
	if !slices.Equal(reply.Externals, []string{"/P/I"}) {
		t.Errorf("got %+v", reply)
	}
	wantValid(m)
	importAll(m, "", delivery(t, "<TRIGGER-INTERFACE><SHORT-NAME>I</SHORT-NAME></TRIGGER-INTERFACE>"))
	wantValid(m)
	if got := slices.Sorted(maps.Keys(m.Files())); !slices.Equal(got, []string{"components/C.yaml", "imported/a.arxml.yaml", "imported/a.arxml_2.yaml", "interfaces/I.yaml"}) {
		t.Errorf("got %q", got)
	}
}

func TestOtherToolsNotationsAreReadAndTheRestIsListed(t *testing.T) {
	m := packtest.New(t, Pack(), nil)
	reply := importAll(m, "", delivery(t, `
<COMPU-METHOD><SHORT-NAME>Inverse</SHORT-NAME><CATEGORY>LINEAR</CATEGORY><COMPU-PHYS-TO-INTERNAL><COMPU-SCALES><COMPU-SCALE>
  <LOWER-LIMIT>-40</LOWER-LIMIT><UPPER-LIMIT>INF</UPPER-LIMIT><COMPU-RATIONAL-COEFFS><COMPU-NUMERATOR><V>40</V><V>1.0</V></COMPU-NUMERATOR>
  <COMPU-DENOMINATOR><V>5E-1</V></COMPU-DENOMINATOR></COMPU-RATIONAL-COEFFS></COMPU-SCALE></COMPU-SCALES></COMPU-PHYS-TO-INTERNAL></COMPU-METHOD>
<COMPU-METHOD><SHORT-NAME>Bits</SHORT-NAME><COMPU-INTERNAL-TO-PHYS><COMPU-SCALES><COMPU-SCALE><SYMBOL>ON</SYMBOL><MASK>0b1000</MASK>
  <LOWER-LIMIT>010</LOWER-LIMIT><UPPER-LIMIT>0x8</UPPER-LIMIT></COMPU-SCALE></COMPU-SCALES></COMPU-INTERNAL-TO-PHYS></COMPU-METHOD>
<COMPU-METHOD><SHORT-NAME>Curve</SHORT-NAME><CATEGORY>TAB_NOINTP</CATEGORY></COMPU-METHOD>
<APPLICATION-PRIMITIVE-DATA-TYPE T="today"><SHORT-NAME>T</SHORT-NAME><SW-DATA-DEF-PROPS><SW-DATA-DEF-PROPS-VARIANTS><SW-DATA-DEF-PROPS-CONDITIONAL>
  <COMPU-METHOD-REF DEST="COMPU-METHOD">/P/Curve</COMPU-METHOD-REF><STEP-SIZE>2</STEP-SIZE>
</SW-DATA-DEF-PROPS-CONDITIONAL></SW-DATA-DEF-PROPS-VARIANTS></SW-DATA-DEF-PROPS></APPLICATION-PRIMITIVE-DATA-TYPE>
<CAN-CLUSTER><SHORT-NAME>Bus</SHORT-NAME></CAN-CLUSTER>`))
	wantAll(t, m.Text("read", `{"at":["compuMethod/Inverse","compuMethod/Bits"]}`),
		`"factor":0.5,"offset":-40,"rawMin":0,"package":"/P"`, `"value":8,"mask":8`)
	var kept []string
	for _, s := range reply.Unmodelled {
		kept = append(kept, s.What+" "+filepath.Base(s.At[0]))
	}
	want := []string{"APPLICATION-PRIMITIVE-DATA-TYPE/@T a.arxml:8 T", "ELEMENTS/CAN-CLUSTER a.arxml:11 Bus",
		"ELEMENTS/COMPU-METHOD a.arxml:7 Curve", "SW-DATA-DEF-PROPS-CONDITIONAL/STEP-SIZE a.arxml:9"}
	if !slices.Equal(kept, want) || reply.Externals != nil {
		t.Errorf("kept %q, externals %q", kept, reply.Externals)
	}
	if len(reply.Faults) != 1 || reply.Faults[0].Rule != "linear-method" {
		t.Errorf("the broken rule should be shown and let through, got %v", reply.Faults)
	}
	m.Change(`{"op":"create","at":"unit/K"}`, `{"op":"update","at":"compuMethod/Inverse/unit","value":"K"}`)
	wantAll(t, compact(m, t, "a.arxml"), "</UNIT-REF><COMPU-PHYS-TO-INTERNAL>")
	m.Change(`{"op":"update","at":"compuMethod/Inverse/factor","value":4}`)
	if text := compact(m, t, "a.arxml"); strings.Contains(text, "PHYS-TO-INTERNAL") || !strings.Contains(text, "<V>4</V>") {
		t.Errorf("the old scaling has outlived an edit: %s", text)
	}
}

// damage removes, repeats or empties nodes of a tree, or gives them another's tag
// or text. Each five bytes of the script choose two nodes and what is done.
func damage(root *arxml.Node, script []byte) {
	type place struct {
		parent *arxml.Node
		index  int
	}
	var places []place
	var walk func(*arxml.Node)
	walk = func(n *arxml.Node) {
		for i, c := range n.Children {
			places = append(places, place{n, i})
			walk(c)
		}
	}
	walk(root)
	pick := func(b []byte) place { return places[int(binary.LittleEndian.Uint16(b))%len(places)] }
	for ; len(script) >= 5; script = script[5:] {
		at, from := pick(script), pick(script[2:])
		switch n, other := at.parent.Children[at.index], from.parent.Children[from.index]; script[4] % 5 {
		case 0:
			at.parent.Children[at.index] = &arxml.Node{Tag: "GONE"}
		case 1:
			at.parent.Add(copyOf(n))
		case 2:
			n.Text = []string{"", "-1", "0.5", "1e99", "a.b", "/", "TRUE"}[script[2]%7]
		case 3:
			n.Tag = other.Tag
		default:
			n.Text, n.Attrs = other.Text, slices.Clone(other.Attrs)
		}
	}
}

func copyOf(n *arxml.Node) *arxml.Node {
	c := &arxml.Node{Tag: n.Tag, Text: n.Text, Attrs: slices.Clone(n.Attrs)}
	for _, child := range n.Children {
		c.Add(copyOf(child))
	}
	return c
}

func TestANameWithASlashMakesNoPackage(t *testing.T) {
	for _, names := range [][2]string{{"P", "m/s"}, {"P/Q", "m"}} {
		checkBuildsAgain(t, load(t, nil), []byte("<AUTOSAR><AR-PACKAGES><AR-PACKAGE><SHORT-NAME>"+names[0]+
			"</SHORT-NAME><ELEMENTS><UNIT><SHORT-NAME>"+names[1]+
			"</SHORT-NAME></UNIT></ELEMENTS></AR-PACKAGE></AR-PACKAGES></AUTOSAR>"))
	}
}

func TestPropertiesThatAreAllUnmodelledKeepTheirOrder(t *testing.T) {
	checkBuildsAgain(t, load(t, nil), []byte(`<AUTOSAR><AR-PACKAGES><AR-PACKAGE><SHORT-NAME>P</SHORT-NAME><ELEMENTS>
		<APPLICATION-PRIMITIVE-DATA-TYPE><SHORT-NAME>Heat</SHORT-NAME><CATEGORY>VALUE</CATEGORY>
		<SW-DATA-DEF-PROPS><SW-DATA-DEF-PROPS-VARIANTS><SW-DATA-DEF-PROPS-CONDITIONAL>
			<OF-A-LATER-RELEASE>1</OF-A-LATER-RELEASE><SW-ALIGNMENT>8</SW-ALIGNMENT>
		</SW-DATA-DEF-PROPS-CONDITIONAL></SW-DATA-DEF-PROPS-VARIANTS></SW-DATA-DEF-PROPS>
		</APPLICATION-PRIMITIVE-DATA-TYPE></ELEMENTS></AR-PACKAGE></AR-PACKAGES></AUTOSAR>`))
}

// FuzzImport holds that whatever is in a file, what is taken from it fits the
// contract and builds that file again. The file is the damaged export of one element of the model that has everything.
func FuzzImport(f *testing.F) {
	d, empty := &decoder{}, load(f, nil)
	whole := d.decode(load(f, texts(f, everything))).Model
	var exports []*arxml.Node
	random := rand.NewChaCha8([32]byte{})
	for _, def := range swc.Each[swc.Definition](whole) {
		documents, _, err := writer.Export(whole, def, writer.R2211)
		if err != nil {
			f.Fatal(err)
		}
		root, err := new(arxml.Reader).Read(bytes.NewReader(documents.Texts[def.Head().Short()+".arxml"]))
		if err != nil {
			f.Fatal(err)
		}
		if len(root.Children) == 0 { // a package
			continue
		}
		for _, size := range []int{5, 10, 20, 50} {
			script := make([]byte, size)
			_, _ = random.Read(script)
			f.Add(uint8(len(exports)), script)
		}
		exports = append(exports, root)
	}
	f.Fuzz(func(t *testing.T, element uint8, script []byte) {
		root := copyOf(exports[int(element)%len(exports)])
		damage(root, script[:min(len(script), 100)])
		checkBuildsAgain(t, empty, root.Document())
	})
}

// checkBuildsAgain imports a file into an empty model, and builds it.
func checkBuildsAgain(t *testing.T, empty *graph.Model, text []byte) {
	root, err := new(arxml.Reader).Read(bytes.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	text = root.Document()
	plan, err := importer.Import(&swc.Model{}, []importer.File{{Location: "a.arxml", Root: root}}, importer.Options{})
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	var operations []change.Operation
	for _, def := range plan.Create {
		operations = append(operations, create(def))
	}
	staged, faults := change.Stage(empty, operations, true)
	if faults != nil {
		t.Fatalf("%+v", faults)
	}
	m, err := new(decoder).whole(staged.Model, nil)
	if err != nil {
		t.Fatal(err)
	}
	files, err := writer.Model(m, "")
	if err != nil {
		t.Fatal(err)
	}
	if got := files.Texts["a.arxml"]; !bytes.Equal(got, text) {
		t.Fatalf("got\n%s\nwant\n%s", got, text)
	}
	manual.Pages(m)
}
