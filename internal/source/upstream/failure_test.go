package upstream

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func TestAFailureNamesItsCause(t *testing.T) {
	refusing := func(status int) string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
		}))
		t.Cleanup(server.Close)
		return server.URL
	}
	untrusted := httptest.NewTLSServer(http.NotFoundHandler())
	defer untrusted.Close()
	text := filepath.Join(t.TempDir(), "server.js")
	if err := os.WriteFile(text, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	causes := map[*Config]Cause{
		{Command: "no-such-program"}:               NotOnPath,
		{Command: text, Dir: text + ".d"}:          NoDirectory,
		{URL: untrusted.URL}:                       BadCertificate,
		{URL: refusing(http.StatusUnauthorized)}:   Denied,
		{URL: refusing(http.StatusForbidden)}:      Denied,
		{URL: refusing(http.StatusNotImplemented)}: OtherCause,
	}
	if runtime.GOOS != "windows" {
		causes[&Config{Command: text}] = NotExecutable
	}
	for config, want := range causes {
		config.Name = "s"
		pool := New([]Config{*config}, Options{})
		err := pool.Check(t.Context(), "s").Err
		pool.Close()
		if failure, ok := errors.AsType[*Failure](err); !ok || failure.Cause != want {
			t.Errorf("%s%s: got %#v, want cause %d", config.Command, config.URL, err, want)
		}
	}
}
