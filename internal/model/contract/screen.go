package contract

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"wicket.example/wicket/internal/model/yamltree"
)

// surelyFits screens a value by the common keywords, on its own tree and with
// no allocation, which takes a fraction of the validator's time. It hands any
// other keyword to the validator, which also has the last word on a value that
// does not pass.
func surelyFits(s validator, n *yamltree.Node) bool {
	switch {
	case s == nil:
		return true
	case !isCommon(s):
		return s.Validate(n.Native()) == nil
	case s.Types != nil && *s.Types&typesOf(n) == 0,
		s.Const != nil && (n.Kind != yamltree.String || *s.Const != n.Text),
		s.Enum != nil && (n.Kind != yamltree.String || !slices.Contains(s.Enum.Values, any(n.Text))),
		!surelyFits(s.Ref, n),
		slices.ContainsFunc(s.AllOf, func(part validator) bool { return !surelyFits(part, n) }):
		return false
	}
	switch n.Kind {
	case yamltree.Map:
		return mapFits(s, n)
	case yamltree.List:
		misfits := func(item *yamltree.Node) bool { return !surelyFits(s.Items2020, item) }
		return within(len(n.Items), s.MinItems, s.MaxItems) && !slices.ContainsFunc(n.Items, misfits)
	case yamltree.String:
		fitsLength := within(utf8.RuneCountInString(n.Text), s.MinLength, s.MaxLength)
		return fitsLength && (s.Pattern == nil || s.Pattern.MatchString(n.Text))
	}
	return true
}

// isCommon reports whether a schema asserts nothing that surelyFits does not look at.
func isCommon(s validator) bool {
	return s.DraftVersion == 2020 && s.Bool == nil && s.DynamicRef == nil && s.Format == nil &&
		s.Not == nil && s.AnyOf == nil && s.OneOf == nil && s.If == nil &&
		s.PatternProperties == nil && s.Dependencies == nil && s.DependentRequired == nil &&
		s.DependentSchemas == nil && s.UnevaluatedProperties == nil &&
		!s.UniqueItems && s.Contains == nil && s.PrefixItems == nil && s.UnevaluatedItems == nil &&
		s.Minimum == nil && s.Maximum == nil && s.ExclusiveMinimum == nil && s.ExclusiveMaximum == nil &&
		s.MultipleOf == nil
}

func mapFits(s validator, n *yamltree.Node) bool {
	isMissing := func(name string) bool { return n.Get(name) == nil }
	if !within(len(n.Items), s.MinProperties, s.MaxProperties) || slices.ContainsFunc(s.Required, isMissing) {
		return false
	}
	for _, item := range n.Items {
		field, declared := s.Properties[item.Key]
		if !declared {
			field, _ = s.AdditionalProperties.(validator)
		}
		if !declared && s.AdditionalProperties == false || !surelyFits(field, item) {
			return false
		}
		if s.PropertyNames != nil && !surelyFits(s.PropertyNames, yamltree.Text(item.Key)) {
			return false
		}
	}
	return true
}

func within(size int, least, most *int) bool {
	return (least == nil || size >= *least) && (most == nil || size <= *most)
}

func typesOf(n *yamltree.Node) (types jsonschema.Types) {
	names := [...]string{
		yamltree.Null:   "null",
		yamltree.Bool:   "boolean",
		yamltree.Number: "number",
		yamltree.String: "string",
		yamltree.List:   "array",
		yamltree.Map:    "object",
	}
	types.Add(names[n.Kind])
	if n.Kind == yamltree.Number && !strings.ContainsAny(n.Text, ".eE") && len(n.Text) < 300 {
		types.Add("integer")
	}
	return types
}
