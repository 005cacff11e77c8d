package database_test

import (
	"context"
	"net"
	"strconv"
	"sync"
	"testing"

	"wicket.example/wicket/internal/domaintest"
	"wicket.example/wicket/internal/workspace/database"
)

func TestOneCallersSlowQueriesLeaveRoomForAnother(t *testing.T) {
	queryBesideSlowOnes(t, 1, 4, "default")
}

func TestOneWorkspacesSlowQueriesLeaveRoomForAnother(t *testing.T) {
	queryBesideSlowOnes(t, 10, 12, "other")
}

// queryBesideSlowOnes has some callers of one workspace send slow queries. Once a
// number of those have started, another caller's query must not have to wait.
func queryBesideSlowOnes(t *testing.T, callers, started int, otherWorkspace string) {
	// A server that never answers keeps each query running until the test ends.
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	named := map[string]database.Config{"slow": {URL: "postgres://" + silent.Addr().String() + "/x?sslmode=disable"}}
	domain := database.New(t.TempDir(), named, sources)
	busy, other := domaintest.New(t, domain), domaintest.New(t, domain)
	other.Call.Caller, other.Call.Workspace = "other", otherWorkspace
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
	for i := range queries {
		call := busy.Call
		call.Caller = strconv.Itoa(i % callers)
		running.Go(func() {
			_, err := slowQuery(ctx, &call)
			ended <- err
		})
	}
	for range started {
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
