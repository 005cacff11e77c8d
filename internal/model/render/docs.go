// Package render writes Markdown docs with Mermaid diagrams for a model of any pack.
package render

import (
	"bytes"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"wicket.example/wicket/internal/model/contract"
	"wicket.example/wicket/internal/model/graph"
	"wicket.example/wicket/internal/model/pack"
)

// maxEdges keeps a diagram readable. The lists beside it are complete.
const maxEdges = 24

// Docs returns a README.md, and a page for each kind that has elements.
func Docs(m *graph.Model) pack.Files {
	files := pack.Files{}
	var index bytes.Buffer
	fmt.Fprintf(&index, "# %s\n\n%s\n\n| Kind | Layer | Elements | About |\n|---|---|--:|---|\n",
		text(m.Contract.Name), text(m.Contract.Description))
	var between diagram
	for _, kind := range m.Contract.Kinds {
		elements := m.Elements(kind.Name)
		if elements == nil {
			continue
		}
		slices.SortFunc(elements, func(a, b *graph.Element) int { return strings.Compare(a.Label(), b.Label()) })
		fmt.Fprintf(&index, "| [%s](%s) | %s | %d | %s |\n",
			text(kind.Name), url.PathEscape(page(kind)), text(kind.Layer), len(elements), text(kind.Description))
		sections := make([]bytes.Buffer, len(elements))
		graph.InParallel(len(elements), func(i int) { section(&sections[i], elements[i]) })
		parts := [][]byte{fmt.Appendf(nil, "# %s\n\n%s\n", text(kind.Name), text(kind.Description))}
		for i, e := range elements {
			parts = append(parts, sections[i].Bytes())
			for _, ref := range e.Refs() {
				if ref.To.IsElement() {
					between.add(kind.Name, field(ref.From), ref.To.Owner().Kind.Name)
				}
			}
		}
		files[page(kind)] = slices.Concat(parts...)
	}
	between.write(&index, len(between.edges))
	files["README.md"] = index.Bytes()
	return files
}

func page(kind *contract.Kind) string { return kind.Name + ".md" }

func section(out *bytes.Buffer, e *graph.Element) {
	fmt.Fprintf(out, "\n## <a id=\"%s\"></a>%s\n\nDefined in %s.\n\n| Field | Value |\n|---|---|\n",
		anchor(e), text(e.Label()), text(e.File.Path))
	targets := map[graph.Value]*graph.Element{}
	var around diagram
	for _, ref := range e.Refs() {
		if to := ref.To.Owner(); to != e {
			targets[ref.From] = to
			around.add(e.Address(), field(ref.From), to.Address())
		}
	}
	scalar := func(v graph.Value) string {
		if to := targets[v]; to != nil {
			return link(v.String(), to)
		}
		if v.Schema() != nil && v.Schema().Unit != "" {
			return text(v.String() + " " + v.Schema().Unit)
		}
		return text(v.String())
	}
	var rows func(v graph.Value, path string)
	rows = func(v graph.Value, path string) {
		if v.Schema().IsOpaque() {
			return
		}
		var cells []string
		for _, item := range v.Items() {
			if v.IsList() && item.Node().IsScalar() {
				cells = append(cells, scalar(item))
			} else {
				rows(item, path+"/"+item.Key())
			}
		}
		if v.Node().IsScalar() {
			cells = []string{scalar(v)}
		}
		id := e.Identity()
		name := strings.TrimPrefix(path, "/")
		if cells != nil && name != id.Name.String() && name != id.Kind.String() {
			fmt.Fprintf(out, "| %s | %s |\n", text(name), strings.Join(cells, ", "))
		}
	}
	rows(e.Value, "")

	var users []string
	var from *graph.Element
	for _, ref := range e.Users() {
		if ref.From.Owner() != from {
			from = ref.From.Owner()
			users = append(users, link(from.Address(), from))
		}
		if len(around.edges) <= maxEdges {
			around.add(from.Address(), field(ref.From), e.Address())
		}
	}
	if users != nil {
		fmt.Fprintf(out, "\nUsed by %s.\n", strings.Join(users, ", "))
	}
	around.write(out, maxEdges)
}

// field names the field that holds a reference.
func field(v graph.Value) string {
	for ; v.Parent().Exists(); v = v.Parent() {
		if v.Parent().Schema().FieldIndex(v.Key()) >= 0 {
			break
		}
	}
	return v.Key()
}

func anchor(e *graph.Element) string { return escape(e.Label(), "-_", ".%x.") }

func link(label string, to *graph.Element) string {
	return "[" + text(label) + "](" + url.PathEscape(page(to.Kind)) + "#" + anchor(to) + ")"
}

// escape replaces each character but letters, digits and the safe ones by its number.
func escape(s, safe, format string) string {
	var out strings.Builder
	out.Grow(len(s))
	for _, r := range s {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(safe, r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, format, r)
		}
	}
	return out.String()
}

// text returns a user's words as one line of Markdown that stays text.
func text(s string) string {
	var out strings.Builder
	out.Grow(len(s))
	for word := range strings.FieldsSeq(s) {
		if out.Len() > 0 {
			out.WriteByte(' ')
		}
		for _, c := range []byte(word) {
			if strings.IndexByte("\\`*_[]<>|&#~$", c) >= 0 {
				out.WriteByte('\\')
			}
			out.WriteByte(c)
		}
	}
	return out.String()
}
