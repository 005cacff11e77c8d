package files

import (
	"bytes"
	"iter"
	"regexp"
	"regexp/syntax"
	"strings"

	"wicket.example/wicket"
)

// A matcher finds the lines that match a pattern. Go's regular expressions are
// far slower than a plain search, so they only see the lines that hold a text
// which every match must contain.
type matcher struct {
	pattern *regexp.Regexp
	needles []string // a match holds one of them; none if there is no telling
	folded  bool     // the needles are for the text in lower case
}

func newMatcher(query string, isRegex, ignoreCase bool) (*matcher, error) {
	if query == "" || len(query) > maxPatternBytes || strings.Contains(query, "\n") {
		return nil, wicket.Errorf(wicket.Invalid, "query: must be one line of 1 to %d bytes", maxPatternBytes)
	}
	if !isRegex {
		query = regexp.QuoteMeta(query)
	}
	return compileMatcher(query, ignoreCase)
}

// looseMatcher matches a valid query in any letter case and, unless it is a regular expression, in any spelling
// that looks alike.
func looseMatcher(query string, isRegex bool) *matcher {
	if !isRegex {
		query = lookalikePattern(query)
	}
	m, _ := compileMatcher(query, true) // without one, there is no second try
	return m
}

func compileMatcher(query string, ignoreCase bool) (*matcher, error) {
	if ignoreCase {
		query = "(?i)" + query
	}
	pattern, err := regexp.Compile(query)
	if err != nil {
		return nil, wicket.Errorf(wicket.Invalid, "query: %v", err).
			WithHint("the syntax is RE2, which has no lookaround and no backreferences")
	}
	m := &matcher{pattern: pattern}
	tree, _ := syntax.Parse(query, syntax.Perl)
	m.needles = m.required(tree)
	if m.folded {
		for i, needle := range m.needles {
			m.needles[i] = string(lowerASCII(nil, []byte(needle)))
		}
	}
	return m, nil
}

// required returns texts of which every match of re holds one.
func (m *matcher) required(re *syntax.Regexp) (needles []string) {
	switch re.Op {
	case syntax.OpLiteral:
		needle := string(re.Rune)
		if re.Flags&syntax.FoldCase != 0 {
			m.folded = true
		}
		// Outside ASCII, case is more than a bit, and U+FFFD matches any invalid byte.
		inexact := func(r rune) bool { return r == 0xfffd || (r > 127 && re.Flags&syntax.FoldCase != 0) }
		for part := range strings.FieldsFuncSeq(needle, inexact) {
			if len(part) > shortest(needles) {
				needles = []string{part}
			}
		}
	case syntax.OpCapture, syntax.OpPlus:
		return m.required(re.Sub[0])
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			if found := m.required(sub); shortest(found) > shortest(needles) {
				needles = found
			}
		}
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			found := m.required(sub)
			if found == nil {
				return nil
			}
			needles = append(needles, found...)
		}
	}
	return needles
}

func shortest(texts []string) (n int) {
	for i, text := range texts {
		if i == 0 || len(text) < n {
			n = len(text)
		}
	}
	return n
}

func lowerASCII(into, text []byte) []byte {
	into = append(into[:0], text...)
	for i, b := range into {
		// The bit comes from the subtraction's borrow, as a branch here is slow.
		into[i] = b | byte((uint(b-'A')-26)>>8)&0x20
	}
	return into
}

// A match is a line, without its ending, and where the pattern starts in it.
type match struct{ number, start, end, column int }

// matches yields the matching lines of text. It may use the buffer.
func (m *matcher) matches(text []byte, buffer *[]byte) iter.Seq[match] {
	return func(yield func(match) bool) {
		haystack, needles := text, m.needles
		if m.folded {
			*buffer = lowerASCII(*buffer, text)
			haystack = *buffer
			// The long s and the Kelvin sign are the other cases of ASCII letters.
			if bytes.Contains(text, []byte("\u017f")) || bytes.Contains(text, []byte("\u212a")) {
				needles = nil
			}
		}
		ahead := make([]int, len(needles)) // where each was last found, plus one
		for from, number := 0, 1; from < len(text); number++ {
			start := from
			if needles != nil {
				nearest := len(text)
				for i, needle := range needles {
					if ahead[i] <= from {
						ahead[i] = from + bytes.Index(haystack[from:], []byte(needle)) + 1
						if ahead[i] == from {
							ahead[i] = len(text) + 1
						}
					}
					nearest = min(nearest, ahead[i]-1)
				}
				if nearest == len(text) {
					return
				}
				start += bytes.LastIndexByte(text[from:nearest], '\n') + 1
				number += bytes.Count(text[from:start], []byte("\n"))
			}
			line, _, _ := bytes.Cut(text[start:], []byte("\n"))
			from = start + len(line) + 1
			line = bytes.TrimSuffix(line, []byte("\r"))
			at := m.pattern.FindIndex(line)
			if at != nil && !yield(match{number, start, start + len(line), at[0]}) {
				return
			}
		}
	}
}
