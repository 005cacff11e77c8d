// Package markdown shows a doc as HTML that is safe to put in the console.
//
// An agent may have written the doc from anything that it read. So HTML in it
// is shown as text, an image is only a link, and only some kinds of link work.
package markdown

import (
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer"
	"github.com/yuin/goldmark/v2/renderer/html"

	"wicket.example/wicket/internal/workspace/docs"
)

// A doc beyond one of these limits is shown as it was written.
const (
	maxSize  = 256 << 10
	maxCells = 500_000 // that its tables could have
	maxHTML  = 16 << 20
)

// Render returns a doc's HTML, in which the blocks that a span touches are marked.
func Render(doc string, found Span) template.HTML {
	var page limited
	if len(doc) <= maxSize && mostCells(doc) <= maxCells && write(&page, doc, found) == nil {
		return template.HTML(page.text.String())
	}
	var plain strings.Builder
	writePlain(&plain, doc, found)
	return template.HTML(plain.String())
}

func write(w io.Writer, doc string, found Span) error {
	start := docs.FrontMatter(doc)
	if matter := strings.TrimPrefix(doc[:start], "\ufeff"); matter != "" {
		writePlain(w, matter, Span{})
	}
	source := []byte(doc[start:])
	root := parser.New(parser.WithAutoHeadingID(), parser.WithExtensions(extension.NewGFMParser())).Parse(source)
	mark(root, Span{found.Start - start, found.End - start}, len(source))
	return newRenderer().Render(w, source, root)
}

// mostCells bounds the size of a doc's tables. Short rows are filled up, so a few bytes can make very many cells.
func mostCells(doc string) (cells int) {
	columns := 0
	for line := range strings.Lines(doc) {
		switch {
		case strings.TrimSpace(line) == "":
			columns = 0
		case strings.Trim(line, "|-:> \t\r\n") == "":
			columns = max(columns, strings.Count(line, "|"))
		}
		cells = min(cells+columns, maxCells+1)
	}
	return cells
}

// A limited writer stops at maxHTML, which a doc can pass by referring often to one long address.
type limited struct{ text strings.Builder }

func (l *limited) Write(p []byte) (int, error) {
	if l.text.Len()+len(p) > maxHTML {
		return 0, io.ErrShortWrite
	}
	return l.text.Write(p)
}

func writePlain(w io.Writer, text string, found Span) {
	escape := template.HTMLEscapeString
	fmt.Fprintf(w, "<pre>%s", escape(text[:found.Start]))
	if found.End > found.Start {
		fmt.Fprintf(w, `<mark id="%s">%s</mark>`, Anchor, escape(text[found.Start:found.End]))
	}
	fmt.Fprintf(w, "%s</pre>\n", escape(text[found.End:]))
}

func newRenderer() html.Renderer {
	return html.New(html.WithExtensions(
		// The content security policy allows no style attribute.
		extension.NewTableHTMLRenderer(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)),
		extension.NewStrikethroughHTMLRenderer(),
		extension.NewTaskListItemHTMLRenderer(),
		safety{},
	))
}

// safety replaces the rendering of each node that could load or run something.
type safety struct{}

func (safety) RendererOptions(*html.Config) []html.Option {
	render := html.NodeRendererFunc(renderSafely)
	return []html.Option{html.WithNodeRenderers(map[ast.NodeKind]html.NodeRenderer{
		ast.KindHTMLBlock: render,
		ast.KindRawHTML:   render,
		ast.KindImage:     render,
		ast.KindLink:      render,
		ast.KindAutoLink:  render,
	})}
}

func renderSafely(
	w io.Writer, source []byte, node ast.Node, entering bool, _ renderer.Context,
) (ast.WalkStatus, error) {
	var opening, closing string
	switch n := node.(type) {
	case *ast.HTMLBlock:
		opening, closing = "<pre>"+template.HTMLEscapeString(n.Value.Str(source)), "</pre>\n"
	case *ast.RawHTML:
		opening, closing = "<code>"+template.HTMLEscapeString(n.Value.Str(source)), "</code>"
	case *ast.Link:
		opening, closing = link(n.Destination.Value(source))
	case *ast.AutoLink:
		opening, closing = link(n.Destination.Value(source))
		opening += template.HTMLEscapeString(n.Label.Value(source))
	case *ast.Image:
		if n.Parent().Kind() != ast.KindLink { // as a badge is
			opening, closing = link(n.Destination.Value(source))
		}
		opening, closing = opening+"[image: ", "]"+closing
	}
	if !entering {
		opening = closing
	}
	_, err := io.WriteString(w, opening)
	return ast.WalkContinue, err
}

// link returns the tags around a link's text. Any address but these would run a script or lead into the console.
func link(address string) (opening, closing string) {
	escaped := template.HTMLEscapeString(address)
	for _, allowed := range []string{"https://", "http://", "mailto:", "#"} {
		if strings.HasPrefix(strings.ToLower(address), allowed) {
			return `<a href="` + escaped + `" rel="noreferrer">`, "</a>"
		}
	}
	return `<span class="unlinked" title="` + escaped + `">`, "</span>"
}
