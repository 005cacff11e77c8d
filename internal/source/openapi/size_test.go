package openapi_test

import (
	"path/filepath"
	"strings"
	"testing"

	"wicket.example/wicket/internal/source/openapi"
)

func TestNoFurtherFileIsReadOnceAnAPIsFilesPassTheLimit(t *testing.T) {
	main := specOf(t, "paths:\n  /a: {$ref: a.json}\n  /b: {$ref: b.json}\n  /c: {$ref: c.json}\n")
	const item = `{"get":{}}`
	padded := item + strings.Repeat(" ", 64<<20)
	for name, text := range map[string]string{"a.json": padded, "b.json": padded, "c.json": item} {
		write(t, filepath.Join(filepath.Dir(main), name), text)
	}
	status := open(t, openapi.Config{Spec: main, URL: "http://127.0.0.1"}).Status()[0]
	if status.Tools != 2 || len(status.Faults) != 1 || !strings.Contains(status.Faults[0], "over 128 MiB") {
		t.Errorf("got %+v, want two operations and a fault that names the limit", status)
	}
}
