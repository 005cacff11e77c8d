package change

import (
	"cmp"
	"strings"
	"unicode"

	"wicket.example/wicket/internal/model/contract"
	"wicket.example/wicket/internal/model/graph"
)

// existing returns the path of the file that a disk which ignores case would take path for.
func (w *writer) existing(path string) string {
	if w.paths == nil {
		w.paths = make(map[string]string, len(w.base.Files))
		for _, f := range w.base.Files {
			w.paths[strings.ToLower(f.Path)] = f.Path
		}
	}
	lower := strings.ToLower(path)
	if w.paths[lower] == "" || w.base.File(path) != nil {
		w.paths[lower] = path
	}
	return w.paths[lower]
}

// neighbours says which files of several documents hold the elements of one kind.
type neighbours struct {
	exist     bool
	byTrait   map[trait]string
	commonest string
}

// A trait is the value of one of a kind's Beside fields. Elements that share one are kept together.
type trait struct {
	field int
	value string
}

func traitsOf(e *graph.Element) (traits []trait) {
	for i, path := range e.Kind.Beside {
		if v := e.Get(path...); v.Exists() {
			traits = append(traits, trait{i, cmp.Or(v.Target().Address(), v.String())})
		}
	}
	return traits
}

func neighboursOf(elements []*graph.Element) *neighbours {
	n := &neighbours{exist: elements != nil, byTrait: map[trait]string{}}
	counts := map[string]int{}
	most := 0
	for _, e := range elements {
		if !e.File.IsShared() {
			continue
		}
		path := e.File.Path
		for _, t := range traitsOf(e) {
			n.byTrait[t] = path
		}
		counts[path]++
		if counts[path] > most {
			most, n.commonest = counts[path], path
		}
	}
	return n
}

// beside returns the file of several documents where elements like e are kept, if any.
func (w *writer) beside(e *graph.Element) string {
	if len(e.Kind.Beside) == 0 {
		return ""
	}
	if w.neighbours[e.Kind] == nil {
		w.neighbours[e.Kind] = neighboursOf(w.base.Elements(e.Kind.Name))
	}
	n := w.neighbours[e.Kind]
	for _, t := range traitsOf(e) {
		if path := n.byTrait[t]; path != "" {
			return path
		}
	}
	// The first of its kind joins what it belongs to.
	to := e.Get(e.Kind.Beside[0]...).Target().Owner()
	if !n.exist && to != nil && to.File != nil && to.File.IsShared() {
		return to.File.Path
	}
	return n.commonest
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
