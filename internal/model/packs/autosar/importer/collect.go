package importer

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"wicket.example/wicket/internal/model/packs/autosar/arxml"
	"wicket.example/wicket/internal/model/packs/autosar/kept"
	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

// A File is a parsed ARXML file.
type File struct {
	Name string // as the user gave it
	// Location is its slash-separated path from the folder that holds the whole delivery.
	Location string
	Root     *arxml.Node
}

// A source is a file that is being imported. Its elements are taken out of its tree.
type source struct {
	File
	def      *swc.File
	old      swc.Definition // an earlier version of it in the model
	elements int
	standIns bool // it has Wicket's own, for externals
	needed   bool // something that the import adds is in it
}

// An entry is an element in the files.
type entry struct {
	def   swc.Definition
	node  *node // all its parts together
	parts []part
	old   swc.Definition // what the model has at the same path
	// implementation is that of a component, if the files have one.
	implementation *entry
}

// A part is what one file has of an element.
type part struct {
	node *node
	in   *source
	at   swc.Source // but for its file, which has no name yet
}

func (e *entry) file() string { return e.parts[0].in.Name }

// collect takes the elements out of the files. What has no path of its own stays there.
func (r *importer) collect() {
	seen := map[string]*entry{}
	for _, s := range r.sources {
		opened := map[string]int{}
		s.Root.Packages(func(folder string, pkg *node) {
			opened[folder]++
			list := pkg.Take("ELEMENTS")
			if list == nil {
				return
			}
			var staying []*node
			for i, n := range list.Children {
				p := part{n, s, swc.Source{Rank: i + 1, Earlier: opened[folder] - 1}}
				if n.Child("ADMIN-DATA", "SDGS", "SDG").Attr("GID") == swc.PlaceholderMark {
					s.standIns = true
				} else if !r.add(seen, arxml.Join(folder, n.Name()), p) {
					staying = append(staying, n)
				}
			}
			list.Children = staying
		})
	}
	for _, e := range r.entries {
		nodes := make([]*node, len(e.parts))
		for i, p := range e.parts {
			nodes[i] = p.node
		}
		e.node = kept.Merge(nodes)
	}
	slices.SortFunc(r.entries, func(a, b *entry) int { return compare(a.def, b.def) })
}

// add gives a part to the element at its path, and reports whether it could.
func (r *importer) add(seen map[string]*entry, at string, p part) bool {
	if !validPath(at) {
		return false
	}
	e := seen[at]
	if e == nil {
		e = &entry{def: swc.ForTag(p.node.Tag)}
		if e.def == nil {
			e.def = &swc.Other{Element: swc.Element{Kind: swc.KindOther}, Tag: p.node.Tag}
		}
		e.def.Head().Package = path.Dir(at)
		e.def.Head().ShortName = path.Base(at)
		seen[at] = e
		r.entries = append(r.entries, e)
	}
	for _, earlier := range e.parts {
		if earlier.in == p.in && p.node.Child("VARIATION-POINT") != nil {
			return false // another variant, which may have the same name
		}
		if why := kept.Contradiction(earlier.node, p.node); why != "" {
			between := earlier.in.Name + " and " + p.in.Name
			r.repeats = append(r.repeats, Conflict{Path: at, Between: between, Difference: why})
			return false
		}
	}
	e.parts = append(e.parts, p)
	p.in.elements++
	return true
}

// pairImplementations gives each component the first implementation that is meant for it. Any further one is
// an element of its own.
func (r *importer) pairImplementations() {
	behaviors := map[string]*entry{}
	for _, e := range r.entries {
		c, ok := e.def.(*swc.Component)
		if b := e.node.Child("INTERNAL-BEHAVIORS", "SWC-INTERNAL-BEHAVIOR"); ok && b.Name() != "" && c.CanBehave() {
			behaviors[c.Path()+"/"+b.Name()] = e
		}
	}
	others := map[string]bool{}
	for _, d := range swc.Each[*swc.Other](r.old) {
		others[d.Path()] = true
	}
	r.entries = slices.DeleteFunc(r.entries, func(e *entry) bool {
		owner := behaviors[e.node.Child("BEHAVIOR-REF").String()]
		free := e.node.Tag == "SWC-IMPLEMENTATION" && !others[e.def.Head().Path()]
		if !free || owner == nil || owner.implementation != nil {
			return false
		}
		owner.implementation = e
		return true
	})
}

func compare(a, b swc.Definition) int {
	x, y := a.Head(), b.Head()
	return cmp.Or(x.Kind.Rank()-y.Kind.Rank(), cmp.Compare(x.Folder(), y.Folder()), cmp.Compare(x.Short(), y.Short()))
}

// validPath reports whether a path is that of something in a package.
func validPath(at string) bool {
	names := strings.Split(at, "/")
	unfit := func(name string) bool { return !swc.IsIdentifier(name) }
	return len(names) > 2 && names[0] == "" && !slices.ContainsFunc(names[1:], unfit)
}

// nameFiles gives each file its element. A file is a new version of one in the model if
// it has that one's path and some of its elements, or neither has any.
func (r *importer) nameFiles() {
	filled := map[string]bool{}
	for _, d := range r.old.All {
		for _, from := range sourcesOf(d) {
			filled[from.File] = true
		}
	}
	shared := map[*source][]swc.Source{}
	for _, e := range r.entries {
		for _, p := range e.withImplementation() {
			if e.old != nil {
				shared[p.in] = append(shared[p.in], sourcesOf(e.old)...)
			}
		}
	}
	unfit := regexp.MustCompile(`[^\pL\pN_.-]+`)
	for _, s := range r.sources {
		s.def = &swc.File{Element: swc.Element{Kind: swc.KindFile}, Location: s.Location}
		for _, old := range swc.Each[*swc.File](r.old) {
			holds := func(from swc.Source) bool { return from.File == old.Name }
			bothEmpty := !filled[old.Name] && s.elements == 0
			if old.Location == s.Location && (bothEmpty || slices.ContainsFunc(shared[s], holds)) {
				s.old, s.def.Name = old, old.Name
			}
		}
		base := unfit.ReplaceAllString(path.Base(s.Location), "_")
		for i, name := 2, base; s.def.Name == ""; i++ {
			if key := nameKey(swc.KindFile, name); !r.names[key] {
				s.def.Name = name
				r.names[key] = true
			}
			name = base + "_" + strconv.Itoa(i)
		}
	}
}

func sourcesOf(d swc.Definition) []swc.Source {
	if c, ok := d.(*swc.Component); ok {
		return slices.Concat(c.Source, c.Implemented().Source)
	}
	return d.Head().Source
}

func (e *entry) withImplementation() []part {
	if e.implementation == nil {
		return e.parts
	}
	return slices.Concat(e.parts, e.implementation.parts)
}

func (e *entry) sources() (list []swc.Source) {
	for _, p := range e.parts {
		p.at.File = p.in.def.Name
		list = append(list, p.at)
	}
	return list
}
