package words

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// Near returns up to n of the candidates that name may have been meant for,
// nearest first: those a few slips away, whatever their case and punctuation,
// then those that contain it or share most of its words. A candidate such as
// "domain/name" also matches by its last part alone.
func Near(name string, candidates []string, n int) []string {
	if len(name) > 256 {
		return nil
	}
	type match struct {
		name string
		cost float64
	}
	whole, last := Squash(name), Squash(lastPart(name))
	parts := slices.DeleteFunc(Split(lastPart(name)), func(w string) bool { return len(w) < 2 || w == last })
	var matches []match
	for _, candidate := range candidates {
		c := cost(last, parts, Squash(lastPart(candidate)))
		if strings.Contains(candidate, "/") {
			// The right name in another domain comes after the right name in this one.
			c = min(c+0.5, slips(whole, Squash(candidate), allowance(last)))
		}
		if c < far {
			matches = append(matches, match{candidate, c})
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(a.cost, b.cost) })
	var near []string
	for _, m := range matches {
		if len(near) < n && !slices.Contains(near, m.name) {
			near = append(near, m.name)
		}
	}
	return near
}

// far is the cost of a candidate that is not worth suggesting.
const far = 100

// allowance returns how many slips a name of this length may hold.
func allowance(name string) int { return min(3, max(1, len(name)/3)) }

// slips returns the distance between a and b, or far if it is over most.
func slips(a, b string, most int) float64 {
	if d := Distance(a, b, most); d <= most {
		return float64(d)
	}
	return far
}

// cost ranks a candidate: by its slips, else by how much of it is the name, else by the parts that they share.
func cost(name string, parts []string, candidate string) float64 {
	if c := slips(name, candidate, allowance(name)); c < far {
		return c
	}
	short, long := min(len(name), len(candidate)), max(len(name), len(candidate))
	if short >= 3 && (strings.Contains(candidate, name) || strings.Contains(name, candidate)) {
		return 4 - float64(short)/float64(long)
	}
	shared := 0
	for _, part := range parts {
		if strings.Contains(candidate, part) {
			shared += len(part)
		}
	}
	if shared > 0 && 2*shared >= len(name) {
		return 6 - float64(shared)/float64(long)
	}
	return far
}

func lastPart(name string) string { return name[strings.LastIndexByte(name, '/')+1:] }

// Squash returns the letters and digits of a name in lower case, so that
// "get_label", "getLabel" and "Get label" are the same.
func Squash(name string) string {
	return strings.Map(func(r rune) rune {
		if !inWord(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// Distance counts the insertions, deletions, replacements and swaps of
// neighbours that turn a into b. Past most, it stops and returns most+1.
func Distance(a, b string, most int) int {
	s, t := []rune(a), []rune(b)
	if max(len(s)-len(t), len(t)-len(s)) > most {
		return most + 1
	}
	width := len(t) + 1
	cells := slices.Grow(make([]int, 0, 3*maxWord), 3*width)[:3*width]
	older, old, row := cells[:width], cells[width:2*width], cells[2*width:]
	for j := range row {
		row[j] = j
	}
	for i := range s {
		older, old, row = old, row, older
		row[0] = i + 1
		for j := range t {
			d := old[j]
			if s[i] != t[j] {
				d = 1 + min(d, old[j+1], row[j])
				if i > 0 && j > 0 && s[i] == t[j-1] && s[i-1] == t[j] {
					d = min(d, older[j-1]+1)
				}
			}
			row[j+1] = d
		}
		if slices.Min(row) > most {
			return most + 1
		}
	}
	return min(row[len(t)], most+1)
}
