package openapi

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/source/openapi/request"
)

// The headers that a model is told of, without the "X-" that some have.
const (
	countHeaders = "Total-Count Total Total-Pages Next-Page Next-Cursor Content-Range"
	limitHeaders = "Retry-After RateLimit RateLimit-Remaining RateLimit-Reset Rate-Limit-Remaining Rate-Limit-Reset"
	// emptyHeaders are all that a reply without a body has to say.
	emptyHeaders = "Location ETag"
	headHeaders  = "Content-Type Content-Length Last-Modified"
)

// note says what a reply's headers add to its body. With onlyAtNeed it is empty unless more is to come or no calls
// are left.
func (r *reply) note(onlyAtNeed bool) string {
	var parts []string
	next := r.nextPage()
	if next != "" {
		parts = append(parts, next)
	}
	exhausted := slices.ContainsFunc(r.headers(limitHeaders), func(h string) bool {
		return strings.HasSuffix(h, "Remaining: 0")
	})
	if onlyAtNeed && next == "" && !exhausted {
		return ""
	}
	parts = slices.Concat(parts, r.headers(countHeaders), r.headers(limitHeaders))
	isRedirect := r.StatusCode/100 == 3 && r.Header.Get("Location") != ""
	switch {
	case isRedirect:
		parts = slices.Concat(parts, []string{"The redirect was not followed."}, r.headers("Location"))
	case r.plan.Method == http.MethodHead:
		parts = slices.Concat(parts, r.headers(emptyHeaders), r.headers(headHeaders))
	case len(r.body) == 0:
		parts = append(parts, r.headers(emptyHeaders)...)
	}
	if r.elsewhere && r.StatusCode >= http.StatusBadRequest {
		parts = append(parts, "The spec sends this call to "+origin(r.sent)+", which gets no credentials.")
	}
	return strings.Join(parts, "\n")
}

func (r *reply) headers(names string) (lines []string) {
	for name := range strings.FieldsSeq(names) {
		for _, spelling := range []string{name, "X-" + name} {
			if value := r.Header.Get(spelling); value != "" {
				lines = append(lines, spelling+": "+clip.OneLine(value))
				break
			}
		}
	}
	return lines
}

// nextPage puts the Link header's next address as the arguments that lead there, where there are such.
func (r *reply) nextPage() string {
	link := nextLink(r.Header.Values("Link"))
	next, err := r.sent.Parse(link)
	if link == "" || err != nil {
		return ""
	}
	before, after := r.sent.Query(), next.Query()
	var changes []rawjson.Member
	for _, name := range slices.Sorted(maps.Keys(after)) {
		isIt := func(p request.Parameter) bool { return p.In == request.InQuery && p.Name == name }
		i := slices.IndexFunc(r.plan.Parameters, isIt)
		if i >= 0 && len(after[name]) == 1 && !slices.Equal(before[name], after[name]) {
			argument := r.plan.Parameters[i].Argument
			changes = append(changes, rawjson.Member{Name: argument, Value: argumentOf(after[name][0])})
		}
	}
	if changes == nil {
		next.User = nil
		return "Next page: " + next.String()
	}
	return "Next page: repeat the call with " + string(rawjson.Object(changes...))
}

// argumentOf gives a short whole number as a number. A longer one is a cursor, whose digits a client might round.
func argumentOf(text string) jsontext.Value {
	if len(text) < 10 && strings.Trim(text, "0123456789") == "" && jsontext.Value(text).IsValid() {
		return jsontext.Value(text)
	}
	return rawjson.Quote(text)
}

// nextLink returns the address whose relation is "next" (RFC 8288), or "".
func nextLink(headers []string) string {
	for _, link := range strings.Split(strings.Join(headers, ","), "<")[1:] {
		address, parameters, _ := strings.Cut(link, ">")
		for parameter := range strings.SplitSeq(strings.ToLower(parameters), ";") {
			name, value, _ := strings.Cut(parameter, "=")
			relations := strings.Fields(strings.Trim(value, `", `))
			if strings.TrimSpace(name) == "rel" && slices.Contains(relations, "next") {
				return address
			}
		}
	}
	return ""
}
