package spec

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"wicket.example/wicket/internal/source/openapi/request"
)

// Swagger has two more places for a parameter, which both mean the body.
const (
	inBody request.Place = "body"
	inForm request.Place = "formdata"
)

// A parameter is one as the file describes it.
type parameter struct {
	name   string
	in     request.Place
	node   node
	fields map[string]node
}

func (p parameter) isSame(other parameter) bool { return p.name == other.name && p.in == other.in }

func placeOf(in node) request.Place {
	return request.Place(strings.ToLower(strings.TrimSpace(in.text())))
}

// parameters returns those of a path and of its operation. Where both have one, the operation's counts.
func (r *reader) parameters(shared, own node) (all []parameter, err error) {
	for _, described := range slices.Concat(shared.elements(), own.elements()) {
		described, err := r.resolve(described)
		if err != nil {
			return nil, fmt.Errorf("a parameter: %w", err)
		}
		fields := r.index(described)
		p := parameter{fields["name"].text(), placeOf(fields["in"]), described, fields}
		if p.name == "" && p.in != inBody {
			return nil, errors.New("a parameter has no name")
		}
		if i := slices.IndexFunc(all, p.isSame); i >= 0 {
			all[i] = p
		} else {
			all = append(all, p)
		}
	}
	return all, nil
}

func (op *Operation) addParameters(parameters []parameter) error {
	// The path's come first and in its order. One that the file forgot to declare is a string.
	for _, name := range addNew(nil, request.Placeholders(op.Plan.Path)...) {
		p := parameter{name: name, in: request.InPath}
		if i := slices.IndexFunc(parameters, p.isSame); i >= 0 {
			p = parameters[i]
		}
		op.addParameter(p)
	}
	for _, p := range parameters {
		switch p.in {
		case request.InPath, inBody, inForm:
		case request.InQuery, request.InHeader, request.InCookie:
			if !op.reader.isReserved(p.in, p.name) {
				op.addParameter(p)
			}
		default:
			return fmt.Errorf("the parameter %s is in %q, which is no part of a request", p.name, p.in)
		}
	}
	return nil
}

func (op *Operation) addParameter(p parameter) {
	s := op.reader.parameterSchema(p)
	planned := request.Parameter{
		Argument: p.name,
		Name:     p.name,
		In:       p.in,
		Encoding: op.reader.encoding(p),
		Required: p.in == request.InPath || p.fields["required"].isTrue(),
	}
	for op.arguments.has(planned.Argument) || planned.Argument == request.WholeBody {
		planned.Argument += "_" + string(p.in)
	}
	if planned.Required {
		planned.Default = s.keyword("default")
	}
	op.Plan.Parameters = append(op.Plan.Parameters, planned)
	op.arguments.add(planned.Argument, s, planned.Required)
}

func (r *reader) parameterSchema(p parameter) *schema {
	described := p.fields["schema"]
	if offered := mediaOf(p.fields["content"]); offered != nil {
		described = offered[0].schema.node
	}
	if !described.exists() {
		described = p.node // Swagger has the schema's keywords on the parameter
	}
	s := *r.schemaOf(link{node: described})
	s.description = cmp.Or(strings.TrimSpace(p.fields["description"].text()), s.description)
	s.readOnly = false
	if !described.exists() {
		s.types = []string{"string"}
	}
	return &s
}

func (r *reader) encoding(p parameter) request.Encoding {
	usual := request.FormStyle
	if p.in == request.InPath || p.in == request.InHeader {
		usual = request.Simple
	}
	if offered := mediaOf(p.fields["content"]); offered != nil && request.IsJSON(offered[0].name) {
		return request.Encoding{Style: request.AsJSON}
	}
	if !r.swagger {
		return styled(p.fields, usual)
	}
	switch p.fields["collectionFormat"].text() {
	case "multi":
		return request.Encoding{Style: usual, Explode: true}
	case "ssv":
		return request.Encoding{Style: request.SpaceDelimited}
	case "tsv":
		return request.Encoding{Style: request.TabDelimited}
	case "pipes":
		return request.Encoding{Style: request.PipeDelimited}
	}
	return request.Encoding{Style: usual}
}

// styled reads "style" and "explode".
func styled(fields map[string]node, usual request.Style) request.Encoding {
	style := cmp.Or(request.Style(fields["style"].text()), usual)
	if explode := fields["explode"]; explode.exists() {
		return request.Encoding{Style: style, Explode: explode.isTrue()}
	}
	return request.Encoding{Style: style, Explode: style == request.FormStyle}
}
