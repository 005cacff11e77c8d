package vectors

import (
	"encoding/binary"
	"errors"
	"math"
	"strings"
	"unicode/utf8"

	"wicket.example/wicket/internal/search/fusion"
	"wicket.example/wicket/internal/search/simd"
)

// A vector is a float32 scale and then one signed byte for each dimension,
// padded with zeros. Scaled, it has length 1. It takes a quarter of the memory
// and time of floats, and cosines come out right to about 0.002.
type vector []byte

const scaleSize = 4

func quantize(floats []float32) vector {
	v := make(vector, scaleSize+(len(floats)+simd.Step-1)/simd.Step*simd.Step)
	var largest, squares float64
	for _, x := range floats {
		largest = max(largest, math.Abs(float64(x)))
	}
	if !(largest > 0 && largest <= math.MaxFloat32) {
		return v
	}
	for i, x := range floats {
		step := math.Round(float64(x) / largest * 127)
		v[scaleSize+i] = byte(int8(step))
		squares += step * step
	}
	binary.LittleEndian.PutUint32(v, math.Float32bits(float32(1/math.Sqrt(squares))))
	return v
}

func (v vector) scale() float32 { return math.Float32frombits(binary.LittleEndian.Uint32(v)) }

var errResized = errors.New(`the model's vectors have changed in length; ` +
	`set "dimensions" in the config, or give the model another name`)

// similarity returns the cosine with the nearest of a text's passages, or
// [fusion.Unknown] if there are none.
func (v vector) similarity(passages []vector) (float32, error) {
	best := fusion.Unknown
	for _, p := range passages {
		if len(p) != len(v) {
			return 0, errResized
		}
		if cosine := float32(simd.Dot(v[scaleSize:], p[scaleSize:])) * v.scale() * p.scale(); cosine > best {
			best = cosine
		}
	}
	return best, nil
}

const (
	// passageSize is the most bytes under one vector. Small models blur longer texts.
	passageSize = 480
	maxPassages = 64
	maxQuery    = 1024
)

// passages cuts a text at the strongest breaks that keep each piece short.
func passages(text string) []string {
	var pieces []string
	for text = strings.TrimSpace(text); text != "" && len(pieces) < maxPassages; text = strings.TrimSpace(text) {
		end := len(text)
		if end > passageSize {
			end = breakIn(text[:passageSize])
		}
		pieces = append(pieces, strings.ToValidUTF8(text[:end], "?"))
		text = text[end:]
	}
	if pieces == nil {
		return []string{"-"} // services refuse an empty text
	}
	return pieces
}

func breakIn(window string) int {
	for _, mark := range []string{"\n\n", "\n", ". ", "。", " "} {
		if i := strings.LastIndex(window, mark); i > len(window)/4 {
			return i + len(mark)
		}
	}
	end := len(window) - 1
	for end > len(window)-utf8.UTFMax && !utf8.RuneStart(window[end]) {
		end--
	}
	return end
}
