package graph

import (
	"slices"
	"strings"

	"wicket.example/wicket/internal/model/contract"
	"wicket.example/wicket/internal/model/yamltree"
)

// A File is one YAML file, parsed. Models share it for as long as it is unchanged.
type File struct {
	Path string // inside the model, with slashes
	Text string
	// Pieces are its text, as [yamltree.Split] cuts it.
	Pieces []string

	documents []*document // one for each piece
	lines     []int       // how many lines come before each piece
}

// A Source is the text of a file.
type Source struct {
	Path, Text string
	// Previous is an earlier state of it, if any, whose unchanged documents are reused.
	Previous *File
	// Problem, if set, says why the file was not read.
	Problem *Fault
}

// Parse reads files, on all cores. What is wrong with them becomes a model's faults.
func Parse(c *contract.Contract, sources []Source) []*File {
	type job struct {
		file  *File
		piece int
	}
	var jobs []job
	files := make([]*File, len(sources))
	for i, source := range sources {
		f := &File{Path: source.Path, Text: source.Text, Pieces: yamltree.Split(source.Text)}
		files[i], f.documents, f.lines = f, make([]*document, len(f.Pieces)), make([]int, len(f.Pieces))
		if source.Problem != nil {
			f.Pieces, f.lines, f.documents = []string{""}, []int{0}, []*document{{unreadable: true, faults: []Fault{*source.Problem}}}
			continue
		}
		if source.Previous != nil {
			f.reuse(source.Previous)
		}
		line := 0
		for j, piece := range f.Pieces {
			if f.lines[j], line = line, line+strings.Count(piece, "\n"); f.documents[j] == nil {
				jobs = append(jobs, job{f, j})
			}
		}
	}
	InParallel(len(jobs), func(i int) {
		f, piece := jobs[i].file, jobs[i].piece
		f.documents[piece] = parseDocument(c, f.Pieces[piece])
	})
	return files
}

// reuse takes over the documents whose text is the same in an earlier state of the file.
func (f *File) reuse(old *File) {
	from, to, oldTo := 0, len(f.Pieces), len(old.Pieces)
	for ; from < min(to, oldTo) && f.Pieces[from] == old.Pieces[from]; from++ {
		f.documents[from] = old.documents[from]
	}
	for ; from < min(to, oldTo) && f.Pieces[to-1] == old.Pieces[oldTo-1]; to, oldTo = to-1, oldTo-1 {
		f.documents[to-1] = old.documents[oldTo-1]
	}
	known := make(map[string]*document, oldTo-from)
	for i := from; i < oldTo; i++ {
		known[old.Pieces[i]] = old.documents[i]
	}
	for i := from; i < to; i++ {
		f.documents[i] = known[f.Pieces[i]]
	}
}

// IsShared reports whether the file holds several documents.
func (f *File) IsShared() bool {
	hasValue := func(d *document) bool { return d.root != nil || d.unreadable }
	first := slices.IndexFunc(f.documents, hasValue)
	return slices.ContainsFunc(f.documents[first+1:], hasValue)
}

// IsForeign reports whether the file holds something, but no element.
func (f *File) IsForeign() bool {
	return !slices.ContainsFunc(f.documents, func(d *document) bool { return d.kind != nil }) &&
		slices.ContainsFunc(f.documents, func(d *document) bool { return d.root != nil || d.unreadable })
}

// Unreadable returns a file with a document that mentions name, and that could
// not be read as an element, so that references in it are unknown. It may be nil.
func (m *Model) Unreadable(name string) *File {
	name = m.Contract.Identity.Fold(name)
	for _, f := range m.Files {
		for piece, d := range f.documents {
			if d.unreadable && strings.Contains(m.Contract.Identity.Fold(f.Pieces[piece]), name) {
				return f
			}
		}
	}
	return nil
}
