package embedtest

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket/internal/search/embed/bert"
)

// The sizes of the model that [WriteModel] makes.
const (
	Width  = 32
	Heads  = 2
	Layers = 2
)

// Vocabulary is the tokens of that model, in order.
const Vocabulary = "[UNK] [CLS] [SEP] park a car cafe ##s ##ing , 天 气 echo count"

// WriteModel writes a tiny BERT with random weights to a folder, as a publisher
// would, and returns its tensors by name.
func WriteModel(dir string, seed uint64) (map[string][]float32, error) {
	const inner, positions = 48, 40
	ids := map[string]int{}
	for id, token := range strings.Fields(Vocabulary) {
		ids[token] = id
	}
	type entry struct {
		Type    string `json:"dtype"`
		Shape   []int  `json:"shape"`
		Offsets [2]int `json:"data_offsets"`
	}
	random := rand.New(rand.NewPCG(seed, 0))
	tensors := map[string][]float32{}
	header := map[string]entry{}
	var data []byte
	add := func(name string, mean float64, shape ...int) {
		numbers := make([]float32, shape[0]*append(shape, 1)[1])
		for i := range numbers {
			numbers[i] = float32(mean + 0.3*random.NormFloat64())
		}
		tensors[name] = numbers
		header[name] = entry{"F32", shape, [2]int{len(data), len(data) + 4*len(numbers)}}
		data, _ = binary.Append(data, binary.LittleEndian, numbers)
	}
	norm := func(name string) {
		add(name+".LayerNorm.weight", 1, Width)
		add(name+".LayerNorm.bias", 0, Width)
	}
	linear := func(name string, out, in int) {
		add(name+".weight", 0, out, in)
		add(name+".bias", 0, out)
	}
	add("embeddings.word_embeddings.weight", 0, len(ids), Width)
	add("embeddings.position_embeddings.weight", 0, positions, Width)
	add("embeddings.token_type_embeddings.weight", 0, 2, Width)
	norm("embeddings")
	for layer := range Layers {
		at := fmt.Sprintf("encoder.layer.%d.", layer)
		for _, name := range []string{"self.query", "self.key", "self.value", "output.dense"} {
			linear(at+"attention."+name, Width, Width)
		}
		norm(at + "attention.output")
		linear(at+"intermediate.dense", inner, Width)
		linear(at+"output.dense", Width, inner)
		norm(at + "output")
	}
	index, _ := json.Marshal(header, json.Deterministic(true))
	vocabulary, _ := json.Marshal(ids, json.Deterministic(true))
	err := os.MkdirAll(dir, 0o755)
	for name, content := range map[string][]byte{
		bert.WeightsFile: slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(index))), index, data),
		bert.TokenizerFile: fmt.Appendf(nil, `{"normalizer":{"lowercase":true},
			"model":{"type":"WordPiece","vocab":%s}}`, vocabulary),
		bert.ConfigFile: fmt.Appendf(nil, `{"model_type":"bert","hidden_act":"gelu","hidden_size":%d,
			"intermediate_size":%d,"num_attention_heads":%d,"num_hidden_layers":%d,"vocab_size":%d,
			"max_position_embeddings":%d}`, Width, inner, Heads, Layers, len(ids), positions),
	} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), content, 0o644))
	}
	return tensors, err
}
