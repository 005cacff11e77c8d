//go:build unix

package upstream

import (
	"context"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func TestAHelpersHeadersAreSentAndRenewedWhenRefused(t *testing.T) {
	t.Parallel()
	for _, status := range []int{http.StatusUnauthorized, http.StatusForbidden} {
		var accepted atomic.Value
		accepted.Store("Bearer s-token-1")
		config := quirky(t, func(x exchange) bool {
			sent := x.request.Header.Get("Authorization")
			return sent != accepted.Load() && x.send(status, "not "+sent)
		})
		config.Dir, config.Headers = t.TempDir(), map[string]string{"authorization": "replaced"}
		config.HeadersHelper = `cat; echo >> runs
			printf '{"Authorization": "Bearer %s-token-%d"}' "$CLAUDE_CODE_MCP_SERVER_NAME" $(wc -l < runs)`
		f := start(t, Options{}, config)
		f.call("s/count", "")
		f.call("s/count", "")
		accepted.Store("Bearer s-token-2")
		if status == http.StatusForbidden {
			contains(t, f.call("s/count", ""), "HTTP 403 Forbidden: not Bearer [secret]")
		}
		if got, runs := f.call("s/count", ""), lines(filepath.Join(config.Dir, "runs")); got != "3" || runs != 2 {
			t.Errorf("%d: got %s after %d runs", status, got, runs)
		}
	}
}

func TestAHelpersFailureIsNamedWithoutItsOutput(t *testing.T) {
	t.Parallel()
	f := start(t, Options{})
	for helper, want := range map[string]string{
		`echo hidden; echo hidden >&2; exit 3`: "exit status 3",
		`echo hidden`:                          "one JSON object of strings",
		`echo '{"hidden": 1}'`:                 "one JSON object of strings",
		`yes hidden`:                           "more than 64 KiB",
	} {
		_, err := f.HelperHeaders(t.Context(), Config{HeadersHelper: helper})
		if contains(t, err, "headersHelper", want); strings.Contains(err.Error(), "hidden") {
			t.Error(err)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	_, err := f.HelperHeaders(ctx, Config{HeadersHelper: "sleep 600"})
	contains(t, err, "deadline exceeded")
}
