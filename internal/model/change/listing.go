package change

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"wicket.example/wicket/internal/model/graph"
	"wicket.example/wicket/internal/model/yamltree"
)

// A listing is what a model's elements say of its files, in the fields that
// their kinds name in Lists. Another tool finds the files that way.
type listing struct {
	exact   map[string][]graph.Value // by the file's path in the model
	globs   []string
	urls    []graph.Value
	listers map[string]*graph.Element // for each folder, what lists most in it
}

// relist takes the files that go out of the model's listings, and adds the new
// ones. It reports whether it edited any, and warns of what it could not do.
func (s *stager) relist(files []File) (edited bool, warnings []graph.Fault) {
	var kinds []string
	for _, kind := range s.base.Contract.Kinds {
		if kind.Lists != nil {
			kinds = append(kinds, kind.Name)
		}
	}
	if kinds == nil || !slices.ContainsFunc(files, func(f File) bool { return f.Before == "" || f.After == "" }) {
		return false, nil
	}
	l := s.listing(kinds)
	holds := map[string]bool{}
	for e, file := range s.placed {
		holds[file] = holds[file] || !e.External()
	}
	var gone []graph.Value
	for _, f := range files {
		if f.After != "" {
			continue
		}
		for _, v := range l.exact[f.Path] {
			gone = append(gone, s.draft.Edit(v))
		}
		for _, v := range l.urls {
			if strings.HasSuffix(v.String(), "/"+f.Path) {
				warnings = append(warnings, v.Warnf("listed-file", "it may mean %s, which goes", f.Path).
					WithHint("remove it if so"))
			}
		}
	}
	for _, v := range gone { // only now, since Edit finds a value by its position
		v.Node().Remove()
	}
	for _, f := range files {
		if f.Before != "" || !holds[f.Path] || l.has(f.Path) {
			continue
		}
		lister := l.listerOf(f.Path)
		if lister != nil && s.fileOf(lister) != f.Path && s.addToList(lister, f.Path) {
			edited = true
			continue
		}
		warnings = append(warnings, graph.Fault{
			Severity: graph.Warning, Rule: "unlisted-file", Position: graph.Position{File: f.Path},
			Message: "no " + strings.Join(kinds, " or ") + " lists the new file " + f.Path,
			Hint:    "list it in one, or register it with whatever reads this model",
		})
	}
	return edited || gone != nil, warnings
}

// fileOf returns the file that an element is in or is to go to, as far as that is known.
func (s *stager) fileOf(e *graph.Element) string {
	host := e.Host()
	if host.File == nil {
		return cmp.Or(s.placed[host], s.chosen[host])
	}
	return cmp.Or(s.placed[host], host.File.Path)
}

func (s *stager) listing(kinds []string) listing {
	l := listing{exact: map[string][]graph.Value{}, listers: map[string]*graph.Element{}}
	most := map[string]int{}
	for _, e := range s.draft.Elements(kinds...) {
		counts := map[string]int{}
		for _, v := range entriesOf(e) {
			file := path.Join(path.Dir(s.fileOf(e)), v.String())
			switch {
			case strings.Contains(v.String(), "://") || path.IsAbs(v.String()):
				l.urls = append(l.urls, v)
				continue
			case strings.ContainsAny(file, "*?[{"):
				l.globs = append(l.globs, file)
			default:
				l.exact[file] = append(l.exact[file], v)
			}
			for dir := file; dir != "."; {
				dir = path.Dir(dir)
				counts[dir]++
				if counts[dir] > most[dir] {
					most[dir] = counts[dir]
					l.listers[dir] = e
				}
			}
		}
	}
	return l
}

func entriesOf(e *graph.Element) (entries []graph.Value) {
	for _, field := range e.Kind.Lists {
		v := e.Get(field...)
		entries = append(append(entries, v), v.Items()...)
	}
	isNoPath := func(v graph.Value) bool { return !v.Exists() || v.Node().Kind != yamltree.String }
	return slices.DeleteFunc(entries, isNoPath)
}

func (l listing) has(file string) bool {
	matchesFile := func(glob string) bool { return doublestar.MatchUnvalidated(glob, file) }
	return l.exact[file] != nil || slices.ContainsFunc(l.globs, matchesFile)
}

// listerOf returns the element that lists most in the nearest folder around a file, or nil.
func (l listing) listerOf(file string) *graph.Element {
	for file != "." {
		file = path.Dir(file)
		if l.listers[file] != nil {
			return l.listers[file]
		}
	}
	return nil
}

// addToList adds a file to the first of an element's Lists, and reports whether it could.
func (s *stager) addToList(e *graph.Element, file string) bool {
	entry, err := filepath.Rel(path.Dir(s.fileOf(e)), file)
	entry = filepath.ToSlash(entry)
	if !strings.HasPrefix(entry, "../") {
		entry = "./" + entry
	}
	v, rest := s.draft.Edit(e.Value).Walk(e.Kind.Lists[0])
	if len(rest) == 1 && v.IsMap() {
		v = v.Insert(rest[0], yamltree.NewList())
	}
	if err != nil || !v.IsList() {
		return false
	}
	v.Insert("", yamltree.Text(entry))
	return true
}
