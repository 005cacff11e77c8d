package writer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"wicket.example/wicket/internal/model/packs/autosar/arxml"
	"wicket.example/wicket/internal/model/packs/autosar/kept"
	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

// ExternalsFile holds stand-ins for a model's externals, so that every
// reference resolves. Where the real definitions are at hand, it is left out.
const ExternalsFile = "Externals.arxml"

// Files are ARXML documents.
type Files struct {
	Texts map[string][]byte // by name
	// Notes tell of each imported file that has been given something that its release lacks.
	Notes []string
}

// A document is a file that is being put together.
type document struct {
	name     string
	root     *node
	imported bool
	elements []placed
}

// A placed element is one with its package, and its place there if it was imported.
type placed struct {
	*node
	folder []string
	swc.Source
}

// An output is the documents of one build or export, by their name in lower case.
type output struct {
	*Writer
	release   string // for new documents
	documents map[string]*document
}

// Model returns a whole model as files. An imported element goes back to its place in its file, and any
// other into one of a few files of its kind. With no release, each file names the one that it came in.
func Model(m *swc.Model, release string) (*Files, error) {
	out := &output{New(m), cmp.Or(release, newest(swc.Each[*swc.File](m))), map[string]*document{}}
	imported := map[swc.Definition]*document{}
	for _, f := range swc.Each[*swc.File](m) {
		doc := out.document(out.freeName(f.Location))
		doc.root = cmp.Or(out.verbatim(f), doc.root)
		doc.imported = true
		if release != "" {
			doc.root.NameSchema(xsdOf(release))
		}
		imported[f] = doc
	}
	for _, d := range m.All {
		for _, e := range out.Elements(d) {
			if len(e.Sources) == 0 {
				out.document(fileOf(d.Head().Kind)).add(kept.Unite(e.Node), e.Folder, swc.Source{})
			}
			for i, source := range e.Sources {
				doc := imported[m.Get(swc.KindFile, source.File)]
				if doc == nil { // it is declared external
					doc = out.document(fileOf(d.Head().Kind))
				}
				doc.add(kept.Part(e.Node, i+1), e.Folder, source)
			}
		}
	}
	return out.files(ExternalsFile)
}

func fileOf(kind swc.Kind) string {
	switch kind {
	case swc.KindInterface, swc.KindModeGroup:
		return "Interfaces.arxml"
	case swc.KindComponent, swc.KindComposition:
		return "Components.arxml"
	case swc.KindECU, swc.KindSystem, swc.KindOther:
		return "System.arxml"
	}
	return "DataTypes.arxml"
}

// Export returns one file with a definition and all that it needs, and those
// definitions. Mapping sets go whole: they are elements like any other.
func Export(m *swc.Model, d swc.Definition, release string) (*Files, []swc.Definition, error) {
	out := &output{Writer: New(m), documents: map[string]*document{}}
	doc := &document{name: d.Head().Short() + ".arxml"}
	var origins []*swc.File
	out.use(d)
	for i := 0; i < len(out.Used); i++ {
		for _, e := range out.Elements(out.Used[i]) {
			doc.add(kept.Unite(e.Node), e.Folder, swc.Source{})
			for _, source := range e.Sources {
				if f, ok := m.Get(swc.KindFile, source.File).(*swc.File); ok && !slices.Contains(origins, f) {
					origins = append(origins, f)
				}
			}
		}
	}
	out.release = cmp.Or(release, newest(origins))
	doc.root = arxml.NewDocument(xsdOf(out.release))
	out.documents[strings.ToLower(doc.name)] = doc
	files, err := out.files(d.Head().Short() + "." + ExternalsFile)
	return files, out.Used, err
}

func (o *output) document(name string) *document {
	key := strings.ToLower(name)
	if o.documents[key] == nil {
		o.documents[key] = &document{name: name, root: arxml.NewDocument(xsdOf(o.release))}
	}
	return o.documents[key]
}

// freeName numbers a file's name if a document has it already.
func (o *output) freeName(name string) string {
	free := name
	for i := 2; o.documents[strings.ToLower(free)] != nil; i++ {
		free = fmt.Sprintf("%s_%d.arxml", strings.TrimSuffix(name, ".arxml"), i)
	}
	return free
}

func (d *document) add(element *node, folder string, source swc.Source) {
	d.elements = append(d.elements, placed{element, strings.Split(strings.Trim(folder, "/"), "/"), source})
}

func (o *output) files(externalsFile string) (*Files, error) {
	externalsFile = o.freeName(externalsFile)
	for _, d := range o.Used {
		if d.Head().Elsewhere() {
			o.document(externalsFile).add(o.placeholder(d), d.Head().Folder(), swc.Source{})
		}
	}
	uuids := map[string]string{}
	for _, p := range swc.Each[*swc.Package](o.model) {
		uuids[p.Path()] = p.UUID
	}
	documents := slices.SortedFunc(maps.Values(o.documents), func(a, b *document) int {
		return cmp.Compare(a.name, b.name)
	})
	roots := each(documents, func(d *document) *node { return d.fill(uuids) })
	if o.Err != nil {
		return nil, o.Err
	}
	files := &Files{Texts: map[string][]byte{}}
	for _, d := range documents {
		if tag := tooNew(d.root); tag != "" && d.imported {
			note := fmt.Sprintf("The release of %s has no %s: name a later schema.", d.name, tag)
			files.Notes = append(files.Notes, note)
		} else if tag != "" {
			d.root.NameSchema(xsdOf(R422))
		}
	}
	arxml.MakeRelative(roots)
	texts := make([][]byte, len(roots))
	var all sync.WaitGroup
	for i, root := range roots {
		all.Go(func() { texts[i] = root.Document() })
	}
	all.Wait()
	for i, d := range documents {
		files.Texts[d.name] = texts[i]
	}
	return files, nil
}

// fill puts the elements in their packages and returns the root. New packages and elements
// come last and sorted, so equal content gives equal bytes.
func (d *document) fill(uuids map[string]string) *node {
	packages := map[string][]*node{} // a file may have one several times
	d.root.Packages(func(path string, pkg *node) { packages[path] = append(packages[path], pkg) })
	wrapper := func(parent *node, tag string) *node {
		if found := parent.Child(tag); found != nil {
			return found
		}
		return parent.Place(arxml.New(tag))
	}
	slices.SortStableFunc(d.elements, func(a, b placed) int {
		byRank := cmp.Compare(uint(a.Rank-1), uint(b.Rank-1)) // no rank counts as the highest
		if order := cmp.Or(slices.Compare(a.folder, b.folder), byRank); order != 0 {
			return order
		}
		return cmp.Compare(a.Name(), b.Name())
	})
	for _, e := range d.elements {
		parent, path := d.root, ""
		for _, name := range e.folder {
			path += "/" + name
			if packages[path] == nil {
				packages[path] = []*node{arxml.Named("AR-PACKAGE", name).With("UUID", uuids[path])}
				wrapper(parent, "AR-PACKAGES").Add(packages[path]...)
			}
			parent = packages[path][min(e.Earlier, len(packages[path])-1)]
		}
		list := wrapper(parent, "ELEMENTS")
		at := len(list.Children)
		if e.Rank > 0 {
			at = min(at, e.Rank-1)
		}
		list.Children = slices.Insert(list.Children, at, e.node)
	}
	return d.root
}

// placeholder returns an external with just the members that are referred to.
func (w *Writer) placeholder(d swc.Definition) *node {
	n := arxml.Named(swc.Tag(d), d.Head().Short(),
		arxml.New("ADMIN-DATA", arxml.New("SDGS", arxml.New("SDG").With("GID", swc.PlaceholderMark))))
	names := slices.Sorted(maps.Keys(w.members[d]))
	members := each(names, func(name string) *node { return arxml.Named(w.members[d][name], name) })
	switch d := d.(type) {
	case *swc.Interface:
		if d.Type == swc.ModeSwitch {
			return n.Add(arxml.Named("MODE-GROUP", d.GroupName()))
		}
		n.Add(arxml.List(swc.MemberLists.Tag(d.Type), members...))
	case *swc.ModeGroup:
		n.Add(arxml.List("MODE-DECLARATIONS", members...))
	case *swc.Component:
		n.Add(arxml.List("PORTS", members...))
	}
	return n
}
