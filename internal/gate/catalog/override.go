package catalog

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/mcp/rawjson"
)

// An Override corrects what a server says of one of its tools.
type Override struct {
	Effect   *wicket.Effect `json:"effect,omitzero" jsonschema:"what the tool really does, in place of its own hints"`
	Keywords string         `json:"keywords,omitzero" jsonschema:"further words to find the tool by"`
}

// IsGlob reports whether the key of an override may stand for many operations.
func IsGlob(key string) bool { return strings.ContainsAny(key, "*?") }

// globsOf returns the keys that are globs, shortest first, so that the more exact one has the last word.
func globsOf(overrides map[string]Override) (globs []string) {
	for key := range overrides {
		if IsGlob(key) {
			globs = append(globs, key)
		}
	}
	slices.SortFunc(globs, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	return globs
}

func (o Override) apply(op wicket.Operation) *wicket.Operation {
	op.Keywords += " " + o.Keywords
	if o.Effect != nil {
		op.Effect = *o.Effect
		if isForeign(&op) {
			annotations := Annotate(rawjson.Get(op.Definition, "annotations"), op.Effect)
			op.Definition = rawjson.With(op.Definition, rawjson.Member{Name: "annotations", Value: annotations})
		}
	}
	return &op
}

// Annotate returns a tool's annotations, which may be nil, with the hints that state an effect.
func Annotate(annotations jsontext.Value, effect wicket.Effect) jsontext.Value {
	return rawjson.With(annotations,
		rawjson.Member{Name: "readOnlyHint", Value: strconv.AppendBool(nil, effect == wicket.Read)},
		rawjson.Member{Name: "destructiveHint", Value: strconv.AppendBool(nil, effect == wicket.Destructive)})
}
