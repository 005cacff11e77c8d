package spec

import (
	"math"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/source/openapi/request"
)

// maxNesting bounds lists and variants, which do not count toward a level's depth.
const maxNesting = 24

// A level is how much of a schema is written.
type level struct {
	depth     int  // how deep fields within fields go
	help      int  // the most bytes in the description of a field at the top
	innerHelp int  // the most bytes in the description of any other field
	enum      int  // the most bytes in a list of values
	bare      bool // whether constraints are left out
}

// inputLevels returns the levels for arguments, fullest first.
func inputLevels() []level {
	return []level{
		{depth: 12, help: math.MaxInt, innerHelp: math.MaxInt, enum: math.MaxInt},
		{depth: 12, help: 400, innerHelp: 120, enum: 600},
		{depth: 4, help: 200, enum: 400},
		{depth: 3, help: 160, enum: 300},
		{depth: 2, help: 120, enum: 300},
		{depth: 1, help: 200, enum: 300},
		{depth: 1, help: 60, enum: 150},
		{depth: 1, enum: 100, bare: true},
	}
}

// replyLevels returns the levels for a reply, of which a model needs the names of fields.
func replyLevels() []level {
	return []level{{depth: 3, enum: 100, bare: true}, {depth: 2, bare: true}, {depth: 1, bare: true}}
}

// A writer writes a schema as JSON with no references.
type writer struct {
	level
	reader  *reader
	isReply bool
	budget  int // bytes
	visits  int
	out     []byte
	path    []*schema
	cut     bool // whether anything was left out
}

// fit writes a schema at the first level that is within the budget. If none is, it writes only the names and
// types of the fields at the top.
func (r *reader) fit(s *schema, levels []level, budget int, isReply bool) (_ jsontext.Value, cut bool) {
	var w writer
	for _, level := range levels {
		w = writer{level: level, reader: r, isReply: isReply, budget: budget, out: w.out[:0]}
		w.schema(s, 0)
		if !w.isFull() {
			return w.out, w.cut
		}
	}
	names := &schema{types: s.types}
	if object := r.asObject(s); object != nil {
		for _, p := range object.properties {
			field := r.schemaOf(p.link)
			shown := &schema{types: field.types, nullable: field.nullable, file: field.file}
			shown.readOnly, shown.writeOnly = field.readOnly, field.writeOnly
			names.add(p.name, shown, slices.Contains(object.required, p.name))
		}
	} else if s.items.exists() && r.asObject(r.schemaOf(s.items)) != nil {
		items, _ := r.fit(r.schemaOf(s.items), levels, budget, isReply)
		return slices.Concat([]byte(`{"type":"array","items":`), items, []byte("}")), true
	}
	w.out = w.out[:0]
	w.budget = math.MaxInt
	w.schema(names, 0)
	return w.out, true
}

// isFull also counts visits, since variants that are alike take time and no room.
func (w *writer) isFull() bool { return len(w.out) > w.budget || w.visits > w.budget }

func (w *writer) schema(s *schema, depth int) {
	w.visits++
	if s.file {
		w.out = append(w.out, request.FileSchema...)
		return
	}
	w.out = append(w.out, '{')
	w.types(s)
	w.description(s, depth)
	w.values(s, depth)
	if slices.Contains(w.path, s) || len(w.path) > maxNesting || w.isFull() {
		w.cut = true
	} else {
		w.path = append(w.path, s)
		w.children(s, depth)
		w.path = w.path[:len(w.path)-1]
	}
	w.out = append(w.out, '}')
}

// name begins a member.
func (w *writer) name(name string) {
	w.separate()
	w.quote(name)
	w.out = append(w.out, ':')
}

func (w *writer) separate() {
	if last := w.out[len(w.out)-1]; last != '{' && last != '[' {
		w.out = append(w.out, ',')
	}
}

func (w *writer) quote(text string) {
	w.out, _ = jsontext.AppendQuote(w.out, text) // broken UTF-8 is replaced
}

func (w *writer) list(name string, texts []string) {
	w.name(name)
	w.out = append(w.out, '[')
	for _, text := range texts {
		w.separate()
		w.quote(text)
	}
	w.out = append(w.out, ']')
}

func (w *writer) types(s *schema) {
	types := s.types
	if types == nil && s.properties != nil && s.variants == nil {
		types = []string{"object"}
	}
	if s.nullable && types != nil {
		types = addNew(slices.Clone(types), "null")
	}
	if len(types) > 1 {
		w.list("type", types)
	} else if len(types) == 1 {
		w.name("type")
		w.quote(types[0])
	}
}

func (w *writer) description(s *schema, depth int) {
	limit := w.help
	if depth > 1 {
		limit = w.innerHelp
	}
	w.cut = w.cut || len(s.description) > limit
	if s.description != "" && limit > 0 {
		w.name("description")
		w.quote(clip.To(s.description, limit))
	}
}

func (w *writer) values(s *schema, depth int) {
	if !w.bare {
		for _, k := range s.keywords {
			w.name(k.Name)
			w.out = append(w.out, k.Value...)
		}
	}
	if s.enum == nil {
		return
	}
	if len(s.enum) > w.enum && (depth > 0 || w.isReply) {
		w.cut = true
		return
	}
	values := slices.Collect(rawjson.Elements(s.enum))
	for i, value := range values {
		// YAML makes numbers and booleans of strings that have no quotes.
		if slices.Equal(s.types, []string{"string"}) && value.Kind() != '"' && value.Kind() != 'n' {
			values[i] = rawjson.Quote(string(value))
		}
	}
	if s.nullable && !slices.ContainsFunc(values, func(v jsontext.Value) bool { return v.Kind() == 'n' }) {
		values = append(values, jsontext.Value("null"))
	}
	w.name("enum")
	w.out = append(w.out, rawjson.Array(values)...)
}

func (w *writer) children(s *schema, depth int) {
	if s.items.exists() {
		w.name("items")
		w.schema(w.reader.schemaOf(s.items), depth)
	}
	if s.variants != nil {
		w.variants(s, depth)
	}
	if depth >= w.depth {
		w.cut = w.cut || s.properties != nil || s.others.exists()
		return
	}
	w.properties(s, depth)
	if s.others.exists() {
		w.name("additionalProperties")
		w.schema(w.reader.schemaOf(s.others), depth+1)
	}
}

// variants writes anyOf also for oneOf, as generators use that for variants which overlap.
func (w *writer) variants(s *schema, depth int) {
	w.name("anyOf")
	w.out = append(w.out, '[')
	written := map[string]bool{}
	for _, variant := range s.variants {
		before := len(w.out)
		w.separate()
		start := len(w.out)
		w.schema(w.reader.schemaOf(variant), depth)
		if text := string(w.out[start:]); written[text] { // shortening has made them alike
			w.out = w.out[:before]
		} else {
			written[text] = true
		}
		if w.isFull() {
			break
		}
	}
	if s.nullable {
		w.out = append(w.out, `,{"type":"null"}`...)
	}
	w.out = append(w.out, ']')
}

func (w *writer) properties(s *schema, depth int) {
	required := slices.Clone(s.required)
	if s.properties != nil || s.is("object") && len(w.path) == 1 {
		w.name("properties")
		w.out = append(w.out, '{')
		for _, p := range s.properties {
			field := w.reader.schemaOf(p.link)
			if w.isReply && field.writeOnly || !w.isReply && field.readOnly {
				required = slices.DeleteFunc(required, func(name string) bool { return name == p.name })
			} else if !w.isFull() {
				w.name(p.name)
				w.schema(field, depth+1)
			}
		}
		w.out = append(w.out, '}')
	}
	if len(required) > 0 && !w.isReply {
		w.list("required", required)
	}
}
