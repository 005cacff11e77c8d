package autosar

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/domaintest"
	"wicket.example/wicket/internal/model"
	"wicket.example/wicket/internal/model/pack/packtest"
)

const (
	example    = "../../../../examples/wipers"
	everything = "testdata/everything"
)

// texts returns the YAML files in a folder, by path.
func texts(t testing.TB, dir string) map[string]string {
	all := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(path, ".yaml") {
			var data []byte
			data, err = os.ReadFile(filepath.Join(dir, path))
			all[path] = strings.ReplaceAll(string(data), "\r\n", "\n")
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func open(t *testing.T, dir string) *packtest.Model { return packtest.New(t, Pack(), texts(t, dir)) }

// edit replaces text in a file of the model.
func edit(m *packtest.Model, path, old, replacement string) {
	m.T.Helper()
	text := m.Files()[path]
	wantAll(m.T, text, old)
	m.Write(path, strings.Replace(text, old, replacement, 1))
}

func wantAll(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in %.1500s", part, text)
		}
	}
}

func wantValid(m *packtest.Model) {
	m.T.Helper()
	if v := domaintest.Run[model.Validation](m.Client, "validate", `{}`).Data; v.Faults != nil {
		m.T.Errorf("faults: %v", v.Faults)
	}
}

func TestThePackPassesTheSuite(t *testing.T) { packtest.Run(t, Pack()) }

func TestTheExampleBuilds(t *testing.T) {
	m := open(t, example)
	wantValid(m)
	m.Text("build", `{}`)
	built := m.Files()
	wantAll(t, built["build/arxml/Components.arxml"], "AUTOSAR_00051.xsd", "<DATA-SEND-POINTS>", "<PERIOD>0.005</PERIOD>", "<VT>Parked</VT>")
	wantAll(t, built["build/arxml/System.arxml"], `<CONTEXT-COMPONENT-REF DEST="SW-COMPONENT-PROTOTYPE">/ComponentTypes/Wiping/left<`)
	wantAll(t, built["build/docs/README.md"], "![Wiping](diagrams/Wiping.svg)", "| Body | Core1 | 15.0 % | 60.0 % | ok |")
	wantAll(t, built["build/docs/diagrams/Blade.svg"], "driver.Motor → control.Motor")
	m.Text("build", `{"options":{"schema":"4.3.0","only":"arxml"}}`)
	if m.Text("build", map[string]any{"out": filepath.Join(m.Dir, "part"), "options": map[string]string{"only": "arxml"}}); m.Files()["part/docs/README.md"] != "" {
		t.Error("only arxml built the docs")
	}
	wantAll(t, m.Files()["build/arxml/DataTypes.arxml"], "AUTOSAR_4-3-0.xsd")
}

func TestADescriptionStaysText(t *testing.T) {
	m := open(t, "starter")
	m.Change(`{"op":"update","at":"component/FanControl/ports/Temperature/description","value":"a|b <i>\n[c](d) &"}`)
	m.Text("build", `{}`)
	wantAll(t, m.Files()["build/docs/components.md"], `| a\|b &lt;i> \[c\](d) &amp; |`)
	wantAll(t, m.Files()["build/arxml/Components.arxml"], "a|b &lt;i&gt;\n[c](d) &amp;")
}

func TestTheUsersSchemaIsApplied(t *testing.T) {
	if _, err := exec.LookPath("xmllint"); err != nil {
		t.Skip(err)
	}
	m, xsd := open(t, "starter"), filepath.Join(t.TempDir(), "my schema.xsd")
	params := map[string]any{"options": map[string]string{"xsd": xsd}}
	schema := func(root string) {
		text := `<schema xmlns="http://www.w3.org/2001/XMLSchema" targetNamespace="http://autosar.org/schema/r4.0"><element name="` + root + `"/></schema>`
		if err := os.WriteFile(xsd, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	schema("OTHER")
	wantAll(t, m.Fail("build", params, wicket.Refused).Message, "Components.arxml", "No matching global declaration")
	schema("AUTOSAR")
	m.Text("build", params)
}

func TestAnInterfaceIsOneOperation(t *testing.T) {
	m := open(t, "starter")
	m.Change(`{"op":"create","at":"interface/IDiagnostics","value":{"type":"clientServer"}}`)
	if got := m.Files()["interfaces/IDiagnostics.yaml"]; got != "kind: interface\nname: IDiagnostics\ntype: clientServer\n" {
		t.Errorf("got %q", got)
	}
}

func TestAWiredComponentIsOneChangeSet(t *testing.T) {
	_, rest, _ := strings.Cut(manualPage(t), "```json\n")
	operations, _, _ := strings.Cut(rest, "```")
	m := open(t, "starter")
	m.Change(strings.Trim(operations, "[] \n"))
	wantValid(m)
	wantAll(t, m.Files()["compositions/Cooling.yaml"], "  - {from: sensor.Temperature, to: lamp.Temperature}\n")
}

func manualPage(t *testing.T) string {
	page, err := os.ReadFile("../../../../docs/autosar.md")
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(page), "\r\n", "\n")
}

func TestTheManualsYAMLIsValid(t *testing.T) {
	m := open(t, "starter")
	for i, block := range strings.Split(manualPage(t), "```yaml\n")[1:] {
		text, _, _ := strings.Cut(block, "```")
		m.Write(string(rune('a'+i))+".yaml", text)
	}
	wantValid(m)
}

func TestRenamingFollowsEveryKindOfReference(t *testing.T) {
	m := open(t, example)
	m.Change(
		`{"op":"rename","at":"interface/IBladeAngle/elements/angle","to":"position"}`,
		`{"op":"rename","at":"component/BladeControl/ports/Angle","to":"Where"}`,
		`{"op":"rename","at":"component/BladeControl/runnables/Regulate","to":"Move"}`,
		`{"op":"rename","at":"composition/Blade/instances/control","to":"brain"}`,
		`{"op":"rename","at":"modeGroup/PowerModes/modes/Run","to":"Drive"}`,
		`{"op":"rename","at":"constant/NoFaults","to":"Clean"}`,
		`{"op":"rename","at":"ecu/Wiper/tasks/Control","to":"Quick"}`)
	wantValid(m)
	wantAll(t, m.Files()["components/BladeControl.yaml"], "reads: [Command.command, Where.position]")
	wantAll(t, m.Files()["systems/Vehicle.yaml"], "{instance: left.brain, ecu: Wiper, tasks: {Move: Quick, Reported: Slow}}")
}
