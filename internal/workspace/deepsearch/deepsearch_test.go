package deepsearch

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/domaintest"
	"wicket.example/wicket/internal/search/tokens"
)

func contains(t *testing.T, got string, want ...string) {
	t.Helper()
	for _, part := range want {
		if !strings.Contains(got, part) {
			t.Errorf("no %s in %s", part, got)
		}
	}
}

func TestAllSourcesAreMergedAndAPageFoundTwiceComesFirst(t *testing.T) {
	contains(t, newInternet(t, 2).client(t).Text("search", `{"query":"c++ & é","limit":50}`),
		`"data":[{"title":"O/r1","url":"https://github.com/O/r1","snippet":"hi","sources":["github_repositories","hackernews"],"stars":7,"points":99,"discussion":"https://news.ycombinator.com/item?id=1"}`,
		`/wp/wiki/Who%3F_0","snippet":"c++ & é \"x\""`,
		`"title":"Vec<T> 0","url":"https://github.com/o/r/issues/0","snippet":"a b"`,
		`"title":"o/r/0","url":"https://github.com/o/r/blob/x/0","snippet":"func f()"`,
		`"url":"https://news.ycombinator.com/item?id=0"`,
		`"count":15`)
}

func TestPagingReturnsEveryResultOnce(t *testing.T) {
	n := newInternet(t, 23)
	seen, cursor := map[string]bool{}, ""
	for pages := 0; pages == 0 || cursor != ""; pages++ {
		// A new domain for each page: a cursor needs nothing that a process holds.
		reply := domaintest.Run[[]hit](n.client(t), "search", object{"query": "q is:pr", "limit": 17, "cursor": cursor})
		for _, h := range reply.Data {
			if seen[h.URL] {
				t.Errorf("%s came twice", h.URL)
			}
			seen[h.URL] = true
		}
		if cursor = reply.Next; pages == 0 {
			n.client(t).Fail("search", object{"query": "another", "cursor": cursor}, wicket.Invalid)
		}
	}
	if len(seen) != 8*23-1 {
		t.Errorf("got %d results", len(seen))
	}
}

func TestPagesKeepToTheBudgetAndLoseNothing(t *testing.T) {
	for _, budget := range []int{200, 500, 1300} {
		c := newInternet(t, 5).client(t)
		c.Call.MaxTokens = budget
		results, cursor := 0, ""
		for first := true; first || cursor != ""; first = false {
			in := object{"query": "q", "limit": 50, "cursor": cursor}
			reply := domaintest.Run[[]hit](c, "search", in)
			if size := tokens.Estimate(c.Text("search", in)); len(reply.Data) > 1 && size > budget {
				t.Fatalf("%d results take %d tokens with a budget of %d", len(reply.Data), size, budget)
			}
			results += len(reply.Data)
			cursor = reply.Next
		}
		if results != 8*5-1 {
			t.Errorf("got %d results with a budget of %d", results, budget)
		}
	}
}

func TestNoResultsIsNotAFailure(t *testing.T) {
	if got := newInternet(t, 0).client(t).Text("search", `{"query":"q"}`); got != `{"ok":true,"cmd":"search","count":0}` {
		t.Error(got)
	}
}

func TestAFailureNeverLooksLikeNoResults(t *testing.T) {
	for _, test := range []struct {
		source     string
		status     int
		body, want string
	}{
		{"wikipedia", 200, `{"error":{"code":"cirrussearch-too-busy-error","info":"Busy."}}`, "too-busy-error: Busy."},
		{"wikipedia", 429, `<html>`, "try again in 1m0s"},
		{"hackernews", 200, `<html>Sign in to the network`, "documented form"},
		{"hackernews", 200, `{}`, "documented form"},
		{"brave", 200, `{}`, "documented form"},
		{"github_issues", 422, `{"message":"Validation Failed","errors":[{"message":"Too many operators."}]}`, "422: Too many operators."},
		{"github_code", 403, `{"message":"You have exceeded a secondary rate limit."}`, "try again in 1m0s"},
		{"google", 403, `{"message":"Bad key ` + key + `"}`, "Bad key [hidden]"},
		{"brave", 422, `{"error":{"detail":"The token is invalid."}}`, "token is invalid"},
		{"searxng", 403, ``, "search.formats"},
		{"searxng", 200, `{"results":[],"unresponsive_engines":[["bing","timeout"]]}`, "bing: timeout"},
	} {
		n := newInternet(t, 0)
		n.answer(test.source, test.status, test.body)
		contains(t, n.client(t).Text("search", `{"query":"q"}`), test.source+" failed: ", test.want)
		contains(t, n.client(t).Fail("search", object{"query": "q", "sources": test.source}, wicket.Unavailable).Message, test.want)
	}
}

func TestASlowSourceIsNamed(t *testing.T) {
	n := newInternet(t, 1)
	n.config.Timeout = 50 * time.Millisecond
	n.broken["wikipedia"] = func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
	contains(t, n.client(t).Fail("search", `{"query":"q","source":"Wikipedia"}`, wicket.Unavailable).Message, "wikipedia failed: no answer within 50ms")
}

func TestALimitedServiceIsLeftAlone(t *testing.T) {
	later := time.Now().Add(time.Hour)
	for _, test := range []struct {
		source string
		status int
		header []string
	}{
		{"wikipedia", 429, []string{"Retry-After", "3600"}},
		{"hackernews", 503, []string{"Retry-After", later.UTC().Format(http.TimeFormat)}},
		{"github_issues", 403, []string{"X-RateLimit-Remaining", "0", "X-RateLimit-Reset", fmt.Sprint(later.Unix())}},
		{"github_issues", 200, []string{"X-RateLimit-Remaining", "0", "X-RateLimit-Reset", fmt.Sprint(later.Unix())}},
		{"brave", 429, []string{"X-RateLimit-Remaining", "1, 0", "X-RateLimit-Reset", "1, 3600"}},
	} {
		n := newInternet(t, 1)
		n.answer(test.source, test.status, `{"items":[]}`, test.header...)
		c := n.client(t)
		c.Text("search", `{"query":"q"}`)
		contains(t, c.Text("search", `{"query":"q"}`), test.source+" failed: rate limited; try again in ")
		contains(t, c.Text("sources", `{}`), `"name":"`+test.source+`","on":true,"reason":"rate limited`)
		if n.calls[test.source] != 1 {
			t.Errorf("%v: asked %d times", test, n.calls[test.source])
		}
	}
}

func TestAShortLimitIsWaitedOut(t *testing.T) {
	n := newInternet(t, 1)
	n.broken["brave"] = func(w http.ResponseWriter, _ *http.Request) {
		n.mu.Lock()
		defer n.mu.Unlock()
		delete(n.broken, "brave")
		// The second window has no limit, so its 0 means nothing.
		w.Header()["X-Ratelimit-Limit"], w.Header()["X-Ratelimit-Remaining"], w.Header()["X-Ratelimit-Reset"] = []string{"1, 0"}, []string{"0, 0"}, []string{"0, 99999"}
		w.WriteHeader(http.StatusTooManyRequests)
	}
	contains(t, n.client(t).Text("search", `{"query":"q","sources":["brave"]}`), `"count":1`)
}

func TestAKeyDoesNotFollowARedirect(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") }))
	defer elsewhere.Close()
	n := newInternet(t, 1)
	n.answer("brave", http.StatusFound, "", "Location", elsewhere.URL)
	contains(t, n.client(t).Text("search", `{"query":"q"}`), "brave failed: it redirects")
}

func TestSourcesWithoutAKeyAreOffAndSaySo(t *testing.T) {
	n := newInternet(t, 1)
	n.config.GitHub.Key, n.config.Serper.Key, n.config.Brave.Key, n.config.SearXNG.URL = "", "", "", ""
	c := n.client(t)
	contains(t, c.Text("search", `{"query":"q"}`), `"count":4`, "the general web was not searched")
	contains(t, c.Text("search", `{"query":"q","sources":"GitHub repos, Hacker News,google"}`), `"count":2`, "google is off: it needs deepsearch.serper.key")
	c.Fail("search", `{"query":"q","sources":["web"]}`, wicket.Unavailable)
	c.Fail("search", `{"query":"q","sources":["bing"]}`, wicket.Invalid)
	if n.calls["google"]+n.calls["brave"]+n.calls["github_code"] != 0 {
		t.Error(n.calls)
	}
}

func FuzzCursor(f *testing.F) {
	f.Add(cursor{pages: make([]byte, 8), seen: []uint32{1, 2}}.encode("q"), "1, 0")
	f.Fuzz(func(t *testing.T, text, header string) {
		if c, err := decodeCursor(text, "q", 8); err == nil && (len(c.pages) != 8 || len(c.seen) >= maxResults) {
			t.Errorf("got %v", c)
		}
		if wait, told := waitIn(http.Header{"X-Ratelimit-Remaining": {header}, "X-Ratelimit-Reset": {text}}); wait < 0 || (wait > 0 && !told) {
			t.Errorf("got %v, %v", wait, told)
		}
	})
}
