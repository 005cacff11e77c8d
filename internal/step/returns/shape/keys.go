package shape

import (
	"math/bits"
	"slices"
	"strings"
	"unicode"
)

// A key is a field's name in {"title": "…", "open": true}, and data in {"alice": 3, "bob": 5}.
// JSON does not say which, so this file judges, and takes a doubtful key for data.

const maxKey = 40

// commonWords are the words that fields' names are made of in any API.
const commonWords = `account action actor added address after amount annotations api args assignee at attributes
author avatar base before body branch bytes category changed children city closed cmd code color column comment
commit committer completed config content context count country created currency cursor data database date default
deleted description detail diff dir directory display duration edges email enabled end entities entity entries entry
error event field file filename first format from full group has hash head header height hits host href html id index
info input is issue item key kind label language last lat latitude length level limit line link list location login
lon longitude match matches max message meta metadata method milestone mime min mode modified name namespace next
node note number object offset ok options order output owner page parent patch path payload per port position prev
previous price priority properties query reason record ref relations repo repository request resource response result
role row schema score sha size slug source spec start state stats status subject success summary table tag target
task text time timestamp timezone title to total tree type unit updated uri url user username uuid value version width`

type keyJudge struct{ known map[string]bool }

func newKeyJudge(about string) *keyJudge {
	judge := &keyJudge{known: map[string]bool{}}
	for _, word := range wordsOf(commonWords + " " + about) {
		judge.known[word] = true
	}
	return judge
}

// names reports which of an object's keys are fields' names. To a nil judge, all are.
// If the object is a row of a list, rowsWith says how many of the rows have each key.
func (j *keyJudge) names(members []member, rowsWith map[string]int) []bool {
	names := make([]bool, len(members))
	var doubtful []member
	for i, m := range members {
		names[i] = j == nil || isIdentifier(m.key) && (j.knows(m.key) || rowsWith[m.key] > 1)
		if !names[i] {
			doubtful = append(doubtful, m)
		}
	}
	mostlyKnown := 2*len(doubtful) < len(members)
	if !areOfOneRecord(doubtful) && (!mostlyKnown || !areOfOneRecord(members)) {
		return names
	}
	for i, m := range members {
		names[i] = names[i] || isIdentifier(m.key) && !unicode.IsUpper(rune(m.key[0]))
	}
	return names
}

// areOfOneRecord reports whether members look like a record's fields: their values are
// of several types, as a map's seldom are, and nearly all their keys are identifiers.
func areOfOneRecord(members []member) bool {
	var seen types
	odd := 0
	for _, m := range members {
		seen |= typeOf(m.value)
		if !isIdentifier(m.key) {
			odd++
		}
	}
	return bits.OnesCount8(uint8(seen&^null)) > 1 && odd*5 <= len(members)
}

func (j *keyJudge) knows(key string) bool {
	return !slices.ContainsFunc(wordsOf(key), func(word string) bool {
		return !j.known[word] && !j.known[strings.TrimSuffix(word, "s")]
	})
}

// isIdentifier is false for paths, addresses, dates, ids and phrases.
func isIdentifier(key string) bool {
	isOdd := func(c rune) bool { return c != '_' && (c > unicode.MaxASCII || !unicode.IsLetter(c)) }
	return key != "" && len(key) <= maxKey && !strings.ContainsFunc(key, isOdd)
}

// wordsOf splits a text at all but letters, and inside camelCase. The words are in lower case.
func wordsOf(text string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, c := range text {
		if unicode.IsUpper(c) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(c))
		previous = c
	}
	return strings.FieldsFunc(spaced.String(), func(c rune) bool { return !unicode.IsLetter(c) })
}
