package deepsearch

import (
	"context"
	"fmt"
	"net/url"
	"strconv"
	"strings"
)

func askWikipedia(ctx context.Context, s *source, query string, number int) (page, error) {
	var reply struct {
		Query struct {
			Search []struct {
				Title   string `json:"title"`
				Snippet string `json:"snippet"`
			} `json:"search"`
		} `json:"query"`
		Continue *struct{} `json:"continue"`
		Error    *struct {
			Code string `json:"code"`
			Info string `json:"info"`
		} `json:"error"`
	}
	err := s.do(ctx, request{path: "w/api.php", query: url.Values{
		"action": {"query"}, "list": {"search"}, "format": {"json"}, "srprop": {"snippet"},
		"srsearch": {query}, "srlimit": {strconv.Itoa(pageSize)}, "sroffset": {strconv.Itoa((number - 1) * pageSize)},
	}}, &reply)
	switch {
	case err != nil:
		return page{}, err
	case reply.Error != nil: // these come with status 200
		return page{}, fmt.Errorf("%s: %s", reply.Error.Code, reply.Error.Info)
	case reply.Query.Search == nil:
		return page{}, errShape
	}
	p := page{more: reply.Continue != nil}
	base, _ := url.Parse(s.URL)
	for _, item := range reply.Query.Search {
		article := "/wiki/" + strings.ReplaceAll(item.Title, " ", "_")
		link := url.URL{Scheme: base.Scheme, Host: base.Host, Path: strings.TrimSuffix(base.Path, "/") + article}
		p.hits = append(p.hits, hit{Title: item.Title, URL: link.String(), Snippet: plain(item.Snippet)})
	}
	return p, nil
}
