package engine

import (
	"strconv"
	"strings"
)

// linesBefore is how many lines the constructor of functions puts before a script.
const linesBefore = 2

// lineOf returns the script's innermost line in a stack trace, or 0. The script's
// frames are in "<input>", as are those of the text that it parses or evaluates.
func lineOf(stack string) int {
	innermost := 0
	for frame := range strings.Lines(stack) {
		function, place, _ := strings.Cut(frame, "<input>:")
		number, _, _ := strings.Cut(strings.TrimRight(place, ")\n"), ":")
		line, err := strconv.Atoi(number)
		switch {
		case err != nil, line <= linesBefore, strings.Contains(function, "<eval>"):
		case strings.HasSuffix(function, "("):
			return line - linesBefore
		default: // a syntax error, which is the script's own only if it never ran
			innermost = line - linesBefore
		}
	}
	return innermost
}

// hasLongInteger reports whether JSON may hold an integer beyond 2^53, which has
// 16 digits. Parsing with care for those takes twice as long.
func hasLongInteger(text string) bool {
	const long = 16
	digits := 0
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			digits = 0
			continue
		}
		digits++
		if digits == long && (i < long || strings.IndexByte(":,[- \t\r\n", text[i-long]) >= 0) {
			return true
		}
	}
	return false
}
