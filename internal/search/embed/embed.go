// Package embed turns text into vectors, with a local model or a service.
package embed

import (
	"context"
	"maps"
	"slices"
)

// MaxDimensions is the length of the longest vector that is accepted.
const MaxDimensions = 8192

// A Role says which side of a search a text is on. Some models mark the two differently.
type Role int

// The roles.
const (
	Document Role = iota
	Query
)

// A Model gives texts of like meaning vectors that point the same way.
type Model interface {
	// ID differs between any two models whose vectors cannot be compared.
	ID() string
	// Floor is the cosine below which two texts have nothing in common.
	Floor() float32
	// Embed returns one vector for each text, none of which may be empty.
	// If the error is [Rejected], only the texts that it lists have none.
	Embed(ctx context.Context, role Role, texts []string) ([][]float32, error)
}

// Rejected holds the texts that a working model would not take, each with the reason.
type Rejected map[string]string

func (r Rejected) Error() string {
	return "the embedding service rejected the text: " + slices.Min(slices.Collect(maps.Values(r)))
}

// A Provider returns the model that is in force, or nil if there is none. It is
// asked at each search, and loads nothing.
type Provider func() Model

// NewProvider returns the service that the config names, or else whichever
// local model is installed in dataDir at the time.
func NewProvider(cfg Config, dataDir string) Provider {
	if cfg.URL == "" {
		return FolderIn(dataDir).Model
	}
	service := NewService(cfg)
	return func() Model { return service }
}
