package dial

import (
	"context"
	"fmt"
	"hash/maphash"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/header"
	"wicket.example/wicket/internal/mcp/rawjson"
)

// The most that one server may have in one list.
const (
	mostListed      = 100_000
	mostListedBytes = 128 << 20
	// mostEmptyPages in a row end a list whose server hands out cursors for ever.
	mostEmptyPages = 100
)

// List returns all pages of a list. With an error it returns the pages so far.
func (s *Session) List(ctx context.Context, list mcp.List) (items []jsontext.Value, err error) {
	var (
		params, cursor   jsontext.Value
		size, emptyPages int
		seenCursors      = map[string]bool{}
		seenPages        = map[uint64]bool{}
		seed             = maphash.MakeSeed()
	)
	for {
		result, err := s.request(ctx, list.Method(), params)
		if string(cursor) == `""` && refused(err) {
			return items, nil // the specification makes "" a cursor, but many servers mean the end by it
		}
		if err != nil {
			return items, err
		}
		size += len(result)
		if size > mostListedBytes {
			return items, fmt.Errorf("its %s take more than %d MiB", list, mostListedBytes>>20)
		}
		var page jsontext.Value
		page, cursor = splitPage(result, list)
		digest := maphash.Bytes(seed, page)
		if seenPages[digest] {
			return items, nil // the server has ignored the cursor, or begun again
		}
		emptyPages++
		for item := range rawjson.Elements(page) {
			seenPages[digest], emptyPages = true, 0
			if len(items) == mostListed {
				return items, fmt.Errorf("it lists more than %d %s", mostListed, list)
			}
			if item.Kind() == '{' && (list != mcp.Tools || s.callable(item)) {
				items = append(items, item)
			}
		}
		if cursor == nil || seenCursors[string(cursor)] || emptyPages == mostEmptyPages {
			return items, nil
		}
		seenCursors[string(cursor)] = true
		params = rawjson.Object(member{Name: "cursor", Value: cursor})
	}
}

// splitPage returns the items of one result, and the cursor of the next or nil.
func splitPage(result jsontext.Value, list mcp.List) (page, cursor jsontext.Value) {
	for name, value := range rawjson.Members(result) {
		if string(name) == string(list) {
			page = value
		} else if string(name) == "nextCursor" && (value.Kind() == '"' || value.Kind() == '0') {
			cursor = value
		}
	}
	return page, cursor
}

// callable reports whether a tool can be called. Modern HTTP needs its schema to make valid headers.
func (s *Session) callable(tool jsontext.Value) bool {
	if _, remote := s.transport.(*streamable); !remote || !s.Modern() {
		return true
	}
	_, err := header.ParamsOf(rawjson.Get(tool, "inputSchema"))
	if err != nil {
		s.stray(fmt.Appendf(nil, "the tool %s is left out: %v", rawjson.Get(tool, "name"), err))
	}
	return err == nil
}
