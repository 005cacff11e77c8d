package files

import (
	"path"
	"regexp"
	"strings"
	"sync"
)

// refusesCopy keeps a copy of a file or folder as unreadable as the original.
func (g *guard) refusesCopy(p place, relative string, need access) string {
	steps := strings.Split(relative, "/")
	for i, step := range steps {
		steps[i] = originalName(step)
	}
	original := strings.Join(steps, "/")
	if original == relative {
		return ""
	}
	if need == look || matchAny(g.allow, relative) {
		return g.refuses(place{p.root, original}, look)
	}
	return g.refuses(place{p.root, original}, read)
}

// copyMark matches what file managers and browsers add to the name of a copy.
var copyMark = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`( -)? copy\b( \d+)?| ?\(\d+\)`) })

// originalName takes from a folded name what marks it as a copy.
func originalName(name string) string {
	original := strings.Trim(name, "#~")
	if strings.ContainsAny(name, " (") {
		original = copyMark().ReplaceAllString(original, "")
	}
	switch extension := path.Ext(original); extension {
	case ".bak", ".backup", ".old", ".orig", ".save", ".tmp", ".copy":
		original = strings.TrimSuffix(original, extension)
	case ".swp", ".swo", ".un":
		// Vim puts a dot in front, unless the name has one.
		original = strings.TrimSuffix(original, extension)
		if readable, _ := guardedName(original); readable {
			original = strings.TrimPrefix(original, ".")
		}
	}
	if strings.Trim(original, ". ") == "" {
		return name
	}
	return original
}
