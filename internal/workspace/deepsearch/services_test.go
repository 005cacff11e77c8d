package deepsearch

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket/internal/domaintest"
)

const key = "s3cret-key"

type object = map[string]any

// internet stands in for all the services, as their documentation describes
// them. Each source has total results.
type internet struct {
	config Config
	total  int
	mu     sync.Mutex
	calls  map[string]int
	broken map[string]http.HandlerFunc // by source
}

func newInternet(t *testing.T, total int) *internet {
	n := &internet{total: total, calls: map[string]int{}, broken: map[string]http.HandlerFunc{}}
	mux := http.NewServeMux()
	handle := func(name, pattern, keyHeader string, reply func(*http.Request) object) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			n.mu.Lock()
			n.calls[name]++
			broken := n.broken[name]
			n.mu.Unlock()
			switch {
			case broken != nil:
				broken(w, r)
			case !strings.HasPrefix(r.UserAgent(), "wicket/1.0 (me@example.com)"):
				w.WriteHeader(http.StatusForbidden)
			case keyHeader != "" && !strings.HasSuffix(r.Header.Get(keyHeader), key):
				w.WriteHeader(http.StatusUnauthorized)
			case name == "searxng" && !passesLimiter(r.Header):
				w.WriteHeader(http.StatusTooManyRequests)
			default:
				_ = json.MarshalWrite(w, reply(r))
			}
		})
	}
	number := func(r *http.Request, name string) int {
		value, _ := strconv.Atoi(r.FormValue(name))
		return value
	}
	items := func(offset, size int, item func(id string) object) (list []object) {
		for i := offset; i < min(offset+size, total); i++ {
			list = append(list, item(strconv.Itoa(i)))
		}
		return list
	}
	github := func(item func(string) object) func(*http.Request) object {
		return func(r *http.Request) object {
			size := number(r, "per_page")
			return object{"total_count": total, "incomplete_results": false, "items": items((number(r, "page")-1)*size, size, item)}
		}
	}
	handle("github_repositories", "GET /gh/search/repositories", "", github(func(id string) object {
		return object{"html_url": "https://github.com/O/r" + id, "full_name": "O/r" + id, "description": nil, "stargazers_count": 7}
	}))
	handle("github_issues", "GET /gh/search/issues", "", func(r *http.Request) object {
		if strings.Count(r.FormValue("q"), "is:") != 1 {
			t.Errorf("the query is %q", r.FormValue("q"))
		}
		return github(func(id string) object {
			return object{"html_url": "https://github.com/o/r/issues/" + id, "title": "Vec<T> " + id, "body": "a\r\nb", "state": "open"}
		})(r)
	})
	handle("github_code", "GET /gh/search/code", "Authorization", github(func(id string) object {
		return object{"html_url": "https://github.com/o/r/blob/x/" + id, "path": id, "repository": object{"full_name": "o/r"}, "text_matches": []object{{"fragment": "func f()"}}}
	}))
	handle("wikipedia", "GET /wp/w/api.php", "", func(r *http.Request) object {
		offset, size := number(r, "sroffset"), number(r, "srlimit")
		reply := object{"query": object{"search": items(offset, size, func(id string) object {
			return object{"title": "Who? " + id, "snippet": `<span class="searchmatch">` + r.FormValue("srsearch") + `</span> &quot;x&quot;`}
		})}}
		if offset+size < total {
			reply["continue"] = object{"sroffset": offset + size}
		}
		return reply
	})
	handle("hackernews", "GET /hn/api/v1/search", "", func(r *http.Request) object {
		size := number(r, "hitsPerPage")
		return object{"nbPages": (total + size - 1) / size, "hits": items(number(r, "page")*size, size, func(id string) object {
			story := object{"objectID": id, "title": "Ask HN", "url": nil, "story_text": "<p>hi", "points": nil}
			if id == "1" {
				story["url"], story["points"] = "http://www.github.com/o/r1/?utm_source=hn#readme", 99
			}
			return story
		})}
	})
	handle("google", "POST /serper/search", "X-API-KEY", func(r *http.Request) object {
		var body struct{ Num, Page int }
		_ = json.UnmarshalRead(r.Body, &body, json.MatchCaseInsensitiveNames(true))
		return object{"organic": items((body.Page-1)*body.Num, body.Num, func(id string) object {
			return object{"title": "G", "link": "https://example.com/?p=" + id, "snippet": "g"}
		})}
	})
	handle("brave", "GET /brave/res/v1/web/search", "X-Subscription-Token", func(r *http.Request) object {
		size := number(r, "count")
		offset := number(r, "offset") * size
		reply := object{"query": object{"more_results_available": offset+size < total}}
		if offset < total {
			reply["web"] = object{"results": items(offset, size, func(id string) object { return object{"title": "B", "url": "https://example.org/" + id} })}
		}
		return reply
	})
	handle("searxng", "GET /sx/search", "", func(r *http.Request) object {
		return object{"results": items((number(r, "pageno")-1)*7, 7, func(id string) object { return object{"title": "S", "url": "https://example.net/" + id} })}
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	at := func(path, key string) Service { return Service{URL: fmt.Sprint(server.URL, "/", path, "/"), Key: key} }
	n.config = Config{
		Contact: "me@example.com", GitHub: at("gh", key), Wikipedia: at("wp", ""), HackerNews: at("hn", ""),
		Serper: at("serper", key), Brave: at("brave", key), SearXNG: at("sx", ""),
	}
	return n
}

func (n *internet) client(t *testing.T) *domaintest.Client {
	return domaintest.New(t, New(n.config, "1.0"))
}

// answer makes a source reply so. The header is names and values in turn.
func (n *internet) answer(source string, status int, body string, header ...string) {
	n.broken[source] = func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

// passesLimiter makes the checks of headers that SearXNG's limiter makes.
func passesLimiter(header http.Header) bool {
	return strings.Contains(header.Get("Accept"), "text/html") &&
		strings.Contains(header.Get("Accept-Encoding"), "gzip") &&
		header.Get("Accept-Language") != ""
}
