package diagram

import (
	"cmp"
	"fmt"
	"html"

	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

// The largest composition that is drawn. A larger picture tells a reader nothing.
const (
	maxInstances  = 150
	maxConnectors = 300
)

// styles tell the types of interface apart, also in grey.
var styles = []struct{ kind, label, color, dashes string }{
	{swc.SenderReceiver, "sender/receiver", "#1d64c2", "none"},
	{swc.ClientServer, "client/server", "#c2500a", "7 3"},
	{swc.ModeSwitch, "mode", "#7b3fb5", "2 3"},
	{swc.Parameter, "parameter", "#1a7f4b", "8 3 2 3"},
	{"", "other", "#616e7c", "4 4"},
}

func styleOf(kind string) int {
	for i, s := range styles {
		if s.kind == kind {
			return i
		}
	}
	return len(styles) - 1
}

// SVG draws a composition's instances, ports and connectors. Where those are too
// many, it draws one line for each pair of instances.
func SVG(m *swc.Model, composition *swc.Component) ([]byte, error) {
	if len(composition.Connectors) > maxConnectors {
		m, composition = bundled(m, composition)
	}
	if len(composition.Instances) > maxInstances || len(composition.Connectors) > maxConnectors {
		return nil, fmt.Errorf(
			"it has more than %d instances or %d connected pairs of them; group them in compositions",
			maxInstances, maxConnectors)
	}
	s := newScene(m, composition)
	if err := s.arrange(); err != nil {
		return nil, fmt.Errorf("laying out %s: %w", composition.Name, err)
	}
	top := s.top - band
	c := newCanvas(composition.Name, max(s.width+margin, 640), top, s.height-top+band)
	used := map[int]bool{}
	for _, w := range s.wires {
		style := styleOf(cmp.Or(w.ends[0].kind, w.ends[1].kind))
		used[style] = true
		c.printf(`<path d="%s" fill="none" stroke="%s" stroke-width="1.4" `+
			`stroke-dasharray="%s"><title>%s</title></path>`,
			s.route(w), styles[style].color, styles[style].dashes, html.EscapeString(w.From+" → "+w.To))
	}
	for _, b := range s.boxes {
		c.box(b)
	}
	x := margin
	for i, style := range styles {
		if used[i] {
			c.printf(`<path d="M%.0f %.1f h30" stroke="%s" stroke-width="1.4" stroke-dasharray="%s"/>`,
				x, s.height+8, style.color, style.dashes)
			c.text(x+36, s.height+12, `font-size="11"`, style.label)
			x += 50 + textWidth(style.label)
		}
	}
	return c.finish(), nil
}

// route runs straight through each column, where it is clear of boxes, and
// bends only in the gaps between them.
func (s *scene) route(w *wire) string {
	start, end := w.ends[0].point(), w.ends[1].point()
	if w.from == w.to {
		return fmt.Sprintf("M%.1f %.1f c48 0 48 %.1f 0 %.1f", start.X, start.Y, end.Y-start.Y, end.Y-start.Y)
	}
	x, y := w.ends[0].box.x, start.Y
	path := fmt.Sprintf("M%.1f %.1f", start.X, y)
	cross := func(nextX, nextY float64) {
		out, in := x+s.columns[column(x)], nextX-s.columns[column(nextX)]
		path += fmt.Sprintf(" H%.1f C%.1f %.1f %.1f %.1f %.1f %.1f", out, (out+in)/2, y, (out+in)/2, nextY, in, nextY)
		x, y = nextX, nextY
	}
	for _, lane := range w.lanes {
		cross(lane.X, lane.Y)
	}
	cross(w.ends[1].box.x, end.Y)
	return path + fmt.Sprintf(" H%.1f", end.X)
}

func (c *canvas) box(b *box) {
	x, y := b.x-b.w/2, b.y-b.h/2
	rect := func(attributes string) { c.rect(x, y, b.w, b.h, attributes) }
	switch {
	case b.component == nil:
		rect(`rx="12" fill="#fff"`)
		c.text(b.x, b.y+4, `text-anchor="middle" font-style="italic"`, b.title)
	case b.component.External:
		rect(`rx="5" fill="#fff" stroke-dasharray="5 3"`)
	case b.component.Kind == swc.KindComposition:
		rect(`rx="5" fill="#fdf6e3" stroke-width="2.5"`)
	default:
		rect(`rx="5" fill="#f1f5f9"`)
	}
	if b.component != nil {
		c.heading(b.x, y, b.title, b.caption)
	}
	for _, pins := range b.sides {
		for _, p := range pins {
			c.pin(p)
		}
	}
}

// pin draws an arrowhead that points from provider to requirer. It is hollow
// if nothing is connected.
func (c *canvas) pin(p *pin) {
	at := p.point()
	color := styles[styleOf(p.kind)].color
	fill := color
	tip := portSize / 2
	if len(p.wires) == 0 {
		fill = "#fff"
	}
	if p.provides == (p.side == left) {
		tip = -tip
	}
	c.printf(`<path d="M%.1f %.1f l%.0f -6 v12 z" fill="%s" stroke="%s"/>`, at.X+tip, at.Y, -2*tip, fill, color)
	if p.box.component != nil && p.side == left {
		c.text(at.X+portSize-1, at.Y+4, `text-anchor="start"`, p.name)
	} else if p.box.component != nil {
		c.text(at.X-portSize+1, at.Y+4, `text-anchor="end"`, p.name)
	}
}
