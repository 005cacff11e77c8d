package docs

import (
	"strings"
	"unicode/utf8"
)

// passageSize is the most bytes in one search hit.
const passageSize = 1500

// A passage is a section's own text, or a piece of it if that is long.
type passage struct {
	path []string
	body string
}

func (p passage) section() string { return section{path: p.path}.name() }

// text is what is embedded, and textSQL the same in SQL.
func (p passage) text() string { return p.section() + "\n" + p.body }

const textSQL = "section || '\n' || body"

// passagesOf cuts a doc for search. There is always one passage, so that the title can be found.
func passagesOf(text string) (passages []passage) {
	add := func(path []string, own string) {
		own = strings.TrimSpace(strings.TrimPrefix(own, "\ufeff"))
		for own != "" {
			end := cut(own, passageSize)
			passages = append(passages, passage{path, strings.TrimSpace(own[:end])})
			own = strings.TrimSpace(own[end:])
		}
	}
	sections := append(sectionsOf(text), section{start: len(text)})
	add(nil, text[:sections[0].start])
	for i, s := range sections[:len(sections)-1] {
		if own := text[s.body:sections[i+1].start]; strings.TrimSpace(own) != "" {
			add(s.path, own)
		} else {
			passages = append(passages, passage{path: s.path})
		}
	}
	if passages == nil {
		return []passage{{}}
	}
	return passages
}

// cut returns where to end a piece of at most size bytes: after a paragraph if it can, else a line or a word.
func cut(text string, size int) int {
	if len(text) <= size {
		return len(text)
	}
	for _, gap := range []string{"\n\n", "\n\r\n", "\n", ". ", " "} {
		if i := strings.LastIndex(text[:size], gap); i > size/3 {
			return i + len(gap)
		}
	}
	for size > 1 && !utf8.RuneStart(text[size]) {
		size--
	}
	return size
}
