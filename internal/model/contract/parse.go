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

	"cel.dev/cel-go/cel"
	"github.com/go-json-experiment/json"

	"wicket.example/wicket/internal/model/yamltree"
)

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
		folder:   folder,
		imports:  map[string]*yamltree.Node{},
		contract: &Contract{byName: map[string]*Kind{}},
		schemas:  map[string]*Schema{},
		refs:     map[*yamltree.Node]*Ref{},
		rules:    map[*yamltree.Node]*Rule{},
	}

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
	cel      *cel.Env // made at the first rule
	mistakes []string
}

func (p *parser) fail(at *yamltree.Node, format string, args ...any) {
	where := p.fileOf(at)
	if where == FileName {
		position := cmp.Or(at.KeyAt, at.At)
		where = fmt.Sprintf("%s:%d:%d", where, position.Line, position.Column)
	}
	mistake := where + ": " + fmt.Sprintf(format, args...)
	if !slices.Contains(p.mistakes, mistake) {
		p.mistakes = append(p.mistakes, mistake)
	}
}

// decode fills a struct from a map, less the keys that the caller reads itself.
// What is left empty keeps its default, which JSON's null would erase.
func (p *parser) decode(n *yamltree.Node, into any, except ...string) {
	if n.Kind == yamltree.Null {
		return
	}
	rest := *n
	rest.Items = slices.DeleteFunc(slices.Clone(n.Items), func(item *yamltree.Node) bool {
		return item.Kind == yamltree.Null || slices.Contains(except, item.Key)
	})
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
	if n == nil {
		return nil
	}
	pattern, err := regexp.Compile(n.Text)
	if err != nil {
		p.fail(n, "%v", err)
	}
	return pattern
}

func (p *parser) kinds() {
	c := p.contract
	entries := p.root.Get("kinds")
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
			Tagged:   true,
		}
		p.decode(entry, kind, "schema", "example", "names")
		kind.Names = p.pattern(entry.Get("names"))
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
	c.byName[strings.ToLower(kind.Name)] = kind
	c.byName[strings.ToLower(kind.Tag)] = kind
}

// identityFields returns schemas that declare the fields of an identity.
func identityFields(id *Identity) []source {
	var sources []source
	for _, path := range []Path{id.Kind, id.Name, id.Namespace} {
		root := yamltree.NewMap()
		at := root
		for _, step := range path {
			at = at.Append("properties", yamltree.NewMap()).Append(step, yamltree.NewMap())
		}
		sources = append(sources, source{node: root, implied: true})
	}
	return sources
}
