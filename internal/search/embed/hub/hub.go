// Package hub downloads files from the Hugging Face Hub into the cache that its
// other clients use, and heeds the same environment variables.
package hub

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const maxFile = 2 << 30

// A Client reaches one hub.
type Client struct {
	endpoint, cache, token string
	offline                bool
	stall                  time.Duration // how long a transfer may be silent
	// Progress, if set, is told how many of a file's bytes have come.
	Progress func(file string, done, total int64)
}

// FromEnvironment returns the client that the HF_ variables describe.
func FromEnvironment() *Client {
	user, _ := os.UserHomeDir()
	caches := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(user, ".cache"))
	home := cmp.Or(os.Getenv("HF_HOME"), filepath.Join(caches, "huggingface"))
	on := func(name string) bool {
		return slices.Contains([]string{"1", "on", "yes", "true"}, strings.ToLower(os.Getenv(name)))
	}
	seconds, _ := strconv.Atoi(os.Getenv("HF_HUB_DOWNLOAD_TIMEOUT"))
	c := &Client{
		endpoint: strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/"),
		cache:    cmp.Or(os.Getenv("HF_HUB_CACHE"), os.Getenv("HUGGINGFACE_HUB_CACHE"), filepath.Join(home, "hub")),
		offline:  on("HF_HUB_OFFLINE"),
		stall:    time.Duration(cmp.Or(max(seconds, 0), 30)) * time.Second,
	}
	if !on("HF_HUB_DISABLE_IMPLICIT_TOKEN") {
		saved, _ := os.ReadFile(cmp.Or(os.Getenv("HF_TOKEN_PATH"), filepath.Join(home, "token")))
		c.token = strings.TrimSpace(cmp.Or(os.Getenv("HF_TOKEN"), string(saved)))
	}
	return c
}

// A Snapshot is one commit of a repository.
type Snapshot struct {
	Dir string // where fetched files are

	client             *Client
	repo, root, commit string
	offline            bool
}

// IsName reports whether text has the form "owner/name".
func IsName(text string) bool {
	return regexp.MustCompile(`^\w[\w.-]{0,95}/\w[\w.-]{0,95}$`).MatchString(text)
}

// Open finds the newest commit of a repository by asking about one of its
// files. If the hub cannot be reached, it takes the one in the cache.
func (c *Client) Open(ctx context.Context, repo, file string) (*Snapshot, error) {
	if !IsName(repo) {
		return nil, fmt.Errorf("%q is not of the form owner/name", repo)
	}
	root := filepath.Join(c.cache, "models--"+strings.ReplaceAll(repo, "/", "--"))
	s := &Snapshot{client: c, repo: repo, root: root, commit: "main"}
	ref := filepath.Join(s.root, "refs", "main")
	info := remote{}
	err := errors.New("HF_HUB_OFFLINE is set")
	if !c.offline {
		info, err = s.head(ctx, file)
	}
	if _, unreachable := errors.AsType[*url.Error](err); c.offline || unreachable && ctx.Err() == nil {
		if cached, _ := os.ReadFile(ref); isHash(string(cached)) {
			info.commit = string(cached)
			s.offline = true
			err = nil
		} else {
			err = fmt.Errorf("%s is not in the cache, and %w", repo, err)
		}
	} else if err == nil {
		err = errors.Join(os.MkdirAll(filepath.Dir(ref), 0o755), os.WriteFile(ref, []byte(info.commit), 0o644))
	}
	s.commit = info.commit
	s.Dir = filepath.Join(s.root, "snapshots", info.commit)
	return s, err
}

// isHash keeps what a server says from naming any other path.
func isHash(text string) bool { return text != "" && strings.Trim(text, "0123456789abcdef") == "" }

// Fetch puts a file in s.Dir, unless it is there. The error wraps
// [fs.ErrNotExist] if the repository has no such file.
func (s *Snapshot) Fetch(ctx context.Context, file string) error {
	path := filepath.Join(s.Dir, filepath.FromSlash(file))
	if _, err := os.Stat(path); err == nil || s.offline {
		return err
	}
	info, err := s.head(ctx, file)
	if err != nil {
		return err
	}
	blob := filepath.Join(s.root, "blobs", info.etag)
	if err := errors.Join(os.MkdirAll(filepath.Dir(blob), 0o755), os.MkdirAll(filepath.Dir(path), 0o755)); err != nil {
		return err
	}
	if _, err := os.Stat(blob); err != nil {
		if err := s.download(ctx, file, info, blob); err != nil {
			return fmt.Errorf("downloading %s: %w", file, err)
		}
	}
	relative, _ := filepath.Rel(filepath.Dir(path), blob)
	if err := os.Symlink(relative, path); err == nil || errors.Is(err, fs.ErrExist) {
		return nil
	}
	return os.Rename(blob, path) // as the hub's own client does where links need a privilege
}

// A remote is what the hub says of a file.
type remote struct{ commit, etag string }

// head follows the hub's own redirects, and stops at the one to its storage,
// which carries the file's particulars.
func (s *Snapshot) head(ctx context.Context, file string) (remote, error) {
	ctx, cancel := context.WithTimeout(ctx, s.client.stall)
	defer cancel()
	response, err := s.request(ctx, http.MethodHead, file, func(next *http.Request, via []*http.Request) error {
		if next.URL.Host != via[0].URL.Host || len(via) > 5 {
			return http.ErrUseLastResponse
		}
		return nil
	})
	if err != nil {
		return remote{}, err
	}
	defer response.Body.Close()
	var info remote
	for r := response; r != nil; r = r.Request.Response {
		info.commit = cmp.Or(r.Header.Get("X-Repo-Commit"), info.commit)
		info.etag = cmp.Or(r.Header.Get("X-Linked-Etag"), info.etag, r.Header.Get("Etag"))
	}
	info.etag = strings.Trim(strings.TrimPrefix(info.etag, "W/"), `"`)
	if !isHash(info.commit) || !isHash(info.etag) {
		host := response.Request.URL.Host
		return info, fmt.Errorf("%s does not answer as a Hugging Face hub; check HF_ENDPOINT", host)
	}
	return info, nil
}

func (s *Snapshot) request(
	ctx context.Context, method, file string, redirect func(*http.Request, []*http.Request) error,
) (*http.Response, error) {
	address := s.client.endpoint + "/" + s.repo + "/resolve/" + s.commit + "/" + file
	request, err := http.NewRequestWithContext(ctx, method, address, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept-Encoding", "identity")
	if s.client.token != "" {
		// net/http drops this header on a redirect to another domain.
		request.Header.Set("Authorization", "Bearer "+s.client.token)
	}
	response, err := (&http.Client{CheckRedirect: redirect}).Do(request)
	if err != nil || response.StatusCode < http.StatusBadRequest {
		return response, err
	}
	response.Body.Close()
	switch response.StatusCode {
	case http.StatusNotFound:
		return nil, fmt.Errorf("%s/%s: %w", s.repo, file, fs.ErrNotExist)
	case http.StatusUnauthorized, http.StatusForbidden:
		const message = "the hub refused %s (%s); check the name, or set HF_TOKEN for a private model"
		return nil, fmt.Errorf(message, s.repo, response.Status)
	}
	return nil, fmt.Errorf("the hub answered %s for %s/%s", response.Status, s.repo, file)
}

func (s *Snapshot) download(ctx context.Context, file string, info remote, to string) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(s.client.stall, func() { cancel(fmt.Errorf("nothing came for %v", s.client.stall)) })
	defer watchdog.Stop()
	response, err := s.request(ctx, http.MethodGet, file, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	total := response.ContentLength
	part, err := os.CreateTemp(filepath.Dir(to), "*.incomplete")
	if err != nil {
		return err
	}
	defer os.Remove(part.Name())
	digest, done := sha256.New(), int64(0)
	_, err = io.Copy(io.MultiWriter(part, digest, meter(func(n int) error {
		watchdog.Reset(s.client.stall)
		done += int64(n)
		if max(done, total) > maxFile {
			return errors.New("it is over 2 GiB")
		}
		if s.client.Progress != nil {
			s.client.Progress(file, done, total)
		}
		return nil
	})), response.Body)
	if err := errors.Join(err, part.Chmod(0o644), part.Sync(), part.Close()); err != nil {
		return err
	}
	// A large file's tag is its SHA-256.
	if len(info.etag) == 2*sha256.Size && fmt.Sprintf("%x", digest.Sum(nil)) != info.etag {
		return errors.New("it does not match its checksum")
	}
	return os.Rename(part.Name(), to)
}

// A meter is told the size of each write.
type meter func(n int) error

func (m meter) Write(p []byte) (int, error) { return len(p), m(len(p)) }
