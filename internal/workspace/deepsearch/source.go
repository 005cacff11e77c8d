package deepsearch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"wicket.example/wicket/internal/clip"
)

// A source is one list of results that a service offers.
type source struct {
	service
	name   string
	group  string // a name that chooses it along with similar sources
	index  int
	needs  string // what the config still lacks, if anything
	fetch  func(ctx context.Context, s *source, query string, number int) (page, error)
	limit  *rateLimit
	client *http.Client
	agent  string
}

// A page is one source's results, best first. Pages are numbered from 1.
type page struct {
	hits    []hit
	more    bool
	warning string // why results may be missing
}

const (
	web      = "web"
	pageSize = 20
	maxURL   = 4096 // a longer one cannot be shortened, and would fill the reply
)

// A service is a part of the config, with its defaults applied.
type service struct {
	Service
	section string
}

// newService applies the defaults to one section of the config.
func newService(section string, s Service, publicURL string) service {
	s.URL = cmp.Or(s.URL, publicURL)
	s.Key = strings.TrimSpace(s.Key)
	return service{s, section}
}

// newSources lists the sources in the order that breaks ties between equal ranks.
func newSources(c Config, version string) []*source {
	github := newService("github", c.GitHub, "https://api.github.com")
	wikipedia := newService("wikipedia", c.Wikipedia, "https://en.wikipedia.org")
	hackerNews := newService("hackernews", c.HackerNews, "https://hn.algolia.com")
	serper := newService("serper", c.Serper, "https://google.serper.dev")
	brave := newService("brave", c.Brave, "https://api.search.brave.com")
	searxng := newService("searxng", c.SearXNG, "")
	needs := func(s service, field, value string) string {
		if value != "" {
			return ""
		}
		return fmt.Sprintf("it needs deepsearch.%s.%s in the config", s.section, field)
	}
	githubLimit := newRateLimit() // code search is counted apart
	sources := []*source{
		{service: serper, name: "google", group: web, fetch: askSerper, needs: needs(serper, "key", serper.Key)},
		{service: brave, name: "brave", group: web, fetch: askBrave, needs: needs(brave, "key", brave.Key)},
		{service: searxng, name: "searxng", group: web, fetch: askSearXNG, needs: needs(searxng, "url", searxng.URL)},
		{service: wikipedia, name: "wikipedia", fetch: askWikipedia},
		{service: github, name: "github_repositories", fetch: askGitHub, limit: githubLimit},
		{service: hackerNews, name: "hackernews", group: "hn", fetch: askHackerNews},
		{service: github, name: "github_issues", fetch: askGitHub, limit: githubLimit},
		{service: github, name: "github_code", fetch: askGitHub, needs: needs(github, "key", github.Key)},
	}
	client := &http.Client{CheckRedirect: stayOnHost}
	agent := "wicket/" + cmp.Or(version, "dev")
	if c.Contact != "" {
		agent += " (" + c.Contact + ")"
	}
	for i, s := range sources {
		s.index = i
		s.client = client
		s.agent = agent
		s.limit = cmp.Or(s.limit, newRateLimit())
	}
	return sources
}

// off says why the source is not asked, or returns "".
func (s *source) off() string {
	if s.Off {
		return "the config switches it off"
	}
	return s.needs
}

func (s *source) isCalled(name string) bool {
	fold := strings.NewReplacer("_", "", "-", "", " ", "", "/", "", ":", "").Replace
	name = strings.Replace(fold(strings.ToLower(name))+".", "repos.", "repositories.", 1)
	return name != "." && slices.Contains([]string{fold(s.name), s.group, s.section}, strings.TrimSuffix(name, "."))
}

// ask fetches a page. A service may echo a secret, so its words are cleaned.
func (s *source) ask(ctx context.Context, query string, number int) (page, error) {
	p, err := s.fetch(ctx, s, query, number)
	if err != nil {
		return page{}, errors.New(s.redact(err.Error()))
	}
	p.hits = slices.DeleteFunc(p.hits, func(h hit) bool { return h.URL == "" || len(h.URL) > maxURL })
	p.warning = s.redact(p.warning)
	return p, nil
}

func (s *source) redact(text string) string {
	secrets := []string{s.Key}
	if base, err := url.Parse(s.URL); err == nil {
		password, _ := base.User.Password()
		secrets = append(secrets, password, base.RawQuery)
	}
	for _, secret := range secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "[hidden]")
		}
	}
	return clip.Line(text, 240)
}
