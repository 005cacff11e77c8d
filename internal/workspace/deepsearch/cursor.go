package deepsearch

import (
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"
	"slices"

	"wicket.example/wicket"
)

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
	checksum := crc32.ChecksumIEEE(append([]byte(query), data...))
	return base64.RawURLEncoding.EncodeToString(binary.BigEndian.AppendUint32(data, checksum))
}

func decodeCursor(text, query string, sources int) (cursor, error) {
	data, _ := base64.RawURLEncoding.DecodeString(text)
	if n := (len(data) - sources - 4) / 4; len(data) >= sources+4 && n < maxResults {
		c := cursor{pages: data[:sources], seen: make([]uint32, n)}
		if _, err := binary.Decode(data[sources:], binary.BigEndian, c.seen); err == nil && c.encode(query) == text {
			return c, nil
		}
	}
	return cursor{}, wicket.Errorf(wicket.Invalid, "cursor: is not from a search for this query").
		WithHint("repeat the query exactly, or leave the cursor out")
}
