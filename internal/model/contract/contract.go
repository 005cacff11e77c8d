// Package contract reads a pack's contract: which kinds of element a model may
// hold, their fields, their references and their rules. See docs/packs.md.
package contract

import (
	"hash/maphash"
	"path"
	"regexp"
	"slices"
	"strings"

	"wicket.example/wicket/internal/model/yamltree"
)

// A pack's folder holds these.
const (
	FileName      = "pack.yaml"
	StarterFolder = "starter"
)

// MaxFileSize bounds each file of a model or of a pack.
const MaxFileSize = 16 << 20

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

// A matcher asks that the field at a path fits a pattern.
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

// IsModelFile reports whether a model reads the file at this slash-separated
// path inside its folder.
func IsModelFile(file string) bool {
	extension := path.Ext(file)
	isYAML := strings.EqualFold(extension, ".yaml") || strings.EqualFold(extension, ".yml")
	return isYAML && !slices.ContainsFunc(strings.Split(file, "/"), IsSkipped)
}

// IsSkipped reports whether a model passes over a file or folder of this name.
func IsSkipped(name string) bool { return name == "" || name[0] == '.' || name == "node_modules" }
