package model_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/model/pack/packtest"
	"wicket.example/wicket/internal/model/packs"
)

// sparse makes a file of a size, which takes no room.
func sparse(m *packtest.Model, name string, size int64) {
	m.Write(name, "")
	if err := os.Truncate(filepath.Join(m.Dir, name), size); err != nil {
		m.T.Fatal(err)
	}
}

func TestAModelPastItsLimitsIsRefusedUntilItShrinks(t *testing.T) {
	m := shop(t)
	sparse(m, "huge.yaml", 16<<20+1)
	has(t, m.Text("validate", `{}`), "it is over 16 MiB", `"elements":6`)
	for i := range 4 {
		sparse(m, fmt.Sprintf("data/%d.yaml", i), 16<<20)
	}
	m.Fail("read", `{}`, wicket.TooLarge)
	m.Write(".wicketignore", "data\n")
	m.Write("huge.yaml", strings.Repeat("---\n", 500_001))
	m.Fail("read", `{}`, wicket.TooLarge)
	m.Write("huge.yaml", "["+strings.Repeat("0,", 500_001)+"]")
	has(t, m.Text("validate", `{}`), "over 500000 lines and commas", `"elements":6`)
}

func TestAChangeSetCannotMakeAFileTooLargeToRead(t *testing.T) {
	m := shop(t)
	m.Write("services.yaml", orders+"...\n#"+strings.Repeat("x", 16<<20-1000))
	m.Fail("change_set", m.Request(op(`update component/orders/metadata/title "`+strings.Repeat("y", 1000)+`"`)), wicket.TooLarge)
}

func TestPathsThroughListsOfReferencesDoNotMultiply(t *testing.T) {
	var text, all string
	for i := range 30 {
		all += fmt.Sprintf("'resource:r%d',", i)
	}
	for i := range 30 {
		text += entity("Resource", fmt.Sprint("r", i), "type: queue, owner: x, dependsOn: ["+all+"]")
	}
	m := packtest.New(t, packs.Backstage(), map[string]string{"all.yaml": text})
	path := strings.Repeat("spec/dependsOn/", 5) + "spec/type"
	if got := strings.Count(m.Text("read", `{"at":"resource/r0","fields":["`+path+`"]}`), "queue"); got != 30 {
		t.Errorf("got %d values, want one for each element", got)
	}
	m.Fail("read", `{"at":"resource/r0","fields":["spec/dependsOn/`+path+`"]}`, wicket.TooLarge)
	m.Fail("read", `{"at":"resource","fields":[`+strings.Repeat(`"spec",`, 100)+`"spec"]}`, wicket.TooLarge)
}
