package results

import (
	"bytes"
	"fmt"
	"strconv"
	"unicode/utf8"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/search/tokens"
	"wicket.example/wicket/internal/step/results/preview"
)

func (p pager) text(text []byte) *wicket.Result {
	from := clip.Boundary(text, min(p.from, len(text)))
	if len(p.query) > 0 {
		return p.search(text, from)
	}
	page := preview.Head(text[from:], p.budget)
	rest := page
	for lines := 0; lines < p.limit && len(rest) > 0; lines++ {
		_, rest, _ = bytes.Cut(rest, []byte("\n"))
	}
	end := len(page) - len(rest)
	result := &wicket.Result{Data: string(page[:end])}
	if from+end < len(text) {
		result.Next = strconv.Itoa(from + end)
		result.Note = fmt.Sprintf("%d bytes in all", len(text))
	}
	return result
}

// A match is a line that holds the query or, of a long line, the text around it.
type match struct {
	Line   int    `json:"line"`
	Cursor string `json:"cursor"` // reads on from the start of Text
	Text   string `json:"text"`
}

const (
	matchContext = 120     // bytes on each side of a match
	searchWindow = 4 << 10 // so that one endless line is not folded again for each match
)

func (p pager) search(text []byte, from int) *wicket.Result {
	var result wicket.Result
	matches := []match{}
	room := p.budget
	line, counted := 1, 0
	for at := from; at < len(text); {
		window := text[at:clip.Boundary(text, min(at+searchWindow+2*len(p.query), len(text)))]
		folded := bytes.ToLower(window)
		found := bytes.Index(folded, p.query)
		if found < 0 {
			at = clip.Boundary(text, min(at+searchWindow, len(text)))
			continue
		}
		// Folding keeps the number of characters, but not of bytes.
		for range utf8.RuneCount(folded[:found]) {
			_, size := utf8.DecodeRune(text[at:])
			at += size
		}
		start, end := around(text, at, len(p.query))
		room -= tokens.Estimate(text[start:end]) + 12
		if len(matches) == p.limit || room < 0 && len(matches) > 0 {
			result.Next = strconv.Itoa(at)
			break
		}
		line = line + bytes.Count(text[counted:at], []byte("\n"))
		counted = at
		matches = append(matches, match{Line: line, Cursor: strconv.Itoa(start), Text: string(text[start:end])})
		at = max(end, at+1)
	}
	result.Data = matches
	result.Count = new(len(matches))
	return &result
}

// around returns the part of its line that is near a match.
func around(text []byte, at, length int) (start, end int) {
	start = clip.Boundary(text, max(at-matchContext, 0))
	end = clip.Boundary(text, min(at+length+matchContext, len(text)))
	start += bytes.LastIndexByte(text[start:at], '\n') + 1
	if i := bytes.IndexByte(text[at:end], '\n'); i >= 0 {
		end = at + i
	}
	return start, end
}
