package spec

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/mcp/rawjson"
)

// Budgets in bytes, which keep all that is shown of one operation within 3,000 tokens.
const (
	wholeBudget       = 8600
	descriptionBudget = 1600
	replyBudget       = 2000
	leastInputBudget  = 3000
)

// The parts of an operation that are no arguments.
const (
	descriptionPart = "$description"
	replyPart       = "$returns"
)

// A Summary is as much of an operation as a model is shown at once.
type Summary struct {
	Description string
	Input       jsontext.Value
	Output      jsontext.Value // nil if the file does not say
	// Digest changes with the request, and with anything that was left out of the description or the input.
	Digest string
}

// Summarize returns the operation's summary, which says how to get what it leaves out.
func (op *Operation) Summarize(domain string) Summary {
	id := domain + "/" + op.Name
	var s Summary
	digest := sha256.New()
	_ = json.MarshalWrite(digest, op.Plan, rawjson.Lenient()) // a hash takes anything
	s.Description = clip.To(op.description, descriptionBudget)
	if len(op.description) > descriptionBudget {
		s.Description += fmt.Sprintf(" (find_tool with name %q gives the rest)", id+"#"+descriptionPart)
		digest.Write([]byte(op.description))
	}
	s.Description = strings.TrimSpace(s.Description + "\n" + op.Plan.Method + " " + clip.OneLine(op.Plan.Path))
	if op.reply != nil {
		s.Output, _ = op.reader.fit(op.reply, replyLevels(), replyBudget, true)
	}
	budget := max(wholeBudget-len(s.Description)-len(s.Output), leastInputBudget)
	input, cut := op.reader.fit(op.arguments, inputLevels(), budget, false)
	if cut {
		input = withHint(input, id+"#")
		op.reader.hash(digest, op.arguments, map[*schema]bool{})
	}
	s.Input = input
	s.Digest = hex.EncodeToString(digest.Sum(nil)[:16])
	return s
}

func withHint(schema jsontext.Value, name string) jsontext.Value {
	hint := fmt.Sprintf("%s Shortened: find_tool with name %q gives a field in full.",
		rawjson.Text(rawjson.Get(schema, "description")), name+"FIELD")
	return rawjson.With(schema, rawjson.Member{Name: "description", Value: rawjson.Quote(strings.TrimSpace(hint))})
}

// hash writes all that a schema leads to.
func (r *reader) hash(digest hash.Hash, s *schema, seen map[*schema]bool) {
	if seen[s] {
		return
	}
	seen[s] = true
	fmt.Fprintln(digest, s.types, s.required, s.keywords, s.description, s.enum)
	for _, p := range s.properties {
		fmt.Fprintln(digest, p.name)
		r.hash(digest, r.schemaOf(p.link), seen)
	}
	for _, l := range s.nameless() {
		r.hash(digest, r.schemaOf(l), seen)
	}
}

// Part returns more of one part than the summary has: of the argument at a path such as "spec/template", of the
// reply or a path in it after "$returns", or the whole "$description".
func (op *Operation) Part(domain, path string) (string, error) {
	if path == descriptionPart {
		return op.description, nil
	}
	s := op.arguments
	names := strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
	isReply := len(names) > 0 && names[0] == replyPart && op.reply != nil
	if isReply {
		s, names = op.reply, names[1:]
	}
	for _, name := range names {
		fields := &schema{}
		op.reader.gather(fields, s, map[*schema]bool{})
		if !fields.has(name) {
			var known []string
			for _, p := range fields.properties {
				known = append(known, p.name)
			}
			return "", wicket.Errorf(wicket.NotFound, "%s has no field %.200q there", op.Name, name).
				WithHint("its fields are: %s", clip.To(strings.Join(known, ", "), 1000))
		}
		s = op.reader.schemaOf(fields.properties[fields.find(name)].link)
	}
	text, cut := op.reader.fit(s, inputLevels(), wholeBudget, isReply)
	if cut {
		text = withHint(text, domain+"/"+op.Name+"#"+strings.TrimPrefix(strings.Trim(path, "/")+"/", "/"))
	}
	return string(text), nil
}

// gather adds the fields of a schema, and those of its elements, values and variants.
func (r *reader) gather(fields, s *schema, seen map[*schema]bool) {
	if seen[s] {
		return
	}
	seen[s] = true
	for _, p := range s.properties {
		r.addChoice(fields, p)
	}
	for _, l := range s.nameless() {
		r.gather(fields, r.schemaOf(l), seen)
	}
}
