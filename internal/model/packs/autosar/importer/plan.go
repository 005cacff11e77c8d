package importer

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"wicket.example/wicket/internal/model/packs/autosar/arxml"
	"wicket.example/wicket/internal/model/packs/autosar/kept"
	"wicket.example/wicket/internal/model/packs/autosar/swc"
	"wicket.example/wicket/internal/model/packs/autosar/writer"
)

// Options say how to import.
type Options struct {
	// KeepOld lets the model's own definition stand where the files have another.
	KeepOld bool
	// Replace takes the files' definition even where only its descriptions, spelling or place differ.
	Replace bool
	// SkipOther leaves out the elements that the pack does not model.
	SkipOther bool
}

// A Plan is what an import would do.
type Plan struct {
	// Create holds the new elements, files and externals.
	Create []swc.Definition
	// Define holds the externals that the files define or say more about, and new versions of files.
	Define []Replacement
	// Differ holds the elements that the model and the files define differently.
	Differ []Replacement
	// Repeats are paths that the files define in two ways. The first is read, and the other stays in its file.
	Repeats []Conflict
	// Clashes are paths at which the model has another kind of element.
	Clashes []Conflict
	Reused  int
	// Split holds the paths of the elements that were put together from parts.
	Split []string
	// Unmodelled is what the model keeps without knowing its meaning, and Skipped what it does not keep.
	Unmodelled, Skipped []Content
	// Link returns the text for a kept reference to something in the new model, or "".
	Link func(path string) string
}

// A Replacement is a new definition for something in the model.
type Replacement struct {
	Old, New swc.Definition
	Conflict
}

// A Conflict is two definitions of one path.
type Conflict struct {
	Path       string `json:"path"`
	Between    string `json:"between"`
	Difference string `json:"difference"`
}

// Content is one sort of what the files hold.
type Content struct {
	What  string   `json:"what"` // PARENT/TAG, or TAG/@ATTRIBUTE
	Count int      `json:"count"`
	At    []string `json:"at,omitempty"` // file:line, and the short name if there is one
}

// An inventory counts content by what it is.
type inventory map[string]Content

func (all inventory) add(what, file string, at *node) {
	place := strings.TrimSpace(fmt.Sprintf("%s:%d %s", file, at.Line, at.Name()))
	all[what] = Content{what, all[what].Count + 1, append(all[what].At, place)}
}

// list has the most frequent first.
func (all inventory) list() []Content {
	return slices.SortedFunc(maps.Values(all), func(a, b Content) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.What, b.What))
	})
}

func (r *importer) plan() *Plan {
	p := &Plan{Repeats: r.repeats, Clashes: r.clashes, Skipped: r.skipped.list(), Link: r.links.link}
	before, after := writer.New(r.old), writer.New(r.model)
	unmodelled := inventory{}
	for _, e := range r.entries {
		switch {
		case e.old == nil:
			p.Create = append(p.Create, e.def)
		case e.old.Head().Elsewhere():
			p.Define = append(p.Define, Replacement{Old: e.old, New: e.def})
		default:
			why := differ(before, after, e)
			if why == "" && (!r.Replace || isWrittenAlready(before, e)) {
				p.Reused++
				continue
			}
			between := e.old.Head().Address() + " and " + e.file()
			p.Differ = append(p.Differ, Replacement{e.old, e.def, Conflict{e.def.Head().Path(), between, why}})
			if r.KeepOld {
				continue
			}
		}
		if e.def.Head().Verbatim == "" {
			after.Modelled(e.def) // to learn which externals are needed
		}
		for _, part := range e.withImplementation() {
			part.in.needed = part.in.needed || e.def.Head().Source != nil
		}
		if kept.IsSplit(e.node) {
			p.Split = append(p.Split, e.def.Head().Path())
		}
		e.listUnmodelled(unmodelled)
	}

	isUnused := func(d swc.Definition) bool { return !after.IsUsed[d] }
	p.Create = append(p.Create, slices.DeleteFunc(r.externals, isUnused)...)
	slices.SortFunc(p.Create, compare)
	r.planFiles(p)
	p.Define = append(p.Define, r.enriched()...)
	p.Unmodelled = unmodelled.list()
	return p
}

// planFiles adds those that hold something new. A file whose elements the model has already is not kept.
func (r *importer) planFiles(p *Plan) {
	for _, s := range r.sources {
		switch {
		case !s.needed && (s.elements > 0 || s.standIns):
		case s.old == nil:
			p.Create = append(p.Create, s.def)
		case s.old.Head().Verbatim != s.def.Verbatim:
			p.Define = append(p.Define, Replacement{Old: s.old, New: s.def})
		}
	}
}

func (e *entry) listUnmodelled(all inventory) {
	if !e.node.Taken() {
		all.add("ELEMENTS/"+e.node.Tag, e.file(), e.node)
		return
	}
	e.node.Left(func(what string, at *node) { all.add(what, e.file(), at) })
	if e.implementation != nil {
		e.implementation.listUnmodelled(all)
	}
}

// enriched returns the model's externals of which the files have shown more.
func (r *importer) enriched() (list []Replacement) {
	for _, pair := range r.copies {
		if !reflect.DeepEqual(pair.Old, pair.New) {
			list = append(list, pair)
		}
	}
	return list
}

func isWrittenAlready(before *writer.Writer, e *entry) bool {
	if e.def.Head().Source == nil {
		return true // it is the model's own
	}
	return slices.Equal(sourcesOf(e.old), sourcesOf(e.def)) && writes(before, e.old, e)
}

// differ compares two definitions by the ARXML that they give. Files that lack an implementation say nothing of it.
func differ(before, after *writer.Writer, e *entry) string {
	old := before.Content(e.old)
	for i, now := range after.Content(e.def) {
		if i == len(old) {
			return "only one has " + now.Node.Tag
		}
		if why := arxml.Differ(old[i].Node, now.Node); why != "" {
			return why
		}
	}
	return ""
}
