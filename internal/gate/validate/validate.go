// Package validate checks arguments against another server's schema. It errs
// toward letting them pass: the server has the last word. It also repairs what
// is plainly a slip, in a call's arguments and in a tool's definition.
package validate

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/mcp/rawjson"
)

const maxFaults = 8

// A Validator checks arguments against one schema. The nil Validator accepts all.
type Validator struct {
	schema *jsonschema.Schema

	mu     sync.Mutex
	budget budget
}

// Compile returns nil for a schema that is too large, does not compile or
// refers to another document, which is never fetched.
func Compile(schema jsontext.Value) *Validator {
	document, ok := decode(schema, maxSchemaValues)
	if !ok {
		return nil
	}
	loosen(document)
	const location = "wicket:///arguments"
	v := &Validator{}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	compiler.RegisterVocabulary(v.budget.vocabulary())
	compiler.AssertVocabs()
	err := compiler.AddResource(location, document)
	if err == nil {
		v.schema, err = compiler.Compile(location)
	}
	if err != nil {
		return nil
	}
	return v
}

// decode reads numbers as floats, since the library would work out every digit of 1e999999.
// It declines a name that is given twice, which dispatch refuses in arguments.
func decode(text jsontext.Value, values int) (value any, ok bool) {
	if !rawjson.Within(text, values, maxDepth) {
		return nil, false
	}
	err := json.Unmarshal(text, &value, jsontext.AllowInvalidUTF8(true))
	return value, err == nil
}

// loosen makes a schema say what its generator meant: a property with a default
// may be left out, and OpenAPI's "nullable" allows null.
func loosen(node any) {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			loosen(item)
		}
	case map[string]any:
		if node["nullable"] == true {
			if name, ok := node["type"].(string); ok && name != "null" {
				node["type"] = []any{name, "null"}
			}
			if values, ok := node["enum"].([]any); ok && !slices.Contains(values, nil) {
				node["enum"] = append(values, nil)
			}
		}
		properties, _ := node["properties"].(map[string]any)
		if required, ok := node["required"].([]any); ok {
			node["required"] = slices.DeleteFunc(required, func(name any) bool {
				key, _ := name.(string)
				property, _ := properties[key].(map[string]any)
				_, hasDefault := property["default"]
				return hasDefault
			})
		}
		for _, child := range node {
			loosen(child)
		}
	}
}

// Check returns an error that names what is wrong with the arguments.
func (v *Validator) Check(arguments jsontext.Value) error {
	if v == nil {
		return nil
	}
	value, ok := decode(arguments, maxValues)
	if !ok {
		return nil
	}
	found := v.faults(value, arguments)
	if found == nil || v.faults(withoutNulls(value), arguments) == nil {
		return nil
	}
	slices.Sort(found)
	found = slices.Compact(found)
	return wicket.Errorf(wicket.Invalid, "%s", strings.Join(found[:min(len(found), maxFaults)], "; "))
}

func (v *Validator) faults(value any, arguments jsontext.Value) []string {
	if failure, ok := errors.AsType[*jsonschema.ValidationError](v.validate(value)); ok {
		return judge{message.NewPrinter(language.English), longNumber().Match(arguments)}.faults(failure)
	}
	return nil
}

var longNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\d.]{16}`) })

// withoutNulls drops null members, which models send for what they leave out
// and many servers take that way.
func withoutNulls(node any) any {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			withoutNulls(item)
		}
	case map[string]any:
		maps.DeleteFunc(node, func(_ string, member any) bool { return withoutNulls(member) == nil })
	}
	return node
}

// A judge words the library's failures, and drops those that a server might not share.
type judge struct {
	printer *message.Printer
	rounded bool // whether a number may have lost digits
}

// faults lists the failures that the server would certainly see too.
func (j judge) faults(e *jsonschema.ValidationError) []string {
	choice := false
	switch k := e.ErrorKind.(type) {
	case *kind.Format, *kind.RefCycle:
		return nil
	case *kind.UniqueItems, *kind.MultipleOf, *kind.ExclusiveMinimum, *kind.ExclusiveMaximum, *kind.Not:
		if j.rounded {
			return nil
		}
	case *kind.Pattern:
		// Beyond ASCII, languages disagree on what \w, \d and \s match.
		if utf8.RuneCountInString(k.Got) != len(k.Got) {
			return nil
		}
	case *kind.OneOf:
		// Generators write oneOf for unions whose members overlap.
		if len(k.Subschemas) > 1 {
			return nil
		}
		choice = true
	case *kind.AnyOf:
		choice = true
	}
	if len(e.Causes) == 0 {
		fault := clip.To(e.ErrorKind.LocalizedString(j.printer), 300)
		if len(e.InstanceLocation) > 0 {
			fault = clip.To(strings.Join(e.InstanceLocation, "/"), 200) + ": " + fault
		}
		return []string{fault}
	}
	var found []string
	for _, cause := range e.Causes {
		more := j.faults(cause)
		if choice && more == nil {
			return nil
		}
		found = append(found, more...)
	}
	if choice {
		return []string{clip.To(strings.Join(slices.Compact(found), ", or "), 400)}
	}
	return found
}
