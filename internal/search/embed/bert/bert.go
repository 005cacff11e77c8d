// Package bert runs a sentence-transformers model of the BERT family, such as
// all-MiniLM-L6-v2, from the files that its publisher gives.
package bert

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket/internal/search/simd"
	"wicket.example/wicket/internal/storage/textfile"
)

// The files of a model's folder. The last may be absent.
const (
	ConfigFile    = "config.json"
	TokenizerFile = "tokenizer.json"
	WeightsFile   = "model.safetensors"
	PoolingFile   = "1_Pooling/config.json"
)

// maxTokens bounds the work for one text, whose cost grows with its square.
const maxTokens = 256

// A Model turns text into a vector. It is safe for concurrent use.
type Model struct {
	config
	firstToken bool // the vector is the first token's, not the mean of all
	tokenizer  *tokenizer
	weights    *weights
	scratch    sync.Pool

	words, positions, segments []float32
	norm                       affine
	layers                     []layer
}

type config struct {
	Type       string  `json:"model_type"`
	Activation string  `json:"hidden_act"`
	Placement  string  `json:"position_embedding_type"`
	Width      int     `json:"hidden_size"`
	Inner      int     `json:"intermediate_size"`
	Heads      int     `json:"num_attention_heads"`
	Depth      int     `json:"num_hidden_layers"`
	Vocabulary int     `json:"vocab_size"`
	Positions  int     `json:"max_position_embeddings"`
	Segments   int     `json:"type_vocab_size"`
	Epsilon    float32 `json:"layer_norm_eps"`
}

// An affine is the weights and biases of a linear map or a normalization.
type affine struct{ weight, bias []float32 }

type layer struct {
	query, key, value, mix, mixNorm affine
	widen, narrow, narrowNorm       affine
}

// Open loads the model in a folder. The weights are mapped, not read, so
// processes share them; the file must not change until [Model.Close].
func Open(dir string) (*Model, error) {
	m := &Model{}
	var err error
	if m.config, err = readConfig(dir); err != nil {
		return nil, err
	}
	var pooling struct {
		First bool `json:"pooling_mode_cls_token"`
	}
	if err := readJSON(dir, PoolingFile, &pooling); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	m.firstToken = pooling.First
	if m.tokenizer, err = readTokenizer(dir, m.Vocabulary); err != nil {
		return nil, err
	}
	if m.weights, err = openWeights(filepath.Join(dir, WeightsFile)); err != nil {
		return nil, fmt.Errorf("%s: %w", WeightsFile, err)
	}
	m.bind(m.weights)
	if m.weights.err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", WeightsFile, m.weights.err), m.Close())
	}
	return m, nil
}

// Check reports whether the config in a folder describes a model that [Open]
// can run, which can be known before the weights are fetched.
func Check(dir string) error {
	c, err := readConfig(dir)
	if err == nil {
		_, err = readTokenizer(dir, c.Vocabulary)
	}
	return err
}

func readConfig(dir string) (config, error) {
	c := config{Epsilon: 1e-12, Segments: 2}
	if err := readJSON(dir, ConfigFile, &c); err != nil {
		return c, err
	}
	sizes := []int{c.Width, c.Inner, c.Heads, c.Depth, c.Vocabulary, c.Positions - 2, c.Segments}
	switch {
	case c.Type != "bert":
		return c, fmt.Errorf("%s: the model is of type %q, and only \"bert\" runs locally", ConfigFile, c.Type)
	case c.Activation != "gelu" || cmp.Or(c.Placement, "absolute") != "absolute":
		return c, fmt.Errorf("%s: only GELU and absolute positions are supported", ConfigFile)
	case slices.Min(sizes) <= 0 || slices.Max(sizes) > 1<<20 || c.Depth > 64:
		return c, fmt.Errorf("%s: a size is missing or out of range", ConfigFile)
	case c.Width%(c.Heads*simd.Strip) != 0 || c.Inner%simd.Strip != 0:
		return c, fmt.Errorf("%s: the sizes of heads and layers must be multiples of %d", ConfigFile, simd.Strip)
	}
	return c, nil
}

func readJSON[T any](dir, name string, into *T) error {
	text, err := textfile.Read(filepath.Join(dir, name), 64<<20)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, into); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (m *Model) bind(w *weights) {
	linear := func(name string, out, in int) affine {
		return affine{w.tensor(name+".weight", out, in), w.tensor(name+".bias", out)}
	}
	norm := func(name string) affine {
		return affine{w.tensor(name+".LayerNorm.weight", m.Width), w.tensor(name+".LayerNorm.bias", m.Width)}
	}
	m.words = w.tensor("embeddings.word_embeddings.weight", m.Vocabulary, m.Width)
	m.positions = w.tensor("embeddings.position_embeddings.weight", m.Positions, m.Width)
	m.segments = w.tensor("embeddings.token_type_embeddings.weight", m.Segments, m.Width)
	m.norm = norm("embeddings")
	for i := range m.Depth {
		at := fmt.Sprintf("encoder.layer.%d.", i)
		m.layers = append(m.layers, layer{
			query:      linear(at+"attention.self.query", m.Width, m.Width),
			key:        linear(at+"attention.self.key", m.Width, m.Width),
			value:      linear(at+"attention.self.value", m.Width, m.Width),
			mix:        linear(at+"attention.output.dense", m.Width, m.Width),
			mixNorm:    norm(at + "attention.output"),
			widen:      linear(at+"intermediate.dense", m.Inner, m.Width),
			narrow:     linear(at+"output.dense", m.Width, m.Inner),
			narrowNorm: norm(at + "output"),
		})
	}
}

// Embed returns the vector of the first 256 tokens of text. It is not normalized.
func (m *Model) Embed(text string) []float32 {
	p, _ := m.scratch.Get().(*pass)
	if p == nil {
		p = &pass{}
	}
	defer m.scratch.Put(p)
	vector := p.run(m, m.tokenizer.encode(text, min(maxTokens, m.Positions)))
	runtime.KeepAlive(m.weights)
	return vector
}

// Close releases the weights at once, rather than when the model is collected.
// No call of Embed may be running, or follow.
func (m *Model) Close() error { return m.weights.close() }
