package graph

import (
	"path"
	"strings"

	"wicket.example/wicket/internal/model/contract"
	"wicket.example/wicket/internal/model/yamltree"
)

// joinsOf returns the files that a document names as sharing its namespace.
func joinsOf(c *contract.Contract, file string, root *yamltree.Node) []string {
	if c.Identity.Group == nil {
		return nil
	}
	var files []string
	for _, at := range c.Identity.Group.Joins {
		for _, n := range at.Reach(root) {
			if n.Kind == yamltree.String {
				files = append(files, path.Join(path.Dir(file), n.Text))
			}
		}
	}
	return files
}

// groups knows the namespace of each file, in a contract that makes them of files or folders.
type groups struct {
	*contract.Grouping
	roots  map[string]bool
	joined map[string]string // a namespace that has become part of another
}

func (m *Model) findGroups() groups {
	g := groups{m.Contract.Identity.Group, map[string]bool{}, map[string]string{}}
	if g.Grouping == nil {
		return g
	}
	for _, f := range m.Files {
		if g.IsRoot(path.Base(f.Path)) {
			g.roots[path.Dir(f.Path)] = true
		}
	}
	for _, f := range m.Files {
		for _, d := range f.documents {
			for _, other := range d.joins {
				if m.File(other) != nil {
					g.join(g.of(f.Path), g.of(other))
				}
			}
		}
	}
	return g
}

// join makes two namespaces one, under the shorter name.
func (g groups) join(a, b string) {
	if len(b) < len(a) {
		a, b = b, a
	}
	if a != b {
		g.joined[b] = a
	}
}

func (g groups) of(file string) string {
	name := file
	if g.Per == contract.PerFolder {
		name = g.folderOf(file)
	}
	for {
		next, ok := g.joined[name]
		if !ok {
			return name
		}
		name = next
	}
}

// folderOf returns the nearest root around a file, else its own folder. The model's own is "".
func (g groups) folderOf(file string) string {
	folder := path.Dir(file)
	for folder != "." && !g.roots[folder] {
		folder = path.Dir(folder)
	}
	if !g.roots[folder] || g.IsRoot(path.Base(file)) { // the file may be yet to be made
		folder = path.Dir(file)
	}
	if folder == "." {
		return ""
	}
	return folder
}

// NamespaceOf returns the namespace of the elements in a file, where their place does not say it.
func (m *Model) NamespaceOf(file string) string {
	if m.groups.Grouping == nil {
		return m.Contract.Identity.DefaultNamespace
	}
	return m.groups.of(file)
}

// NameOf returns the name of the first document in a file, where that is named by its file.
func (m *Model) NameOf(file string) string {
	if m.groups.Grouping == nil {
		return file
	}
	if m.groups.Per == contract.PerFile && m.groups.of(file) == file {
		return path.Base(file)
	}
	return strings.TrimPrefix(file, m.groups.of(file)+"/")
}
