package main

import (
	"fmt"
	"net/http"
	"strings"
)

const apiSpec = `{"openapi":"3.0.0","paths":{"/items/{how}":{"get":{"operationId":"get",
"parameters":[{"name":"how","in":"path","required":true,"schema":{"type":"string"}}]}}}}`

// unreliableAPI is a REST API that fails as the path tells it to.
func unreliableAPI(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	switch how := strings.TrimPrefix(r.URL.Path, "/items/"); how {
	case "/openapi.json":
		fmt.Fprint(w, apiSpec)
	case "drop":
		panic(http.ErrAbortHandler)
	case "hang":
		fmt.Fprint(w, "[")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	case "loop":
		http.Redirect(w, r, r.URL.Path, http.StatusFound)
	case "busy":
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(http.StatusTooManyRequests)
	default:
		fmt.Fprintf(w, `{"item":%q}`, how)
	}
}

func apiTroubles(c client) []trouble {
	session := c.connect()
	get := func(how string) string { return c.call(patient, session, "shop/get", `{"how":"`+how+`"}`) }
	return []trouble{
		{"An API drops, hangs, redirects for ever and is busy", "survived", brief, func() string {
			for _, how := range []string{"drop", "hang", "loop", "busy"} {
				get(how)
			}
			return get("survived")
		}},
	}
}
