package database_test

import (
	"context"
	"net"
	"sync"
	"testing"

	"wicket.example/wicket/internal/domaintest"
	"wicket.example/wicket/internal/workspace/database"
)

func TestOneCallersSlowQueriesLeaveRoomForAnother(t *testing.T) {
	// A server that never answers keeps each query running until the test ends.
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	named := map[string]database.Config{"slow": {URL: "postgres://" + silent.Addr().String() + "/x?sslmode=disable"}}
	domain := database.New(t.TempDir(), named, sources)
	busy, other := domaintest.New(t, domain), domaintest.New(t, domain)
	other.Call.Caller = "other"
	slowQuery, err := domain.Operations[0].Bind([]byte(`{"sql":"SELECT 1","database":"slow"}`))
	if err != nil {
		t.Fatal(err)
	}

	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	const queries = 40
	ended := make(chan error, queries)
	for range queries {
		running.Go(func() {
			_, err := slowQuery(ctx, &busy.Call)
			ended <- err
		})
	}
	for range 4 {
		conn, err := silent.Accept()
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
	}
	contains(t, other.Text("query", sql("SELECT 1")), "[[1]]")
	if len(ended) > 0 {
		t.Errorf("it had to wait for a slow query to end: %v", <-ended)
	}
}
