// Command shop is a small REST API for the guide in docs/guides/rest-api.md. It keeps its orders in memory.
package main

import (
	_ "embed"
	"encoding/json"
	"log"
	"net/http"
	"os"
	"slices"
	"strconv"
	"sync"
)

// token is what every call must carry. It is public, since the orders are made up.
const token = "practice-token"

//go:embed openapi.yaml
var spec []byte

type order struct {
	ID     int    `json:"id"`
	Item   string `json:"item"`
	Status string `json:"status"`
}

type shop struct {
	mu     sync.Mutex
	orders []order
}

func (s *shop) list(w http.ResponseWriter, r *http.Request) {
	status := r.URL.Query().Get("status")
	reply(w, slices.DeleteFunc(slices.Clone(s.orders), func(o order) bool {
		return status != "" && o.Status != status
	}))
}

func (s *shop) ship(w http.ResponseWriter, r *http.Request) {
	i := slices.IndexFunc(s.orders, func(o order) bool { return strconv.Itoa(o.ID) == r.PathValue("id") })
	if i < 0 {
		http.Error(w, "there is no such order", http.StatusNotFound)
		return
	}
	s.orders[i].Status = "shipped"
	reply(w, s.orders[i])
}

// guard lets in the requests that carry the token, one at a time.
func (s *shop) guard(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+token {
			http.Error(w, "the token is wrong or missing", http.StatusUnauthorized)
			return
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		next(w, r)
	}
}

func reply(w http.ResponseWriter, body any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(body)
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: shop HOST:PORT")
	}
	s := &shop{orders: []order{{1, "kettle", "shipped"}, {2, "teapot", "open"}, {3, "six cups", "open"}}}
	http.HandleFunc("GET /openapi.yaml", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(spec) })
	http.HandleFunc("GET /orders", s.guard(s.list))
	http.HandleFunc("POST /orders/{id}/ship", s.guard(s.ship))
	log.Fatal(http.ListenAndServe(os.Args[1], nil))
}
