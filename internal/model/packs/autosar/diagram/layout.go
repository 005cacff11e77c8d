// Package diagram draws a composition as SVG. The library places the boxes and
// finds lanes between them; it knows no ports, so those are placed here.
package diagram

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/d2lang/dagro"

	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

// Sizes, in pixels.
const (
	margin    = 24.0
	header    = 42.0
	row       = 20.0
	charWidth = 7.0 // generous for 12 px, since the font is the viewer's
	portSize  = 12.0
)

// A box is an instance, or one of the composition's own ports.
type box struct {
	index          int
	title, caption string
	component      *swc.Component // nil for an own port
	x, y, w, h     float64        // x and y are the centre
	sides          [2][]*pin      // left and right
	pins           map[pinKey]*pin
}

const left, right = 0, 1

type pinKey struct {
	name string
	side int
}

// A pin is a port on one side of a box. A port whose connectors leave both ways has two.
type pin struct {
	box      *box
	name     string
	side     int
	provides bool
	kind     string // of its interface
	y        float64
	wires    []*wire
}

func (p *pin) point() dagro.Point {
	return dagro.Point{X: p.box.x + (float64(p.side)-0.5)*p.box.w, Y: p.y}
}

// A wire is a connector. Its ends are in order from left to right.
type wire struct {
	*swc.Connector
	from, to *box
	ends     [2]*pin
	lanes    []dagro.Point // where it passes the columns between its ends
}

type scene struct {
	model              *swc.Model
	composition        *swc.Component
	boxes              []*box
	wires              []*wire
	columns            map[int]float64 // half of the width, by the rounded centre
	top, width, height float64
}

func newScene(m *swc.Model, c *swc.Component) *scene {
	s := &scene{model: m, composition: c}
	boxes := map[string]*box{}
	add := func(key string, b *box) {
		b.index = len(s.boxes)
		b.pins = map[pinKey]*pin{}
		b.w = 100
		b.h = 40
		s.boxes = append(s.boxes, b)
		boxes[key] = b
	}
	for _, i := range c.Instances {
		if t := m.Component(i.Type); t != nil {
			add(i.Name, &box{title: i.Name, caption: t.Short(), component: t})
		}
	}
	for _, p := range c.Ports {
		add("."+p.Name, &box{title: p.Name})
	}
	end := m.Ends(c)
	at := func(ref string) *box { return boxes[cmp.Or(end(ref).Instance, "."+ref)] }
	for _, k := range c.Connectors {
		if w := (&wire{Connector: k, from: at(k.From), to: at(k.To)}); w.from != nil && w.to != nil {
			s.wires = append(s.wires, w)
		}
	}
	return s
}

// arrange runs the layout twice: to learn which connectors run backward, and
// so on which side each port goes, and then with the boxes' true sizes.
func (s *scene) arrange() error {
	if len(s.boxes) == 0 {
		return nil
	}
	if err := s.layOut(func(w *wire) (*box, *box) { return w.from, w.to }); err != nil {
		return err
	}
	s.addPins()
	if err := s.layOut(func(w *wire) (*box, *box) { return w.ends[0].box, w.ends[1].box }); err != nil {
		return err
	}
	for range 4 {
		for _, b := range s.boxes {
			b.orderPins()
		}
	}
	return nil
}

func (s *scene) layOut(direction func(*wire) (*box, *box)) error {
	in := dagro.DefaultLayoutInput()
	in.RankDir, in.Acyclicer = "LR", "greedy"
	in.RankSep = 90 + 1.5*float64(min(len(s.wires), 120))
	in.NodeSep, in.EdgeSep = 28, 12
	in.MarginX = margin + portSize
	in.MarginY = margin
	for _, b := range s.boxes {
		node := dagro.LayoutNode{ID: "n" + strconv.Itoa(b.index), Parent: -1, Width: b.w, Height: b.h}
		in.Nodes = append(in.Nodes, node)
	}
	var routed []*wire
	for i, w := range s.wires {
		if from, to := direction(w); from != to {
			edge := dagro.NewLayoutEdge(from.index, to.index)
			edge.Name = strconv.Itoa(i)
			edge.HasName = true
			in.Edges = append(in.Edges, edge)
			routed = append(routed, w)
		}
	}
	var out dagro.LayoutOutput
	if err := dagro.LayoutTyped(&in, &out); err != nil {
		return err
	}
	s.top = 0
	s.width = out.Width
	s.height = out.Height
	s.columns = map[int]float64{}
	for i, b := range s.boxes {
		b.x, b.y = out.Nodes[i].X, out.Nodes[i].Y
		s.columns[column(b.x)] = max(s.columns[column(b.x)], b.w/2+portSize)
	}
	for i, w := range routed {
		points := out.Edges[i].Points
		inEmptyColumn := func(p dagro.Point) bool { return s.columns[column(p.X)] == 0 }
		w.lanes = slices.DeleteFunc(points[1:len(points)-1], inEmptyColumn)
		for _, p := range w.lanes { // the library's bounds hold only the boxes
			s.top = min(s.top, p.Y-margin)
			s.height = max(s.height, p.Y+margin)
		}
	}
	return nil
}

func column(x float64) int { return int(math.Round(x)) }

func (s *scene) addPins() {
	end := s.model.Ends(s.composition)
	for _, w := range s.wires {
		out, in := right, left
		if w.from.x > w.to.x {
			out, in = left, right
		} else if w.from == w.to {
			in = right
		}
		from, to := end(w.From), end(w.To)
		w.ends = [2]*pin{s.pin(w.from, from.Name, from.Port, out, true), s.pin(w.to, to.Name, to.Port, in, false)}
		for _, p := range w.ends {
			p.wires = append(p.wires, w)
		}
		if out == left {
			slices.Reverse(w.ends[:])
		}
	}
	for _, b := range s.boxes {
		if b.component == nil {
			b.w, b.h = textWidth(b.title)+2*row, row+4
			continue
		}
		for _, p := range b.component.Ports {
			if b.pins[pinKey{p.Name, left}] != nil || b.pins[pinKey{p.Name, right}] != nil {
				continue
			}
			if p.Provides != "" {
				s.pin(b, p.Name, p, right, true)
			} else {
				s.pin(b, p.Name, p, left, false)
			}
		}
		portsWidth := widest(b.sides[left]) + widest(b.sides[right]) + row
		b.w = max(1.2*textWidth(b.title), textWidth(b.caption), portsWidth) + 2*portSize
		b.h = header + row*float64(max(len(b.sides[left]), len(b.sides[right]))) + 6
	}
}

func (s *scene) pin(b *box, name string, port *swc.Port, side int, provides bool) *pin {
	key := pinKey{name, side}
	if b.pins[key] == nil {
		p := &pin{box: b, name: name, side: side, provides: provides}
		if i := s.model.InterfaceOf(port); i != nil {
			p.kind = i.Type
		}
		b.pins[key] = p
		b.sides[side] = append(b.sides[side], p)
	}
	return b.pins[key]
}

func textWidth(text string) float64 { return charWidth * float64(len(text)) }

func widest(pins []*pin) (width float64) {
	for _, p := range pins {
		width = max(width, textWidth(p.name))
	}
	return width
}

// orderPins sorts each side by where its wires go, so that few of them cross.
func (b *box) orderPins() {
	for _, pins := range b.sides {
		slices.SortStableFunc(pins, func(p, q *pin) int { return cmp.Compare(p.meanHeight(), q.meanHeight()) })
		for i, p := range pins {
			p.y = b.y - b.h/2 + header + row*(float64(i)+0.5)
			if b.component == nil {
				p.y = b.y
			}
		}
	}
}

// meanHeight returns the mean height at which a pin's wires reach the next column.
func (p *pin) meanHeight() float64 {
	if len(p.wires) == 0 {
		return math.Inf(1)
	}
	total := 0.0
	for _, w := range p.wires {
		far, lane := w.ends[1], 0
		if far == p {
			far = w.ends[0]
			lane = len(w.lanes) - 1
		}
		if len(w.lanes) > 0 {
			total += w.lanes[lane].Y
		} else {
			total += cmp.Or(far.y, far.box.y)
		}
	}
	return total / float64(len(p.wires))
}
