// Command bench runs the benchmarks in its subfolders, or those that are named, and rewrites
// their tables in docs/benchmarks.md and docs/benchmarks/. Run it from the repository's root.
//
// A table's place is marked <!-- bench/NAME PART... -->, where the parts are the benchmark's arguments.
package main

import (
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"wicket.example/wicket/bench/harness"
)

func main() {
	harness.Main(func() {
		// A benchmark may start PostgreSQL as another user, in a folder below this one.
		harness.Check(os.Chmod(os.TempDir(), 0o711))
		harness.Check(os.Setenv("WICKET", harness.Binary()))
		refresh("docs/benchmarks.md")
		for _, page := range harness.Must(filepath.Glob("docs/benchmarks/*.md")) {
			refresh(page)
		}
	})
}

func refresh(page string) {
	block := regexp.MustCompile(`(?s)<!-- bench/([^>]+) -->\n.*?<!-- end -->`)
	text := block.ReplaceAllStringFunc(string(harness.Must(os.ReadFile(page))), func(old string) string {
		command := block.FindStringSubmatch(old)[1]
		words := strings.Fields(command)
		isNamed := slices.Contains(os.Args[1:], words[0]) || slices.Contains(os.Args[1:], command)
		if len(os.Args) > 1 && !isNamed {
			return old
		}
		log.Printf("running bench/%s", command)
		benchmark := exec.Command(harness.Build("./bench/"+words[0]), words[1:]...)
		benchmark.Stderr = os.Stderr
		tables, err := benchmark.Output()
		if err != nil || len(tables) == 0 {
			log.Printf("bench/%s gave no figures (%v); its old ones stay", command, err)
			return old
		}
		return "<!-- bench/" + command + " -->\n" + string(tables) + "<!-- end -->"
	})
	harness.Check(os.WriteFile(page, []byte(text), 0o644))
}
