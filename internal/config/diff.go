package config

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket/internal/config/document"
)

var (
	// quoted matches a string of JSON or TOML, and the sign after it if it is a key.
	quoted = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`"""(?s:.*?)"""|'''(?s:.*?)'''|(?:"(?:[^"\\\n]|\\.)*"|\B'[^'\n]*')(?:[ \t]*[:=])?`)
	})
	reference = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:Bearer )?(?:\$\{(?:env:|input:)?|\{env:)[\w-]+\}$`)
	})
)

// Diff shows the edit without the strings that could be secrets. Those stand in
// arguments, addresses, comments and the client's other settings too, so it
// hides every one that is not a key, a program, a variable's name, a permission or Wicket's own.
func (in *Installation) Diff() string {
	diff := in.change().Diff()
	for _, other := range in.beside {
		diff += other.change().Diff()
	}
	plain := in.plainStrings()
	return quoted().ReplaceAllStringFunc(diff, func(literal string) string {
		if strings.ContainsAny(literal[len(literal)-1:], ":=") {
			return literal // a key
		}
		var text string
		if json.Unmarshal([]byte(literal), &text) != nil {
			text = literal[1 : len(literal)-1] // TOML's single quotes have no escapes
		}
		_, known := slices.BinarySearch(plain, text)
		if known || reference().MatchString(text) || strings.HasPrefix(text, "mcp__") {
			return literal
		}
		return literal[:1] + "…" + literal[:1]
	})
}

// plainStrings returns, in order, the strings that are known to be no secret.
func (in *Installation) plainStrings() []string {
	plain := strings.Fields(`stdio http sse local remote * allow ask ask_user deny approve prompt auto writes
		deferred never default autoEdit yolo wicket`)
	plain = append(plain, "")
	for _, listed := range in.Listing {
		plain = append(plain, listed.Name)
	}
	for _, doc := range []*document.Document{in.read, in.doc} {
		entries, _ := in.client.File(doc).Entries()
		for _, e := range entries {
			plain = append(plain, e.Node.Key)
			plain = append(plain, e.Node.Get("env_vars").Strings()...)
			if isWicket(e.Command, e.Args) {
				plain = append(plain, e.Command)
				plain = append(plain, e.Args...)
			} else if !strings.Contains(e.Command, " ") {
				plain = append(plain, e.Command)
			}
		}
	}
	slices.Sort(plain)
	return plain
}
