package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"wicket.example/wicket/server"
	"wicket.example/wicket/whatsapp/internal/store"
)

// The callers over HTTP. Each has a token, in a file of its name. The reader never gets more than reads.
const (
	reader = "read"
	sender = "send"
)

func serveHTTP(ctx context.Context, s *server.Server, address string, history *store.Store) error {
	callers, err := loadTokens(ctx, history)
	if err != nil {
		return err
	}
	if strings.HasPrefix(address, ":") { // other machines are let in only by naming an address
		address = "127.0.0.1" + address
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("--http: %w", err)
	}
	mux := http.NewServeMux()
	mux.Handle("/mcp", s.Handler(server.Bearer(callers)))
	site := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	defer context.AfterFunc(ctx, func() { site.Close() })()
	fmt.Fprintf(os.Stderr, "Serving http://%s/mcp. Bearer tokens: %s and %s\n",
		listener.Addr(), tokenFile(history, reader), tokenFile(history, sender))
	if err := site.Serve(listener); ctx.Err() == nil {
		return err
	}
	return nil
}

func tokenFile(history *store.Store, caller string) string {
	return filepath.Join(history.Dir, caller+".token")
}

// loadTokens returns the caller of each token, and makes those that are missing.
func loadTokens(ctx context.Context, history *store.Store) (map[string]server.Caller, error) {
	const shortest = 16
	unlock, err := history.Lock(ctx, "open")
	if err != nil {
		return nil, err
	}
	defer unlock()
	callers := map[string]server.Caller{}
	for _, name := range []string{sender, reader} { // if both files have one token, it reads
		path := tokenFile(history, name)
		saved, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			saved = []byte(rand.Text() + "\n")
			err = os.WriteFile(path, saved, 0o600)
		}
		if err != nil {
			return nil, err
		}
		token := strings.TrimSpace(string(saved))
		if len(token) < shortest {
			return nil, fmt.Errorf("%s has under %d characters; remove it to get a new token", path, shortest)
		}
		callers[token] = server.Caller{Name: name, Workspace: "default"}
	}
	return callers, nil
}
