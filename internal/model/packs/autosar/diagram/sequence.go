package diagram

import (
	"cmp"
	"fmt"
	"math"

	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

const stepHeight = 38.0

// A lifeline is an instance in a sequence, or whatever lies beyond the composition's own ports.
type lifeline struct {
	title, caption string
	x, w           float64
}

type arrow struct {
	from, to int
	label    string
	style    int
	reply    bool
}

// Sequence draws a sequence's steps from top to bottom, between its instances in the order of their first step.
func Sequence(m *swc.Model, s *swc.Sequence) []byte {
	lines, arrows := participants(m, s)
	right := space(lines, arrows)
	top := band + padding
	bottom := top + header + stepHeight*(float64(len(arrows))+0.6)
	c := newCanvas(s.Name, right+margin, 0, bottom+margin)
	for _, l := range lines {
		c.printf(`<path d="M%.1f %.1f V%.1f" stroke="#9aa5b1" stroke-dasharray="4 4"/>`, l.x, top, bottom)
		c.rect(l.x-l.w/2, top, l.w, header, `rx="5" fill="#f1f5f9"`)
		c.heading(l.x, top, l.title, l.caption)
	}
	for i, a := range arrows {
		c.arrow(a, lines[a.from].x, lines[a.to].x, top+header+stepHeight*float64(i+1))
	}
	return c.finish()
}

func participants(m *swc.Model, s *swc.Sequence) (lines []*lifeline, arrows []arrow) {
	end := m.Ends(cmp.Or(m.Component(s.Composition), &swc.Component{}))
	known := map[string]int{}
	lineOf := func(e swc.End) int {
		if _, ok := known[e.Instance]; !ok {
			l := &lifeline{title: cmp.Or(e.Instance, "outside")}
			if e.Instance != "" && e.Owner != nil {
				l.caption = rated(e.Owner.Name, e.Owner.ASIL)
			}
			l.w = max(1.2*textWidth(l.title), textWidth(l.caption)) + 2*padding
			known[e.Instance] = len(lines)
			lines = append(lines, l)
		}
		return known[e.Instance]
	}
	for i, step := range s.Steps {
		from := end(step.From)
		a := arrow{from: lineOf(from), to: lineOf(end(step.To)), style: styleOf(""), reply: step.Reply != ""}
		a.label = fmt.Sprintf("%d. %s.%s", i+1, from.Name, cmp.Or(step.Send, step.Call, step.Reply))
		if step.Call != "" {
			a.label += "()"
		}
		if carried := m.InterfaceOf(from.Port); carried != nil {
			a.style = styleOf(carried.Type)
		}
		arrows = append(arrows, a)
	}
	return lines, arrows
}

// space sets the lifelines so far apart that each label fits beside the line where its arrow starts or ends,
// and returns the right edge.
func space(lines []*lifeline, arrows []arrow) (right float64) {
	room := make([]float64, len(lines)) // to the right of each
	for _, a := range arrows {
		left := min(a.from, a.to)
		room[left] = max(room[left], textWidth(a.label)+2*padding)
	}
	edge := margin // of the headers so far
	for i, l := range lines {
		l.x = max(right, edge+l.w/2)
		right, edge = l.x+room[i], l.x+l.w/2+padding
	}
	return max(right, edge)
}

func (c *canvas) arrow(a arrow, from, to, y float64) {
	color, dashes := styles[a.style].color, "none"
	if a.reply {
		dashes = "5 3"
	}
	path := fmt.Sprintf("M%.1f %.1f H%.1f", from, y, to)
	back := math.Copysign(9, from-to)
	c.text(min(from, to)+padding, y-6, `text-anchor="start"`, a.label)
	if a.from == a.to {
		path = fmt.Sprintf("M%.1f %.1f h28 v12 h-28", from, y)
		y = y + 12
	}
	c.printf(`<path d="%s" fill="none" stroke="%s" stroke-width="1.4" stroke-dasharray="%s"/>`, path, color, dashes)
	c.printf(`<path d="M%.1f %.1f l%.0f -4.5 v9 z" fill="%s"/>`, to, y, back, color)
}
