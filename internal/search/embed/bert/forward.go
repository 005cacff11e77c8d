package bert

import (
	"math"
	"slices"
	"sync"

	"wicket.example/wicket/internal/search/simd"
)

const lanes = simd.Lanes

// A matrix holds width numbers for each token. Tokens lie side by side in
// blocks of [lanes], so that one instruction serves a whole block.
type matrix struct {
	rows  []simd.Row
	width int
}

func (m *matrix) resize(blocks, width int) {
	m.rows, m.width = slices.Grow(m.rows[:0], blocks*width)[:blocks*width], width
}

func (m matrix) blocks() int            { return len(m.rows) / m.width }
func (m matrix) block(b int) []simd.Row { return m.rows[b*m.width:][:m.width] }

// addProduct adds w·x to m. Each strip of weights is fetched once for all tokens.
func (m matrix) addProduct(w []float32, x matrix) {
	for r := 0; r < m.width; r += simd.Strip {
		for b := range m.blocks() {
			simd.MulAdd(m.block(b)[r:], w[r*x.width:], x.block(b))
		}
	}
}

// set makes m the image of x under a linear map.
func (m *matrix) set(f affine, x matrix) {
	m.resize(x.blocks(), len(f.bias))
	first := m.block(0)
	for i, v := range f.bias {
		first[i] = simd.Row{v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v}
	}
	for b := 1; b < m.blocks(); b++ {
		copy(m.block(b), first)
	}
	m.addProduct(f.weight, x)
}

// normalize adds shift to each token, gives it mean 0 and variance 1, and applies f.
func (m matrix) normalize(shift []float32, f affine, epsilon float32) {
	for b := range m.blocks() {
		rows := m.block(b)
		for t := 0; t < lanes; t += 4 {
			var sum, squares [4]float32
			for i := range rows {
				x := (*[4]float32)(rows[i][t:])
				x0, x1, x2, x3 := x[0]+shift[i], x[1]+shift[i], x[2]+shift[i], x[3]+shift[i]
				sum[0] += x0
				sum[1] += x1
				sum[2] += x2
				sum[3] += x3
				squares[0] += x0 * x0
				squares[1] += x1 * x1
				squares[2] += x2 * x2
				squares[3] += x3 * x3
			}
			for j := range sum {
				mean := sum[j] / float32(m.width)
				variance := max(0, squares[j]/float32(m.width)-mean*mean)
				scale := float32(1 / math.Sqrt(float64(variance+epsilon)))
				for i := range rows {
					x := &rows[i][t+j]
					*x = (*x+shift[i]-mean)*scale*f.weight[i] + f.bias[i]
				}
			}
		}
	}
}

// A pass holds the working memory for one text.
type pass struct {
	tokens                          int
	state, query, key, value, inner matrix
	keys, values                    []float32 // one head's, laid out as weights
	scores                          []simd.Row
}

func (p *pass) run(m *Model, ids []int) []float32 {
	p.tokens = len(ids)
	p.state.resize((len(ids)+lanes-1)/lanes, m.Width)
	clear(p.state.rows)
	for t, id := range ids {
		rows := p.state.block(t / lanes)
		for i := range rows {
			rows[i][t%lanes] = m.words[id*m.Width+i] + m.positions[t*m.Width+i]
		}
	}
	p.state.normalize(m.segments, m.norm, m.Epsilon)

	for _, l := range m.layers {
		p.query.set(l.query, p.state)
		p.key.set(l.key, p.state)
		p.value.set(l.value, p.state)
		for size, at := m.Width/m.Heads, 0; at < m.Width; at += size {
			p.attend(at, size)
		}
		p.state.addProduct(l.mix.weight, p.query)
		p.state.normalize(l.mix.bias, l.mixNorm, m.Epsilon)

		p.inner.set(l.widen, p.state)
		gelu(p.inner.rows)
		p.state.addProduct(l.narrow.weight, p.inner)
		p.state.normalize(l.narrow.bias, l.narrowNorm, m.Epsilon)
	}

	if m.firstToken {
		ids = ids[:1]
	}
	vector := make([]float32, m.Width)
	for t := range ids {
		rows := p.state.block(t / lanes)
		for i := range rows {
			vector[i] += rows[i][t%lanes] / float32(len(ids))
		}
	}
	return vector
}

// attend runs the head that owns size features from at, and leaves its output
// in place of its queries.
func (p *pass) attend(at, size int) {
	n, padded := p.tokens, p.state.blocks()*lanes
	p.keys = slices.Grow(p.keys[:0], padded*size)[:padded*size]
	p.values = slices.Grow(p.values[:0], padded*size)[:padded*size]
	p.scores = slices.Grow(p.scores[:0], padded)[:padded]
	scale := float32(1 / math.Sqrt(float64(size)))
	for b := range p.state.blocks() {
		keys, values := p.key.block(b)[at:][:size], p.value.block(b)[at:][:size]
		for i := range keys {
			for t, k := range &keys[i] {
				p.keys[(b*lanes+t)*size+i] = k * scale
			}
			copy(p.values[i*n+b*lanes:(i+1)*n], values[i][:])
		}
	}
	for b := range p.state.blocks() {
		queries := matrix{p.query.block(b)[at:][:size], size}
		clear(p.scores)
		matrix{p.scores, padded}.addProduct(p.keys, queries)
		softmax(p.scores[:n]) // the tokens past n only fill the last block
		clear(queries.rows)
		queries.addProduct(p.values, matrix{p.scores[:n], n})
	}
}

func softmax(rows []simd.Row) {
	decay := decayCurve()
	for t := range lanes {
		top, sum := rows[0][t], float32(0)
		for i := range rows {
			if rows[i][t] > top {
				top = rows[i][t]
			}
		}
		for i := range rows {
			rows[i][t] = decay.at(top - rows[i][t])
			sum += rows[i][t]
		}
		scale := 1 / sum
		for i := range rows {
			rows[i][t] *= scale
		}
	}
}

func gelu(rows []simd.Row) {
	normal := normalCurve()
	for i := range rows {
		for t, x := range &rows[i] {
			rows[i][t] = x * normal.at(x+curveEnd/2)
		}
	}
}

// A curve is a function on [0, curveEnd), and level beyond, as straight pieces.
// It is good to five digits, and several times as fast as package math.
type curve [curveEnd * curveSteps]struct{ value, slope float32 }

const curveEnd, curveSteps = 16, 128

func newCurve(f func(float64) float64) *curve {
	var c curve
	for i := range c {
		from, to := f(float64(i)/curveSteps), f(float64(i+1)/curveSteps)
		c[i].value, c[i].slope = float32(from), float32(to-from)
	}
	return &c
}

func (c *curve) at(x float32) float32 {
	x *= curveSteps
	if i := int(x); uint(i) < uint(len(c)) {
		return c[i].value + (x-float32(i))*c[i].slope
	}
	if x < 0 {
		return c[0].value
	}
	return c[len(c)-1].value
}

var (
	decayCurve  = sync.OnceValue(func() *curve { return newCurve(func(x float64) float64 { return math.Exp(-x) }) })
	normalCurve = sync.OnceValue(func() *curve {
		return newCurve(func(x float64) float64 { return (1 + math.Erf((x-curveEnd/2)/math.Sqrt2)) / 2 })
	})
)
