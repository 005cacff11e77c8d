package openapi_test

import (
	"fmt"
	"net/http"
	"testing"

	"wicket.example/wicket/internal/source/openapi"
)

func TestACatalogThatWasFetchedForOneAccountIsNotUsedForAnother(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		table := map[string]string{"first-key": "payroll", "second-key": "stock"}[r.Header.Get("X-Key")]
		fmt.Fprintf(w, "openapi: 3.0.0\npaths: {/%s: {get: {}}}", table)
	})
	dir := t.TempDir()
	firstOperation := func(key string) string {
		config := openapi.Config{Spec: s.URL + "/api.yaml", URL: s.URL, Headers: map[string]string{"X-Key": key}}
		return openIn(t, dir, config).Domains()[0].Operations[0].Name
	}
	equal(t, firstOperation("first-key"), "get_payroll")
	equal(t, firstOperation("second-key"), "get_stock")
	equal(t, firstOperation("first-key"), "get_payroll")
	equal(t, len(s.take()), 2)
}
