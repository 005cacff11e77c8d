// Package manual writes a model's documentation: Markdown pages, and an SVG
// diagram of each composition, system and sequence.
package manual

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

// Pages returns the files, by their path.
func Pages(m *swc.Model) map[string][]byte {
	files := map[string][]byte{}
	pages := map[string]func(*page){
		"README.md":     (*page).overview,
		"components.md": (*page).components,
		"interfaces.md": (*page).interfaces,
		"types.md":      (*page).types,
	}
	if swc.Each[*swc.Requirement](m) != nil {
		pages["requirements.md"] = (*page).requirements
	}
	if swc.Each[*swc.Sequence](m) != nil {
		pages["sequences.md"] = (*page).sequences
	}
	for name, write := range pages {
		p := &page{Model: m, files: files, escape: newEscaper()}
		write(p)
		files[name] = p.Bytes()
	}
	return files
}

type page struct {
	bytes.Buffer
	*swc.Model
	files  map[string][]byte
	escape *strings.Replacer
}

func newEscaper() *strings.Replacer {
	pairs := []string{"\n", " ", "\r", "", "<", "&lt;", "&", "&amp;"}
	for _, c := range "\\`*[]|#~" {
		pairs = append(pairs, string(c), "\\"+string(c))
	}
	return strings.NewReplacer(pairs...)
}

// text keeps a user's words from being read as Markdown or HTML.
func (p *page) text(s string) string { return p.escape.Replace(strings.TrimSpace(s)) }

// cells returns a row of a table that is all plain text.
func (p *page) cells(texts ...string) []string {
	for i, text := range texts {
		texts[i] = p.text(text)
	}
	return texts
}

func (p *page) paragraph(format string, args ...any) { fmt.Fprintf(p, format+"\n\n", args...) }

// section starts the section of an element.
func (p *page) section(d swc.Definition, what string) {
	e := d.Head()
	p.paragraph("## %s", p.text(e.Name))
	if e.Kind.InPackage() {
		what += ", at " + p.text(e.Path())
	}
	p.paragraph("%s", strings.TrimSpace(what+". "+p.text(e.Description)))
	if e.Satisfies != nil {
		p.paragraph("It satisfies %s.", joined(e.Satisfies, func(t swc.Trace) string { return p.text(string(t)) }))
	}
}

// picture shows a diagram, whose file goes in a folder below that of all diagrams.
func (p *page) picture(folder, name string, draw func() ([]byte, error)) {
	if !swc.IsIdentifier(strings.ReplaceAll(name, "-", "_")) {
		p.paragraph("It is not drawn: its name cannot be that of a file.")
		return
	}
	svg, err := draw()
	if err != nil {
		p.paragraph("It is not drawn: %s.", p.text(err.Error()))
		return
	}
	file := "diagrams/" + folder + name + ".svg"
	p.files[file] = svg
	p.paragraph("![%s](%s)", p.text(name), file)
}

// table writes a row for each item, without the columns that are empty in all.
func table[T any](p *page, header string, items []T, row func(T) []string) {
	if len(items) == 0 {
		return
	}
	rows := [][]string{strings.Split(header, "|"), nil}
	rows[1] = slices.Repeat([]string{"---"}, len(rows[0]))
	filled := make([]bool, len(rows[0]))
	for _, item := range items {
		rows = append(rows, row(item))
		for i, cell := range rows[len(rows)-1] {
			filled[i] = filled[i] || cell != ""
		}
	}
	for _, cells := range rows {
		for i, cell := range cells {
			if filled[i] {
				p.WriteString("| " + cell + " ")
			}
		}
		p.WriteString("|\n")
	}
	p.WriteString("\n")
}

// link names an element, and leads to its section if it has one.
func (p *page) link(kind swc.Kind, ref string) string {
	d := p.Get(kind, ref)
	if d == nil || d.Head().External {
		return p.text(ref)
	}
	name := p.text(d.Head().Name)
	switch d.Head().Kind {
	case swc.KindComposition:
		return fmt.Sprintf("[%s](README.md#%s)", name, strings.ToLower(name))
	case swc.KindComponent, swc.KindInterface, swc.KindSequence:
		return fmt.Sprintf("[%s](%ss.md#%s)", name, d.Head().Kind, strings.ToLower(name))
	}
	return name
}

func sorted[T swc.Definition](m *swc.Model, kind swc.Kind) []T {
	list := slices.DeleteFunc(swc.Each[T](m), func(d T) bool { return d.Head().Kind != kind })
	slices.SortFunc(list, func(a, b T) int { return cmp.Compare(a.Head().Name, b.Head().Name) })
	return list
}

func joined[T any](items []T, text func(T) string) string {
	var parts []string
	for _, item := range items {
		if part := text(item); part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, ", ")
}

func seconds(n swc.Number) string { return given(string(n), "%s s") }

// given formats a value, unless it is empty.
func given(value, format string) string {
	if value == "" {
		return ""
	}
	return fmt.Sprintf(format, value)
}
