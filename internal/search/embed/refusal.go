package embed

import (
	"context"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// probe is a text that any working service takes.
const probe = "hello"

// minSplit is the length in bytes below which a text cannot be too long for a model.
const minSplit = 64

// tooLong matches how services say that a text has more tokens than their model takes.
var tooLong = regexp.MustCompile(`(?i)too (long|large|many tokens)|length|context size|\d tokens`)

// An embedding is one call of [Service.Embed]. A service refuses a whole request for one text in it, or for
// having too many, and no two say so alike. So the cause is found by asking again with less.
type embedding struct {
	*Service
	prefix   string
	attempts int

	rejected Rejected
	refusals int // of single texts
}

// refusal returns the reply in err if what was sent may be its cause. Content filters answer 403,
// text-embeddings-inference 424 when its model fails on a text, and llama.cpp and Ollama 500.
func refusal(err error) *statusError {
	statuses := []int{
		http.StatusBadRequest, http.StatusForbidden, http.StatusRequestEntityTooLarge,
		http.StatusUnprocessableEntity, http.StatusFailedDependency, http.StatusInternalServerError,
	}
	if reply, ok := errors.AsType[*statusError](err); ok && slices.Contains(statuses, reply.status) {
		return reply
	}
	return nil
}

func (e *embedding) ask(ctx context.Context, texts []string, voyage bool) ([][]float32, error) {
	input := make([]string, len(texts))
	for i, text := range texts {
		input[i] = e.prefix + text
	}
	return e.send(ctx, e.request(input, voyage), e.attempts)
}

// batch returns a vector for each text, which is nil for one that is rejected.
func (e *embedding) batch(ctx context.Context, texts []string) ([][]float32, error) {
	voyage := e.voyage.Load()
	vectors, err := e.ask(ctx, texts, voyage)
	refused := refusal(err)
	if refused == nil {
		return vectors, err
	}
	if len(texts) > 1 {
		return e.halves(ctx, texts, refused)
	}
	e.refusals++
	// A text is blamed only if the service takes another, and then refuses it again.
	if _, err := e.ask(ctx, []string{probe}, voyage); err != nil {
		if voyage || refusal(err) == nil || !e.speaksAsVoyage(ctx) {
			return nil, err
		}
		e.voyage.Store(true)
		return e.batch(ctx, texts)
	}
	vector, err := e.alone(ctx, texts[0])
	if reply := refusal(err); reply != nil {
		e.rejected[texts[0]] = reply.Error()
		err = nil
	}
	return [][]float32{vector}, err
}

func (e *embedding) speaksAsVoyage(ctx context.Context) bool {
	vectors, err := e.ask(ctx, []string{probe}, true)
	return err == nil && (e.cfg.Dimensions == 0 || len(vectors[0]) == e.cfg.Dimensions)
}

// halves embeds a refused batch in two. If no text was the cause, later batches are as small as a half.
func (e *embedding) halves(ctx context.Context, texts []string, refused *statusError) ([][]float32, error) {
	half, refusals := (len(texts)+1)/2, e.refusals
	first, err := e.batch(ctx, texts[:half])
	if err != nil {
		return nil, err
	}
	second, err := e.batch(ctx, texts[half:])
	if err != nil {
		return nil, err
	}
	// The fault of a server may have passed, and says nothing of its limits.
	if e.refusals == refusals && refused.status != http.StatusInternalServerError {
		e.batchSize.Store(min(e.batchSize.Load(), int64(half)))
	}
	return append(first, second...), nil
}

// alone embeds one text or, if it is too long, adds up the vectors of its halves.
func (e *embedding) alone(ctx context.Context, text string) ([]float32, error) {
	vectors, err := e.ask(ctx, []string{text}, e.voyage.Load())
	if err == nil {
		return vectors[0], nil
	}
	refused := refusal(err)
	if refused == nil {
		return nil, err
	}
	long := refused.status == http.StatusRequestEntityTooLarge || tooLong.MatchString(refused.message)
	if !long || len(text) < minSplit {
		return nil, refused
	}
	var sum []float32
	for _, half := range halve(text) {
		vector, err := e.alone(ctx, half)
		if err != nil {
			return nil, err
		}
		for i := range min(len(sum), len(vector)) {
			vector[i] += sum[i]
		}
		sum = vector
	}
	return sum, nil
}

// halve cuts a text near its middle, between words if it can.
func halve(text string) [2]string {
	middle := len(text) / 2
	for middle > len(text)/2-utf8.UTFMax && !utf8.RuneStart(text[middle]) {
		middle--
	}
	if space := strings.LastIndexByte(text[:middle], ' '); space > middle/2 {
		middle = space
	}
	return [2]string{text[:middle], text[middle:]}
}
