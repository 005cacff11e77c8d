// Package results shortens large results and keeps them whole for later reading.
package results

import (
	"cmp"
	"errors"
	"time"
)

// Config is the "results" section of the config.
type Config struct {
	MaxTokens    int           `json:"maxTokens,omitzero" jsonschema:"the size beyond which a result is shortened; 8000 by default"`
	Lifetime     time.Duration `json:"lifetime,omitzero" jsonschema:"how long a shortened result is kept; 24h by default"`
	MaxMegabytes int           `json:"maxMegabytes,omitzero" jsonschema:"how much is kept for each caller; 512 by default"`
}

// Validate reports a setting that is out of range.
func (c Config) Validate() error {
	switch {
	case c.MaxTokens != 0 && c.MaxTokens < 200:
		return errors.New("maxTokens must be at least 200, to leave room for a preview")
	case c.Lifetime < 0, c.MaxMegabytes < 0:
		return errors.New("lifetime and maxMegabytes cannot be negative")
	}
	return nil
}

func (c Config) maxTokens() int          { return cmp.Or(c.MaxTokens, 8000) }
func (c Config) maxBytes() int64         { return int64(cmp.Or(c.MaxMegabytes, 512)) << 20 }
func (c Config) lifetime() time.Duration { return cmp.Or(c.Lifetime, 24*time.Hour) }
