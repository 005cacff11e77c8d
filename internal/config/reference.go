package config

import (
	"cmp"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"

	"wicket.example/wicket/internal/config/clients"
	"wicket.example/wicket/internal/config/document"
	"wicket.example/wicket/internal/storage/keyring"
)

// A piece is a part of a string as it is written: one ${…}, or the text between two.
type piece struct {
	text        string
	isReference bool
}

// reference returns what stands between the braces.
func (p piece) reference() string { return p.text[len("${") : len(p.text)-len("}")] }

// piecesOf cuts a string at its references. A $${, and a ${ that is never closed, are text.
func piecesOf(text string) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		done := 0
		for at := 0; at < len(text); at++ {
			if !strings.HasPrefix(text[at:], "${") || at > 0 && text[at-1] == '$' {
				continue
			}
			length := referenceLength(text[at:])
			if length == 0 {
				break
			}
			if !yield(piece{text: text[done:at]}) || !yield(piece{text[at : at+length], true}) {
				return
			}
			done = at + length
			at = done - 1
		}
		yield(piece{text: text[done:]})
	}
}

// referenceLength returns the length of the reference that text starts with, which may hold others, or 0.
func referenceLength(text string) int {
	const maxDepth = 8
	depth := 0
	for i := 0; i < len(text) && depth <= maxDepth; i++ {
		switch {
		case strings.HasPrefix(text[i:], "${"):
			depth++
		case text[i] == '}' && depth == 1:
			return i + 1
		case text[i] == '}':
			depth--
		}
	}
	return 0
}

// isShellOperator reports whether text is what follows the colon in a shell's ${NAME:-x}, ${NAME:?} or ${NAME:0:3}.
func isShellOperator(text string) bool {
	isRange := strings.Contains(text, ":") && strings.Trim(text, "0123456789:-") == ""
	return isRange || strings.IndexAny(text, "-=?+") == 0
}

// shellOffset matches the rarer substrings, which could also be names: ${NAME:2}, ${NAME: -1} and ${NAME:i:1}.
var shellOffset = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:\d+(?:$|:)|[:(]|\$[{(\w]| +[-\d($]|\w+:-?\d+$)`)
})

// cutScheme returns the scheme of a reference and what follows it, or else no scheme and the whole.
func cutScheme(reference string) (scheme, rest string) {
	scheme, rest, found := strings.Cut(reference, ":")
	// No shell's variable has a hyphen in its name, but a scheme may.
	isName := isVariableName(strings.ReplaceAll(scheme, "-", "_"))
	if !found || !isName || isShellOperator(rest) || !isKnown(scheme) && shellOffset().MatchString(rest) {
		return "", reference
	}
	return scheme, rest
}

func isKnown(scheme string) bool {
	return slices.Contains([]string{"", "env", "file", "input", "secret"}, scheme)
}

// checkText refuses a reference that would otherwise reach a server as text.
func checkText(text string) error {
	for piece := range piecesOf(text) {
		if !piece.isReference {
			continue
		}
		scheme, rest := cutScheme(piece.reference())
		if !isKnown(scheme) {
			return fmt.Errorf("unknown scheme in ${%s:…}; the schemes are env, file, input and secret, "+
				"and $${ is a plain ${", scheme)
		}
		name, fallback, _ := strings.Cut(rest, ":-")
		if err := keyring.CheckName(name); err != nil && scheme == "secret" {
			return err
		}
		if err := checkText(fallback); err != nil {
			return err
		}
	}
	return nil
}

// checkReferences is [checkText] for a server's entry. Its error has the place of the string.
func checkReferences(e *clients.Entry) error {
	var texts []string
	e.Rewrite(func(_, text string) string {
		texts = append(texts, text)
		return text
	})
	for _, text := range sortedSet(texts) {
		if err := checkText(text); err != nil {
			return cmp.Or(findString(e.Node, text), e.Node).Errorf("%w", err)
		}
	}
	return nil
}

func findString(within *document.Node, text string) *document.Node {
	for _, n := range within.Children {
		if n.Says(text) {
			return n
		}
		if found := findString(n, text); found != nil {
			return found
		}
	}
	return nil
}
