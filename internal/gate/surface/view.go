package surface

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/gate/policy"
	"wicket.example/wicket/internal/mcp/rawjson"
)

// A tool is one item of the list.
type tool interface {
	define(name string) jsontext.Value
	call(ctx context.Context, session dispatch.Session, arguments jsontext.Value) (jsontext.Value, error)
	// prompted reports whether the client must ask its user before each call.
	prompted(v *view) bool
}

// A view is one snapshot of the catalog under one layout and one profile. Names
// are chosen among visible tools only, so that a prefix betrays no hidden one.
type view struct {
	dispatcher *dispatch.Dispatcher
	access     dispatch.Access
	layout     Layout
	lookedUp   func(session dispatch.Session, arguments, reply jsontext.Value)

	prompting prompting
	pages     pages

	sections    []*catalog.Section // those that the caller may know of
	names       []string
	byName      map[string]tool
	directNames map[*catalog.Entry]string
	definitions func() []jsontext.Value
	visible     func() []bool // by position in the catalog's entries
}

// newView needs the lock.
func (s *Surface) newView(access dispatch.Access, drawsPages bool) *view {
	v := &view{
		dispatcher:  s.dispatcher,
		layout:      s.layout,
		lookedUp:    s.lookedUp,
		access:      access,
		prompting:   promptingOf(access.Profile),
		byName:      map[string]tool{},
		directNames: map[*catalog.Entry]string{},
	}
	for _, section := range access.Catalog.Sections {
		if access.SeesDomain(section) {
			v.sections = append(v.sections, section)
		}
	}
	if drawsPages {
		v.pages = v.findPages()
	}
	if !v.layout.allDirect(v.sections) {
		v.add(findTool, finder{s, v})
		v.addRunners()
	}
	v.addFacades()
	v.addDirect()
	v.definitions = sync.OnceValue(func() []jsontext.Value {
		definitions := make([]jsontext.Value, len(v.names))
		for i, name := range v.names {
			definitions[i] = v.pages.fit(v.byName[name], v.byName[name].define(name))
			if v.loadsAtOnce(v.byName[name]) {
				definitions[i] = alwaysLoaded(definitions[i])
			}
		}
		return definitions
	})
	v.visible = sync.OnceValue(func() []bool {
		visible := make([]bool, len(access.Catalog.Entries))
		for i, e := range access.Catalog.Entries {
			visible[i] = access.Sees(e)
		}
		return visible
	})
	return v
}

// run makes a call, and returns what came of it as a tool result. The error is the one that this reports, if any.
func (v *view) run(ctx context.Context, session dispatch.Session, request dispatch.Request) (jsontext.Value, error) {
	result, err := v.dispatcher.Run(ctx, session, request)
	return Encode(request.Target, result, err), err
}

// loadsAtOnce reports whether a client's own search must not hide a tool. That search is
// left a server's pinned tools, and those of a domain that is listed whole.
func (v *view) loadsAtOnce(t tool) bool {
	single, ok := t.(direct)
	if !ok {
		return true
	}
	namedByHits := !single.Foreign || v.standsAlone(single.Entry)
	return namedByHits && v.layout.mode(v.access.Catalog.Section(single.Domain.Name)) != Direct
}

// add lists a tool, with a number after its name if that is taken, and returns the name.
func (v *view) add(wanted string, t tool) string {
	name := wanted
	for n := 2; v.byName[name] != nil; n++ {
		name = wanted + "_" + strconv.Itoa(n)
	}
	v.names, v.byName[name] = append(v.names, name), t
	return name
}

func (v *view) addRunners() {
	v.add(readTool, runner{v, readTool})
	if v.listsWriteTool() {
		v.add(writeTool, runner{v, writeTool})
	}
	v.add(callTool, runner{v, callTool})
	if v.prompting != promptsForAll {
		return
	}
	// Reading the rest of a result must cost no second prompt, and here read_tool does.
	for _, s := range v.sections {
		if s.Helper {
			for _, e := range v.access.Visible(s.Entries) {
				v.add(prefixed(e), direct{e, v})
			}
		}
	}
}

func (v *view) addFacades() {
	for _, s := range v.sections {
		if v.layout.mode(s) == Facade {
			f := facade{view: v, description: s.Description, entries: s.Entries, foreign: s.Upstream}
			v.addFacade(s.Name, f, slices.Contains(v.layout.Split, s.Name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(v.layout.Facades)) {
		group := v.layout.Facades[name]
		f, scopes := facade{view: v, description: group.Description}, group.scopes()
		for _, e := range v.access.Catalog.Entries {
			if scopes.Decide(e.ID, e.Effect) == policy.Allow {
				f.entries, f.foreign = append(f.entries, e), f.foreign || (e.Foreign && v.access.Sees(e))
			}
		}
		v.addFacade(name, f, slices.Contains(v.layout.Split, name))
	}
}

func (v *view) addFacade(name string, f facade, split bool) {
	name = portable(name)
	f.commands = slices.DeleteFunc(v.access.Visible(f.entries), v.standsAlone)
	f.commands = slices.DeleteFunc(f.commands, v.pages.draws)
	apart := f.dividing(split)
	if apart == nil {
		if len(f.commands) > 0 {
			v.add(name, &f)
		}
		return
	}
	first, second := f.split(apart)
	if len(first.commands) > 0 {
		v.add(name, first)
	}
	if len(second.commands) > 0 {
		first.otherHalf = v.add(name+writeSuffix, second)
	}
}

func (v *view) addDirect() {
	var entries []*catalog.Entry
	pinsByRule := v.access.Profile.Rules().Has(policy.Pinned)
	for _, s := range v.sections {
		if !v.layout.lists(s) && !pinsByRule {
			continue
		}
		all := v.layout.mode(s) == Direct
		for _, e := range s.Entries {
			if (all || v.layout.pins(e) || v.standsAlone(e)) && v.access.Sees(e) {
				entries = append(entries, e)
			}
		}
	}
	v.nameDirect(v.withPageTools(entries))
}

// nameDirect gives operations of the same name a prefix. One that a page may call
// keeps its name if it can, since the page knows no other.
func (v *view) nameDirect(entries []*catalog.Entry) {
	uses, usesByPages := map[string]int{}, map[string]int{}
	for _, e := range entries {
		uses[e.Name]++
		if v.pages.mayCall(e) {
			usesByPages[e.Name]++
		}
	}
	for _, e := range entries {
		name := e.Name
		clashes := uses[name] > 1
		if v.pages.mayCall(e) {
			clashes = usesByPages[name] > 1
		}
		if clashes || v.byName[name] != nil {
			name = prefixed(e)
		}
		v.directNames[e] = v.add(name, direct{e, v})
	}
}

func prefixed(e *catalog.Entry) string { return portable(e.Domain.Name) + "_" + e.Name }

// portable keeps to the characters that every client allows in a tool's name.
func portable(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
			return r
		}
		return '_'
	}, name)
}

// hidden returns the denied operation that a call of an unlisted tool aims at, if any.
func (v *view) hidden(name string, arguments jsontext.Value) *catalog.Entry {
	facade, cmd := strings.TrimSuffix(name, writeSuffix), rawjson.Text(rawjson.Get(arguments, "cmd"))
	_, group := v.layout.Facades[facade]
	for _, e := range v.access.Catalog.Entries {
		command := strings.EqualFold(e.Name, cmd) && (group || portable(e.Domain.Name) == facade)
		if (command || e.Name == name || e.ID == name || prefixed(e) == name) && !v.access.Sees(e) {
			return e
		}
	}
	return nil
}
