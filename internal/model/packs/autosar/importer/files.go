package importer

import (
	"path"
	"regexp"
	"slices"
	"strconv"

	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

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
