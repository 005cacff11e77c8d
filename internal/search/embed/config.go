package embed

import (
	"errors"
	"net/url"
)

// Config is the "embeddings" section of the config. Without a URL, search uses
// the local model, if one has been pulled.
type Config struct {
	URL            string  `json:"url,omitzero" jsonschema:"the base URL of an OpenAI-compatible service, such as http://localhost:11434/v1"`
	Model          string  `json:"model,omitzero" jsonschema:"the service's name for the model"`
	APIKey         string  `json:"apiKey,omitzero" jsonschema:"sent to the service as a bearer token"`
	Dimensions     int     `json:"dimensions,omitzero" jsonschema:"asks the service for shorter vectors"`
	QueryPrefix    string  `json:"queryPrefix,omitzero" jsonschema:"put before each query, for models that expect it"`
	DocumentPrefix string  `json:"documentPrefix,omitzero" jsonschema:"put before each stored text, for models that expect it"`
	MinSimilarity  float32 `json:"minSimilarity,omitzero" jsonschema:"the cosine below which the service's model finds two texts unrelated; 0.2 by default"`
}

// Validate reports settings that cannot work together.
func (c Config) Validate() error {
	address, err := url.Parse(c.URL)
	switch {
	case c == Config{}:
	case c.URL == "":
		return errors.New(`"url" is missing, such as "https://api.openai.com/v1"; ` +
			`for a local model, leave this section out and run "wicket embedder pull"`)
	case err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https":
		return errors.New(`"url" must start with http:// or https://`)
	case c.Model == "":
		return errors.New(`"model" is missing, such as "text-embedding-3-small"`)
	case c.Dimensions < 0 || c.Dimensions > MaxDimensions:
		return errors.New(`"dimensions" must be from 1 to 8192`)
	case c.MinSimilarity < 0 || c.MinSimilarity >= 1:
		return errors.New(`"minSimilarity" must be from 0 to below 1`)
	}
	return nil
}
