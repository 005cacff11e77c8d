package embed

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/storage/textfile"
)

const (
	maxInputs   = 64 // texts in one request
	maxReply    = 32 << 20
	maxAttempts = 4
	// A service may have to load its model first.
	requestTimeout = 2 * time.Minute
)

// A Service is a model behind an OpenAI-compatible endpoint.
type Service struct {
	cfg      Config
	endpoint string
	id       string
}

// NewService returns the service of a valid config. It does no I/O.
func NewService(cfg Config) *Service {
	base, query, _ := strings.Cut(cfg.URL, "?")
	base = strings.TrimSuffix(strings.TrimRight(base, "/"), "/embeddings")
	if strings.Count(base, "/") == 2 {
		base += "/v1" // a bare host, as Ollama prints it
	}
	// Two services can give one name to different models, so the address counts.
	_, place, found := strings.Cut(base, "@")
	if !found {
		_, place, _ = strings.Cut(base, "//")
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %d %q", place, cfg.Dimensions, cfg.DocumentPrefix))
	return &Service{cfg, strings.TrimSuffix(base+"/embeddings?"+query, "?"), fmt.Sprintf("%s@%x", cfg.Model, sum[:6])}
}

// ID implements [Model].
func (s *Service) ID() string { return s.id }

// Floor implements [Model].
func (s *Service) Floor() float32 { return cmp.Or(s.cfg.MinSimilarity, 0.2) }

type request struct {
	Model      string   `json:"model"`
	Input      []string `json:"input"`
	Format     string   `json:"encoding_format"`
	Dimensions int      `json:"dimensions,omitzero"`
}

// Embed implements [Model]. A busy service is tried again for documents, but
// not for a query, which someone is waiting for.
func (s *Service) Embed(ctx context.Context, role Role, texts []string) ([][]float32, error) {
	prefix, attempts := s.cfg.DocumentPrefix, maxAttempts
	if role == Query {
		prefix, attempts = s.cfg.QueryPrefix, 1
	}
	var vectors [][]float32
	for batch := range slices.Chunk(texts, maxInputs) {
		r := request{Model: s.cfg.Model, Format: "float", Dimensions: s.cfg.Dimensions}
		for _, text := range batch {
			r.Input = append(r.Input, prefix+text)
		}
		reply, err := s.send(ctx, r, attempts)
		if err == nil {
			vectors, err = appendVectors(vectors, reply, len(batch))
		}
		if err != nil {
			return nil, fmt.Errorf("the embedding service: %w", err)
		}
	}
	return vectors, nil
}

func (s *Service) send(ctx context.Context, r request, attempts int) ([]byte, error) {
	body, err := json.Marshal(r, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, err
	}
	for attempt := 1; ; attempt++ {
		reply, err := s.post(ctx, body)
		switch {
		case err != nil:
			return nil, err
		case reply.status == http.StatusOK:
			return reply.body, nil
		case attempt == attempts || reply.status != http.StatusTooManyRequests && reply.status != http.StatusServiceUnavailable:
			return nil, fmt.Errorf("status %d%s", reply.status, s.complaint(reply.body))
		}
		pause := 250 * time.Millisecond << attempt
		if seconds, err := strconv.Atoi(reply.retryAfter); err == nil {
			pause = time.Duration(min(seconds, 30)) * time.Second
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

type answer struct {
	status     int
	retryAfter string
	body       []byte
}

func (s *Service) post(ctx context.Context, body []byte) (answer, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, s.endpoint, bytes.NewReader(body))
	if err != nil {
		return answer{}, errors.New("its URL is not valid")
	}
	post.Header.Set("Content-Type", "application/json")
	if s.cfg.APIKey != "" {
		post.Header.Set("Authorization", "Bearer "+s.cfg.APIKey)
	}
	// Stored texts go only where the config says.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(post)
	if err != nil {
		return answer{}, errors.Unwrap(err) // without the URL, which may hold a key
	}
	defer response.Body.Close()
	reply, err := textfile.ReadAll(response.Body, maxReply)
	if err != nil {
		err = fmt.Errorf("its reply: %w", err)
	}
	return answer{response.StatusCode, response.Header.Get("Retry-After"), reply}, err
}

// complaint returns the message of an error reply, in OpenAI's shape or Ollama's.
func (s *Service) complaint(reply []byte) string {
	var nested struct {
		Error struct {
			Message string `json:"message"`
		} `json:"error"`
	}
	var plain struct {
		Error string `json:"error"`
	}
	_, _ = json.Unmarshal(reply, &nested), json.Unmarshal(reply, &plain)
	message := strings.Join(strings.Fields(cmp.Or(nested.Error.Message, plain.Error)), " ")
	if message == "" {
		return ""
	}
	if s.cfg.APIKey != "" {
		message = strings.ReplaceAll(message, s.cfg.APIKey, "[key]")
	}
	return fmt.Sprintf(": %.200s", message)
}

func appendVectors(vectors [][]float32, reply []byte, n int) ([][]float32, error) {
	var list struct {
		Data []struct {
			Index     *int      `json:"index"`
			Embedding []float32 `json:"embedding"`
		} `json:"data"`
	}
	if json.Unmarshal(reply, &list) != nil || len(list.Data) != n {
		return nil, fmt.Errorf("its reply is not a list of %d embeddings", n)
	}
	placed := make([][]float32, n)
	for i, item := range list.Data {
		if item.Index != nil {
			i = *item.Index
		}
		size := len(item.Embedding)
		if i < 0 || i >= n || placed[i] != nil || size == 0 || size > MaxDimensions || size != len(list.Data[0].Embedding) {
			return nil, fmt.Errorf("its reply has an embedding out of place, or of the wrong length: %d numbers, of at most %d", size, MaxDimensions)
		}
		placed[i] = item.Embedding
	}
	return append(vectors, placed...), nil
}
