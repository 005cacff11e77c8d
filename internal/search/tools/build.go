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
	runs   map[string]span  // a run's terms, as a part of runTerms
	words  map[string]int32 // a word's term
	recent [1 << recentBits]struct {
		key uint64
		span
	}
	runTerms []int32
	split    []string
	pending  []int32   // the terms of the field being read
	weights  []float32 // by term, for the tool being read
	touched  []int32   // the terms that have a weight
}

const recentBits = 12

type span struct{ start, end int32 }

func newLexicon(tools []Tool) *lexicon {
	b := &builder{
		lexicon: &lexicon{terms: map[string]int32{}, names: make(map[string][]int32, len(tools)), nameTerms: make([][]int32, len(tools))},
		runs:    map[string]span{},
		words:   map[string]int32{},
	}
	// Each tool's postings first hold the term's number, and are then turned around.
	byTool := make([][]posting, len(tools))
	var (
		schema schemaText
		block  []posting
	)
	for i, tool := range tools {
		op := tool.Operation
		name := words.Squash(op.Name)
		b.names[name] = append(b.names[name], int32(i))
		summary, rest := firstSentence(clip(op.Description, maxText))
		b.add(nameField, op.Name)
		b.add(keywordField, op.Keywords)
		b.add(summaryField, summary)
		b.add(descriptionField, rest)
		b.add(domainField, tool.Domain.Name)
		b.nameTerms[i] = b.termsOfName(op.Name, b.pending)
		b.add(blurbField, clip(tool.Domain.Description, maxHelp))
		if op.Schema != nil {
			schema.read(op.Schema())
			b.add(parameterField, string(schema.parameters))
			b.add(enumField, string(schema.enums))
			b.add(helpField, string(schema.help))
		}
		if cap(block)-len(block) < len(b.touched) {
			block = make([]posting, 0, max(1<<14, len(b.touched)))
		}
		for _, term := range b.touched {
			w := b.weights[term]
			block = append(block, posting(term)<<8|posting(max(1, 0xff*w/(w+saturation))))
			b.weights[term] = 0
		}
		byTool[i], block, b.touched = block, block[len(block):], b.touched[:0]
	}
	b.invert(byTool)
	return b.lexicon
}

func (l *lexicon) invert(byTool [][]posting) {
	next := make([]int32, len(l.terms)+2)
	for _, postings := range byTool {
		for _, p := range postings {
			next[p>>8+2]++
		}
	}
	for t := 1; t < len(next); t++ {
		next[t] += next[t-1]
	}
	l.postings = make([]posting, next[len(next)-1])
	for tool, postings := range byTool {
		for _, p := range postings {
			l.postings[next[p>>8+1]] = posting(tool)<<8 | p&0xff
			next[p>>8+1]++
		}
	}
	l.starts = next
}

func (b *builder) add(f field, text string) {
	b.pending = b.pending[:0]
	for run := range words.Runs(text) {
		s := b.lookUp(run)
		for i := s.start; i < s.end; i++ {
			b.pending = append(b.pending, b.runTerms[i])
		}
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
	for run := range words.Runs(clip(name, maxHelp)) {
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
	slot := &b.recent[key*0x9e3779b97f4a7c15>>(64-recentBits)]
	if slot.key != key {
		slot.key, slot.span = key, b.learn(run)
	}
	return slot.span
}

func (b *builder) learn(run string) span {
	if s, ok := b.runs[run]; ok {
		return s
	}
	run = strings.Clone(run) // so that the text it is part of can be freed
	start := len(b.runTerms)
	b.split = words.AppendWords(b.split[:0], run)
	for _, word := range b.split {
		if words.IsStop(word) {
			continue
		}
		term, ok := b.words[word]
		if !ok {
			stem := words.Stem(word)
			if term, ok = b.terms[stem]; !ok {
				term = int32(len(b.terms))
				b.terms[stem] = term
				b.weights = append(b.weights, 0)
			}
			b.words[word] = term
			b.spelling[word[0]] = append(b.spelling[word[0]], spelling{word, term})
		}
		b.runTerms = append(b.runTerms, term)
	}
	s := span{int32(start), int32(len(b.runTerms))}
	b.runs[run] = s
	return s
}
