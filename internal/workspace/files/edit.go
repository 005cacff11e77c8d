package files

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/filetx"
	"wicket.example/wicket/internal/storage/textfile"
)

// An edit replaces exact text. New is a pointer so that leaving it out deletes nothing.
type edit struct {
	Old string  `json:"old"`
	New *string `json:"new"`
	All bool    `json:"all,omitzero" jsonschema:"replace every match"`
}

const maxEdits = 1000

// applyEdits returns data with the edits made one after the other.
func applyEdits(name string, data []byte, edits []edit, named textfile.Encoding) ([]byte, error) {
	if len(edits) == 0 || len(edits) > maxEdits {
		return nil, wicket.Errorf(wicket.Invalid, "%s: give 1 to %d edits", name, maxEdits)
	}
	return changeText(name, data, named, func(text []byte) ([]byte, error) {
		for i, e := range edits {
			var failure *wicket.Error
			text, failure = e.apply(text)
			if failure == nil {
				continue
			}
			where := name
			if len(edits) > 1 {
				where += fmt.Sprintf(", edit %d of %d", i+1, len(edits))
			}
			failure.Message = fmt.Sprintf("%s: %s; nothing was changed", where, failure.Message)
			return nil, failure
		}
		return text, nil
	})
}

func (e edit) apply(text []byte) ([]byte, *wicket.Error) {
	if e.Old == "" || e.New == nil {
		return nil, wicket.Errorf(wicket.Invalid, "an edit needs both old, which cannot be empty, and new")
	}
	old, replacement := e.inLineEndingsOf(text)
	at := bytes.Index(text, old)
	if at < 0 {
		return nil, wicket.Errorf(wicket.NotFound, "old is not in the file").WithHint("%s", nearMiss(text, e.Old))
	}
	count := 1
	if e.All {
		count = bytes.Count(text, old)
	} else if bytes.Contains(text[at+1:], old) {
		const ambiguous = "old is ambiguous: it matches more than once, at lines %s"
		return nil, wicket.Errorf(wicket.Conflict, ambiguous, linesOf(text, old)).
			WithHint("add the text around it, or set all")
	}
	if len(text)+count*(len(replacement)-len(old)) > filetx.MaxFileSize {
		return nil, wicket.Errorf(wicket.TooLarge, "the file would be %v", filetx.ErrTooLarge)
	}
	return bytes.Replace(text, old, replacement, count), nil
}

// inLineEndingsOf returns the edit's texts with CRLF or CR where the file has that,
// since models write LF whatever they read. An old text with a CR is meant exactly.
func (e edit) inLineEndingsOf(text []byte) (old, replacement []byte) {
	old = []byte(e.Old)
	replacement = []byte(*e.New)
	if strings.Contains(e.Old, "\r") || bytes.IndexByte(text, '\r') < 0 {
		return old, replacement
	}
	if endsLinesInCR(text) {
		return lfToCR(old), lfToCR(replacement)
	}
	crlf := strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n")
	converted := []byte(crlf.Replace(e.Old))
	at := bytes.Index(text, old)
	atConverted := bytes.Index(text, converted)
	if !strings.Contains(e.Old, "\n") && at >= 0 {
		// The line's own ending decides or, for a last line without one, the line's before.
		end := bytes.IndexByte(text[at:], '\n') + at
		if end < at {
			end = bytes.LastIndexByte(text, '\n')
		}
		if end < 1 || text[end-1] != '\r' {
			return old, replacement
		}
	} else if atConverted < 0 || (at >= 0 && at != atConverted+1) {
		return old, replacement
	}
	return converted, []byte(crlf.Replace(*e.New))
}

// linesOf lists the lines of the first few matches, which may overlap.
func linesOf(text, old []byte) string {
	var lines []string
	for from := 0; len(lines) <= 10; {
		at := bytes.Index(text[from:], old)
		if at < 0 {
			break
		}
		lines = append(lines, strconv.Itoa(lineAt(text, from+at)))
		from += at + 1
	}
	return some(lines)
}

// nearMiss points to the line that holds the start of a text that was not found.
func nearMiss(text []byte, old string) string {
	first, _, _ := strings.Cut(strings.TrimSpace(old), "\n")
	if at := bytes.Index(text, []byte(strings.TrimSpace(first))); first != "" && at >= 0 {
		const hint = "its first line is at line %d, so look at the spacing and the lines that follow there"
		return fmt.Sprintf(hint, lineAt(text, at))
	}
	if at := findLookalike(text, first); at != nil {
		const hint = "line %d has characters that only look the same: %+q"
		return fmt.Sprintf(hint, lineAt(text, at[0]), text[at[0]:at[1]])
	}
	return "get the file and copy the text exactly"
}

// findLookalike returns where a text differs from a line only in its Unicode form, spaces or punctuation.
func findLookalike(text []byte, line string) []int {
	const maxSearched = 1 << 20 // regular expressions are slow, and this is only for a hint
	if line == "" || len(line) > maxPatternBytes || len(text) > maxSearched {
		return nil
	}
	pattern, err := regexp.Compile(lookalikePattern(strings.TrimSpace(line)))
	if err != nil {
		return nil
	}
	return pattern.FindIndex(text)
}
