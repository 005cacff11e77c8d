package embed_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket/internal/search/embed"
)

type asked struct {
	Input      []string `json:"input"`
	Format     string   `json:"encoding_format"`
	Dimensions int      `json:"dimensions"`
}

// A quirk is how a service refuses some requests.
type quirk struct {
	refuses func(asked) bool
	status  int
	reply   string
}

// start serves vectors of one number, the length of the text, and counts the requests that it refuses.
func (q quirk) start(t *testing.T, dimensions int) (*embed.Service, *atomic.Int32) {
	refused := new(atomic.Int32)
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		var request asked
		if json.UnmarshalRead(r.Body, &request) != nil || q.refuses(request) {
			refused.Add(1)
			http.Error(w, q.reply, q.status)
			return
		}
		var items []string
		for _, text := range request.Input {
			items = append(items, fmt.Sprintf(`{"embedding":[%d]}`, len(text)))
		}
		fmt.Fprintf(w, `{"data":[%s]}`, strings.Join(items, ","))
	})
	return embed.NewService(embed.Config{URL: url, Model: "m", Dimensions: dimensions}), refused
}

func moreThan(limit int) func(asked) bool {
	return func(a asked) bool { return len(a.Input) > limit }
}

func holds(part string) func(asked) bool {
	return func(a asked) bool { return strings.Contains(strings.Join(a.Input, "|"), part) }
}

func growingTexts() (texts []string) {
	for i := range 150 {
		texts = append(texts, strings.Repeat("é", i+1))
	}
	return texts
}

func TestEachServicesLimitsAreMet(t *testing.T) {
	long := holds(strings.Repeat("é", 60))
	for name, q := range map[string]quirk{
		"32 texts":  {moreThan(32), 413, `{"message":"batch size 64 > maximum allowed batch size 32"}`},
		"10 texts":  {moreThan(10), 400, `{"error":{"message":"batch size is invalid"}}`},
		"one text":  {moreThan(1), 422, ``},
		"Voyage":    {func(a asked) bool { return a.Format == "float" || a.Dimensions > 0 }, 400, `{"detail":"no"}`},
		"long, 413": {long, 413, ``},
		"long, 500": {long, 500, `{"error":{"message":"input (130 tokens) is too large to process"}}`},
	} {
		service, refused := q.start(t, 1)
		texts := growingTexts()
		vectors, err := service.Embed(t.Context(), embed.Document, texts)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for i, text := range texts {
			if !slices.Equal(vectors[i], []float32{float32(len(text))}) {
				t.Fatalf("%s: text %d has the vector %v", name, i, vectors[i])
			}
		}
		before := refused.Load()
		must(service.Embed(t.Context(), embed.Document, texts[:50]))
		if refused.Load() != before {
			t.Errorf("%s: the limit was not remembered", name)
		}
	}
}

func TestARejectedTextIsNamedWithTheServicesReason(t *testing.T) {
	for _, reply := range []string{
		`{"message":"no"}`, `{"detail":"no"}`, `{"detail":[{"msg":"no"}]}`, `[{"error":{"message":"no"}}]`,
	} {
		service, _ := quirk{holds("bad"), 400, reply}.start(t, 0)
		vectors, err := service.Embed(t.Context(), embed.Document, []string{"a", "bad", "cc"})
		rejected, _ := errors.AsType[embed.Rejected](err)
		if fmt.Sprint(vectors) != "[[1] [] [2]]" || len(rejected) != 1 || rejected["bad"] != "status 400: no" {
			t.Errorf("%s: got %v and %v", reply, vectors, err)
		}
	}
}

func TestNoTextIsBlamedForAServiceThatTakesNone(t *testing.T) {
	for name, q := range map[string]quirk{
		"broken":     {moreThan(0), 500, ``},
		"dimensions": {func(a asked) bool { return a.Dimensions > 0 }, 400, ``},
	} {
		service, refused := q.start(t, 256)
		_, err := service.Embed(t.Context(), embed.Document, growingTexts())
		if _, blamed := errors.AsType[embed.Rejected](err); err == nil || blamed || refused.Load() > 10 {
			t.Errorf("%s: got %v after %d requests", name, err, refused.Load())
		}
	}
}
