package spec

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"wicket.example/wicket/internal/source/openapi/request"
)

// An Operation is one method of one path.
type Operation struct {
	Name string
	// Keywords are its tags and the words of its path.
	Keywords string
	Plan     request.Plan

	reader      *reader
	description string
	arguments   *schema
	reply       *schema // nil unless it answers in JSON of a stated form
}

func (r *reader) operation(method, path string, described node, shared map[string]node) (*Operation, error) {
	described, err := r.resolve(described)
	if err != nil {
		return nil, err
	}
	if described.raw.Kind() != '{' {
		return nil, errors.New("it is not an object")
	}
	// Some files tell operations of one path apart by a fragment, which is never sent.
	path, _, _ = strings.Cut("/"+strings.TrimPrefix(path, "/"), "#")
	if _, err := url.PathUnescape(path); err != nil {
		return nil, errors.New("its path has a stray %")
	}
	own := described.fields()
	op := &Operation{
		Keywords: keywords(path, own["tags"].texts()),
		Plan: request.Plan{
			Method:   method,
			Path:     path,
			Server:   cmp.Or(r.server(own["servers"]), r.server(shared["servers"])),
			Security: r.security(own["security"]),
		},
		reader:      r,
		description: description(own, shared),
		arguments:   &schema{types: []string{"object"}},
	}
	parameters, err := r.parameters(shared["parameters"], own["parameters"])
	if err != nil {
		return nil, err
	}
	if err := op.addParameters(parameters); err != nil {
		return nil, err
	}
	offered, err := r.body(own, parameters)
	if err != nil {
		return nil, fmt.Errorf("its body: %w", err)
	}
	op.addBody(offered)
	op.readReply(own)
	op.Name = r.uniqueName(own["operationId"].text(), method, path)
	return op, nil
}

func isNameCharacter(r rune) bool {
	return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || r == '_' || r == '-'
}

// Name returns the name of the operation with an operationId.
func Name(id string) string {
	return strings.Map(func(r rune) rune {
		if isNameCharacter(r) {
			return r
		}
		return '_'
	}, id)
}

func (r *reader) uniqueName(id, method, path string) string {
	name := Name(id)
	if strings.Trim(name, "_") == "" {
		words := strings.FieldsFunc(strings.ToLower(method)+path, func(r rune) bool { return !isNameCharacter(r) })
		name = strings.Join(words, "_")
	}
	unique := name
	for r.names[unique] > 0 {
		r.names[name]++
		unique = name + "_" + strconv.Itoa(r.names[name])
	}
	r.names[unique] = 1
	return unique
}

func keywords(path string, tags []string) string {
	return strings.Join(addNew(tags, request.Literals(path)...), " ")
}

func description(own, shared map[string]node) string {
	summary := strings.TrimSpace(own["summary"].text())
	text := strings.TrimSpace(own["description"].text())
	if summary == "" && text == "" {
		summary, text = shared["summary"].text(), shared["description"].text()
	}
	if !strings.HasPrefix(text, summary) {
		text = summary + "\n" + text
	}
	if own["deprecated"].isTrue() {
		text = "Deprecated: " + text
	}
	return strings.TrimSpace(text)
}

// readReply notes the form of the first successful reply. A fault in it is passed over, as no reply is checked.
func (op *Operation) readReply(own map[string]node) {
	r := op.reader
	var reply node
	for status, described := range own["responses"].members() {
		if strings.HasPrefix(status, "2") && !reply.get("content").exists() && !reply.get("schema").exists() {
			reply, _ = r.resolve(described)
		}
	}
	var offered []media
	if r.swagger {
		offered = r.swaggerMedia(own, "produces", link{node: reply.get("schema")})
	} else {
		offered = mediaOf(reply.get("content"))
	}
	if len(offered) == 0 {
		return
	}
	best := preferred(offered)
	if !request.IsJSON(best.name) && best.name != "*/*" {
		return
	}
	if best.name != "*/*" {
		op.Plan.Accept = best.name + ", */*;q=0.8"
	}
	if s := r.schemaOf(best.schema); !s.binary && (s.types != nil || s.properties != nil || s.variants != nil) {
		op.reply = s
	}
}
