package deepsearch

import (
	"cmp"
	"context"
	"net/url"
	"strconv"
)

func askHackerNews(ctx context.Context, s *source, query string, number int) (page, error) {
	var reply struct {
		Pages int `json:"nbPages"`
		Hits  []struct {
			ID      string `json:"objectID"`
			Title   string `json:"title"`
			URL     string `json:"url"`
			Text    string `json:"story_text"`
			Points  int    `json:"points"`
			Created string `json:"created_at"`
		} `json:"hits"`
	}
	err := s.do(ctx, request{path: "api/v1/search", query: url.Values{
		"query":       {query},
		"tags":        {"story"},
		"hitsPerPage": {strconv.Itoa(pageSize)},
		"page":        {strconv.Itoa(number - 1)},
	}}, &reply)
	if err != nil || reply.Hits == nil {
		return page{}, cmp.Or(err, errShape)
	}
	p := page{more: number < reply.Pages}
	for _, item := range reply.Hits {
		h := hit{Title: item.Title, URL: item.URL, Snippet: plain(item.Text), Points: item.Points}
		h.Date = day(item.Created)
		h.Discussion = "https://news.ycombinator.com/item?id=" + url.QueryEscape(item.ID)
		if h.URL == "" {
			h.URL = h.Discussion
			h.Discussion = ""
		}
		p.hits = append(p.hits, h)
	}
	return p, nil
}
