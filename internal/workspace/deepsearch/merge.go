package deepsearch

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"
	"html"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"wicket.example/wicket"
)

// A hit is one result.
type hit struct {
	Title      string   `json:"title"`
	URL        string   `json:"url"`
	Snippet    string   `json:"snippet,omitzero"`
	Sources    []string `json:"sources,omitzero"`
	Date       string   `json:"date,omitzero"`
	State      string   `json:"state,omitzero"`
	Stars      int      `json:"stars,omitzero"`
	Points     int      `json:"points,omitzero"`
	Discussion string   `json:"discussion,omitzero"`
	score      float64
}

func (h hit) at(detail wicket.Detail) hit {
	h.Title = shorten(h.Title, 200)
	switch detail {
	case wicket.Minimal:
		return hit{Title: h.Title, URL: h.URL}
	case wicket.Full:
		h.Snippet = shorten(h.Snippet, 2000)
	default:
		h.Snippet = shorten(h.Snippet, 240)
	}
	return h
}

// merge ranks the hits that were not seen yet by reciprocal rank fusion, so a
// page that several sources found comes first, and only once.
func merge(answers []*answer, seen []uint32) []hit {
	var hits []hit
	places := map[uint32]int{}
	for _, a := range answers {
		for rank, h := range a.hits {
			id := identify(h.URL)
			if slices.Contains(seen, id) {
				continue
			}
			if _, known := places[id]; !known {
				places[id], hits = len(hits), append(hits, h)
			}
			first := &hits[places[id]]
			if slices.Contains(first.Sources, a.source.name) {
				continue
			}
			first.Sources = append(first.Sources, a.source.name)
			first.score += 1 / float64(60+rank)
			first.Snippet, first.Date, first.State = cmp.Or(first.Snippet, h.Snippet), cmp.Or(first.Date, h.Date), cmp.Or(first.State, h.State)
			first.Stars, first.Points, first.Discussion = cmp.Or(first.Stars, h.Stars), cmp.Or(first.Points, h.Points), cmp.Or(first.Discussion, h.Discussion)
		}
	}
	slices.SortStableFunc(hits, func(a, b hit) int { return cmp.Compare(b.score, a.score) })
	return hits
}

// identify gives the spellings of one page's address the same number.
func identify(address string) uint32 {
	if u, err := url.Parse(address); err == nil {
		query := u.Query()
		maps.DeleteFunc(query, func(name string, _ []string) bool {
			return strings.HasPrefix(name, "utm_") || name == "fbclid" || name == "gclid"
		})
		host := strings.Replace(strings.TrimPrefix(strings.ToLower(u.Host), "www."), ".m.wikipedia.org", ".wikipedia.org", 1)
		if host == "github.com" {
			u.Path = strings.ToLower(u.Path)
		}
		address = host + strings.TrimSuffix(u.Path, "/") + "?" + query.Encode()
		if strings.HasPrefix(u.Fragment, "/") || strings.HasPrefix(u.Fragment, "!") {
			address += "#" + u.Fragment // a route, not a place on the page
		}
	}
	return crc32.ChecksumIEEE([]byte(address))
}

// A cursor holds all that paging needs, so that any process can go on with it.
type cursor struct {
	pages []byte   // by source, the page to read; 0 for none
	seen  []uint32 // the results that were returned
}

// after returns the cursor once some hits have been returned.
func (c cursor) after(hits []hit) cursor {
	c.seen = slices.Clone(c.seen)
	for _, h := range hits {
		c.seen = append(c.seen, identify(h.URL))
	}
	return c
}

// advance turns the pages that are used up, and reports whether a source that
// answered has more. One that failed is asked again with the next page.
func (c *cursor) advance(answers []*answer) (more bool) {
	for _, a := range answers {
		number := &c.pages[a.source.index]
		switch {
		case a.err != nil:
			continue
		case slices.ContainsFunc(a.hits, func(h hit) bool { return !slices.Contains(c.seen, identify(h.URL)) }):
		case a.more && len(a.hits) > 0 && int(*number) < maxResults/10:
			*number++
		default:
			*number = 0
		}
		more = more || *number > 0
	}
	return more
}

func (c cursor) encode(query string) string {
	data, _ := binary.Append(slices.Clone(c.pages), binary.BigEndian, c.seen)
	return base64.RawURLEncoding.EncodeToString(binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(append([]byte(query), data...))))
}

func decodeCursor(text, query string, sources int) (cursor, error) {
	data, _ := base64.RawURLEncoding.DecodeString(text)
	if n := (len(data) - sources - 4) / 4; len(data) >= sources+4 && n < maxResults {
		c := cursor{pages: data[:sources], seen: make([]uint32, n)}
		if _, err := binary.Decode(data[sources:], binary.BigEndian, c.seen); err == nil && c.encode(query) == text {
			return c, nil
		}
	}
	return cursor{}, wicket.Errorf(wicket.Invalid, "cursor: is not from a search for this query").WithHint("repeat the query exactly, or leave the cursor out")
}

var htmlTag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`</?[a-zA-Z][^<>]*>`) })

// plain returns the text of a piece of HTML.
func plain(markup string) string {
	return html.UnescapeString(htmlTag().ReplaceAllString(strings.ReplaceAll(markup, "<p>", " "), ""))
}

// shorten returns text on one line, with at most n characters.
func shorten(text string, n int) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > n {
		runes = append(runes[:n-1], '…')
	}
	return string(runes)
}

// day returns the date of an RFC 3339 time.
func day(timestamp string) string {
	date, _, _ := strings.Cut(timestamp, "T")
	return date
}
