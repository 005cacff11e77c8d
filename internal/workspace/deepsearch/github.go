package deepsearch

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// githubItem has the fields of a repository, an issue and a file.
type githubItem struct {
	URL         string `json:"html_url"`
	FullName    string `json:"full_name"`
	Description string `json:"description"`
	Stars       int    `json:"stargazers_count"`
	Title       string `json:"title"`
	Body        string `json:"body"`
	State       string `json:"state"`
	Updated     string `json:"updated_at"`
	Path        string `json:"path"`
	Repository  struct {
		FullName string `json:"full_name"`
	} `json:"repository"`
	Matches []struct {
		Fragment string `json:"fragment"`
	} `json:"text_matches"`
}

func askGitHub(ctx context.Context, s *source, query string, number int) (page, error) {
	kind := strings.TrimPrefix(s.name, "github_")
	// Some tokens are refused unless the query chooses between issues and pull requests.
	if kind == "issues" && !slices.ContainsFunc(strings.Fields(query), choosesKind) {
		query += " is:issue"
	}
	r := request{
		path:  "search/" + kind,
		query: url.Values{"q": {query}, "per_page": {strconv.Itoa(pageSize)}, "page": {strconv.Itoa(number)}},
		header: map[string]string{
			"Accept":               "application/vnd.github.text-match+json",
			"X-GitHub-Api-Version": "2022-11-28",
		},
	}
	if s.Key != "" {
		r.header["Authorization"] = "Bearer " + s.Key
	}
	var reply struct {
		Total      int          `json:"total_count"`
		Incomplete bool         `json:"incomplete_results"`
		Items      []githubItem `json:"items"`
	}
	if err := s.do(ctx, r, &reply); err != nil || reply.Items == nil {
		return page{}, cmp.Or(err, errShape)
	}
	p := page{more: number*pageSize < reply.Total}
	if reply.Incomplete {
		p.warning = "GitHub ran out of time"
	}
	for _, item := range reply.Items {
		h := hit{
			Title:   cmp.Or(item.FullName, item.Title, item.Repository.FullName+"/"+item.Path),
			URL:     item.URL,
			Snippet: cmp.Or(item.Description, item.Body),
			Date:    day(item.Updated),
			State:   item.State,
			Stars:   item.Stars,
		}
		if h.Snippet == "" && len(item.Matches) > 0 {
			h.Snippet = item.Matches[0].Fragment
		}
		p.hits = append(p.hits, h)
	}
	return p, nil
}

func choosesKind(word string) bool {
	qualifiers := []string{"is:issue", "is:pr", "is:pull-request", "type:issue", "type:pr"}
	return slices.Contains(qualifiers, strings.ToLower(word))
}
