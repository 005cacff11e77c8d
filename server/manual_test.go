package server_test

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestTheManualsCodeComesFromProgramsThatTestsRun(t *testing.T) {
	read := func(path string) string {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	squeeze := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	programs := squeeze(read("../examples/units/main.go") + read("example_test.go") + read("../mcpsdk/example_test.go"))
	blocks := regexp.MustCompile("(?s)```go\\s(.*?)```").FindAllStringSubmatch(read("../docs/library.md"), -1)
	if len(blocks) == 0 {
		t.Error("the manual has no code")
	}
	for _, block := range blocks {
		if !strings.Contains(programs, squeeze(block[1])) {
			t.Errorf("no example has this code:\n%s", block[1])
		}
	}
}
