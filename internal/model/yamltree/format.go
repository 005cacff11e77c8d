package yamltree

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// flowWidth is the longest that a new collection may be in flow style.
const flowWidth = 100

// A layout is how new text is written.
type layout struct {
	newline    string
	mapIndent  int  // of a map under a key
	listIndent int  // of a list under a key
	quoteLines bool // write no block scalars
}

// layoutOf imitates a document, which may be empty.
func layoutOf(text string, root *Node) layout {
	l := layout{newline: "\n", mapIndent: 2, listIndent: 2}
	if line, _, ok := strings.Cut(text, "\n"); ok && strings.HasSuffix(line, "\r") {
		l.newline = "\r\n"
	}
	indents := map[Kind]*int{Map: &l.mapIndent, List: &l.listIndent}
	var visit func(*Node)
	visit = func(n *Node) {
		for _, item := range n.Children() {
			if len(indents) == 0 || !item.isBlock() || item.Style&Merged != 0 {
				continue
			}
			if indent := indents[item.Kind]; indent != nil && n.Kind == Map && item.At.Line > item.KeyAt.Line {
				*indent = max(0, int(item.At.Column-item.KeyAt.Column))
				delete(indents, item.Kind)
			}
			visit(item)
		}
	}
	visit(root)
	return l
}

// isBlock reports whether a parsed node is written as a block collection.
func (n *Node) isBlock() bool { return !n.IsScalar() && n.Style&(Flow|Alias) == 0 }

// Format returns a tree as a YAML document, with the line endings of like.
func Format(n *Node, like string) string {
	l := layoutOf(like, nil)
	if n.IsScalar() || len(n.Items) == 0 {
		return flow(n) + l.newline
	}
	return l.entries(n.Kind, n.Items, 0)
}

// entries returns items of a block collection as whole lines.
func (l layout) entries(kind Kind, items []*Node, indent int) string {
	var out strings.Builder
	for _, item := range items {
		out.WriteString(strings.Repeat(" ", indent))
		if kind == Map {
			out.WriteString(scalar(item.Key, 0, false) + ":")
		} else {
			out.WriteByte('-')
		}
		head, body := l.value(item, kind, indent)
		out.WriteString(spaced(head) + l.newline + body)
	}
	return out.String()
}

// value returns the text of a value in a block collection whose keys or dashes
// have the given indent: what goes on their line, and the whole lines below.
func (l layout) value(n *Node, parent Kind, indent int) (head, body string) {
	switch {
	case n.Kind == String && !l.quoteLines && fitsLiteral(n.Text):
		lines := strings.Split(strings.TrimSuffix(n.Text, "\n"), "\n")
		margin := strings.Repeat(" ", indent+max(l.mapIndent, 2))
		for i, line := range lines {
			if line != "" {
				lines[i] = margin + line
			}
		}
		body = strings.Join(lines, l.newline) + l.newline
		if strings.HasSuffix(n.Text, "\n") {
			return "|", body
		}
		return "|-", body
	case n.Kind == String:
		return scalar(n.Text, n.Style, false), ""
	case n.IsScalar() || len(n.Items) == 0:
		return flow(n), ""
	case n.Style&Flow != 0:
		if text := flow(n); len(text) <= flowWidth {
			return text, ""
		}
	}
	switch {
	case parent == List:
		head, body, _ = strings.Cut(l.entries(n.Kind, n.Items, indent+2)[indent+2:], l.newline)
		return head, body
	case n.Kind == List:
		return "", l.entries(List, n.Items, indent+l.listIndent)
	}
	return "", l.entries(Map, n.Items, indent+max(l.mapIndent, 1))
}

func flow(n *Node) string {
	switch n.Kind {
	case Null:
		return "null"
	case Bool, Number:
		return n.Text
	case String:
		return scalar(n.Text, n.Style, true)
	}
	brackets := n.brackets()
	return brackets[:1] + flowEntries(n.Kind, n.Items, ", ") + brackets[1:]
}

func flowEntries(kind Kind, items []*Node, separator string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = flow(item)
		if kind == Map {
			texts[i] = scalar(item.Key, 0, true) + ": " + texts[i]
		}
	}
	return strings.Join(texts, separator)
}

// scalar returns a string on one line, in the quotes of the style if it can.
func scalar(s string, style Style, inFlow bool) string {
	switch {
	case style&(Single|Double) == 0 && fitsPlain(s, inFlow):
		return s
	case style&Single != 0 && !strings.ContainsFunc(s, needsEscape):
		return "'" + strings.ReplaceAll(s, "'", "''") + "'"
	}
	var out strings.Builder
	for _, r := range s {
		switch {
		case strings.ContainsRune("\"\\\n\t", r):
			quoted := strconv.Quote(string(r)) // YAML escapes these four as Go does
			out.WriteString(quoted[1:3])
		case needsEscape(r) && r > 0xffff:
			fmt.Fprintf(&out, `\U%08X`, r)
		case needsEscape(r):
			fmt.Fprintf(&out, `\u%04X`, r)
		default:
			out.WriteRune(r)
		}
	}
	return `"` + out.String() + `"`
}

// needsEscape is also true of what a reviewer could not see.
func needsEscape(r rune) bool { return !unicode.IsPrint(r) }

// fitsPlain reports whether every YAML reader, of version 1.1 too, takes s
// without quotes for the same string.
func fitsPlain(s string, inFlow bool) bool {
	switch {
	case s == "",
		strings.ContainsAny(s[:1], "-?:,[]{}#&*!|>'\"%@`~<= "),
		strings.ContainsAny(s[len(s)-1:], ": "),
		strings.HasPrefix(s, "..."),
		strings.Contains(s, ": "),
		strings.Contains(s, " #"),
		strings.ContainsFunc(s, needsEscape),
		inFlow && strings.ContainsAny(s, ",[]{}?"):
		return false
	}
	lower := strings.ToLower(s)
	if strings.ContainsAny(s[:1], "0123456789+.") && strings.Trim(lower, "0123456789abcdefxotz+-_.: ,") == "" {
		return false // it may be a number or a date
	}
	keywords := []string{"null", "true", "false", "yes", "no", "on", "off", "y", "n", ".inf", "+.inf", ".nan"}
	return !slices.Contains(keywords, lower)
}

func fitsLiteral(s string) bool {
	hasLooseSpace := strings.HasSuffix(s, "\n\n") || strings.HasSuffix(s, " ") || strings.Contains(s, " \n")
	return strings.Contains(s, "\n") && !isSpace(s[0]) && !hasLooseSpace &&
		!strings.ContainsFunc(s, func(r rune) bool { return r != '\n' && needsEscape(r) })
}
