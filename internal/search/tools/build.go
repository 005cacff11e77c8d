package tools

import (
	"slices"
	"strings"

	"wicket.example/wicket/internal/search/words"
)

// A builder analyses each distinct run of letters once, which is what makes
// indexing fast: catalogs repeat a few thousand words.
type builder struct {
	*lexicon
	runs     map[string]span  // a run's terms, as a part of runTerms
	words    map[string]int32 // a word's term
	recent   [1 << recentBits]recentRun
	runTerms []int32
	split    []string
	schema   schemaText
	pending  []int32   // the terms of the field being read
	weights  []float32 // by term, for the tool being read
	touched  []int32   // the terms that have a weight
}

type span struct{ start, end int32 }

const recentBits = 12

// A recentRun is a run of up to eight bytes, packed into a number, with its terms.
type recentRun struct {
	key uint64
	span
}

func newLexicon(tools []Tool) *lexicon {
	b := &builder{
		lexicon: &lexicon{terms: map[string]int32{}, names: make(map[string][]int32, len(tools))},
		runs:    map[string]span{},
		words:   map[string]int32{},
	}
	for i, tool := range tools {
		name := words.Squash(tool.Operation.Name)
		b.names[name] = append(b.names[name], int32(i))
		b.addTool(tool)
		for _, term := range b.touched {
			b.postings[term] = append(b.postings[term], newPosting(i, b.weights[term]))
			b.weights[term] = 0
		}
		b.touched = b.touched[:0]
	}
	return b.lexicon
}

// addTool weighs the terms of each of a tool's fields.
func (b *builder) addTool(tool Tool) {
	op := tool.Operation
	summary, rest := firstSentence(cut(op.Description, maxText))
	b.add(nameField, op.Name)
	b.add(keywordField, cut(op.Keywords, maxText))
	b.add(summaryField, summary)
	b.add(descriptionField, rest)
	b.add(domainField, tool.Domain.Name)
	domainTerms := b.pending
	b.nameTerms = append(b.nameTerms, b.termsOfName(op.Name, domainTerms))
	b.add(domainTextField, cut(tool.Domain.Description, maxHelp))
	if op.Schema != nil {
		b.schema.read(op.Schema())
		b.add(parameterField, string(b.schema.parameters))
		b.add(enumField, string(b.schema.enums))
		b.add(helpField, string(b.schema.help))
	}
}

func (b *builder) add(f field, text string) {
	b.pending = b.pending[:0]
	for run := range words.Runs(text) {
		s := b.lookUp(run)
		b.pending = append(b.pending, b.runTerms[s.start:s.end]...)
	}
	weight := f.weight / (1 - f.damping + f.damping*max(float32(len(b.pending))/f.usual, 0.5))
	for _, term := range b.pending {
		if b.weights[term] == 0 {
			b.touched = append(b.touched, term)
		}
		b.weights[term] += weight
	}
}

// termsOfName returns a term for each word of a name, less the given ones.
func (b *builder) termsOfName(name string, less []int32) []int32 {
	terms := make([]int32, 0, 4)
	for run := range words.Runs(cut(name, maxHelp)) {
		s := b.lookUp(run)
		if s.end-s.start > 1 {
			s.end-- // camel case gives its parts, and then the whole
		}
		for _, term := range b.runTerms[s.start:s.end] {
			if !slices.Contains(less, term) {
				terms = append(terms, term)
			}
		}
	}
	return terms
}

// lookUp returns the terms of a run. Most runs fit in a number, and are found
// in a small table in a fraction of the time that a map takes.
func (b *builder) lookUp(run string) span {
	if len(run) > 8 {
		return b.learn(run)
	}
	var key uint64
	for i := range len(run) {
		key = key<<8 | uint64(run[i])
	}
	const scatter = 0x9e3779b97f4a7c15 // Fibonacci hashing
	slot := &b.recent[key*scatter>>(64-recentBits)]
	if slot.key != key {
		*slot = recentRun{key, b.learn(run)}
	}
	return slot.span
}

// learn returns the terms of a run, and gives a number to each that is new.
func (b *builder) learn(run string) span {
	if s, ok := b.runs[run]; ok {
		return s
	}
	run = strings.Clone(run) // so that the text it is part of can be freed
	start := len(b.runTerms)
	b.split = words.AppendWords(b.split[:0], run)
	for _, word := range b.split {
		if !words.IsStop(word) {
			b.runTerms = append(b.runTerms, b.termOf(word))
		}
	}
	s := span{int32(start), int32(len(b.runTerms))}
	b.runs[run] = s
	return s
}

func (b *builder) termOf(word string) int32 {
	if term, ok := b.words[word]; ok {
		return term
	}
	stem := words.Stem(word)
	term, ok := b.terms[stem]
	if !ok {
		term = int32(len(b.terms))
		b.terms[stem] = term
		b.weights = append(b.weights, 0)
		b.postings = append(b.postings, nil)
	}
	b.words[word] = term
	b.spelling[word[0]] = append(b.spelling[word[0]], spelling{word, term})
	return term
}
