// Package harness is what the benchmarks share: the real binary, a client that
// drives it, timing and tables. A benchmark that cannot go on stops the program.
package harness

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Main runs a benchmark with a temporary folder, which it removes afterwards.
func Main(run func()) {
	log.SetFlags(0)
	dir := Must(os.MkdirTemp("", "wicket-bench-"))
	defer os.RemoveAll(dir)
	Check(os.Setenv("TMPDIR", dir))
	run()
}

// Check stops the benchmark on an error, since a wrong answer must not be timed.
func Check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

// Must is Check for a function that also returns a value.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}

// Dir returns a new folder that lasts until Main returns.
func Dir() string { return Must(os.MkdirTemp("", "")) }

// File writes a value as JSON to a new file, and returns its path.
func File(value any) string {
	path := filepath.Join(Dir(), "file.json")
	Check(os.WriteFile(path, Must(json.Marshal(value, json.Deterministic(true))), 0o600))
	return path
}

// Data returns the path of something under $WICKET_BENCH_DATA, the folder of
// data that is not part of the project, or "" if it is not there.
func Data(elem ...string) string {
	root := os.Getenv("WICKET_BENCH_DATA")
	path := filepath.Join(append([]string{root}, elem...)...)
	if _, err := os.Stat(path); root == "" || err != nil {
		log.Printf("skipping what needs $WICKET_BENCH_DATA/%s", filepath.Join(elem...))
		return ""
	}
	return Must(filepath.Abs(path))
}

// Build compiles a main package and returns the program's path.
func Build(pkg string) string {
	path := filepath.Join(Dir(), filepath.Base(pkg))
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", path, pkg)
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr // as a release is built
	Check(build.Run())
	return path
}

// Binary returns $WICKET, or else builds the wicket command.
var Binary = sync.OnceValue(func() string {
	if path := os.Getenv("WICKET"); path != "" {
		return path
	}
	return Build("wicket.example/wicket/cmd/wicket")
})

// Command returns the wicket command with a config file and a data folder.
func Command(config, data string, args ...string) *exec.Cmd {
	return exec.Command(Binary(), append([]string{"--config", config, "--data", data}, args...)...)
}

// Time returns the median duration of n runs of fn.
func Time(n int, fn func(i int)) time.Duration {
	times := make([]time.Duration, n)
	for i := range times {
		start := time.Now()
		fn(i)
		times[i] = time.Since(start)
	}
	return Median(times)
}

// Median returns the middle one of some measurements.
func Median[T ~int | ~int64 | ~float64](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

// Section prints a heading and the method of what follows.
func Section(heading, method string) { fmt.Printf("## %s\n\n%s\n\n", heading, method) }

// A Table is printed as Markdown. Its first row is the header.
type Table [][]any

// Add appends a row.
func (t *Table) Add(cells ...any) { *t = append(*t, cells) }

// Print prints the table, unless it has no rows.
func (t Table) Print() {
	if len(t) < 2 {
		return
	}
	for i, row := range t {
		cells := make([]string, len(row))
		for j, cell := range row {
			cells[j] = Format(cell)
		}
		fmt.Println("| " + strings.Join(cells, " | ") + " |")
		if i == 0 {
			fmt.Println(strings.Repeat("|---", len(row)) + "|")
		}
	}
	fmt.Println()
}

// Format writes a duration or a fraction to three digits, and a count with commas.
func Format(value any) string {
	switch v := value.(type) {
	case time.Duration:
		switch {
		case v >= time.Second:
			return Format(v.Seconds()) + " s"
		case v >= time.Millisecond:
			return Format(v.Seconds()*1e3) + " ms"
		}
		return Format(v.Seconds()*1e6) + " µs"
	case float64:
		if v >= 100 {
			return Format(int(v + 0.5))
		}
		return fmt.Sprintf("%.3g", v)
	case int:
		return message.NewPrinter(language.English).Sprint(v)
	}
	return fmt.Sprint(value)
}
