package embed_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"wicket.example/wicket/internal/search/embed"
	"wicket.example/wicket/internal/search/embed/embedtest"
	"wicket.example/wicket/internal/search/embed/hub"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestTheServiceIsAskedAsOpenAIDocuments(t *testing.T) {
	var asked atomic.Value
	var calls atomic.Int32
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		asked.Store(fmt.Sprintf("%s %s %s", r.URL, r.Header.Get("Authorization"), must(io.ReadAll(r.Body))))
		if calls.Add(1) == 1 {
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusTooManyRequests)
		}
		_, _ = io.WriteString(w, `{"data":[{"index":1,"embedding":[0,1]},{"index":0,"embedding":[1,0]}]}`)
	})
	for _, base := range []string{"", "/", "/v1/", "/v1/embeddings"} {
		service := embed.NewService(embed.Config{URL: url + base, Model: "m", APIKey: "k", Dimensions: 2, DocumentPrefix: "d: "})
		got := must(service.Embed(t.Context(), embed.Document, []string{"a", "b"}))
		want := `/v1/embeddings Bearer k {"model":"m","input":["d: a","d: b"],"encoding_format":"float","dimensions":2}`
		if fmt.Sprint(got) != "[[1 0] [0 1]]" || asked.Load() != want {
			t.Errorf("%q: got %v after asking %s", base, got, asked.Load())
		}
	}
}

func TestAServicesFailureIsExplainedWithoutTheKey(t *testing.T) {
	for want, reply := range map[string]struct {
		status int
		body   string
	}{
		"status 401: bad key [key]": {401, `{"error":{"message":"bad key s3cret"}}`},
		"status 404: no such model": {404, `{"error":"no such model"}`},
		"status 307":                {307, ""},
		"not a list of 1":           {200, `<html>`},
		"out of place":              {200, `{"data":[{"index":4,"embedding":[1]}]}`},
	} {
		url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(reply.status)
			_, _ = io.WriteString(w, reply.body)
		})
		_, err := embed.NewService(embed.Config{URL: url, Model: "m", APIKey: "s3cret"}).Embed(t.Context(), embed.Query, []string{"a"})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAKeyAloneTurnsNothingOn(t *testing.T) {
	for _, cfg := range []embed.Config{{APIKey: "k"}, {Model: "m"}, {URL: "localhost:11434", Model: "m"}, {URL: "http://localhost"}} {
		if cfg.Validate() == nil {
			t.Errorf("%+v is valid", cfg)
		}
	}
}

// A fakeHub serves one model as the hub does: a HEAD request is redirected to
// storage on another host, and says what is there.
type fakeHub struct {
	downloads atomic.Int32
	damaged   atomic.Bool
}

func startHub(t *testing.T) *fakeHub {
	h, dir := &fakeHub{}, t.TempDir()
	must(embedtest.WriteModel(dir, 1))
	storage := serve(t, func(w http.ResponseWriter, r *http.Request) {
		h.downloads.Add(1)
		content := must(os.ReadFile(filepath.Join(dir, r.URL.Path)))
		if h.damaged.Load() {
			content = bytes.ToUpper(content)
		}
		_, _ = w.Write(content)
	})
	t.Setenv("HF_ENDPOINT", serve(t, func(w http.ResponseWriter, r *http.Request) {
		name := path.Base(r.URL.Path)
		content, err := os.ReadFile(filepath.Join(dir, name))
		switch {
		case !strings.HasPrefix(r.URL.Path, "/owner/tiny/resolve/") || r.Header.Get("Authorization") != "Bearer token":
			w.WriteHeader(http.StatusUnauthorized)
		case err != nil || strings.Contains(r.URL.Path, "Pooling"):
			w.WriteHeader(http.StatusNotFound)
		default:
			w.Header().Set("X-Repo-Commit", "abc123")
			w.Header().Set("X-Linked-Etag", fmt.Sprintf(`"%x"`, sha256.Sum256(content)))
			http.Redirect(w, r, storage+"/"+name, http.StatusFound)
		}
	}))
	t.Setenv("HF_HUB_CACHE", t.TempDir())
	t.Setenv("HF_TOKEN", "token")
	t.Setenv("HF_HUB_OFFLINE", "")
	t.Setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "")
	return h
}

func TestPullChecksDownloadsAndUsesTheCache(t *testing.T) {
	h := startHub(t)
	pull := func(name string) error {
		_, err := embed.FolderIn(t.TempDir()).Pull(t.Context(), hub.FromEnvironment(), name)
		return err
	}
	fails := func(name, want string) {
		t.Helper()
		if err := pull(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", name, err, want)
		}
	}
	fails("owner/other", "HF_TOKEN")
	fails("../absent/folder", "neither a folder nor")
	h.damaged.Store(true)
	fails("owner/tiny", "checksum")
	h.damaged.Store(false)

	must(0, pull("owner/tiny"))
	must(os.Stat(filepath.Join(os.Getenv("HF_HUB_CACHE"), "models--owner--tiny/snapshots/abc123/model.safetensors")))
	downloads := h.downloads.Load()
	must(0, pull("owner/tiny"))
	t.Setenv("HF_HUB_OFFLINE", "1")
	must(0, pull("owner/tiny"))
	fails("owner/other", "not in the cache")
	if h.downloads.Load() != downloads {
		t.Error("cached files were downloaded again")
	}
}

func TestARunningProcessFollowsWhatIsInstalled(t *testing.T) {
	data, ctx := t.TempDir(), t.Context()
	provider, models := embed.NewProvider(embed.Config{}, data), embed.FolderIn(data)
	if provider() != nil {
		t.Fatal("a model came from nowhere")
	}
	var ids []string
	for seed := range uint64(2) {
		folder := filepath.Join(t.TempDir(), "my model")
		must(embedtest.WriteModel(folder, seed))
		must(models.Pull(ctx, nil, folder))
		must(0, os.RemoveAll(folder))
		vectors := must(provider().Embed(ctx, embed.Document, []string{"car", "park", "car"}))
		if !slices.Equal(vectors[0], vectors[2]) || slices.Equal(vectors[0], vectors[1]) {
			t.Errorf("got %v", vectors)
		}
		ids = append(ids, provider().ID())
	}
	if _, err := models.Pull(ctx, nil, t.TempDir()); err == nil || ids[0] == ids[1] || provider().ID() != ids[1] {
		t.Errorf("after models %v and an empty folder (%v), %s is in force", ids, err, provider().ID())
	}
	if must(0, models.Remove(ctx)); provider() != nil {
		t.Error("the model outlived its removal")
	}
}
