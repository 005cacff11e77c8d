package arxml

import (
	"slices"
	"strings"
)

// Packages takes and visits every package below n, with its path.
func (n *Node) Packages(visit func(path string, pkg *Node)) { n.packages("", visit) }

func (n *Node) packages(parent string, visit func(string, *Node)) {
	for _, pkg := range n.Take("AR-PACKAGES").All() {
		path := Join(parent, pkg.Take().Take("SHORT-NAME").String())
		visit(path, pkg)
		pkg.packages(path, visit)
	}
}

// Join returns the path of what has a name in a package. A slash in the name is escaped, so it makes no other package.
func Join(pkg, name string) string { return pkg + "/" + strings.ReplaceAll(name, "/", "%2F") }

// relative is the note on a reference that its file gave from a base. The tree has the whole path.
const relative = Note + "relative"

// A base is where the relative references in a package start.
type base struct {
	label, path string
	isDefault   bool
}

// bases holds those that each package declares, by its path. A package may be spread over several files.
type bases map[string][]base

// MakeAbsolute completes the relative references in documents that belong together.
func MakeAbsolute(roots []*Node) {
	declared(roots).references(roots, func(ref *Node, from string) {
		if from != "" && ref.Text[0] != '/' {
			ref.Text = from + "/" + ref.Text
			ref.Set(relative, "")
		}
	})
}

// MakeRelative undoes [MakeAbsolute], for each reference whose base still leads to its target.
func MakeRelative(roots []*Node) {
	declared(roots).references(roots, func(ref *Node, from string) {
		if !ref.Has(relative) {
			return
		}
		ref.Unset(relative)
		if rest, below := strings.CutPrefix(ref.Text, from+"/"); below && from != "" {
			ref.Text = rest
		} else {
			ref.Unset("BASE")
		}
	})
}

func declared(roots []*Node) bases {
	all := bases{}
	for _, root := range roots {
		root.Packages(func(path string, pkg *Node) {
			for _, b := range pkg.Child("REFERENCE-BASES").All() {
				is := func(tag string) bool { return slices.Contains([]string{"true", "1"}, b.Child(tag).String()) }
				from := path
				if ref := b.Child("PACKAGE-REF"); !is("BASE-IS-THIS-PACKAGE") && ref != nil {
					from = ref.Text
					if !strings.HasPrefix(from, "/") {
						from = all.find(path, ref.Attr("BASE")) + "/" + from
					}
				}
				all[path] = append(all[path], base{b.Child("SHORT-LABEL").String(), from, is("IS-DEFAULT")})
			}
		})
	}
	return all
}

// find returns the path of the nearest base around a package that has the label or, without one, is a default.
func (all bases) find(pkg, label string) string {
	for ; pkg != "" && len(all) > 0; pkg = pkg[:strings.LastIndexByte(pkg, '/')] {
		for _, b := range slices.Backward(all[pkg]) {
			if b.label == label || label == "" && b.isDefault {
				return b.path
			}
		}
	}
	return ""
}

// references visits those in the packages' elements, each with the path of its base or "".
func (all bases) references(roots []*Node, visit func(ref *Node, from string)) {
	for _, root := range roots {
		root.Packages(func(path string, pkg *Node) {
			for _, element := range pkg.Child("ELEMENTS").All() {
				element.Walk(func(n *Node) {
					if n.IsRef() {
						visit(n, all.find(path, n.Attr("BASE")))
					}
				})
			}
		})
	}
}
