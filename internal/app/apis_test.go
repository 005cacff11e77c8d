package app_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/app/apptest"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/gate/policy"
)

func TestAnApprovalHoldsForOneEntryAndOneFileOfAnAPI(t *testing.T) {
	var path atomic.Value
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			fmt.Fprintf(w, "openapi: 3.0.0\npaths: {%s: {post: {operationId: go}}}", path.Load())
		} else {
			calls.Add(1)
		}
	}))
	defer server.Close()
	config := func(key string) string {
		const format = `{"apis":{"api":{"spec":%q,"headers":{"X-Key":%q}}},"profiles":{"asks":{"ask":["api"]}}}`
		return fmt.Sprintf(format, server.URL, key)
	}
	path.Store("/first")
	a := apptest.New(t, config("SECRET-1"))
	// attempt calls the operation, and approves it if it is left pending.
	attempt := func(wantCalls int32) {
		t.Helper()
		_, _ = apptest.Run(t, a, dispatch.Local(policy.Named("asks", nil)), "api/go", "{}")
		if calls.Load() != wantCalls {
			t.Fatalf("the API has had %d calls, not %d", calls.Load(), wantCalls)
		}
		items, _ := a.Approvals.Store.Pending(t.Context())
		for _, item := range items {
			if shown := fmt.Sprint(item); !strings.Contains(shown, server.URL) || strings.Contains(shown, "SECRET") {
				t.Errorf("the person is shown %s", shown)
			}
			if err := a.Approvals.Store.Decide(t.Context(), item, wicket.Approved); err != nil {
				t.Fatal(err)
			}
		}
	}
	attempt(0)
	path.Store("/second")
	a.Check(t.Context(), "api")
	attempt(0)
	if err := a.Reload(apptest.Config(t, config("SECRET-2"))); err != nil {
		t.Fatal(err)
	}
	attempt(0)
	attempt(1)

	if err := a.Reload(apptest.Config(t, `{"apis":{}}`)); err != nil {
		t.Fatal(err)
	}
	if _, err := apptest.Run(t, a, dispatch.Local(policy.Fixed(nil)), "api/go", "{}"); err == nil {
		t.Error("a removed API was called")
	}
}
