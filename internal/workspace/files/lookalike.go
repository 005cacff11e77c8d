package files

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"wicket.example/wicket/internal/storage/filetx"
)

// plain returns a name as it would be typed: with composed accents, and the ordinary space for every kind.
func plain(name string) string {
	if isASCII(name) {
		return name
	}
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Zs, r) {
			return ' '
		}
		return r
	}, norm.NFC.String(name))
}

// respell returns an absolute path with each name that is not on the disk replaced by the one that looks the same.
// Where several do, it keeps the name and returns those as lookalikes.
func (v *view) respell(name string) (spelled string, lookalikes []string) {
	parent := filepath.Dir(name)
	base := filepath.Base(name)
	if parent == name || !mayHaveLookalikes(name) {
		return name, nil
	}
	if _, err := os.Lstat(name); !filetx.Missing(err) {
		return name, nil
	}
	parent, lookalikes = v.respell(parent)
	name = filepath.Join(parent, base)
	if lookalikes != nil || !mayHaveLookalikes(base) {
		return name, lookalikes
	}
	if _, err := os.Lstat(name); err == nil {
		return name, nil
	}
	alike := v.namesIn(parent)[plain(base)]
	if len(alike) == 1 {
		return filepath.Join(parent, alike[0]), nil
	}
	for _, other := range alike {
		lookalikes = append(lookalikes, strconv.QuoteToASCII(other))
	}
	return name, lookalikes
}

func mayHaveLookalikes(name string) bool { return strings.Contains(name, " ") || !isASCII(name) }

// namesIn returns a folder's names by their plain spelling. A call reads each folder once.
func (v *view) namesIn(dir string) map[string][]string {
	if names, known := v.spellings[dir]; known {
		return names
	}
	names := map[string][]string{}
	entries, _ := os.ReadDir(dir) // one that cannot be read offers no name
	for _, entry := range entries {
		key := plain(entry.Name())
		names[key] = append(names[key], entry.Name())
	}
	v.spellings[dir] = names
	return names
}

// lookalikePattern returns a regular expression for a text in either Unicode form, with any
// kind of space, and with the quotes and dashes that a word processor puts in.
func lookalikePattern(text string) string {
	var pattern strings.Builder
	for _, r := range plain(text) {
		composed := string(r)
		switch apart := norm.NFD.String(composed); {
		case r == ' ':
			pattern.WriteString(`\p{Zs}`)
		case strings.ContainsRune(`'‘’`, r):
			pattern.WriteString(`['‘’]`)
		case strings.ContainsRune(`"“”`, r):
			pattern.WriteString(`["“”]`)
		case strings.ContainsRune(`-–—`, r):
			pattern.WriteString(`[-–—]`)
		case apart != composed:
			pattern.WriteString("(?:" + composed + "|" + regexp.QuoteMeta(apart) + ")")
		default:
			pattern.WriteString(regexp.QuoteMeta(composed))
		}
	}
	return pattern.String()
}
