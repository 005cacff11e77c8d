package contract

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"wicket.example/wicket/internal/model/yamltree"
)

type validator = *jsonschema.Schema

// A Violation is a place where a document does not fit its schema.
type Violation struct {
	Node    *yamltree.Node
	Missing string // the field that Node lacks, if that is the fault
	Rule    string
	Message string
	Hint    string // empty where [Schema.Expected] is the hint
}

func (p *parser) compileValidators() {
	const location = "wicket:///pack"
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(p)
	compiler.AssertFormat()
	compiler.UseRegexpEngine(compilePattern)
	resource := map[string]any{"kinds": p.root.Get("kinds").Native()}
	if defs := p.root.Get("$defs"); defs != nil {
		resource["$defs"] = defs.Native()
	}
	if err := compiler.AddResource(location, resource); err != nil {
		p.fail(p.root, "%v", err)
		return
	}
	for _, k := range p.contract.Kinds {
		n := p.root.Get("kinds", k.Name, "schema")
		if n == nil {
			continue
		}
		var err error
		k.validator, err = compiler.Compile(location + "#/kinds/" + url.PathEscape(k.Name) + "/schema")
		if err == nil {
			continue
		}
		invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err)
		if !ok || !strings.HasPrefix(invalid.URL, location+"#") {
			p.fail(n, "%v", err)
			continue
		}
		if !strings.Contains(invalid.URL, "#/kinds/") {
			n = p.root
		}
		for _, v := range violations(n, n, invalid.Err) {
			p.fail(v.Node, "%s: %s", cmp.Or(v.Node.Key, "schema"), v.Message)
		}
	}
}

// Validate returns each place where a document does not fit the kind's schema.
func (k *Kind) Validate(document *yamltree.Node) []Violation {
	if surelyFits(k.validator, document) {
		return nil
	}
	found := violations(document, document, k.validator.Validate(document.Native()))
	slices.SortStableFunc(found, func(a, b Violation) int {
		return cmp.Or(a.Node.At.Compare(b.Node.At), cmp.Compare(a.Message, b.Message))
	})
	return found
}

// violations words an error whose place lies in outer, a node below root.
func violations(root, outer *yamltree.Node, err error) []Violation {
	if err == nil {
		return nil
	}
	failure, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return []Violation{{Node: root, Rule: "schema", Message: err.Error()}}
	}
	n := descend(root, failure.InstanceLocation)
	one := func(rule, hint, format string, args ...any) []Violation {
		return []Violation{{Node: n, Rule: rule, Message: fmt.Sprintf(format, args...), Hint: hint}}
	}
	var found []Violation
	switch k := failure.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, cause := range failure.Causes {
			found = append(found, violations(root, n, cause)...)
		}
	case *kind.AnyOf, *kind.OneOf:
		if failure.Causes == nil {
			return one("schema", "keep the fields of one form only", "fits several forms, and may fit only one")
		}
		return closestForm(root, n, failure.Causes)
	case *kind.Required:
		for _, name := range k.Missing {
			found = append(found, Violation{n, name, "required", name + " is missing", ""})
		}
	case *kind.AdditionalProperties:
		for _, name := range k.Properties {
			message := "the contract has no field " + name + " here"
			found = append(found, Violation{n.Get(name), "", "unknown-field", message, "remove it"})
		}
	case *kind.Type:
		hint := ""
		if slices.Contains(k.Want, "string") && (n.Kind == yamltree.Number || n.Kind == yamltree.Bool) {
			hint = "put it in quotes"
		}
		return one("type", hint, "must be %s, not %s", strings.Join(k.Want, " or "), k.Got)
	case *kind.Enum:
		allowed := strings.Trim(fmt.Sprintf("%q", k.Want), "[]")
		return one("enum", "use one of "+allowed, "%.80s is not allowed", n.JSON())
	case *kind.MinLength:
		if k.Got == 0 {
			return one("schema", "", "it is empty")
		}
		return one("schema", "", "it has %d characters, and needs %d", k.Got, k.Want)
	case *kind.MaxLength:
		return one("schema", fmt.Sprintf("shorten it to %d", k.Want), "it has %d characters", k.Got)
	case *kind.Minimum, *kind.Maximum, *kind.ExclusiveMinimum, *kind.ExclusiveMaximum:
		return one("schema", "", "%s is out of range", n.Text)
	case *kind.Pattern:
		return one("pattern", "it must match "+k.Want, "%.80q has not the right form", k.Got)
	case *kind.PropertyNames:
		// The validator goes on to overwrite this error's location, all but its length.
		depth := len(failure.InstanceLocation) - depthOf(outer) + depthOf(root)
		n = cmp.Or(entryAt(outer, depth, k.Property), outer)
		hint := "rename it"
		if len(failure.Causes) > 0 {
			key := yamltree.Text(k.Property)
			hint = strings.TrimSuffix(hint+": "+violations(key, key, failure.Causes[0])[0].Hint, ": ")
		}
		return one("pattern", hint, "the key %.80q has not the right form", k.Property)
	default:
		return one("schema", "", "%s", k.LocalizedString(message.NewPrinter(language.English)))
	}
	return found
}

func depthOf(n *yamltree.Node) (depth int) {
	for ; n.Parent != nil; n = n.Parent {
		depth++
	}
	return depth
}

// entryAt returns the first entry with this key in a map that lies so deep below n.
func entryAt(n *yamltree.Node, depth int, key string) *yamltree.Node {
	if depth <= 0 {
		return n.Get(key)
	}
	for _, item := range n.Items {
		if entry := entryAt(item, depth-1, key); entry != nil {
			return entry
		}
	}
	return nil
}

// closestForm reports on the branch that the value was most likely meant to fit.
func closestForm(root, n *yamltree.Node, branches []*jsonschema.ValidationError) []Violation {
	var meant [][]Violation
	var all []string
	for _, branch := range branches {
		found := violations(root, n, branch)
		all = append(all, found[0].Message)
		if found[0].Node != n || found[0].Rule != "type" && found[0].Rule != "required" {
			meant = append(meant, found)
		}
	}
	if meant == nil {
		return []Violation{{Node: n, Rule: "schema", Message: "fits none of its forms: " + strings.Join(all, "; or ")}}
	}
	return slices.MinFunc(meant, func(a, b []Violation) int { return len(a) - len(b) })
}

// descend follows a JSON pointer as far as it leads.
func descend(n *yamltree.Node, steps []string) *yamltree.Node {
	for _, step := range steps {
		next := n.Get(step)
		if i, err := strconv.Atoi(step); err == nil && n.Kind == yamltree.List && i >= 0 && i < len(n.Items) {
			next = n.Items[i]
		}
		if next == nil {
			break
		}
		n = next
	}
	return n
}

// compilePattern compiles a schema's pattern with Go's engine, which takes linear
// time. What that lacks, such as the lookaheads in published schemas, goes to one that backtracks.
func compilePattern(text string) (jsonschema.Regexp, error) {
	if pattern, err := regexp.Compile(text); err == nil {
		return pattern, nil
	}
	pattern, err := regexp2.Compile(text, regexp2.ECMAScript)
	if err != nil {
		return nil, err
	}
	pattern.MatchTimeout = time.Second
	return backtracking{pattern}, nil
}

type backtracking struct{ *regexp2.Regexp }

// MatchString is false for a text that takes too long.
func (b backtracking) MatchString(text string) bool {
	matches, err := b.Regexp.MatchString(text)
	return matches && err == nil
}
