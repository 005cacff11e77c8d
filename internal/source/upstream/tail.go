package upstream

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"wicket.example/wicket/internal/source/upstream/secret"
	"wicket.example/wicket/internal/source/upstream/serverlog"
)

// tailSize is how much of a server's output an error shows. A model pays for it.
const tailSize = 1000

// A tail keeps the end of what a server writes besides messages.
type tail struct {
	log     *slog.Logger
	server  string
	secrets *secret.Set
	file    *serverlog.Writer // gets all of it

	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(p []byte) (int, error) {
	if t.log.Enabled(context.Background(), slog.LevelDebug) {
		t.log.Debug(t.secrets.Text(strings.TrimSpace(string(p))), "server", t.server)
	}
	_, _ = t.file.Write(p)
	// More is kept than shown, so that a secret is still whole when it is masked.
	const kept = 8 * tailSize
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p[max(0, len(p)-kept):]...)
	if len(t.text) > 2*kept {
		t.text = t.text[:copy(t.text, t.text[len(t.text)-kept:])]
	}
	return len(p), nil
}

func (t *tail) line(p []byte) {
	_, _ = t.Write(append(slices.Clip(p), '\n'))
}

func (t *tail) String() string {
	t.mu.Lock()
	text := string(t.text)
	t.mu.Unlock()
	text = strings.TrimSpace(t.secrets.Text(text))
	if len(text) > tailSize {
		text = "…" + text[len(text)-tailSize:]
	}
	return strings.ToValidUTF8(text, "")
}
