package files

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/filetx"
	"wicket.example/wicket/internal/storage/textfile"
)

// An ignoreRule is one line of a .gitignore.
type ignoreRule struct {
	base     string // the absolute folder that it applies below, ending in a slash
	glob     string
	anchored bool // it matches the path from base, and not only the last name
	negated  bool
	folders  bool // it matches folders only
}

// ignoreRules are in rising order of precedence.
type ignoreRules []ignoreRule

// with adds the rules in the text of an ignore file for the folder dir.
func (rules ignoreRules) with(dir string, text []byte) ignoreRules {
	rules = slices.Clip(rules)
	for line := range strings.Lines(string(text)) {
		line = strings.TrimRight(line, "\r\n")
		if trimmed := strings.TrimRight(line, " "); trimmed != line && strings.HasSuffix(trimmed, `\`) {
			line = trimmed + " "
		} else {
			line = trimmed
		}
		if line == "" || line[0] == '#' {
			continue
		}
		rule := ignoreRule{base: strings.TrimSuffix(filepath.ToSlash(dir), "/") + "/"}
		line, rule.negated = strings.CutPrefix(line, "!")
		line, rule.folders = strings.CutSuffix(line, "/")
		rule.anchored = strings.Contains(line, "/")
		// Git has named classes and no braces, and its a/** does not match a itself.
		if strings.ContainsAny(line, "{}:") {
			line = strings.NewReplacer(`\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`, "[:alpha:]", "a-zA-Z", "[:alnum:]", "a-zA-Z0-9",
				"[:digit:]", "0-9", "[:xdigit:]", "0-9a-fA-F", "[:lower:]", "a-z", "[:upper:]", "A-Z", "[:space:]", " \t").Replace(line)
		}
		if strings.HasSuffix(line, "/**") {
			line += "/*"
		}
		if rule.glob = strings.TrimPrefix(line, "/"); doublestar.ValidatePattern(rule.glob) {
			rules = append(rules, rule)
		}
	}
	return rules
}

// ignores reports whether the rules leave out an absolute path.
func (rules ignoreRules) ignores(name string, folder bool) bool {
	name = filepath.ToSlash(name)
	last := path.Base(name)
	for _, rule := range slices.Backward(rules) {
		subject := last
		if rule.anchored {
			subject = strings.TrimPrefix(name, rule.base)
		}
		if (folder || !rule.folders) && doublestar.MatchUnvalidated(rule.glob, subject) {
			return !rule.negated
		}
	}
	return false
}

// rulesAbove collects the rules that the folders above p have for it: up to the
// top of its repository, which may lie above the root, or else up to the root.
func rulesAbove(p place) (rules ignoreRules, err error) {
	start, top := p.absolute(), p.root.Name()
	for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			if rules, err = rules.withFile(dir, ".git/info/exclude"); err != nil {
				return nil, err
			}
			top = dir
			break
		}
	}
	var dirs []string
	for dir := start; len(dir) > len(top); dir = filepath.Dir(dir) {
		dirs = append(dirs, filepath.Dir(dir))
	}
	for _, dir := range slices.Backward(dirs) {
		// Whoever names an ignored folder, or makes it the root, wants to see inside.
		if rules.ignores(dir, true) {
			return nil, nil
		}
		if rules, err = rules.withFile(dir, ".gitignore"); err != nil {
			return nil, err
		}
	}
	if rules.ignores(start, true) {
		return nil, nil
	}
	return rules, nil
}

const maxIgnoreBytes = 1 << 20

// withFile adds the rules of a file, unless it is a link, as git has it. Rules that
// cannot be read are an error, or a round trip would take what they keep out.
func (rules ignoreRules) withFile(dir, name string) (ignoreRules, error) {
	const hint = "set ignored to go on without any ignore file"
	name = filepath.Join(dir, name)
	info, err := os.Lstat(name)
	if err != nil || !info.Mode().IsRegular() {
		return rules, nil //nolint:nilerr // there is none
	}
	if info.Size() > maxIgnoreBytes {
		return nil, wicket.Errorf(wicket.TooLarge, "%s is larger than %d MiB", name, maxIgnoreBytes>>20).WithHint(hint)
	}
	text, err := os.ReadFile(name)
	if err != nil && !filetx.Missing(err) {
		return nil, wicket.Errorf(wicket.Refused, "%v", err).WithHint(hint)
	}
	return rules.with(dir, textfile.Decode(text)), nil
}
