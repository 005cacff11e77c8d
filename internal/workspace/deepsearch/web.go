package deepsearch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
)

func askSerper(ctx context.Context, s *source, query string, number int) (page, error) {
	const size = 10 // more costs a second credit
	body, err := json.Marshal(struct {
		Query string `json:"q"`
		Size  int    `json:"num"`
		Page  int    `json:"page"`
	}{query, size, number})
	if err != nil {
		return page{}, err
	}
	var reply struct {
		Organic []struct {
			Title   string `json:"title"`
			Link    string `json:"link"`
			Snippet string `json:"snippet"`
		} `json:"organic"`
	}
	header := map[string]string{"X-API-KEY": s.Key, "Content-Type": "application/json"}
	err = s.do(ctx, request{path: "search", body: body, header: header}, &reply)
	if err != nil || reply.Organic == nil {
		return page{}, cmp.Or(err, errShape)
	}
	p := page{more: true} // only an empty page says otherwise
	for _, item := range reply.Organic {
		p.hits = append(p.hits, hit{Title: item.Title, URL: item.Link, Snippet: item.Snippet})
	}
	return p, nil
}

func askBrave(ctx context.Context, s *source, query string, number int) (page, error) {
	const maxCharacters, maxWords, lastPage = 400, 50, 10
	if utf8.RuneCountInString(query) > maxCharacters || len(strings.Fields(query)) > maxWords {
		return page{}, fmt.Errorf("it takes at most %d characters and %d words", maxCharacters, maxWords)
	}
	var reply struct {
		Query *struct {
			More bool `json:"more_results_available"`
		} `json:"query"`
		Web struct { // absent when nothing was found
			Results []struct {
				Title       string `json:"title"`
				URL         string `json:"url"`
				Description string `json:"description"`
			} `json:"results"`
		} `json:"web"`
	}
	header := map[string]string{"X-Subscription-Token": s.Key}
	err := s.do(ctx, request{path: "res/v1/web/search", header: header, query: url.Values{
		"q":                {query},
		"count":            {strconv.Itoa(pageSize)},
		"offset":           {strconv.Itoa(number - 1)},
		"text_decorations": {"false"},
	}}, &reply)
	if err != nil || (reply.Query == nil && reply.Web.Results == nil) {
		return page{}, cmp.Or(err, errShape)
	}
	p := page{more: reply.Query != nil && reply.Query.More && number < lastPage}
	for _, item := range reply.Web.Results {
		p.hits = append(p.hits, hit{Title: item.Title, URL: item.URL, Snippet: plain(item.Description)})
	}
	return p, nil
}

func askSearXNG(ctx context.Context, s *source, query string, number int) (page, error) {
	var reply struct {
		Results []struct {
			Title   string `json:"title"`
			URL     string `json:"url"`
			Content string `json:"content"`
		} `json:"results"`
		Unresponsive [][]string `json:"unresponsive_engines"`
	}
	r := request{path: "search", query: url.Values{"q": {query}, "format": {"json"}, "pageno": {strconv.Itoa(number)}}}
	// Its limiter wants HTML among the accepted types, and some language. The format parameter still gives JSON.
	r.header = map[string]string{"Accept": "application/json, text/html;q=0.1", "Accept-Language": "*"}
	if s.Key != "" { // for a proxy in front of it
		r.header["Authorization"] = "Bearer " + s.Key
	}
	err := s.do(ctx, r, &reply)
	if refusal, ok := errors.AsType[statusError](err); ok && refusal.status == http.StatusForbidden {
		return page{}, fmt.Errorf("%w (add json to search.formats in its settings.yml)", err)
	}
	if err != nil || reply.Results == nil {
		return page{}, cmp.Or(err, errShape)
	}
	var silent []string
	for _, engine := range reply.Unresponsive {
		silent = append(silent, strings.Join(engine, ": "))
	}
	p := page{more: true, warning: strings.Join(silent, ", ")}
	if len(reply.Results) == 0 && p.warning != "" {
		return page{}, errors.New(p.warning)
	}
	for _, item := range reply.Results {
		p.hits = append(p.hits, hit{Title: item.Title, URL: item.URL, Snippet: item.Content})
	}
	return p, nil
}
