package deepsearch

import (
	"cmp"
	"hash/crc32"
	"html"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/clip"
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

func (h hit) shown(detail wicket.Detail) hit {
	h.Title = clip.Line(h.Title, 200)
	switch detail {
	case wicket.Minimal:
		return hit{Title: h.Title, URL: h.URL}
	case wicket.Full:
		h.Snippet = clip.Line(h.Snippet, 2000)
	default:
		h.Snippet = clip.Line(h.Snippet, 240)
	}
	return h
}

// complete fills in what a hit lacks from another source's hit for the same page.
func (h *hit) complete(other hit) {
	h.Snippet = cmp.Or(h.Snippet, other.Snippet)
	h.Date = cmp.Or(h.Date, other.Date)
	h.State = cmp.Or(h.State, other.State)
	h.Stars = cmp.Or(h.Stars, other.Stars)
	h.Points = cmp.Or(h.Points, other.Points)
	h.Discussion = cmp.Or(h.Discussion, other.Discussion)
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
				places[id] = len(hits)
				hits = append(hits, h)
			}
			first := &hits[places[id]]
			if slices.Contains(first.Sources, a.source.name) {
				continue
			}
			first.Sources = append(first.Sources, a.source.name)
			first.score += 1 / float64(60+rank)
			first.complete(h)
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
		host := strings.TrimPrefix(strings.ToLower(u.Host), "www.")
		host = strings.Replace(host, ".m.wikipedia.org", ".wikipedia.org", 1)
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

var htmlTag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`</?[a-zA-Z][^<>]*>`) })

// plain returns the text of a piece of HTML.
func plain(markup string) string {
	return html.UnescapeString(htmlTag().ReplaceAllString(strings.ReplaceAll(markup, "<p>", " "), ""))
}

// day returns the date of an RFC 3339 time.
func day(timestamp string) string {
	date, _, _ := strings.Cut(timestamp, "T")
	return date
}
