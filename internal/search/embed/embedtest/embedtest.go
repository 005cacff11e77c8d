// Package embedtest gives tests an embedding service whose meanings they choose.
package embedtest

import (
	"cmp"
	"hash/fnv"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket/internal/search/embed"
	"wicket.example/wicket/internal/search/words"
)

// Poison is a word for which the service refuses the whole request.
const Poison = "<|endoftext|>"

// A Service answers as OpenAI's does, on loopback.
type Service struct {
	Config embed.Config
	Texts  atomic.Int64 // how many it has embedded
	Down   atomic.Bool  // while set, it fails
}

// Start runs a service until the test ends. A text's vector is the sum of one
// for each of its terms. The words of a group, such as "car vehicle", share one;
// all others are unrelated, and so are those of models with different names.
func Start(t testing.TB, groups ...string) *Service {
	meanings := map[string]string{}
	for _, group := range groups {
		for _, term := range words.Terms(group) {
			meanings[term] = group
		}
	}
	s := &Service{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Model string   `json:"model"`
			Input []string `json:"input"`
		}
		err := json.UnmarshalRead(r.Body, &request)
		if err != nil || r.URL.Path != "/v1/embeddings" || slices.Contains(request.Input, "") || s.Down.Load() {
			http.Error(w, `{"error":{"message":"out of order"}}`, http.StatusInternalServerError)
			return
		}
		if strings.Contains(strings.Join(request.Input, " "), Poison) {
			http.Error(w, `{"error":{"message":"not allowed"}}`, http.StatusBadRequest)
			return
		}
		type item struct {
			Index     int       `json:"index"`
			Embedding []float32 `json:"embedding"`
		}
		var items []item
		for i, text := range request.Input {
			items = append(items, item{i, vectorOf(request.Model, text, meanings)})
		}
		slices.Reverse(items) // only the index says which is which
		s.Texts.Add(int64(len(items)))
		_ = json.MarshalWrite(w, map[string][]item{"data": items})
	}))
	t.Cleanup(server.Close)
	s.Config = embed.Config{URL: server.URL + "/v1", Model: "test", MinSimilarity: 0.3}
	return s
}

// Provider returns the service as the model in force.
func (s *Service) Provider() embed.Provider { return embed.NewProvider(s.Config, "") }

func vectorOf(model, text string, meanings map[string]string) []float32 {
	vector := make([]float32, 250)
	for _, term := range words.Terms(text) {
		hash := fnv.New64a()
		hash.Write([]byte(model + " " + cmp.Or(meanings[term], term)))
		random := rand.New(rand.NewPCG(hash.Sum64(), 0))
		for i := range vector {
			vector[i] += float32(random.IntN(2)*2 - 1)
		}
	}
	return vector
}
