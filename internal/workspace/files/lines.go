package files

import (
	"bytes"
)

// endsLinesInCR reports whether a text's only line ends are those of the old Mac OS.
func endsLinesInCR(text []byte) bool {
	return bytes.IndexByte(text, '\n') < 0 && bytes.IndexByte(text, '\r') >= 0
}

func crToLF(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r"), []byte("\n")) }

func lfToCR(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\n"), []byte("\r")) }

func countLines(text []byte) int {
	n := bytes.Count(text, []byte("\n"))
	if len(text) > 0 && text[len(text)-1] != '\n' {
		n++
	}
	return n
}

// lineAt returns the number of the line that holds the byte at offset.
func lineAt(text []byte, offset int) int {
	if endsLinesInCR(text) {
		return 1 + bytes.Count(text[:offset], []byte("\r"))
	}
	return 1 + bytes.Count(text[:offset], []byte("\n"))
}

func skipLines(text []byte, n int) []byte {
	for ; n > 0 && len(text) > 0; n-- {
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	return text
}
