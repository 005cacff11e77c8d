package jq

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"wicket.example/wicket/internal/storage/share"
	"wicket.example/wicket/internal/worker"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == "work" {
		if err := Work(os.Stdin, os.Stdout); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		os.Exit(0)
	}
	os.Exit(m.Run())
}

func sandboxed(ctx context.Context, t *testing.T, source string) string {
	filter, err := Compile(source)
	if err != nil {
		t.Fatal(err)
	}
	self, _ := os.Executable()
	pool := worker.NewPool(self, "work")
	defer pool.Close()
	lines, err := filter.RunIn(ctx, pool, share.Owner{}, []byte(`{"n":[9007199254740993,1.10]}`))
	if err != nil {
		return err.Error()
	}
	return string(lines)
}

func TestAWorkerGivesOutputsOrTheCause(t *testing.T) {
	for source, want := range map[string]string{
		".n\n|.[]":                          "9007199254740993\n1.10\n",
		".n.x":                              "expected an object but got: array",
		`error("x" * 999)`:                  "error: xxx",
		`reduce range(40) as $i ("x"; .+.)`: "of memory",
	} {
		if got := sandboxed(t.Context(), t, source); !strings.Contains(got, want) || len(got) > 400 {
			t.Errorf("%s: got %.500q, want %q", source, got, want)
		}
	}
}

func TestAStepThatNeverEndsIsStopped(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if got := sandboxed(ctx, t, "reduce range(60) as $i (1; [.,.]) | . == ."); got != context.DeadlineExceeded.Error() {
		t.Errorf("got %q", got)
	}
}
