package harness

import (
	"os"
	"slices"
)

// A Part is a section of a benchmark that can run by itself.
type Part struct {
	Name string
	Run  func()
}

// RunParts runs the parts that the command line names, or else all.
func RunParts(parts ...Part) {
	for _, part := range parts {
		if len(os.Args) == 1 || slices.Contains(os.Args[1:], part.Name) {
			part.Run()
		}
	}
}
