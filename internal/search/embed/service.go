package embed

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"sync/atomic"
)

// maxInputs is the most texts in one request.
const maxInputs = 64

// A Service is a model behind an OpenAI-compatible endpoint.
type Service struct {
	cfg      Config
	endpoint string
	id       string

	// These two are learnt from what the service refuses.
	batchSize atomic.Int64
	voyage    atomic.Bool // it names its parameters as Voyage does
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
	s := &Service{
		cfg:      cfg,
		endpoint: strings.TrimSuffix(base+"/embeddings?"+query, "?"),
		id:       fmt.Sprintf("%s@%x", cfg.Model, sum[:6]),
	}
	s.batchSize.Store(maxInputs)
	return s
}

// ID implements [Model].
func (s *Service) ID() string { return s.id }

// Floor implements [Model].
func (s *Service) Floor() float32 { return cmp.Or(s.cfg.MinSimilarity, 0.2) }

// Embed implements [Model]. A busy service is tried again for documents, but
// not for a query, which someone is waiting for.
func (s *Service) Embed(ctx context.Context, role Role, texts []string) ([][]float32, error) {
	run := &embedding{Service: s, prefix: s.cfg.DocumentPrefix, attempts: maxAttempts, rejected: Rejected{}}
	if role == Query {
		run.prefix, run.attempts = s.cfg.QueryPrefix, 1
	}
	vectors := make([][]float32, 0, len(texts))
	for len(vectors) < len(texts) {
		rest := texts[len(vectors):]
		batch, err := run.batch(ctx, rest[:min(len(rest), int(s.batchSize.Load()))])
		if err != nil {
			return nil, fmt.Errorf("the embedding service: %w", err)
		}
		vectors = append(vectors, batch...)
	}
	if len(run.rejected) > 0 {
		return vectors, run.rejected
	}
	return vectors, nil
}
