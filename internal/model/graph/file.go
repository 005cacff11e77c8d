package graph

import (
	"slices"
	"strings"
	"sync/atomic"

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

// pieceValues is what a piece counts beside its values.
const pieceValues = 4

// Values measures the time and memory that the file takes, by the values in it.
func (f *File) Values() int {
	count := pieceValues * len(f.documents)
	for _, d := range f.documents {
		if d != nil {
			count += d.values
		}
	}
	return count
}

// Parse reads files, on all cores. What is wrong with them becomes a model's
// faults. It gives up as soon as their [File.Values] come to more than most.
func Parse(c *contract.Contract, sources []Source, most int) (_ []*File, ok bool) {
	type job struct {
		file  *File
		piece int
	}
	var jobs []job
	var values atomic.Int64
	fits := func(more int) bool { return values.Add(int64(more)) <= int64(most) }
	files := make([]*File, len(sources))
	for i, source := range sources {
		f := &File{Path: source.Path, Text: source.Text, Pieces: yamltree.Split(source.Text)}
		if len(f.Pieces) > most/pieceValues {
			return nil, false
		}
		files[i] = f
		f.documents = make([]*document, len(f.Pieces))
		f.lines = make([]int, len(f.Pieces))
		if source.Problem != nil {
			f.Pieces, f.lines = []string{""}, []int{0}
			f.documents = []*document{{foreign: true, unreadable: true, faults: []Fault{*source.Problem}}}
			continue
		}
		if source.Previous != nil {
			f.reuse(source.Previous)
		}
		if !fits(f.Values()) {
			return nil, false
		}
		line := 0
		for j, piece := range f.Pieces {
			f.lines[j] = line
			line += strings.Count(piece, "\n")
			if f.documents[j] == nil {
				jobs = append(jobs, job{f, j})
			}
		}
	}
	InParallel(len(jobs), func(i int) {
		if f, piece := jobs[i].file, jobs[i].piece; fits(0) {
			f.documents[piece] = parseDocument(c, f.Path, f.Pieces[piece])
			fits(f.documents[piece].values)
		}
	})
	return files, fits(0)
}

// reuse takes over the documents whose text is the same in an earlier state of the file.
func (f *File) reuse(old *File) {
	from := 0
	to := len(f.Pieces)
	oldTo := len(old.Pieces)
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
	hasValue := func(d *document) bool { return d.kind != nil || d.foreign }
	first := slices.IndexFunc(f.documents, hasValue)
	return slices.ContainsFunc(f.documents[first+1:], hasValue)
}

// IsForeign reports whether the file holds something, but no element.
func (f *File) IsForeign() bool {
	return !slices.ContainsFunc(f.documents, func(d *document) bool { return d.kind != nil }) &&
		slices.ContainsFunc(f.documents, func(d *document) bool { return d.foreign })
}

// An unreadDocument stands for a document that could not be read, so that its references are unknown.
type unreadDocument struct {
	file *File
	text string // with its names folded; empty if not even they can be seen
}

func (m *Model) findUnread() (all []unreadDocument) {
	for _, f := range m.Files {
		for piece, d := range f.documents {
			switch text := f.Pieces[piece]; {
			case !d.unreadable || d.faults[0].Severity != Error:
			case strings.Contains(text, "\x00"): // UTF-16
				all = append(all, unreadDocument{f, ""})
			default:
				all = append(all, unreadDocument{f, m.Contract.Identity.Fold(text)})
			}
		}
	}
	return all
}

// Unreadable returns a file with a document that may mention name, and that could
// not be read as an element, so that references in it are unknown. It may be nil.
func (m *Model) Unreadable(name string) *File {
	for _, u := range m.unread() {
		if u.text == "" || strings.Contains(u.text, m.Contract.Identity.Fold(name)) {
			return u.file
		}
	}
	return nil
}
