package change

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode"

	"wicket.example/wicket/internal/model/contract"
	"wicket.example/wicket/internal/model/graph"
	"wicket.example/wicket/internal/model/yamltree"
	"wicket.example/wicket/internal/storage/diff"
)

// A writer turns the touched elements of a draft into the texts of files. It
// is the same for every kind.
type writer struct {
	*stager
	pieces     map[string][]string // of each touched file, by path
	paths      map[string]string   // of the files, by their lower case
	neighbours map[*contract.Kind]*neighbours
}

// write returns the files that change, by path.
func (s *stager) write() []File {
	w := &writer{stager: s, pieces: map[string][]string{}, neighbours: map[*contract.Kind]*neighbours{}}
	clear(s.placed)
	hosts := map[*graph.Element]bool{}
	for _, e := range s.draft.Edits {
		switch successor, host := s.draft.Namesake(e.Element), e.Host(); {
		case e.Place != nil:
			if host.File != nil && !hosts[host] {
				hosts[host] = true
				w.rewriteHost(host)
			}
		case e.Before == nil:
		case e.Removed && s.placed[successor] == "" && w.replace(e, successor):
			s.placed[successor] = e.File.Path
		case e.Removed:
			w.open(e.File.Path)[e.Piece] = yamltree.Without(e.File.Pieces[e.Piece], e.Before)
		case !yamltree.Equal(e.Before, e.Node()):
			w.rewrite(e)
		}
	}
	for _, e := range s.draft.Edits {
		if e.Before == nil && !e.Removed && s.placed[e.Element] == "" && !e.Place.IsHeld() {
			w.create(e.Element)
		}
	}
	var files []File
	for _, path := range slices.Sorted(maps.Keys(w.pieces)) {
		f := File{Path: path}
		pieces := w.pieces[path]
		f.After = strings.Join(pieces, "")
		if strings.Trim(f.After, " \t\r\n\ufeff.") == "" {
			f.After = ""
			pieces = make([]string, len(pieces))
		}
		from, to := "/dev/null", "/dev/null"
		var before []string
		if old := s.base.File(path); old != nil {
			from = "a/" + path
			f.Before, before = old.Text, old.Pieces
		}
		if f.After != "" {
			to = "b/" + path
		}
		if f.Before != f.After {
			f.Diff = diff.Unified(from, to, f.Before, editsOf(before, pieces))
			files = append(files, f)
		}
	}
	return files
}

// editsOf returns the edits of a file whose i-th piece became after[i]. Only
// changed pieces are compared, which is quick in a file of any size.
func editsOf(before, after []string) (edits []diff.Edit) {
	offset := 0
	for i, now := range after {
		old := ""
		if i < len(before) {
			old = before[i]
		}
		for _, e := range diff.Edits(old, now) {
			edits = append(edits, diff.Edit{Start: offset + e.Start, End: offset + e.End, New: e.New})
		}
		offset += len(old)
	}
	return edits
}

func (w *writer) open(path string) []string {
	if f := w.base.File(path); f != nil && w.pieces[path] == nil {
		w.pieces[path] = slices.Clone(f.Pieces)
	}
	return w.pieces[path]
}

// replace writes an element that is removed and created again as an edit, in
// its old place, and reports whether it could.
func (w *writer) replace(e *graph.Edit, successor *graph.Element) bool {
	if successor == nil || successor.File != nil || w.chosen[successor] != "" && w.chosen[successor] != e.File.Path {
		return false
	}
	now := e.Before.Clone()
	reuseNodes(now, successor.Node().Clone(), e.Kind.Schema)
	return w.trySplice(e.Element, e.Before, now) == nil
}

// trySplice turns the text of an element's document from one tree into another.
func (w *writer) trySplice(e *graph.Element, old, now *yamltree.Node) error {
	text, err := yamltree.Rewrite(e.File.Pieces[e.Piece], old, now)
	if err == nil {
		w.open(e.File.Path)[e.Piece] = text
	}
	return err
}

// splice is like trySplice, but refuses the change set if that fails. It reports whether it could.
func (w *writer) splice(e *graph.Element, old, now *yamltree.Node) bool {
	err := w.trySplice(e, old, now)
	if errors.Is(err, yamltree.ErrAlias) {
		const hint = "give each place that shares the value its own in the same change set, or edit the file by hand"
		w.blame(e.Errorf("alias", "%v", err).WithHint(hint))
	} else if err != nil {
		w.blame(e.Errorf("layout", "%v", err).WithHint("make this change by hand"))
	}
	return err == nil
}

func (w *writer) rewrite(e *graph.Edit) {
	if !w.splice(e.Element, e.Before, e.Node()) {
		return
	}
	// A file that is named after its one element follows a rename.
	path := usualFile(e.Kind, e.Namespace, e.Name)
	if path == e.File.Path || e.Kind.Beside != nil || e.File.IsShared() {
		return
	}
	wasNamedAfterIt := e.File.Path == usualFile(e.Kind, e.Was.Namespace, e.Was.Name)
	if wasNamedAfterIt && w.existing(path) == path && w.open(path) == nil {
		w.pieces[path] = w.pieces[e.File.Path]
		w.pieces[e.File.Path] = make([]string, len(e.File.Pieces))
		w.placed[e.Element] = path
	}
}

func (w *writer) create(e *graph.Element) {
	path := w.chosen[e]
	if path == "" {
		path = w.beside(e)
	}
	if path == "" {
		path = usualFile(e.Kind, e.Namespace, e.Name)
	}
	path = w.existing(path)
	isPortable := !strings.ContainsAny(path, `\:`) && !strings.ContainsFunc(path, unicode.IsControl)
	if f := w.base.File(path); !contract.IsModelFile(path) || !isPortable || f != nil && f.IsForeign() {
		fault := e.Errorf("bad-file", "%.200q is no place for an element", path)
		w.blame(fault.WithHint(
			"give a file: a .yaml path inside the model and outside hidden folders, that is new or holds elements"))
		return
	}
	pieces := w.open(path)
	var like, marker string // a text whose line ends to follow, and the --- before the new document
	if f := w.base.File(path); f != nil {
		like = f.Text
	} else if len(w.base.Files) > 0 {
		like = w.base.Files[0].Text
	}
	for i, piece := range slices.Backward(pieces) {
		if piece != "" {
			pieces[i], marker = yamltree.EndLine(piece, like), yamltree.EndLine("---", like)
			break
		}
	}
	w.pieces[path] = append(pieces, marker+yamltree.Format(w.assemble(e, nil), like))
	w.placed[e] = path
}

// assemble returns the tree of a document with the elements that it holds, as the draft has them.
// written is the document as its file has it, or nil.
func (w *writer) assemble(host *graph.Element, written *yamltree.Node) *yamltree.Node {
	root := host.Node().Clone()
	if host.Place == nil {
		return root
	}
	entries := map[*contract.Place][]*yamltree.Node{}
	replaced := map[*graph.Element]bool{}
	for _, e := range host.Held {
		entry := e.Node().Clone()
		if w.draft.IsRemoved(e) {
			// One that is removed and created again is edited where it stands.
			before := w.draft.EditOf(e).Before
			successor := w.draft.Namesake(e)
			isCreatedAgain := successor != nil && successor.File == nil && successor.Host() == host
			if before == nil || !isCreatedAgain || replaced[successor] {
				continue
			}
			replaced[successor] = true
			entry = before.Clone()
			entry.Key = successor.Node().Key
			reuseNodes(entry, successor.Node().Clone(), e.Schema())
		}
		if !replaced[e] {
			entries[e.Place] = append(entries[e.Place], entry)
		}
	}
	for _, place := range host.Place.Layout.Holds {
		graph.Join(root, written, place, entries[place])
	}
	return root
}

// rewriteHost writes the edits of a document that a layout describes, and of all that it holds.
func (w *writer) rewriteHost(host *graph.Element) {
	text := host.File.Pieces[host.Piece]
	written, _ := yamltree.Parse(text) // it was parsed before
	if w.draft.IsRemoved(host) {
		w.open(host.File.Path)[host.Piece] = yamltree.Without(text, written)
	} else if now := w.assemble(host, written); !yamltree.Equal(written, now) {
		w.splice(host, written, now)
	}
}
