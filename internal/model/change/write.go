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
	pieces  map[string][]string // of each touched file, by path
	paths   map[string]string   // of the files, by their lower case
	homes   map[home]string
	present map[*contract.Kind]bool
}

// A home is a field's value by which a new element is filed beside others of its kind that have it.
type home struct {
	kind  *contract.Kind
	field int // in the kind's Beside, or -1 for the kind as a whole
	value string
}

// write returns the files that change, by path.
func (s *stager) write() []File {
	w := &writer{stager: s, pieces: map[string][]string{}}
	clear(s.placed)
	hosts := map[*graph.Element]bool{}
	for _, e := range s.draft.Edits {
		switch successor, host := s.draft.Namesake(e.Element), e.Host(); {
		case e.Place() != nil:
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
		if e.Before == nil && !e.Removed && s.placed[e.Element] == "" && !e.Place().IsHeld() {
			w.create(e.Element)
		}
	}
	var files []File
	for _, path := range slices.Sorted(maps.Keys(w.pieces)) {
		f, pieces := File{Path: path}, w.pieces[path]
		f.After = strings.Join(pieces, "")
		if strings.Trim(f.After, " \t\r\n\ufeff.") == "" {
			f.After, pieces = "", make([]string, len(pieces))
		}
		from, to, before := "/dev/null", "/dev/null", []string(nil)
		if old := s.base.File(path); old != nil {
			f.Before, from, before = old.Text, "a/"+path, old.Pieces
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
	if successor == nil || successor.File != nil || w.files[successor] != "" && w.files[successor] != e.File.Path {
		return false
	}
	now := e.Before.Clone()
	reuseNodes(now, successor.Node().Clone(), e.Kind.Schema)
	text, err := yamltree.Rewrite(e.File.Pieces[e.Piece], e.Before, now)
	if err == nil {
		w.open(e.File.Path)[e.Piece] = text
	}
	return err == nil
}

// splice turns the text of an element's document from one tree into another, and reports whether it could.
func (w *writer) splice(e *graph.Element, old, now *yamltree.Node) bool {
	text, err := yamltree.Rewrite(e.File.Pieces[e.Piece], old, now)
	if err != nil {
		fault := e.Errorf("layout", "%v", err).WithHint("make this change by hand")
		if errors.Is(err, yamltree.ErrAlias) {
			fault = e.Errorf("alias", "%v", err).
				WithHint(
					"give each place that shares the value its own in the same change set, or edit the file by hand")
		}
		w.blame(fault)
		return false
	}
	w.open(e.File.Path)[e.Piece] = text
	return true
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
		w.pieces[path], w.pieces[e.File.Path] = w.pieces[e.File.Path], make([]string, len(e.File.Pieces))
		w.placed[e.Element] = path
	}
}

func (w *writer) create(e *graph.Element) {
	path := w.files[e]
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
	pieces, like, marker := w.open(path), "", ""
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
	w.pieces[path], w.placed[e] = append(pieces, marker+yamltree.Format(w.assemble(e, nil), like)), path
}

// existing returns the path of the file that a disk which ignores case would take path for.
func (w *writer) existing(path string) string {
	if w.paths == nil {
		w.paths = make(map[string]string, len(w.base.Files))
		for _, f := range w.base.Files {
			w.paths[strings.ToLower(f.Path)] = f.Path
		}
	}
	if lower := strings.ToLower(path); w.paths[lower] == "" || w.base.File(path) != nil {
		w.paths[lower] = path
	}
	return w.paths[strings.ToLower(path)]
}

// beside returns the file of several documents where elements like e are kept, if any.
func (w *writer) beside(e *graph.Element) string {
	if len(e.Kind.Beside) == 0 {
		return ""
	}
	if w.homes == nil {
		w.homes, w.present = map[home]string{}, map[*contract.Kind]bool{}
	}
	if _, surveyed := w.homes[home{e.Kind, -1, ""}]; !surveyed {
		counts, most := map[*graph.File]int{}, 0
		w.homes[home{e.Kind, -1, ""}] = ""
		for _, other := range w.base.Elements(e.Kind.Name) {
			w.present[e.Kind] = true
			if !other.File.IsShared() {
				continue
			}
			for _, h := range homesOf(other) {
				w.homes[h] = other.File.Path
			}
			counts[other.File]++
			if counts[other.File] > most {
				most, w.homes[home{e.Kind, -1, ""}] = counts[other.File], other.File.Path
			}
		}
	}
	for _, h := range homesOf(e) {
		if path := w.homes[h]; path != "" {
			return path
		}
	}
	// The first of its kind joins what it belongs to.
	to := e.Get(e.Kind.Beside[0]...).Target().Owner()
	if !w.present[e.Kind] && to != nil && to.File != nil && to.File.IsShared() {
		return to.File.Path
	}
	return w.homes[home{e.Kind, -1, ""}]
}

func homesOf(e *graph.Element) []home {
	var homes []home
	for i, path := range e.Kind.Beside {
		if v := e.Get(path...); v.Target().Exists() {
			homes = append(homes, home{e.Kind, i, v.Target().Address()})
		} else if v.Exists() {
			homes = append(homes, home{e.Kind, i, v.String()})
		}
	}
	return homes
}

// usualFile fills in the kind's pattern, with names that any file system takes.
func usualFile(kind *contract.Kind, namespace, name string) string {
	safe := func(name string) string {
		name = strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' || r == '.' {
				return r
			}
			return '_'
		}, name)
		if contract.IsSkipped(name) {
			name = "_" + name
		}
		return strings.ToValidUTF8(name[:min(len(name), 200)], "")
	}
	path := strings.ReplaceAll(kind.File, "{kind}", kind.Name)
	path = strings.ReplaceAll(strings.ReplaceAll(path, "{namespace}", safe(namespace)), "{name}", safe(name))
	return inGroup(kind, namespace, path)
}
