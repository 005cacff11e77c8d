// Package contract reads a pack's contract: which kinds of element a model may
// hold, their fields, their references and their rules. See docs/packs.md.
package contract

import (
	"cmp"
	"errors"
	"fmt"
	"hash/maphash"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket/internal/model/yamltree"
)

// What a pack's folder holds.
const (
	FileName      = "pack.yaml"
	StarterFolder = "starter"
)

// IgnoreFile lists, a glob a line, what in a model's folder is no part of it.
const IgnoreFile = ".wicketignore"

// A Contract describes a kind of model. It does not change once it is parsed.
type Contract struct {
	Name        string
	Description string
	Identity    Identity
	Layers      []Layer
	Kinds       []*Kind // in the file's order, then External
	// External is the kind, present in every contract, that declares something
	// to be defined elsewhere.
	External *Kind
	// Layouts describe the documents that do not say their kind.
	Layouts []*Layout
	// HasTags is set if the documents of any kind do say it.
	HasTags bool
	// Imports are the schemas in the pack's folder that it refers to.
	Imports []string
	// HasScopes is set if any reference names members.
	HasScopes bool
	// HasAddresses is set if any reference is an address.
	HasAddresses bool
	// Mentioned are the kinds that any x-mentions names.
	Mentioned []*Kind
	// Resolvers are the functions of a built-in pack that its references name.
	Resolvers []string

	match       []matcher
	template    *regexp.Regexp
	placeholder *regexp.Regexp
	byName      map[string]*Kind // by name and by tag, in lower case
}

// Identity says where a document names itself, and how names compare.
type Identity struct {
	Kind             Path   `json:"kind"`
	Name             Path   `json:"name"`
	Namespace        Path   `json:"namespace"`
	DefaultNamespace string `json:"defaultNamespace"`
	AnyNamespace     bool   `json:"anyNamespace"`
	IgnoreCase       bool   `json:"ignoreCase"`
	// BareReferences is set if a reference is only ever a name, with no kind or namespace before it.
	BareReferences bool `json:"bareReferences"`
	// LooseDefault is set if an element of the default namespace may end up in any.
	LooseDefault bool `json:"looseDefault"`
	// Repeats lets several files define one element, each a part of it.
	Repeats bool `json:"repeats"`
	// Group, if set, makes namespaces of files or folders.
	Group *Grouping `json:"group"`
	// Namespaced is set if there are namespaces, by a field or by Group.
	Namespaced bool `json:"-"`
}

// Fold returns the form in which two names of elements compare.
func (id *Identity) Fold(name string) string {
	if id.IgnoreCase {
		return strings.ToLower(name)
	}
	return name
}

// A Path is a series of field names, written with slashes.
type Path []string

// UnmarshalText splits the text at slashes.
func (p *Path) UnmarshalText(text []byte) error {
	*p = strings.Split(string(text), "/")
	return nil
}

func (p Path) String() string { return strings.Join(p, "/") }

// A Layer groups kinds.
type Layer struct{ Name, Description string }

// A Kind is a kind of element.
type Kind struct {
	Name        string `json:"-"`
	Description string `json:"description"`
	Layer       string `json:"layer"`
	Tag         string `json:"tag"`
	File        string `json:"file"`
	Beside      []Path `json:"beside"`
	Lists       []Path `json:"lists"`
	Summary     []Path `json:"summary"`
	// OnRename is a warning for each change set that renames one.
	OnRename string `json:"onRename"`
	// Predefined are names that need no element.
	Predefined []string `json:"predefined"`
	// Names, if set, is what each element's name must match.
	Names *regexp.Regexp `json:"-"`
	// Tagged is set if its documents say their kind. Otherwise only layouts have it.
	Tagged  bool           `json:"-"`
	Example *yamltree.Node `json:"-"`
	Schema  *Schema        `json:"-"`
	// Identity is the contract's, except in the external kind and those that are not Tagged.
	Identity *Identity `json:"-"`

	validator validator
	seed      maphash.Seed
}

// Key returns a number that stands for an element's identity within this process.
func (k *Kind) Key(namespace, name string) uint64 {
	return maphash.Comparable(k.seed, [2]string{k.Identity.Fold(namespace), k.Identity.Fold(name)})
}

type matcher struct {
	path    Path
	pattern *regexp.Regexp
}

// Kind returns the kind with this name or tag, in any letter case, or nil.
func (c *Contract) Kind(name string) *Kind { return c.byName[strings.ToLower(name)] }

// KindNames lists the names of the kinds.
func KindNames(kinds []*Kind) []string {
	names := make([]string, len(kinds))
	for i, kind := range kinds {
		names[i] = kind.Name
	}
	return names
}

// Mismatch returns the field by which a document is no part of the model, or nil.
func (c *Contract) Mismatch(document *yamltree.Node) Path {
	for _, m := range c.match {
		if field := document.Get(m.path...); field == nil || !m.pattern.MatchString(field.Text) {
			return m.path
		}
	}
	return nil
}

// IsTemplate reports whether text has the marks of a template, which only becomes a document once it is filled in.
func (c *Contract) IsTemplate(text string) bool {
	return c.template != nil && c.template.MatchString(text)
}

// IsPlaceholder reports whether a value stands for one that another tool puts in its place.
func (c *Contract) IsPlaceholder(n *yamltree.Node) bool {
	hasOneKey := n.Kind == yamltree.Map && len(n.Items) == 1
	return hasOneKey && c.placeholder != nil && c.placeholder.MatchString(n.Items[0].Key)
}

// Parse reads a contract, and reports every mistake in it with its line. The
// schemas that it refers to are in folder, which may be nil.
func Parse(text string, folder fs.FS) (*Contract, error) {
	root, err := yamltree.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s:%w", FileName, err)
	}
	if format := root.Get("format").Scalar(); format != "1" {
		return nil, fmt.Errorf("%s:1:1: format must be 1, the only one that this release reads, not %q",
			FileName, format)
	}
	p := &parser{
		root:     root,
		contract: &Contract{byName: map[string]*Kind{}},
		schemas:  map[string]*Schema{},
		refs:     map[*yamltree.Node]*Ref{},
		rules:    map[*yamltree.Node]*Rule{},
	}
	p.folder, p.imports = folder, map[string]*yamltree.Node{}
	p.header()
	p.grouping()
	p.kinds()
	if p.mistakes == nil {
		p.compileValidators()
	}
	if p.mistakes == nil {
		p.checkKinds()
	}
	if p.mistakes != nil {
		return nil, errors.New(strings.Join(p.mistakes, "\n"))
	}
	return p.contract, nil
}

type parser struct {
	root     *yamltree.Node
	folder   fs.FS
	imports  map[string]*yamltree.Node // by path in the folder
	contract *Contract
	schemas  map[string]*Schema // by the nodes that they are made of
	refs     map[*yamltree.Node]*Ref
	rules    map[*yamltree.Node]*Rule
	cel      *celEnv // made at the first rule
	mistakes []string
}

func (p *parser) fail(at *yamltree.Node, format string, args ...any) {
	position := cmp.Or(at.KeyAt, at.At)
	mistake := fmt.Sprintf("%s:%d:%d: %s", FileName, position.Line, position.Column, fmt.Sprintf(format, args...))
	if file := p.fileOf(at); file != FileName {
		mistake = fmt.Sprintf("%s: %s", file, fmt.Sprintf(format, args...))
	}
	if !slices.Contains(p.mistakes, mistake) {
		p.mistakes = append(p.mistakes, mistake)
	}
}

// decode fills a struct from a map, less the keys that the caller reads itself.
func (p *parser) decode(n *yamltree.Node, into any, except ...string) {
	rest := *n
	isExcepted := func(item *yamltree.Node) bool { return slices.Contains(except, item.Key) }
	rest.Items = slices.DeleteFunc(slices.Clone(n.Items), isExcepted)
	err := json.Unmarshal(rest.JSON(), into, json.RejectUnknownMembers(true))
	mismatch, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return
	}
	n = descend(n, slices.Collect(mismatch.JSONPointer.Tokens()))
	if errors.Is(err, json.ErrUnknownName) {
		p.fail(n, "unknown key %q", n.Key)
	} else {
		p.fail(n, "%s cannot be %.60s", cmp.Or(n.Key, "this"), n.JSON())
	}
}

func (p *parser) header() {
	c := p.contract
	header := struct {
		Name        string            `json:"name"`
		Description string            `json:"description"`
		Identity    Identity          `json:"identity"`
		Layers      map[string]string `json:"layers"`
		Match       map[string]string `json:"match"`
		Template    string            `json:"template"`
		Placeholder string            `json:"placeholder"`
	}{Identity: Identity{Kind: Path{"kind"}, Name: Path{"name"}}}
	p.decode(p.root, &header, "format", "kinds", "documents", "$defs")
	c.Name, c.Description, c.Identity = header.Name, header.Description, header.Identity
	for _, layer := range p.root.Get("layers").Children() {
		c.Layers = append(c.Layers, Layer{layer.Key, layer.Text})
	}
	c.match = p.matchers(p.root.Get("match"))
	if header.Template != "" {
		c.template = p.pattern(p.root.Get("template"))
	}
	if header.Placeholder != "" {
		c.placeholder = p.pattern(p.root.Get("placeholder"))
	}
}

// matchers reads a map from field paths to regular expressions.
func (p *parser) matchers(n *yamltree.Node) []matcher {
	if n != nil && n.Kind != yamltree.Map {
		p.fail(n, "%s must map fields to regular expressions", n.Key)
	}
	var all []matcher
	for _, entry := range n.Children() {
		all = append(all, matcher{strings.Split(entry.Key, "/"), p.pattern(entry)})
	}
	return all
}

func (p *parser) pattern(n *yamltree.Node) *regexp.Regexp {
	pattern, err := regexp.Compile(n.Text)
	if err != nil {
		p.fail(n, "%v", err)
	}
	return pattern
}

func (p *parser) kinds() {
	c, entries := p.contract, p.root.Get("kinds")
	if len(entries.Children()) == 0 || entries.Kind != yamltree.Map {
		p.fail(p.root, "kinds must map at least one name to a kind")
		return
	}
	for _, entry := range entries.Items {
		kind := &Kind{
			Name:     entry.Key,
			Tag:      entry.Key,
			File:     "{kind}/{name}.yaml",
			Example:  entry.Get("example"),
			Identity: &c.Identity,
		}
		kind.Tagged = true
		p.decode(entry, kind, "schema", "example", "names")
		if names := entry.Get("names"); names != nil {
			kind.Names = p.pattern(names)
		}
		switch {
		case kind.Name == "" || strings.ContainsAny(kind.Name, "/:~* "):
			p.fail(entry, "a kind's name cannot be empty or hold a space or any of / : ~ *")
		case c.Kind(kind.Name) != nil || c.Kind(kind.Tag) != nil || strings.EqualFold(kind.Name, externalName):
			p.fail(entry, "the name or tag of %s is taken", kind.Name)
		case kind.Layer != "" && p.root.Get("layers", kind.Layer) == nil:
			p.fail(entry.Get("layer"), "%s is not one of the layers", kind.Layer)
		case !IsModelFile(kind.File):
			p.fail(cmp.Or(entry.Get("file"), entry),
				"file must be a path to a .yaml or .yml file inside the model, outside hidden folders")
		}
		c.add(kind)
	}
	p.layouts()
	for i, entry := range entries.Items {
		kind := c.Kinds[i]
		kind.Schema = p.schema(append([]source{{node: entry.Get("schema")}}, identityFields(kind.Identity)...))
		c.HasTags = c.HasTags || kind.Tagged
	}
	c.External = &Kind{
		Name: externalName, Tag: externalName, File: "wicket-externals.yaml",
		Description: "Something defined elsewhere. References may then name it. " +
			"Its name is [kind:][namespace/]name; * matches anything.",
		Identity: &Identity{Name: Path{externalName}, IgnoreCase: c.Identity.IgnoreCase},
	}
	c.External.Schema = p.schema(identityFields(c.External.Identity))
	c.External.Schema.Open = true
	c.add(c.External)
}

const externalName = "external"

func (c *Contract) add(kind *Kind) {
	kind.seed = maphash.MakeSeed()
	c.Kinds = append(c.Kinds, kind)
	c.byName[strings.ToLower(kind.Name)], c.byName[strings.ToLower(kind.Tag)] = kind, kind
}

// identityFields returns schemas that declare the fields of an identity.
func identityFields(id *Identity) []source {
	var sources []source
	for _, path := range []Path{id.Kind, id.Name, id.Namespace} {
		root := &yamltree.Node{Kind: yamltree.Map}
		at := root
		for _, step := range path {
			at = at.Append("properties", &yamltree.Node{Kind: yamltree.Map})
			at = at.Append(step, &yamltree.Node{Kind: yamltree.Map})
		}
		sources = append(sources, source{node: root, implied: true})
	}
	return sources
}

// IsModelFile reports whether a model reads the file at this slash-separated
// path inside its folder.
func IsModelFile(path string) bool {
	extension := path[strings.LastIndexByte(path, '.')+1:]
	isYAML := extension != path && (strings.EqualFold(extension, "yaml") || strings.EqualFold(extension, "yml"))
	return isYAML && !slices.ContainsFunc(strings.Split(path, "/"), IsSkipped)
}

// IsSkipped reports whether a model passes over a file or folder of this name.
func IsSkipped(name string) bool { return name == "" || name[0] == '.' || name == "node_modules" }
