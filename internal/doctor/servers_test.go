package doctor

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"wicket.example/wicket/internal/source/upstream"
)

func TestAdviceFollowsTheCauseAndNotTheWords(t *testing.T) {
	local, remote := upstream.Config{Command: "npx"}, upstream.Config{URL: "https://example.com"}
	failure := func(cause upstream.Cause) error {
		const misleading = "certificate Unauthorized was not found on PATH wicket login"
		return fmt.Errorf("wrapped: %w", &upstream.Failure{Cause: cause, Summary: "it failed", Output: misleading})
	}
	for _, c := range []struct {
		server upstream.Config
		err    error
		want   string
	}{
		{local, failure(upstream.OtherCause), "run its"},
		{local, failure(upstream.NotOnPath), "npx comes with Node.js"},
		{local, failure(upstream.NoDirectory), "make that folder"},
		{local, failure(upstream.NotExecutable), "make it executable"},
		{upstream.Config{Command: "rare"}, failure(upstream.NotOnPath), ""},
		{upstream.Config{Command: "rare --flag"}, failure(upstream.NotOnPath), "put only the program"},
		{upstream.Config{Broken: errors.New("a variable is not set")}, errors.New("a variable is not set"), ""},
		{remote, failure(upstream.OtherCause), "check that it is running"},
		{remote, failure(upstream.BadCertificate), "if its certificate"},
		{remote, failure(upstream.Denied), "check the credentials"},
		{remote, failure(upstream.NeedsLogin), ""},
	} {
		got := advise(c.server, c.err)
		if !strings.HasPrefix(got, c.want) || c.want == "" && got != "" {
			t.Errorf("for %+v: got %q, want %q", c, got, c.want)
		}
	}
}
