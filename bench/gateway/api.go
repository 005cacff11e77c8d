package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/bench/harness"
)

const apiSpec = `{"openapi":"3.0.3","info":{"title":"Rows","version":"1"},"paths":{"/rows":{
	"get":{"operationId":"list_rows","parameters":[{"name":"bytes","in":"query","schema":{"type":"integer"}}]},
	"post":{"operationId":"add_row","requestBody":{"content":{"application/json":{"schema":
		{"type":"object","properties":{"name":{"type":"string"}}}}}}}}}}`

// An api is the entry of a REST API in a config.
type api struct {
	Spec string `json:"spec"`
	URL  string `json:"url"`
}

// startAPI serves as many bytes of rows as each request asks for, until stop is called.
func startAPI() (entry api, stop func()) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		const row = `{"id":1,"name":"a row"},`
		size, _ := strconv.Atoi(r.URL.Query().Get("bytes"))
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, "["+strings.Repeat(row, size/len(row))+`{"name":"last_row"}]`)
	}))
	return api{Spec: harness.File(jsontext.Value(apiSpec)), URL: server.URL}, server.Close
}
