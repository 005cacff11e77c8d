package spec

import (
	"cmp"
	"slices"
	"strings"

	"wicket.example/wicket/internal/source/openapi/request"
)

// A media is one of the types in which a body can be had or given.
type media struct {
	name   string
	schema link
	fields map[string]request.Field // what the file says of single fields
}

// A body is a request's body as the file describes it.
type body struct {
	offered     []media
	required    bool
	description string
}

func mediaOf(content node) (offered []media) {
	for name, described := range content.members() {
		m := media{name: name, schema: link{node: described.get("schema")}, fields: map[string]request.Field{}}
		for name, encoding := range described.get("encoding").members() {
			var field request.Field
			if fields := encoding.fields(); fields["style"].exists() || fields["explode"].exists() {
				field.Encoding = styled(fields, request.FormStyle)
			}
			if mediaType := encoding.get("contentType").text(); !strings.ContainsAny(mediaType, ",*\r\n") {
				field.MediaType = mediaType
			}
			m.fields[name] = field
		}
		offered = append(offered, m)
	}
	return offered
}

// swaggerMedia returns the types that an operation "consumes" or "produces".
func (r *reader) swaggerMedia(own map[string]node, verb string, s link) (offered []media) {
	names := own[verb].texts()
	if names == nil {
		names = r.top[verb].texts()
	}
	if names == nil {
		names = []string{request.JSON}
	}
	for _, name := range names {
		offered = append(offered, media{name: name, schema: s})
	}
	return offered
}

// preferred returns the type that a model writes and reads best.
func preferred(offered []media) media {
	rank := func(m media) int {
		switch essence := request.Essence(m.name); {
		case essence == request.JSON:
			return 0
		case request.IsJSON(essence) && essence != request.JSONPatch:
			return 1
		case request.IsJSON(essence):
			return 2
		case essence == request.Form:
			return 3
		case essence == request.Multipart:
			return 4
		}
		return 5
	}
	return slices.MinFunc(offered, func(a, b media) int { return rank(a) - rank(b) })
}

func (r *reader) body(own map[string]node, parameters []parameter) (body, error) {
	if own["requestBody"].exists() {
		described, err := r.resolve(own["requestBody"])
		fields := described.fields()
		return body{mediaOf(fields["content"]), fields["required"].isTrue(), fields["description"].text()}, err
	}
	form := media{name: request.Form, schema: link{made: &schema{}}, fields: map[string]request.Field{}}
	for _, p := range parameters {
		switch p.in {
		case inBody:
			s := link{node: p.fields["schema"]}
			// Swagger's generators rarely mark a body as required, so its required fields are taken to do that.
			required := p.fields["required"].isTrue() || r.schemaOf(s).required != nil
			return body{r.swaggerMedia(own, "consumes", s), required, p.fields["description"].text()}, nil
		case inForm:
			form.schema.made.add(p.name, r.parameterSchema(p), p.fields["required"].isTrue())
			form.fields[p.name] = request.Field{Encoding: r.encoding(p)}
		}
	}
	if len(form.fields) == 0 {
		return body{}, nil
	}
	if consumed := r.swaggerMedia(own, "consumes", link{}); offers(consumed, request.Form) == nil {
		form.name = cmp.Or(offers(consumed, request.Multipart), &form).name
	}
	return body{offered: []media{form}, required: form.schema.made.required != nil}, nil
}

// offers returns the offered type with an essence, or nil.
func offers(offered []media, essence string) *media {
	for _, m := range offered {
		if request.Essence(m.name) == essence {
			return &m
		}
	}
	return nil
}

// addBody makes arguments of a body's fields, or else one argument of it all.
func (op *Operation) addBody(b body) {
	if b.offered == nil {
		return
	}
	r := op.reader
	chosen := preferred(b.offered)
	s := r.schemaOf(chosen.schema)
	planned := &request.Body{
		MediaType:      concrete(chosen.name, s),
		TakesPatchList: offers(b.offered, request.JSONPatch) != nil,
	}
	op.Plan.Body = planned
	essence := request.Essence(planned.MediaType)
	isForm := essence == request.Form || essence == request.Multipart
	object := r.asObject(s)
	switch {
	case !isForm && !request.IsJSON(essence):
		op.addWholeBody(b, rawSchema(s, essence))
		return
	case object != nil && object.properties == nil && object.closed:
		op.Plan.Body = nil // it can hold nothing
		return
	case object == nil || object.properties == nil && planned.TakesPatchList:
		op.addWholeBody(b, orPatchList(s, planned.TakesPatchList))
		return
	}
	object = op.planFields(object, chosen, isForm)
	if other := offers(b.offered, request.Multipart); other != nil && essence != request.Multipart {
		op.addFiles(object, *other)
	}
	clashes := slices.ContainsFunc(object.properties, func(p property) bool { return op.arguments.has(p.name) })
	if clashes || object.properties == nil {
		op.addWholeBody(b, object)
		return
	}
	for _, p := range object.properties {
		op.arguments.add(p.name, r.schemaOf(p.link), b.required && slices.Contains(object.required, p.name))
	}
	planned.Open = object.open
	op.arguments.open, op.arguments.others = object.open, object.others
	planned.SentEmpty = b.required || !op.Plan.Reads() && !isForm && object.required == nil
}

// concrete returns the type to send where a file gives a range such as */*.
func concrete(mediaType string, s *schema) string {
	switch {
	case !strings.Contains(mediaType, "*"):
		return mediaType
	case strings.HasPrefix(mediaType, "text/"):
		return "text/plain"
	case request.IsJSON(mediaType), !s.binary && (s.properties != nil || s.is("object") || s.is("array")):
		return request.JSON
	}
	return request.Bytes
}

// rawSchema returns the schema of a body that is sent as it is given.
func rawSchema(s *schema, mediaType string) *schema {
	isText := strings.HasPrefix(mediaType, "text/") || strings.HasSuffix(mediaType, "xml")
	if isText && !s.binary {
		return &schema{types: []string{"string"}, description: "The text of the body, as " + mediaType + "."}
	}
	return &schema{file: true}
}

func orPatchList(s *schema, takesList bool) *schema {
	if !takesList || !s.is("object") {
		return s
	}
	return &schema{types: []string{"object", "array"}, description: "An object to merge, or a JSON Patch list."}
}

func (op *Operation) addWholeBody(b body, s *schema) {
	whole := *s
	whole.description = cmp.Or(whole.description, strings.TrimSpace(b.description))
	whole.readOnly = false
	op.Plan.Body.Whole = true
	op.arguments.add(request.WholeBody, &whole, b.required)
}

// planFields notes how each field is sent, and returns the object with only the fields that can be.
func (op *Operation) planFields(object *schema, m media, isForm bool) *schema {
	sent := &schema{types: []string{"object"}, description: object.description}
	sent.open, sent.others = object.open, object.others
	for _, p := range object.properties {
		s := op.reader.schemaOf(p.link)
		if s.readOnly {
			continue
		}
		field := m.fields[p.name]
		field.Name = p.name
		if file := op.reader.asFile(s); isForm && file != nil {
			s = file
			field.File = true
		}
		op.Plan.Body.Fields = append(op.Plan.Body.Fields, field)
		sent.add(p.name, s, slices.Contains(object.required, p.name))
	}
	return sent
}

// addFiles adds the files that only the multipart form of a body has. Giving one sends that form.
func (op *Operation) addFiles(object *schema, m media) {
	r := op.reader
	parts := r.asObject(r.schemaOf(m.schema))
	if parts == nil {
		return
	}
	for _, p := range parts.properties {
		if file := r.asFile(r.schemaOf(p.link)); file != nil && !object.has(p.name) {
			field := request.Field{Name: p.name, File: true, MediaType: m.fields[p.name].MediaType}
			op.Plan.Body.Fields = append(op.Plan.Body.Fields, field)
			object.add(p.name, file, false)
		}
	}
}

// asFile returns the argument for a field of bytes or of a list of them, or nil.
func (r *reader) asFile(s *schema) *schema {
	for _, choice := range append([]link{{made: s}}, s.variants...) {
		switch s := r.schemaOf(choice); {
		case s.binary:
			return &schema{file: true}
		case r.schemaOf(s.items).binary:
			return &schema{types: []string{"array"}, items: link{made: &schema{file: true}}}
		}
	}
	return nil
}
