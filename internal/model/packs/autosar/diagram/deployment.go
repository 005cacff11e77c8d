package diagram

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

const (
	padding    = 10.0
	lineHeight = 17.0
	// maxLines is how many runnables or instances one frame lists.
	maxLines = 30
)

// A frame is a titled box around lines of text or other frames.
type frame struct {
	title, caption string
	style          string
	lines          []string
	inner          []*frame
	sideBySide     bool
	w, h           float64
}

// Deployment draws a system's ECUs, with the cores, partitions, tasks and runnables inside them.
func Deployment(m *swc.Model, s *swc.System, placed []swc.Placed) []byte {
	on := m.ByECU(placed)
	var frames []*frame
	for _, d := range m.All {
		if ecu, ok := d.(*swc.ECU); ok && on[ecu] != nil {
			frames = append(frames, ecuFrame(ecu, on[ecu]))
		}
	}
	slices.SortFunc(frames, func(a, b *frame) int { return cmp.Compare(a.title, b.title) })
	if on[nil] != nil {
		stray := &frame{title: "On no ECU", style: unplacedStyle}
		for _, p := range on[nil] {
			stray.lines = append(stray.lines, rated(p.Path, p.Type.ASIL))
		}
		frames = append(frames, stray)
	}
	width := 0.0
	height := band + padding
	for _, f := range frames {
		f.measure()
		width = max(width, f.w)
		height = height + f.h + margin
	}
	c := newCanvas(s.Name, width+2*margin, 0, height)
	y := band + padding
	for _, f := range frames {
		f.draw(c, margin, y)
		y += f.h + margin
	}
	return c.finish()
}

const unplacedStyle = `fill="#fff" stroke-dasharray="5 3"`

func rated(name string, level swc.ASIL) string {
	if !level.IsRated() {
		return name
	}
	return name + " [" + level.String() + "]"
}

func ecuFrame(ecu *swc.ECU, placed []swc.Placed) *frame {
	whole := &frame{title: ecu.Name, caption: "ECU", style: `fill="#f1f5f9" stroke-width="2"`, sideBySide: true}
	cores := map[string]*frame{"": whole}
	for _, core := range ecu.Cores {
		cores[core.Name] = whole.add(&frame{title: core.Name, caption: "core", style: `fill="#fff"`, sideBySide: true})
	}
	// A partition that has tasks on several cores is drawn in each.
	partitions := map[[2]string]*frame{}
	within := func(core string, p *swc.Partition) *frame {
		around := cmp.Or(cores[core], whole)
		if p == nil {
			return around
		}
		key := [2]string{core, p.Name}
		if partitions[key] == nil {
			caption := "partition, " + p.ASIL.String()
			partitions[key] = around.add(&frame{title: p.Name, caption: caption, style: `fill="#fdf6e3"`})
		}
		return partitions[key]
	}
	tasks := map[string]*frame{}
	urgent := slices.SortedStableFunc(slices.Values(ecu.Tasks), func(a, b *swc.Task) int {
		return cmp.Compare(b.Priority.Or(0), a.Priority.Or(0))
	})
	for _, task := range urgent {
		around := within(task.Core, swc.Find(ecu.Partitions, task.Partition))
		tasks[task.Name] = around.add(&frame{title: task.Name, caption: taskCaption(task), style: `fill="#e8f0fb"`})
	}
	taskless := map[*frame]*frame{}
	for _, p := range placed {
		for _, r := range p.Type.Runnables {
			if task := tasks[p.Mapping().Tasks[r.Name]]; task != nil {
				task.lines = append(task.lines, rated(p.Path+"."+r.Name, p.Type.ASIL))
			}
		}
		if p.TasksOn(ecu) != nil {
			continue
		}
		around := whole
		if in := p.Partitions(ecu); in != nil {
			around = within(in[0].Core, in[0])
		}
		if taskless[around] == nil {
			taskless[around] = around.add(&frame{title: "In no task", style: unplacedStyle})
		}
		taskless[around].lines = append(taskless[around].lines, rated(p.Path, p.Type.ASIL))
	}
	return whole
}

func taskCaption(task *swc.Task) string {
	parts := []string{"task"}
	if task.Period != "" {
		parts = append(parts, fmt.Sprintf("every %s s", task.Period))
	}
	if task.Priority != "" {
		parts = append(parts, fmt.Sprintf("priority %s", task.Priority))
	}
	return strings.Join(parts, ", ")
}

func (f *frame) add(inner *frame) *frame {
	f.inner = append(f.inner, inner)
	return inner
}

// head is the height of the frame's title and text.
func (f *frame) head() float64 {
	lines := 1 + len(f.lines)
	if f.caption != "" {
		lines++
	}
	return padding + lineHeight*float64(lines)
}

func (f *frame) measure() {
	if len(f.lines) > maxLines {
		f.lines = append(f.lines[:maxLines], fmt.Sprintf("and %d more", len(f.lines)-maxLines))
	}
	var w, h float64 // of the inner frames, each with the padding after it
	for _, inner := range f.inner {
		inner.measure()
		if f.sideBySide {
			w = w + inner.w + padding
			h = max(h, inner.h+padding)
		} else {
			w = max(w, inner.w+padding)
			h = h + inner.h + padding
		}
	}
	for _, line := range append([]string{f.caption}, f.lines...) {
		w = max(w, textWidth(line)+padding)
	}
	f.w, f.h = max(w, 1.2*textWidth(f.title)+padding)+padding, f.head()+h
}

func (f *frame) draw(c *canvas, x, y float64) {
	c.rect(x, y, f.w, f.h, `rx="5" `+f.style)
	line := y + lineHeight
	c.text(x+padding, line, `font-size="13" font-weight="bold"`, f.title)
	if f.caption != "" {
		line += lineHeight
		c.text(x+padding, line, `font-size="11" fill="`+faint+`"`, f.caption)
	}
	for _, text := range f.lines {
		line += lineHeight
		c.text(x+padding, line, `text-anchor="start"`, text)
	}
	x, y = x+padding, y+f.head()
	for _, inner := range f.inner {
		inner.draw(c, x, y)
		if f.sideBySide {
			x += inner.w + padding
		} else {
			y += inner.h + padding
		}
	}
}
