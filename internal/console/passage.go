package console

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"wicket.example/wicket/internal/console/markdown"
	"wicket.example/wicket/internal/workspace/fulltext"
)

// A passage says where in its doc a search hit is, in few enough bytes for an address.
type passage struct {
	section string // the headings above it, as "Setup > Linux"
	opening string
	size    int
}

// excerptSize is how many bytes of a hit the list shows.
const excerptSize = 320

// passageOf returns the part of a hit that the list shows for a query.
func passageOf(hit record, query string) passage {
	const openingSize = 120
	_, start := fulltext.Excerpt(hit.Passage, query, excerptSize)
	rest := hit.Passage[start:]
	opening := strings.ToValidUTF8(rest[:min(len(rest), openingSize)], "")
	return passage{section: hit.Section, opening: opening, size: min(len(rest), excerptSize)}
}

func (p passage) addTo(address url.Values) {
	address.Set("section", p.section)
	address.Set("opening", p.opening)
	address.Set("size", strconv.Itoa(p.size))
}

func readPassage(r *http.Request) passage {
	return passage{section: r.FormValue("section"), opening: r.FormValue("opening"), size: int(number(r, "size"))}
}

// in finds the passage in a doc. If the doc has lost it since, the span is empty.
func (p passage) in(text string) markdown.Span {
	// Going from heading to heading passes over the same words in an earlier section.
	var heading markdown.Span
	for step := range strings.SplitSeq(p.section, " > ") {
		if i := strings.Index(text[heading.End:], step); i >= 0 {
			heading.Start = heading.End + i
			heading.End = heading.Start + len(step)
		}
	}
	if p.opening == "" {
		return heading
	}
	for _, from := range []int{heading.End, 0} {
		if i := strings.Index(text[from:], p.opening); i >= 0 {
			return markdown.Span{Start: from + i, End: from + i + min(max(p.size, 1), len(text)-from-i)}
		}
	}
	return markdown.Span{}
}
