// Package ignore holds the rules of ignore files.
package ignore

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

type rule struct {
	base     string // the folder that it applies below: empty, or ending in a slash
	glob     string
	anchored bool // it matches the path from base, and not only the last name
	negated  bool
	folders  bool // it matches folders only
}

// Rules are in rising order of precedence. All their paths have slashes.
type Rules []rule

// With adds a pattern for what lies below dir, and reports whether it is valid. A pattern is a
// doublestar glob, in which a leading ! and a slash at any place mean what they do to git.
func (rules Rules) With(dir, pattern string) (_ Rules, valid bool) {
	var r rule
	if dir != "" {
		r.base = strings.TrimSuffix(dir, "/") + "/"
	}
	pattern, r.negated = strings.CutPrefix(pattern, "!")
	pattern, r.folders = strings.CutSuffix(pattern, "/")
	r.anchored = strings.Contains(pattern, "/")
	r.glob = strings.TrimPrefix(pattern, "/")
	if !doublestar.ValidatePattern(r.glob) {
		return rules, false
	}
	return append(rules, r), true
}

// WithGitignore adds the rules in the text of the .gitignore in dir, and leaves the receiver as it is.
// Like git, it passes over a line that is not valid.
func (rules Rules) WithGitignore(dir string, text []byte) Rules {
	rules = slices.Clip(rules)
	for line := range strings.Lines(string(text)) {
		if pattern := fromGit(line); pattern != "" && pattern[0] != '#' {
			rules, _ = rules.With(dir, pattern)
		}
	}
	return rules
}

// fromGit returns the pattern that means what a line means to git.
func fromGit(line string) string {
	line = strings.TrimRight(line, "\r\n")
	pattern := strings.TrimRight(line, " ")
	if pattern != line && strings.HasSuffix(pattern, `\`) {
		pattern += " "
	}
	// Git has named classes and no braces.
	if strings.ContainsAny(pattern, "{}:") {
		pattern = strings.NewReplacer(
			`\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`,
			"[:alpha:]", "a-zA-Z", "[:alnum:]", "a-zA-Z0-9", "[:digit:]", "0-9", "[:xdigit:]", "0-9a-fA-F",
			"[:lower:]", "a-z", "[:upper:]", "A-Z", "[:space:]", " \t",
		).Replace(pattern)
	}
	// To git, a/** does not match a itself.
	switch {
	case strings.HasSuffix(pattern, "/**"):
		pattern += "/*"
	case strings.HasSuffix(pattern, "/**/"):
		pattern += "*/"
	}
	return pattern
}

// Match reports whether the rules leave out a path, taking no account of the folders above it.
func (rules Rules) Match(name string, isFolder bool) bool {
	last := path.Base(name)
	for _, r := range slices.Backward(rules) {
		subject := last
		if r.anchored {
			subject = strings.TrimPrefix(name, r.base)
		}
		if (isFolder || !r.folders) && doublestar.MatchUnvalidated(r.glob, subject) {
			return !r.negated
		}
	}
	return false
}

// Cover reports whether the rules leave out a file, or any folder on its relative path.
func (rules Rules) Cover(file string) bool {
	for i, c := range file {
		if c == '/' && rules.Match(file[:i], true) {
			return true
		}
	}
	return rules.Match(file, false)
}
