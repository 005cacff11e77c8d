package worker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"wicket.example/wicket/internal/storage/share"
)

type obedient struct{ held [][]byte }

func (*obedient) Prepare() error { return nil }

func (o *obedient) Answer(request []byte) ([]byte, error) {
	switch string(request) {
	case "pid":
		return fmt.Append(nil, os.Getpid()), nil
	case "env":
		return []byte(os.Getenv("PATH")), nil
	case "fail":
		return nil, errors.New("as asked")
	case "exit":
		syscall.Exit(3) // os.Exit would let a binary that measures coverage write to stderr
	case "hang":
		time.Sleep(time.Hour)
	case "grow":
		for range 1000 {
			o.held = append(o.held, make([]byte, 1<<20))
			time.Sleep(time.Millisecond)
		}
	}
	return request, nil
}

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == "work" {
		if err := Serve(os.Stdin, os.Stdout, &obedient{}); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		os.Exit(0)
	}
	os.Exit(m.Run())
}

func newPool(t *testing.T) *Pool {
	pool := NewPool(os.Args[0], "work")
	t.Cleanup(func() { _ = pool.Close() })
	return pool
}

func ask(t *testing.T, pool *Pool, owner, request string, limit time.Duration) string {
	t.Helper()
	w, err := pool.Take(t.Context(), share.Owner{Caller: owner})
	if err != nil {
		t.Fatal(err)
	}
	defer w.Release()
	reply, err := w.Ask(t.Context(), Limits{Time: limit, Heap: 32 << 20}, []byte(request))
	if err != nil {
		return "error: " + err.Error()
	}
	return string(reply)
}

func TestAWorkerStaysWarmForItsOwnerAlone(t *testing.T) {
	pool := newPool(t)
	first := ask(t, pool, "ann", "pid", time.Minute)
	if got := ask(t, pool, "ann", "fail", time.Minute); got != "error: as asked" {
		t.Errorf("got %q", got)
	}
	if other := ask(t, pool, "bob", "pid", time.Minute); other == first {
		t.Error("two owners had one process")
	}
	if again := ask(t, pool, "ann", "pid", time.Minute); again != first {
		t.Errorf("the process was %s and is now %s", first, again)
	}
	if got := ask(t, pool, "ann", "env", time.Minute); got != "" {
		t.Errorf("it has PATH %q", got)
	}
}

func TestAWorkerThatFailsIsReplaced(t *testing.T) {
	pool := newPool(t)
	large := strings.Repeat("x", 1<<20)
	for _, c := range []struct {
		request, want string
		limit         time.Duration
	}{
		{"hang", "error: it ran out of time", 50 * time.Millisecond},
		{"grow", "error: it needs more than 32 MB of memory", time.Minute},
		{"exit", "error: its process ended: exit status 3", time.Minute},
	} {
		if got := ask(t, pool, "", c.request, c.limit); got != c.want {
			t.Errorf("%s: got %q", c.request, got)
		}
		if got := ask(t, pool, "", large, time.Minute); got != large {
			t.Errorf("after %s: got %.80q", c.request, got)
		}
	}
}

func TestOneOwnerCannotTakeEveryWorker(t *testing.T) {
	pool := newPool(t)
	for range share.CallsPerCaller {
		w, err := pool.Take(t.Context(), share.Owner{Caller: "ann"})
		if err != nil {
			t.Fatal(err)
		}
		defer w.Release()
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := pool.Take(ended, share.Owner{Caller: "ann"}); !errors.Is(err, context.Canceled) {
		t.Errorf("one more: %v", err)
	}
	if got := ask(t, pool, "bob", "hello", time.Minute); got != "hello" {
		t.Errorf("got %q", got)
	}
}
