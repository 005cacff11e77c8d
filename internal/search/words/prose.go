package words

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// These stand for the symbols in a word. Full-text indexes split at the ASCII
// ones, and [Split] gives no word that holds these. They are part of the stored format.
const plus, dot = "＋", "．"

// maxNumberParts is how many parts of a dotted number count, as in an IPv4 address.
const maxNumberParts = 4

// SplitProse is like [Split] for text that people wrote, in which C++, C#, .NET
// and v1.10 are words. A dotted number gives its parts too, and each beginning
// of itself, so that 3.11 finds 3.11.7.
func SplitProse(text string) []string { return splitProse(text, true) }

// SplitQuestion is like [SplitProse] without the parts of dotted numbers, so
// that 1.10 finds neither 10.1 nor 1.1.
func SplitQuestion(text string) []string { return splitProse(text, false) }

func splitProse(text string, numberParts bool) []string {
	if strings.ContainsAny(text, "♯＃＋") {
		text = strings.NewReplacer("♯", "#", "＃", "#", "＋", "+").Replace(text)
	}
	var words []string
	var number []string // the parts so far of the dotted number that is being read
	end := 0
	for run := range Runs(text) {
		start := end + strings.Index(text[end:], run)
		end = start + len(run)
		before, after := text[:start], text[end:]

		continues := number != nil
		if continues {
			number = append(number, run[:len(run)-len(strings.TrimLeftFunc(run, isDigit))])
			if len(number) <= maxNumberParts {
				words = append(words, lower(strings.Join(number, dot)))
			}
		}
		digits := run[len(strings.TrimRightFunc(run, isDigit)):]
		goesOn := digits != "" && len(after) > 1 && after[0] == '.' && isDigit(rune(after[1]))
		switch {
		case !goesOn:
			number = nil
		case !continues || digits != run:
			number = []string{digits}
		}
		onlyNumber := digits == strings.TrimLeft(run, "vV")
		if (continues || goesOn) && onlyNumber && !numberParts {
			continue
		}

		first := len(words)
		words = AppendWords(words, run)
		if len(words) > first {
			words = withSymbols(words, first, before, run, after)
		}
	}
	return words
}

// withSymbols adds the words that the symbols around a run make of its own, which start at first.
func withSymbols(words []string, first int, before, run, after string) []string {
	last := words[len(words)-1]
	if dotBelongs(before, run) {
		words = append(words, dot+words[first])
	}
	suffix := symbolSuffix(after, len(last) == 1)
	switch {
	case suffix == "" || !isLetter(last[len(last)-1]):
	case len(last) == 1 && words[len(words)-1] == last:
		words[len(words)-1] += suffix // C++ is not C, though Notepad++ is still a notepad.
	default:
		words = append(words, last+suffix)
	}
	return words
}

// dotBelongs reports whether the dot before a run is part of a name, as in .env
// and ASP.NET, and not the end of a sentence or the middle of an address.
func dotBelongs(before, run string) bool {
	before, dotted := strings.CutSuffix(before, ".")
	if !dotted || !isLetter(run[0]) {
		return false
	}
	previous, _ := utf8.DecodeLastRuneInString(before)
	if previous == '.' {
		return false
	}
	return !inWord(previous) || unspaced(previous) || len(run) > 1 && !strings.ContainsFunc(run, unicode.IsLower)
}

// symbolSuffix returns the ++, + or # at the start of text, unless it only joins
// two words, as in a+b or issue#12. After one letter a version may follow, as in C++17.
func symbolSuffix(text string, oneLetter bool) string {
	for _, symbol := range [...]string{"++", "+", "#"} {
		rest, found := strings.CutPrefix(text, symbol)
		if !found {
			continue
		}
		if rest != "" && (isLetter(rest[0]) || isDigit(rune(rest[0])) && (!oneLetter || symbol == "+")) {
			return ""
		}
		return strings.ReplaceAll(symbol, "+", plus)
	}
	return ""
}

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

func isDigit(r rune) bool { return r >= '0' && r <= '9' }
