package contract

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"wicket.example/wicket/internal/model/yamltree"
)

// A Layout describes documents that do not say their kind: which they are, and
// where in them the elements stand.
type Layout struct {
	Files []string `json:"files"` // globs; any file if there are none
	Has   []Path   `json:"has"`   // the document has a value at one of these, if there are any
	// Place is that of the document itself, less the elements that it Holds.
	Place *Place   `json:"-"`
	Holds []*Place `json:"-"`
}

// A Place is where elements of one kind stand in the documents of a layout.
type Place struct {
	Layout *Layout
	Rank   int // of the layout in the contract, from 1
	Kind   *Kind
	// Identity has no Name if the element is named by its key or, as a whole document, by its file.
	Identity *Identity
	// In is the path of the map, or of the list if they have a Name, whose entries they are.
	In Path

	contract *Contract
}

// Admits reports whether an entry can be an element here. Where entries say their kind, it must be this one.
func (p *Place) Admits(entry *yamltree.Node) bool {
	if p.Identity.Kind == nil {
		return true
	}
	return p.contract.Kind(entry.Get(p.Identity.Kind...).Scalar()) == p.Kind && p.contract.Mismatch(entry) == nil
}

// IsHeld reports whether the elements are entries inside a document. p may be nil.
func (p *Place) IsHeld() bool { return p != nil && p != p.Layout.Place }

// IsNamedByKey reports whether the elements are the entries of a map. p may be nil.
func (p *Place) IsNamedByKey() bool { return p.IsHeld() && p.Identity.Name == nil }

// IsNamedByFile reports whether the elements are documents that have no name in them. p may be nil.
func (p *Place) IsNamedByFile() bool { return p != nil && !p.IsHeld() && p.Identity.Name == nil }

// Schema returns the schema of the elements here. It is nil where a kind that has documents of
// its own is only named in another document, since such an entry may have any shape.
func (p *Place) Schema() *Schema {
	if p.Kind.Tagged && p.Identity.Kind == nil {
		return nil
	}
	return p.Kind.Schema
}

// A Grouping makes namespaces of files or folders.
type Grouping struct {
	Per string `json:"per"` // PerFile or PerFolder
	// Roots are globs of file names. The nearest folder with such a file takes in the folders below it.
	Roots []string `json:"roots"`
	// Joins are where a document has the paths of files that share its namespace.
	Joins []Path `json:"joins"`
}

const (
	PerFile   = "file"
	PerFolder = "folder"
)

// IsRoot reports whether a file of this name makes its folder a namespace.
func (g *Grouping) IsRoot(name string) bool { return matchesAny(g.Roots, name) }

func matchesAny(globs []string, path string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, path) })
}

// Reach returns the values at the path, in which * is any item.
func (p Path) Reach(n *yamltree.Node) []*yamltree.Node {
	switch {
	case n == nil:
		return nil
	case len(p) == 0:
		return []*yamltree.Node{n}
	case p[0] != "*":
		return p[1:].Reach(n.Get(p[0]))
	}
	var found []*yamltree.Node
	for _, item := range n.Items {
		found = append(found, p[1:].Reach(item)...)
	}
	return found
}

// describes reports whether a document in a file is one of the layout's, given a test for a path in it.
func (l *Layout) describes(file string, has func(Path) bool) bool {
	return l.Covers(file) && (l.Has == nil || slices.ContainsFunc(l.Has, has))
}

// Covers reports whether the layout's documents may be in a file.
func (l *Layout) Covers(file string) bool { return l.Files == nil || matchesAny(l.Files, file) }

// PlaceOf returns where the layout has elements of a kind, or nil.
func (l *Layout) PlaceOf(kind *Kind) *Place {
	for _, place := range append([]*Place{l.Place}, l.Holds...) {
		if place.Kind == kind {
			return place
		}
	}
	return nil
}

// LayoutOf returns the first layout that describes a document, or nil.
func (c *Contract) LayoutOf(file string, document *yamltree.Node) *Layout {
	has := func(path Path) bool {
		// A document stays what it is when its last element is removed.
		if star := slices.Index(path, "*"); star > 0 {
			if all := document.Get(path[:star]...); all != nil && !all.IsScalar() && len(all.Items) == 0 {
				return true
			}
		}
		return path.Reach(document) != nil
	}
	for _, l := range c.Layouts {
		if l.describes(file, has) {
			return l
		}
	}
	return nil
}

// MayDescribe reports whether a text that is not YAML may have been meant as a document of the model.
func (c *Contract) MayDescribe(file, text string) bool {
	has := func(path Path) bool { return path[0] == "*" || strings.Contains(text, path[0]) }
	return c.HasTags || slices.ContainsFunc(c.Layouts, func(l *Layout) bool { return l.describes(file, has) })
}

// layouts reads the documents, once the kinds have their names.
func (p *parser) layouts() {
	c := p.contract
	entries := p.root.Get("documents")
	if entries != nil && entries.Kind != yamltree.List {
		p.fail(entries, "documents must be a list")
		return
	}
	for _, entry := range entries.Children() {
		l := &Layout{}
		c.Layouts = append(c.Layouts, l)
		p.decode(entry, l, "kind", "name", "holds")
		for i, glob := range l.Files {
			if !doublestar.ValidatePattern(glob) {
				p.fail(entry.Get("files"), "%q is not a glob", glob)
			}
			if !strings.Contains(glob, "/") {
				l.Files[i] = "**/" + glob
			}
		}
		var name Path
		if field := entry.Get("name"); field != nil {
			name = strings.Split(field.Text, "/")
		}
		l.Place = p.place(l, cmp.Or(entry.Get("kind"), entry), name)
		if name != nil {
			l.Place.Identity.Namespace = c.Identity.Namespace
		}
		for _, held := range entry.Get("holds").Children() {
			if held.Text != anyKind {
				l.Holds = append(l.Holds, p.heldPlace(l, held))
			}
		}
	}
	// Only now is it known which kinds have tags.
	for i, entry := range entries.Children() {
		for _, held := range entry.Get("holds").Children() {
			if held.Text == anyKind {
				p.holdTagged(c.Layouts[i], held)
			}
		}
	}
}

// anyKind stands for a kind in a list whose members say their own.
const anyKind = "*"

// holdTagged gives a layout a place in a list for each kind that has a tag.
func (p *parser) holdTagged(l *Layout, n *yamltree.Node) {
	c := p.contract
	list, ok := strings.CutSuffix(n.Key, "/*")
	if !ok || strings.Contains(list, "*") {
		p.fail(n, "write LIST/* for a list whose members say their kind")
	}
	for _, kind := range c.Kinds {
		if kind.Tagged {
			place := Place{Layout: l, Rank: l.Place.Rank, Kind: kind, Identity: &c.Identity, contract: c}
			place.In = strings.Split(list, "/")
			l.Holds = append(l.Holds, &place)
		}
	}
}

func (p *parser) heldPlace(l *Layout, n *yamltree.Node) *Place {
	path := Path(strings.Split(n.Key, "/"))
	star := slices.Index(path, "*")
	if path.Names() != 1 || star == 0 && len(path) > 1 {
		p.fail(n, "write MAP/* for the entries of a map, or LIST/*/FIELD for the members of a list")
		return p.place(l, n, nil)
	}
	var name Path
	if star+1 < len(path) {
		name = path[star+1:]
	}
	place := p.place(l, n, name)
	place.In = path[:star]
	return place
}

// place returns a place for the kind that a node names. The first place of a
// kind with no tag says how its elements are named.
func (p *parser) place(l *Layout, kindName *yamltree.Node, name Path) *Place {
	c := p.contract
	id := c.Identity
	id.Kind, id.Name, id.Namespace = nil, name, nil
	place := &Place{Layout: l, Rank: len(c.Layouts), Kind: c.Kind(kindName.Text), Identity: &id}
	switch kind := place.Kind; {
	case kind == nil:
		p.fail(kindName, "this must name one of the kinds")
	case kind.Tagged && p.root.Get("kinds", kind.Name, "tag") == nil:
		kind.Tagged, kind.Identity = false, &id
	}
	return place
}

// grouping checks how the contract makes namespaces.
func (p *parser) grouping() {
	id := &p.contract.Identity
	id.Namespaced = id.Namespace != nil || id.Group != nil
	if id.Group == nil {
		return
	}
	id.BareReferences = true
	if id.Namespace != nil || id.DefaultNamespace != "" || id.Group.Per != PerFile && id.Group.Per != PerFolder {
		p.fail(p.root.Get("identity", "group"), "a group is per file or per folder, and takes the place of namespace")
	}
}
