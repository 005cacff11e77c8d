package reference_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"wicket.example/wicket/internal/config"
)

const configIntroduction = "# The config's keys\n\n" +
	"[Config](../config.md) explains the file, and [config.schema.json](../config.schema.json) describes it to editors. " +
	"Below, `NAME` stands for a name of your choice, and `[]` for each item of a list.\n"

const keysHeader = "| Key | Type | Holds |\n|---|---|---|\n"

// configPage has a table of the plain keys, and then a section for each key that holds further keys.
func configPage(t *testing.T) string {
	var root jsonschema.Schema
	if err := json.Unmarshal(config.Schema(), &root); err != nil {
		t.Fatal(err)
	}
	delete(root.Properties, "$schema")

	var plain, sections strings.Builder
	for _, name := range slices.Sorted(maps.Keys(root.Properties)) {
		key := root.Properties[name]
		path, object := objectIn(name, key)
		if object == nil {
			writeKey(&plain, name, typeOf(key), key.Description)
			continue
		}
		fmt.Fprintf(&sections, "\n## %s\n\n`%s`: %s.\n\n%s", name, path, prose(key.Description), keysHeader)
		writeKeys(&sections, "", object)
	}
	return notice + configIntroduction + "\n" + keysHeader + plain.String() + sections.String()
}

// writeKeys lists an object's keys at every depth. Of objects that have the same keys, only the first is spelt out.
func writeKeys(page *strings.Builder, prefix string, object *jsonschema.Schema) {
	names := slices.Sorted(maps.Keys(object.Properties))
	for _, name := range names {
		key := object.Properties[name]
		kind := typeOf(key)
		if slices.Contains(object.Required, name) {
			kind += ", required"
		}
		path, inner := objectIn(prefix+name, key)
		first := names[slices.IndexFunc(names, func(other string) bool {
			return reflect.DeepEqual(object.Properties[other].Properties, key.Properties)
		})]
		if key.Properties != nil && first != name {
			kind, inner = "like `"+first+"`", nil
		}
		writeKey(page, prefix+name, kind, key.Description)
		if inner != nil {
			writeKeys(page, path+".", inner)
		}
	}
}

func writeKey(page *strings.Builder, path, kind, description string) {
	fmt.Fprintf(page, "| `%s` | %s | %s |\n", path, kind, prose(description))
}

// objectIn returns the object with fixed keys that a key holds, directly or in a list or a map, and the path to it.
func objectIn(path string, key *jsonschema.Schema) (string, *jsonschema.Schema) {
	switch {
	case key.Properties != nil:
		return path, key
	case key.Items != nil:
		return objectIn(path+"[]", key.Items)
	case key.AdditionalProperties != nil:
		return objectIn(path+".NAME", key.AdditionalProperties)
	}
	return path, nil
}

func typeOf(key *jsonschema.Schema) string {
	switch {
	case key.Enum != nil:
		var values []string
		for _, value := range key.Enum {
			values = append(values, fmt.Sprintf("`%s`", value))
		}
		return strings.Join(values, ", ")
	case key.Items != nil:
		return "list of " + typeOf(key.Items)
	case key.Properties == nil && key.AdditionalProperties != nil:
		return "map of " + typeOf(key.AdditionalProperties)
	}
	return cmp.Or(key.Type, strings.Join(key.Types, " or "))
}
