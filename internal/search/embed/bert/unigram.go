package bert

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// A unigram is a SentencePiece vocabulary, as multilingual models have. Each
// piece has a probability, and a word is cut in the most probable way.
type unigram struct {
	charMap
	pieces  map[string]piece
	longest int   // the bytes of the longest piece
	unknown piece // stands for characters that no piece covers
}

type piece struct {
	id    int32
	score float32 // the logarithm of its probability
}

const (
	// wordStart is the character with which the first piece of a word begins.
	wordStart = "▁"
	// unknownPenalty is how far SentencePiece scores an unknown character below the rarest piece.
	unknownPenalty = 10
)

func readUnigram(file *tokenizerFile, size int) (*tokenizer, error) {
	if file.Normalizer.CharMap == nil {
		return nil, errUnsupported
	}
	chars, err := parseCharMap(file.Normalizer.CharMap)
	if err != nil {
		return nil, err
	}
	u := &unigram{charMap: chars, pieces: make(map[string]piece, size)}
	if err := u.readPieces(file.Model.Vocabulary, size); err != nil {
		return nil, err
	}
	open, hasOpen := u.pieces["<s>"]
	shut, hasShut := u.pieces["</s>"]
	unknown, hasUnknown := u.pieces["<unk>"]
	if !hasOpen || !hasShut || !hasUnknown {
		return nil, errUnsupported
	}
	u.unknown.id = unknown.id
	for _, special := range file.Special {
		delete(u.pieces, special.Text)
	}
	return &tokenizer{vocabulary: u, open: int(open.id), shut: int(shut.id)}, nil
}

// readPieces reads a list of pairs such as ["▁the", -5.4]. A piece's position is its id.
func (u *unigram) readPieces(list jsontext.Value, size int) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(list))
	wellFormed := true
	next := func(kind jsontext.Kind) jsontext.Token {
		token, _ := decoder.ReadToken()
		wellFormed = wellFormed && token.Kind() == kind
		return token
	}
	next('[')
	for id := 0; wellFormed && decoder.PeekKind() != ']'; id++ {
		next('[')
		text := next('"').String()
		number := next('0')
		if !wellFormed {
			break
		}
		if id >= size {
			return fmt.Errorf("%q is outside the model's vocabulary", text)
		}
		score, _ := number.Float()
		u.pieces[text] = piece{int32(id), float32(score)}
		u.longest = max(u.longest, len(text))
		u.unknown.score = min(u.unknown.score, float32(score)-unknownPenalty)
		next(']')
	}
	if !wellFormed {
		return errors.New("the vocabulary is not a list of pieces and their scores")
	}
	return nil
}

// A cut is the best way that is known to cover a word up to some byte.
type cut struct {
	score float64
	last  int32 // the id of its last piece
	size  int   // the bytes of that piece, or 0 if no way is known
}

// appendPieces covers a word with the pieces whose scores have the greatest sum.
func (u *unigram) appendPieces(ids []int, word string) []int {
	word = wordStart + word
	best := make([]cut, len(word)+1)
	offer := func(start, end int, p piece) {
		score := best[start].score + float64(p.score)
		if best[end].size == 0 || score > best[end].score {
			best[end] = cut{score, p.id, end - start}
		}
	}
	for start, first := range word {
		offer(start, start+utf8.RuneLen(first), u.unknown)
		for end := start + 1; end <= min(len(word), start+u.longest); end++ {
			if p, ok := u.pieces[word[start:end]]; ok {
				offer(start, end, p)
			}
		}
	}
	before := len(ids)
	for end := len(word); end > 0; end -= best[end].size {
		// Unknown characters in a row make one token.
		repeated := best[end].last == u.unknown.id && len(ids) > before && ids[len(ids)-1] == int(u.unknown.id)
		if !repeated {
			ids = append(ids, int(best[end].last))
		}
	}
	slices.Reverse(ids[before:])
	return ids
}
