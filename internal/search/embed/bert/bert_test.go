package bert_test

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket/internal/search/embed/bert"
	"wicket.example/wicket/internal/search/embed/embedtest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func dot(a, b []float64) (sum float64) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

func widen(numbers []float32) (wide []float64) {
	for _, x := range numbers {
		wide = append(wide, float64(x))
	}
	return wide
}

// textbook is BERT as its paper has it, one token at a time. It returns each token's state.
func textbook(tensors map[string][]float32, tokens string) (states [][]float64) {
	const width, size = embedtest.Width, embedtest.Width / embedtest.Heads
	row := func(name string, i, n int) []float64 { return widen(tensors[name][i*n:][:n]) }
	linear := func(name string, x []float64) []float64 {
		y := widen(tensors[name+".bias"])
		for i := range y {
			y[i] += dot(row(name+".weight", i, len(x)), x)
		}
		return y
	}
	normalizedSum := func(name string, terms ...[]float64) []float64 {
		x, mean := make([]float64, width), 0.0
		for _, term := range terms {
			for i := range x {
				x[i], mean = x[i]+term[i], mean+term[i]/width
			}
		}
		deviation := math.Sqrt(dot(x, x)/width - mean*mean)
		for i := range x {
			x[i] = (x[i]-mean)/deviation*float64(tensors[name+".LayerNorm.weight"][i]) + float64(tensors[name+".LayerNorm.bias"][i])
		}
		return x
	}
	for position, token := range strings.Fields(tokens) {
		states = append(states, normalizedSum("embeddings",
			row("embeddings.word_embeddings.weight", slices.Index(strings.Fields(embedtest.Vocabulary), token), width),
			row("embeddings.position_embeddings.weight", position, width), row("embeddings.token_type_embeddings.weight", 0, width)))
	}
	for layer := range embedtest.Layers {
		at := fmt.Sprintf("encoder.layer.%d.", layer)
		var keys, values [][]float64
		for _, x := range states {
			keys, values = append(keys, linear(at+"attention.self.key", x)), append(values, linear(at+"attention.self.value", x))
		}
		for t, x := range states {
			query, mixed := linear(at+"attention.self.query", x), make([]float64, width)
			for i := range mixed {
				head, total := i/size*size, 0.0
				for u := range keys {
					weight := math.Exp(dot(query[head:][:size], keys[u][head:]) / math.Sqrt(size))
					mixed[i], total = mixed[i]+weight*values[u][i], total+weight
				}
				mixed[i] /= total
			}
			x = normalizedSum(at+"attention.output", x, linear(at+"attention.output.dense", mixed))
			inner := linear(at+"intermediate.dense", x)
			for i, v := range inner {
				inner[i] = v * (1 + math.Erf(v/math.Sqrt2)) / 2
			}
			states[t] = normalizedSum(at+"output", x, linear(at+"output.dense", inner))
		}
	}
	return states
}

func wantMean(t *testing.T, text string, got []float32, states [][]float64) {
	t.Helper()
	for i := range embedtest.Width {
		want := 0.0
		for _, state := range states {
			want += state[i] / float64(len(states))
		}
		if !(math.Abs(float64(got[i])-want) < 1e-3) {
			t.Fatalf("%q: dimension %d is %v, want %v", text, i, got[i], want)
		}
	}
}

func TestVectorsAreTheTextbooks(t *testing.T) {
	dir := t.TempDir()
	tensors := must(embedtest.WriteModel(dir, 1))
	model := must(bert.Open(dir))
	defer model.Close()
	for text, tokens := range map[string]string{
		"":                          "",
		"Parking CAFÉS,cars\u200b":  "park ##ing cafe ##s , car ##s",
		"天气 carpet [SEP]":           "天 气 [UNK] [UNK] [UNK] [UNK]",
		strings.Repeat("a car ", 7): strings.Repeat("a car ", 7),
		strings.Repeat("a car ", 8): strings.Repeat("a car ", 8),
		strings.Repeat("cars ", 99): strings.Repeat("car ##s ", 19),
	} {
		wantMean(t, text, model.Embed(text), textbook(tensors, "[CLS] "+tokens+" [SEP]"))
	}

	must(0, os.Mkdir(filepath.Join(dir, "1_Pooling"), 0o755))
	must(0, os.WriteFile(filepath.Join(dir, bert.PoolingFile), []byte(`{"pooling_mode_cls_token":true}`), 0o644))
	first := must(bert.Open(dir))
	defer first.Close()
	wantMean(t, "car", first.Embed("car"), textbook(tensors, "[CLS] car [SEP]")[:1])
}

func TestAnUnfitModelIsRefusedByName(t *testing.T) {
	for want, edit := range map[string][3]string{
		`"mpnet"`:       {bert.ConfigFile, `"bert"`, `"mpnet"`},
		"out of range":  {bert.ConfigFile, `"num_attention_heads":2`, `"num_attention_heads":0`},
		"has the shape": {bert.ConfigFile, `"intermediate_size":48`, `"intermediate_size":64`},
		"no tensor":     {bert.ConfigFile, `"num_hidden_layers":2`, `"num_hidden_layers":3`},
		"WordPiece":     {bert.TokenizerFile, "[CLS]", "<s>"},
		"only F32":      {bert.WeightsFile, `"F32"`, `"F16"`},
		"Git LFS":       {bert.WeightsFile, "", "version https://git-lfs"},
	} {
		dir := t.TempDir()
		must(embedtest.WriteModel(dir, 1))
		path := filepath.Join(dir, edit[0])
		must(0, os.WriteFile(path, bytes.Replace(must(os.ReadFile(path)), []byte(edit[1]), []byte(edit[2]), 1), 0o644))
		if _, err := bert.Open(dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// .ci/embedding-model makes the folder: a real model, and the vectors that ONNX Runtime gives with it.
func TestVectorsAreTheReferenceImplementations(t *testing.T) {
	dir := os.Getenv("WICKET_TEST_MODEL")
	if dir == "" {
		t.Skip("WICKET_TEST_MODEL is not set")
	}
	var reference map[string][]float64
	must(0, json.Unmarshal(must(os.ReadFile(filepath.Join(dir, "reference.json"))), &reference))
	model := must(bert.Open(dir))
	defer model.Close()
	for text, want := range reference {
		got := widen(model.Embed(text))
		if cosine := dot(got, want) / math.Sqrt(dot(got, got)*dot(want, want)); !(cosine > 0.9999) {
			t.Errorf("%q: the cosine is %v", text, cosine)
		}
	}
}

func FuzzOpen(f *testing.F) {
	dir := f.TempDir()
	must(embedtest.WriteModel(dir, 1))
	path := filepath.Join(dir, bert.WeightsFile)
	whole := must(os.ReadFile(path))
	f.Add(whole[:200], uint16(0), "Parking cafés")
	f.Add([]byte{1}, uint16(9), "\xff天")
	f.Fuzz(func(t *testing.T, start []byte, cut uint16, text string) {
		file := slices.Clone(whole[:max(0, len(whole)-int(cut))])
		copy(file, start)
		must(0, os.WriteFile(path, file, 0o644))
		if model, err := bert.Open(dir); err == nil {
			defer model.Close()
			if got := len(model.Embed(text)); got != embedtest.Width {
				t.Fatalf("%d dimensions", got)
			}
		}
	})
}
