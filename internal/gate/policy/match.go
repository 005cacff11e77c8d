package policy

import (
	"strings"
	"unicode/utf8"
)

// Match reports whether name fits glob, ignoring letter case. A * stands for any
// text, slashes too, since tool names and resource URIs hold them; a ? for one character.
func Match(glob, name string) bool {
	g, n := 0, 0
	star, resume := -1, 0
	for n < len(name) {
		if g < len(glob) {
			if glob[g] == '*' {
				star, resume = g, n
				g++
				continue
			}
			if glob[g]|name[n] >= utf8.RuneSelf {
				if want, got := first(glob[g:]), first(name[n:]); want == "?" || strings.EqualFold(want, got) {
					g = g + len(want)
					n = n + len(got)
					continue
				}
			} else if glob[g] == '?' || lower(glob[g]) == lower(name[n]) {
				g = g + 1
				n = n + 1
				continue
			}
		}
		if star < 0 {
			return false
		}
		for resume++; resume < len(name) && !utf8.RuneStart(name[resume]); {
			resume++
		}
		g = star + 1
		n = resume
	}
	return strings.Trim(glob[g:], "*") == ""
}

func first(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return text[:size]
}

func lower(b byte) byte {
	if 'A' <= b && b <= 'Z' {
		return b + 'a' - 'A'
	}
	return b
}
