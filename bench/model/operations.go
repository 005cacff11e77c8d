package main

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"wicket.example/wicket/bench/harness"
	"wicket.example/wicket/bench/model/sample"
	"wicket.example/wicket/bench/script"
	"wicket.example/wicket/internal/model"
)

var (
	//go:embed backstage.txt
	backstageCalls string
	//go:embed autosar.txt
	autosarCalls string
)

func operations() {
	harness.Section("Every model operation", "Medians of three runs of `bench/model/backstage.txt`, with the agent "+
		"as the reviewer. The usual catalog has 1,000 generated elements of unequal size and use in about 430 files, "+
		"with some warnings and errors; the large one has ten times that. The terminal's times include starting the "+
		"process and loading the model.")
	script.Time(backstageCalls, func(scale int) (config, data string) {
		return track(sample.Company(1000*scale), "backstage")
	})

	fmt.Print("\nThe same for `bench/model/autosar.txt`, on 100 components and on 1,000.\n\n")
	script.Time(autosarCalls, func(scale int) (config, data string) {
		dir, own := sample.Vehicle(100*scale), harness.Must(os.ReadFile(sample.ARXML(100*scale)))
		other := regexp.MustCompile(`\b([CIG]\d|All\b)`).ReplaceAll(own, []byte("Other$1"))
		config, data = track(dir, "autosar")
		harness.Check(os.WriteFile(filepath.Join(dir, "delivery.arxml"), other, 0o666))
		return config, data
	})
}

// track commits a model to a new git repository, and returns a config and a data folder for it.
func track(dir, packName string) (config, data string) {
	commit := strings.Fields("-c user.name=bench -c user.email=bench@example.com -c gc.auto=0 commit -qm Start")
	for _, args := range [][]string{{"init", "-q"}, {"add", "."}, commit} {
		harness.Check(exec.Command("git", append([]string{"-C", dir}, args...)...).Run())
	}
	return configOf(dir, packName, model.ReviewAgent), harness.Dir()
}
