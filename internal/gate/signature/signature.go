// Package signature writes an operation on one line, in as few tokens as a
// model needs to call it.
package signature

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/clip"
)

// Budgets, in bytes. Required parameters are always shown.
const (
	briefParams  = 200
	briefSummary = 140
	briefEnum    = 90
	// A shorter first sentence is usually a label, such as "Beta."
	shortestSummary = 12
)

// Of returns name(a, b?: integer, c?: x|y) with every parameter.
func Of(name string, op *wicket.Operation) string {
	return name + "(" + parse(op.Schema()).list(0, false) + ")"
}

// Brief is Of, but a long tail of optional parameters becomes a count.
func Brief(name string, op *wicket.Operation) string {
	return clip.OneLine(name) + "(" + parse(op.Schema()).list(0, true) + ")"
}

// Line returns a search hit: the brief signature, the effect and the
// description's first sentence.
func Line(name string, op *wicket.Operation) string {
	line := Brief(name, op) + " " + op.Effect.String()
	if summary := Summary(op.Description); summary != "" {
		line += " · " + summary
	}
	return line
}

// Short returns name(a,b?) with the required parameters and those in op.Shown, untyped
// but for lists of objects, whose fields a model cannot guess.
func Short(name string, op *wicket.Operation) string {
	var parts []string
	for _, p := range Params(op) {
		if p.Required || slices.Contains(op.Shown, p.Name) {
			part := p.label()
			if p.shape.Items != nil && len(p.shape.Items.Properties) > 0 && op.Definition == nil {
				part += ":[{" + strings.Join(p.shape.Items.names(), ",") + "}]"
			}
			parts = append(parts, part)
		}
	}
	if parts == nil {
		return name
	}
	return name + "(" + strings.Join(parts, ",") + ")"
}

// A Param is one parameter of an operation.
type Param struct {
	Name        string
	Required    bool
	Description string
	shape       *shape
}

// Params returns the required parameters and then the optional ones, each in the schema's order.
func Params(op *wicket.Operation) []Param { return parse(op.Schema()).params() }

// Type returns the parameter's type or its enum values, as a signature shows them.
func (p Param) Type() string { return p.shape.typeName(0, false) }

func (p Param) label() string {
	if p.Required {
		return clip.OneLine(p.Name)
	}
	return clip.OneLine(p.Name) + "?"
}

func (s *shape) list(depth int, brief bool) string {
	var parts []string
	size := 0
	params := s.params()
	for i, p := range params {
		part := p.label()
		if name := p.shape.typeName(depth, brief); name != "string" {
			part += ": " + name
		}
		size += len(part)
		if brief && !p.Required && size > briefParams>>depth && i < len(params)-1 {
			parts = append(parts, "+"+strconv.Itoa(len(params)-i)+" more")
			break
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}

// Summary returns the first sentence of a description, on one short line.
func Summary(description string) string {
	description = strings.TrimSpace(description)
	text := ""
	for line := range strings.Lines(description[:min(len(description), 4*briefSummary)]) {
		// A sentence that was only wrapped goes on in lower case.
		first, _ := utf8.DecodeRuneInString(strings.TrimSpace(line))
		if len(text) > shortestSummary && !unicode.IsLower(first) {
			break
		}
		text += line
	}
	text = clip.OneLine(text)
	for from := min(shortestSummary, len(text)); ; {
		i := strings.Index(text[from:], ". ")
		if i < 0 {
			break
		}
		from += i + 1
		if !strings.HasSuffix(text[:from], "e.g.") && !strings.HasSuffix(text[:from], "i.e.") {
			text = text[:from]
			break
		}
	}
	return clip.To(text, briefSummary)
}

// Enumerate joins up to 40 names, fewer if they are long, and counts the rest.
func Enumerate(names []string) string {
	size := 0
	for i, name := range names {
		size += len(name) + 2
		if i == 40 || (size > 600 && i > 0) {
			return strings.Join(names[:i], ", ") + " and " + strconv.Itoa(len(names)-i) + " more"
		}
	}
	return strings.Join(names, ", ")
}
