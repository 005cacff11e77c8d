package diagram

import (
	"bytes"
	"fmt"
	"html"
)

const (
	ink   = "#1f2933"
	faint = "#52606d"
	// band is the height of a title, and of a legend.
	band = 36.0
)

type canvas struct{ bytes.Buffer }

// newCanvas starts a picture that has its title in a band at the top.
func newCanvas(title string, width, top, height float64) *canvas {
	width = max(width, 1.5*textWidth(title)+2*margin)
	c := &canvas{}
	c.printf(`<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%.0f" viewBox="0 %.0f %.0[1]f %.0[2]f" `+
		`font-family="Helvetica, Arial, sans-serif" font-size="12" fill="%[4]s">`, width, height, top, ink)
	c.printf(`<title>%s</title>`, html.EscapeString(title))
	c.printf(`<rect y="%.0f" width="%.0f" height="%.0f" fill="#fff"/>`, top, width, height)
	c.text(margin, top+band-4, `font-size="17" font-weight="bold"`, title)
	return c
}

func (c *canvas) printf(format string, args ...any) { fmt.Fprintf(c, format+"\n", args...) }

func (c *canvas) text(x, y float64, attributes, text string) {
	c.printf(`<text x="%.1f" y="%.1f" %s>%s</text>`, x, y, attributes, html.EscapeString(text))
}

// heading writes the title and caption of a box, centred at x below its top.
func (c *canvas) heading(x, top float64, title, caption string) {
	c.text(x, top+18, `text-anchor="middle" font-size="13" font-weight="bold"`, title)
	c.text(x, top+33, `text-anchor="middle" font-size="11" fill="`+faint+`"`, caption)
}

func (c *canvas) rect(x, y, width, height float64, attributes string) {
	c.printf(`<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" stroke="%s" %s/>`,
		x, y, width, height, faint, attributes)
}

// finish ends the picture and returns it.
func (c *canvas) finish() []byte {
	c.printf(`</svg>`)
	return c.Bytes()
}
