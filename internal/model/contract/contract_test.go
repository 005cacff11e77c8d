package contract

import (
	"strings"
	"testing"

	"wicket.example/wicket/internal/model/yamltree"
)

const head = "format: 1\nkinds:\n  a:\n    schema:\n      properties:\n        n: {type: integer}\n"

func TestABrokenContractIsReportedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"kinds: [":                                         "pack.yaml:",
		"format: 2\n":                                      "format must be 1",
		"format: 1\n":                                      "at least one",
		head + "title: x\n":                                `7:1: unknown key "title"`,
		head + "    layer: x\n":                            "7:5: x is not one of the layers",
		head + "    file: ../x.yaml\n":                     "7:5: file must be",
		head + "    summary: [m]\n":                        "a has no field m",
		head + "  external: {}\n":                          "7:3: the name or tag of external is taken",
		head + "match: {a: '('}\n":                         "7:9: error parsing regexp",
		head + "        b: {type: strnig}\n":               "7:13: type",
		head + "        b: {pattern: '('}\n":               "7:13: pattern",
		head + "        b: {requird: [x]}\n":               `7:13: unknown keyword "requird"`,
		head + "        b: {x-ref: z}\n":                   `7:13: x-ref names "z"`,
		head + "        b: {x-ref: {in: z/*}}\n":           "7:13: the scope z/* leads to no list or map",
		head + "        b: {x-ref: {in: n}}\n":             "must end in /*",
		head + "        b: {$ref: '#/$defs/z'}\n":          "7:13: $ref must point into this file",
		head + "        b: {$ref: 'file:///etc/z.json'}\n": "7:13: $ref must point into this file",
		head + "        b: {$ref: '#/$defs/z'}\n$defs: {z: {$ref: '#/$defs/z'}}\n":      "defined by itself",
		head + "        b: {x-key: id, items: {properties: {name: {}}}}\n":              "7:13: x-key names id",
		head + "      x-rules: [{id: r, check: 'self.n >', message: m}]\n":              "7:25: rule r: Syntax error",
		head + "      x-rules: [{id: r, check: 'self.m > 1', message: m}]\n":            "7:25: rule r reads the field m",
		head + "      x-rules: [{id: r, check: 'element.?m.hasValue()', message: m}]\n": "rule r reads the field m",
		head + "      x-rules: [{id: r, check: '1 + 1', message: m}]\n":                 "not true or false",
		head + "        b: {x-ref: {to: a, pattern: a}}\n":                              "needs a group",
		head + "        b: {x-ref: {to: a, severity: low}}\n":                           "severity is",
		head + "        b: {x-ref: {address: true, to: a}}\n":                           "x-ref needs either",
		head + "        b: {x-ref: a, x-affects: n}\n":                                  "x-affects belongs",
		head + "        b: {x-weakens: less}\n":                                         "7:13: x-weakens is",
		head + "        b: {x-mentions: z}\n":                                           `x-mentions names "z"`,
		head + "documents: [{kind: z}]\n":                                               "one of the kinds",
		head + "documents: [{files: ['[']}]\n":                                          "not a glob",
		head + "documents: [{kind: a, holds: {b: a}}]\n":                                "write MAP/*",
		head + "identity: {group: {per: day}}\n":                                        "per file or per folder",
		head + "      x-rules: [{id: r, check: 'true'}]\n":                              "a rule needs",
	} {
		if _, err := Parse(text, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngives %v\nwant %q", text, err, want)
		}
	}
}

func TestWhatIsLeftEmptyKeepsItsDefault(t *testing.T) {
	c, err := Parse("format: 1\nidentity:\nkinds:\n  a:\n  b:\n    file:\n", nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"a", "b"} {
		kind := c.Kind(name)
		if got := strings.Join(kind.Schema.FieldNames(), " "); got != "kind name" || kind.File != "{kind}/{name}.yaml" {
			t.Errorf("%s has the fields %s and the file %q", name, got, kind.File)
		}
	}
}

func TestSchemasMayBeRecursiveAndComposed(t *testing.T) {
	c, err := Parse(head+"        tree: {$ref: '#/$defs/tree'}\n      allOf: [{required: [n]}]\n      oneOf: [{required: [x], properties: {x: {}}}, {}]\n"+
		"$defs:\n  tree: {properties: {children: {items: {$ref: '#/$defs/tree'}}}}\n", nil)
	if err != nil {
		t.Fatal(err)
	}
	s := c.Kind("A").Schema
	if got := strings.Join(s.FieldNames(), " "); got != "kind name n tree x" || !s.Fields[2].Required || s.Fields[4].Required {
		t.Errorf("the fields are %+v", s.Fields)
	}
	if inner := s.Entry("tree").Entry("children").Items; inner.Entry("children").Items != inner {
		t.Error("the recursion does not close")
	}
}

func FuzzParse(f *testing.F) {
	f.Add(head + "        b: {x-ref: {in: [/c/*], repeat: c/*}}\n        c: {x-key: ., items: {x-ref: a}}\n      x-rules: [{id: r, check: 'self.n > 1', message: m}]\n")
	f.Add(head + "        b: {$ref: '#/$defs/z'}\n    summary: [b]\n$defs: {z: {oneOf: [{const: 1}], additionalProperties: {enum: [a]}}}\nidentity: {namespace: m/n}\nlayers: {a: b}\n")
	f.Add(head + "  c:\n    schema: {properties: {s: {x-weakens: lower, x-mentions: a}}}\nidentity: {group: {per: file}}\ndocuments: [{kind: a, files: ['*.yaml'], holds: {b/*: c}}]\n")
	f.Fuzz(func(t *testing.T, text string) {
		if c, err := Parse(text, nil); err == nil && c.Kind("external") == nil {
			t.Error("a contract has no external kind")
		}
	})
}

func TestTheScreenPassesOnlyWhatTheValidatorDoes(t *testing.T) {
	values := []string{"1", "1.0", "1.5", "-7", "a", "''", "é", "abc", "true", "null", "[]", "[a]", "[a, a]", "[1, a]", "{}", "{a: 1}", "{a: a}", "{b: 1}", "{a: 1, B: x}"}
	for _, schema := range []string{
		"{type: integer}", "{type: [string, 'null']}", "{type: number, minimum: 0}", "{multipleOf: 2}", "{enum: [a, 1, [a]]}", "{const: a}", "{const: 1}",
		"{minLength: 1, maxLength: 1}", "{pattern: ^a}", "{format: date}", "{minItems: 1, maxItems: 1}", "{items: {type: string}}", "{items: false}",
		"{uniqueItems: true}", "{contains: {const: 1}}", "{prefixItems: [{type: string}]}", "{unevaluatedItems: false}", "{required: [a]}",
		"{minProperties: 1, maxProperties: 1}", "{properties: {a: {type: integer}}, additionalProperties: false}", "{additionalProperties: {type: string}}",
		"{propertyNames: {pattern: '^[a-z]'}}", "{patternProperties: {^a: {type: string}}}", "{dependentRequired: {a: [b]}}", "{dependentSchemas: {a: {required: [b]}}}",
		"{unevaluatedProperties: false}", "{not: {type: string}}", "{allOf: [{type: string}, {maxLength: 1}]}", "{anyOf: [{type: array}, {const: a}]}",
		"{oneOf: [{type: number}, {type: integer}]}", "{if: {type: string}, then: {const: a}}", "{$ref: '#/kinds/a/schema/properties/n', maximum: 0}",
	} {
		c, err := Parse(head+"        b: "+schema+"\n", nil)
		if err != nil {
			t.Fatal(schema, err)
		}
		for _, value := range values {
			document, _ := yamltree.Parse("b: " + value)
			if want := c.Kinds[0].validator.Validate(document.Native()) == nil; (c.Kinds[0].Validate(document) == nil) != want {
				t.Errorf("%s fits %s: want %t", value, schema, want)
			}
		}
	}
}

func TestAHintSaysWhatAValueMustBe(t *testing.T) {
	for schema, want := range map[string]string{
		"{enum: [in, out]}":                                "one of in, out",
		"{type: number, minimum: 0, x-unit: seconds}":      "a number in seconds ≥0",
		"{required: [a], properties: {a: {enum: [x, z]}}}": "an object with a (one of x, z)",
	} {
		c, err := Parse(head+"        b: "+schema+"\n", nil)
		if got := c.Kinds[0].Schema.Entry("b").Expected(); err != nil || got != want {
			t.Errorf("%s expects %q (%v)", schema, got, err)
		}
	}
}
