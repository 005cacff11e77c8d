package autosar

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/model/pack/packtest"
)

const supplier = "testdata/supplier"

// documents returns the ARXML files in a folder, by name.
func documents(t *testing.T, dir string) map[string]string {
	all := map[string]string{}
	paths, _ := filepath.Glob(filepath.Join(dir, "*.arxml"))
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		all[filepath.Base(path)] = strings.ReplaceAll(string(text), "\r\n", "\n")
	}
	return all
}

func folderOf(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func supplied(t *testing.T) *packtest.Model {
	m := packtest.New(t, Pack(), nil)
	importAll(m, "", supplier)
	return m
}

// wantBuilt checks that the model gives the supplier's files with just some replacements.
func wantBuilt(m *packtest.Model, t *testing.T, replacements ...string) {
	t.Helper()
	want, got := documents(t, supplier), documents(t, built(m))
	for name, text := range want {
		want[name] = strings.NewReplacer(replacements...).Replace(text)
		if got[name] != want[name] {
			t.Errorf("%s is\n%s", name, got[name])
		}
	}
	if len(got) != len(want) {
		t.Errorf("got %d files", len(got))
	}
}

// compact returns one of the model's ARXML files without the space between tags.
func compact(m *packtest.Model, t *testing.T, name string) string {
	return regexp.MustCompile(`>\s+<`).ReplaceAllString(documents(t, built(m))[name], "><")
}

func TestASuppliersFilesComeBackByteForByte(t *testing.T) {
	m := supplied(t)
	wantValid(m)
	wantBuilt(m, t)
	before := m.Files()
	if reply := importAll(m, "", supplier); reply.Created != 0 || !maps.Equal(before, m.Files()) {
		t.Errorf("a second import gave %+v", reply)
	}
}

func TestEachPartOfASplitElementKeepsItsOrder(t *testing.T) {
	ports := func(names ...string) (text string) {
		for _, name := range names {
			text += "<P-PORT-PROTOTYPE><SHORT-NAME>" + name + "</SHORT-NAME></P-PORT-PROTOTYPE>"
		}
		return "<SERVICE-SW-COMPONENT-TYPE><SHORT-NAME>C</SHORT-NAME><PORTS>" + text + "</PORTS></SERVICE-SW-COMPONENT-TYPE>"
	}
	m := packtest.New(t, Pack(), nil)
	if reply := importAll(m, "", delivery(t, ports("A", "B"), ports("C", "B", "A"))); len(reply.Split) != 1 {
		t.Errorf("got %+v", reply)
	}
	wantAll(t, compact(m, t, "a.arxml"), ports("A", "B"))
	wantAll(t, compact(m, t, "b.arxml"), ports("C", "B", "A"))
}

func TestEveryVariantFollowsARename(t *testing.T) {
	variant := func(tag, name, label, inside string) string {
		point := "<VARIATION-POINT><SHORT-LABEL>" + label + "</SHORT-LABEL></VARIATION-POINT>"
		return "<" + tag + "><SHORT-NAME>" + name + "</SHORT-NAME>" + point + inside + "</" + tag + ">"
	}
	triggers := "<TRIGGERS>" + variant("TRIGGER", "Old", "a", "") + variant("TRIGGER", "Old", "b", "") + "</TRIGGERS>"
	text := variant("TRIGGER-INTERFACE", "IOld", "x", triggers) + variant("TRIGGER-INTERFACE", "IOld", "y", triggers)
	m := packtest.New(t, Pack(), nil)
	importAll(m, "", delivery(t, text))
	m.Change(`{"op":"rename","at":"interface/IOld/elements/Old","to":"New"}`,
		`{"op":"rename","at":"interface/IOld","to":"INew"}`)
	wantAll(t, compact(m, t, "a.arxml"), strings.ReplaceAll(text, "Old", "New"))
}

func TestWhatIsKeptIsOutOfSight(t *testing.T) {
	text := supplied(t).Text("read", `{"at":"component/Lock"}`)
	wantAll(t, text, `"name":"Diagnosis"`, `"description":"Looks once a second."`)
	if strings.Contains(text, "<") || strings.Contains(text, "Door.arxml") {
		t.Error(text)
	}
}

func TestARenameChangesOnlyTheNameAndItsReferences(t *testing.T) {
	for address, replacements := range map[string][]string{
		"component/Lock/ports/Request":    {">Request<", ">New<", "/Lock/Request<", "/Lock/New<"},
		"component/Lock/runnables/Step":   {">Step<", ">New<", "/Step<", "/New<"},
		"component/Lock":                  {">Lock<", ">New<", "/Lock/", "/New/"},
		"interface/IState/elements/state": {">state<", ">New<", "/state<", "/New<"},
		"implementationType/Byte":         {">Byte<", ">New<"},
		"baseType/Bits":                   {"Bits<", "New<"},
		"compuMethod/Curve":               {"Curve<", "New<"},
		"other/Timing":                    {">Timing<", ">New<"},
	} {
		t.Run(address, func(t *testing.T) {
			m := supplied(t)
			m.Change(`{"op":"rename","at":"` + address + `","to":"New"}`)
			wantBuilt(m, t, replacements...)
		})
	}
}

func TestARemovalThatWouldOrphanAKeptReferenceIsRefused(t *testing.T) {
	m := supplied(t)
	const port = `{"op":"remove","at":"component/Lock/ports/Spare"}`
	option := regexp.MustCompile(`component/Lock/kept/\d+`).FindString(m.Refuse(port)[0].Message)
	m.Change(port, `{"op":"remove","at":"`+option+`"}`)
	text := compact(m, t, "Door.arxml")
	if wantAll(t, text, "<PORT-API-OPTIONS><PORT-API-OPTION><INDIRECT-API>"); strings.Contains(text, "Reserve") {
		t.Error("the port's own content has stayed")
	}
	fault := m.Refuse(`{"op":"remove","at":"component/Lock/runnables/Watch"}`)[0]
	wantAll(t, fault.Address+" "+fault.Message, "other/Timing", "/Door/Lock/Lock_Behavior/Second")
	fault = m.Refuse(`{"op":"create","at":"component/Lock/exclusiveAreas/Count"}`)[0]
	wantAll(t, fault.Message, "/Door/Lock/Lock_Behavior/Count already")
}

func TestAnEditWinsOverWhatIsKeptAndTakesItsPlaceInTheSchema(t *testing.T) {
	m := supplied(t)
	m.Change(
		`{"op":"update","at":"component/Lock/ports/Request/comSpecs/state","value":{"aliveTimeout":2,"enableUpdate":true,"init":7}}`,
		`{"op":"update","at":"component/Lock/description","value":"Locks."}`,
		`{"op":"update","at":"component/Lock/runnables/Watch/description","value":"Waits."}`,
		`{"op":"create","at":"component/Lock/runnables/Watch/events","value":{"init":true}}`,
		`{"op":"create","at":"component/Lock/parameters/Gain","value":{"type":"Byte","scope":"perInstance"}}`,
		`{"op":"update","at":"implementationType/Byte/package","value":"/Moved"}`,
		`{"op":"create","at":"unit/Metre"}`)
	wantAll(t, compact(m, t, "Door.arxml"),
		"SATURATE</HANDLE-OUT-OF-RANGE><ALIVE-TIMEOUT>2</ALIVE-TIMEOUT><ENABLE-UPDATE>true</ENABLE-UPDATE><FILTER>",
		"</FILTER><INIT-VALUE><NUMERICAL-VALUE-SPECIFICATION><VALUE>7</VALUE></NUMERICAL-VALUE-SPECIFICATION></INIT-VALUE></NON",
		"Locks.</L-2></DESC><ADMIN-DATA>",
		`<L-2 L="FOR-ALL">Waits.</L-2><L-2 L="DE">`,
		"1E-2</PERIOD></TIMING-EVENT><INIT-EVENT>",
		"</PER-INSTANCE-MEMORYS><PER-INSTANCE-PARAMETERS>",
		`<TYPE-TREF DEST="IMPLEMENTATION-DATA-TYPE">/Moved/Byte<`)
	wantAll(t, compact(m, t, "DataTypes.arxml"), "AUTOSAR_4-3-0.xsd", "Metre")
	if text := compact(m, t, "Extras.arxml"); strings.Contains(text, "Locks.") {
		t.Error("a new description is in both parts of the component")
	}
	wantAll(t, m.Refuse(`{"op":"update","at":"compuMethod/Curve/factor","value":2}`)[0].Hint, "verbatim")
}

func TestWhatAnEarlierImportKeptIsTiedToWhatALaterOneDefines(t *testing.T) {
	m, files := packtest.New(t, Pack(), nil), documents(t, supplier)
	timing := regexp.MustCompile(`(?s)<SWC-TIMING>.*</SWC-TIMING>`).FindString(files["Extras.arxml"])
	importAll(m, "", delivery(t, timing))
	importAll(m, "", folderOf(t, map[string]string{"Door.arxml": files["Door.arxml"]}))
	m.Change(`{"op":"rename","at":"component/Lock","to":"Latch"}`)
	wantAll(t, compact(m, t, "a.arxml"), "/Door/Latch/Lock_Behavior/Second<", "/Door/Latch/Lock_Behavior<")
}

func TestANewDeliveryThatDiffersOnlyInWhatIsKeptIsAConflict(t *testing.T) {
	for _, change := range [][2]string{{"SATURATE", "IGNORE"}, {"ALWAYS", "NEVER"}, {"TAB_NOINTP", "RAT_FUNC"}} {
		m, files := supplied(t), documents(t, supplier)
		m.Change(`{"op":"update","at":"component/Lock/runnables/Step/wcet","value":0.001}`)
		files["Door.arxml"] = strings.Replace(files["Door.arxml"], change[0], change[1], 1)
		dir := folderOf(t, files)
		wantAll(t, m.Fail("import", importRequest("", dir), wicket.Conflict).Message, change[1])
		importAll(m, "replace", dir)
		wantBuilt(m, t, change[0], change[1])
		wantAll(t, m.Files()["components/Lock.yaml"], "wcet: 0.001")
	}
}

func TestReplaceTakesANewDeliveryWhole(t *testing.T) {
	m, files := supplied(t), documents(t, supplier)
	changes := []string{"Reserve", "Ersatz", "0.50", "0.500", "lock-2", "lock-3", "package-1", "package-2"}
	for name, text := range files {
		files[name] = strings.NewReplacer(changes...).Replace(text)
	}
	importAll(m, "replace", folderOf(t, files))
	wantBuilt(m, t, changes...)
}

func TestWhatAnOldReleaseLacksIsNotWrittenInSilence(t *testing.T) {
	m, files := packtest.New(t, Pack(), nil), documents(t, supplier)
	importAll(m, "", folderOf(t, map[string]string{"Door.arxml": strings.Replace(files["Door.arxml"], "4-2-2", "4-0-3", 1)}))
	m.Change(`{"op":"create","at":"unit/Metre"}`,
		`{"op":"create","at":"component/Lamp","value":{"runnables":[{"name":"Start","events":[{"init":true}]}]}}`,
		`{"op":"create","at":"component/Lock/runnables/Watch/events","value":{"init":true}}`)
	wantAll(t, m.Text("build", `{}`), "The release of Door.arxml has no INIT-EVENT")
	wantAll(t, m.Files()["build/arxml/DataTypes.arxml"], "AUTOSAR_4-0-3.xsd")
	wantAll(t, m.Files()["build/arxml/Components.arxml"], "AUTOSAR_4-2-2.xsd")
	m.Text("build", `{"options":{"schema":"4.2.2"}}`)
	wantAll(t, m.Files()["build/arxml/Door.arxml"], "AUTOSAR_4-2-2.xsd")
}

func TestAnExportHoldsWhatIsKept(t *testing.T) {
	m := supplied(t)
	m.Text("export", `{"component":"Lock"}`)
	text := m.Files()["build/Lock.arxml"]
	wantAll(t, text, "AUTOSAR_4-3-0.xsd", "<PORT-API-OPTION>", "Diagnosis", "TAB_NOINTP", `DATA-TYPE">/Types/Byte<`)
	if strings.Contains(text, "wicket:") || strings.Contains(text, "SWC-IMPLEMENTATION") {
		t.Error(text)
	}
}

func TestElementsThatAreNotModelledCanBeSkipped(t *testing.T) {
	request := importRequest("", supplier)
	request["skipOther"] = true
	wantAll(t, packtest.New(t, Pack(), nil).Text("import", request), `"skipped":[{"what":"ELEMENTS/SWC-TIMING"`)
}
