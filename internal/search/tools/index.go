// Package tools ranks operations for a request in plain words.
package tools

import (
	"context"
	"strings"
	"sync"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/search/fusion"
	"wicket.example/wicket/internal/search/words"
)

// A Tool is an operation and the domain that it belongs to.
type Tool struct {
	Domain    *wicket.Domain
	Operation *wicket.Operation
}

// Name returns "domain/name".
func (t Tool) Name() string { return t.Domain.Name + "/" + t.Operation.Name }

// An Index searches a fixed list of tools. It is safe for concurrent use.
type Index struct {
	tools   []Tool
	lexicon func() *lexicon
	dense   fusion.Set // nil if search goes by words alone
}

// NewIndex returns an index of tools, which must not change afterwards. The
// work is done at the first search. If dense is nil, search goes by words alone.
func NewIndex(tools []Tool, dense fusion.Dense) *Index {
	x := &Index{tools: tools, lexicon: sync.OnceValue(func() *lexicon { return newLexicon(tools) })}
	if dense != nil {
		x.dense = dense.Set("tools", len(tools), func(i int) string { return tools[i].gist() })
	}
	return x
}

// Embed returns once every tool has a vector, or at once if there is no model.
// Without it, the first search has that done in the background.
func (x *Index) Embed(ctx context.Context, progress func(done, total int)) error {
	if x.dense == nil {
		return nil
	}
	return x.dense.Complete(ctx, progress)
}

// gist returns the text that stands for the tool in a search by meaning.
func (t Tool) gist() string {
	const size = 400 // longer texts cost more and find no more
	description := strings.Join(strings.Fields(cut(t.Operation.Description, 2*size)), " ")
	return cut(t.Domain.Name+" "+strings.Join(words.Parts(t.Operation.Name), " ")+": "+description, size)
}

// A field is a part of a tool that BM25F weighs on its own.
type field struct {
	weight float32
	// usual is the number of terms in a typical field. It is fixed, not the
	// catalog's mean, so that a hidden tool cannot move a visible one.
	usual float32
	// damping, from 0 to 1, is how much a longer field dilutes each term.
	damping float32
}

var (
	nameField        = field{3, 3, 0.5}
	keywordField     = field{2, 8, 0.2}
	summaryField     = field{1.2, 10, 0.4}
	descriptionField = field{0.7, 25, 0.6}
	parameterField   = field{0.5, 8, 0.5}
	enumField        = field{0.7, 8, 0.3}
	helpField        = field{0.4, 30, 0.6}
	domainField      = field{1.2, 1, 0}
	domainTextField  = field{0.2, 15, 0.5}
)

const (
	saturation = 1.4  // BM25's k1
	maxText    = 4096 // bytes of one description that are indexed
)

// A posting is a tool's number above 8 bits of a term's strength in it.
type posting uint32

func newPosting(tool int, weight float32) posting {
	return posting(tool)<<8 | posting(max(1, 0xff*weight/(weight+saturation)))
}

func (p posting) tool() int         { return int(p >> 8) }
func (p posting) strength() float32 { return float32(p&0xff) * ((saturation + 1) / 0xff) }

// A lexicon is the inverted index.
type lexicon struct {
	terms    map[string]int32   // by stem
	spelling [256][]spelling    // every word as written, by its first byte
	postings [][]posting        // by term
	names    map[string][]int32 // tools by squashed name
	// nameTerms holds, by tool, the terms of its name that are not its domain's.
	nameTerms [][]int32
}

type spelling struct {
	word string
	term int32
}

// firstSentence splits off what a description opens with, which usually says
// what the tool does; the rest says how.
func firstSentence(text string) (first, rest string) {
	text = strings.TrimSpace(text)
	for i := 12; i < len(text); i++ {
		if text[i] == '\n' || text[i] == ' ' && text[i-1] == '.' && text[i-3] != '.' {
			return text[:i], text[i:]
		}
	}
	return text, ""
}

// cut returns the start of a text. It adds no ellipsis, which would change what is embedded.
func cut(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return strings.ToValidUTF8(text[:size], "")
}
