package openapitest

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"wicket.example/wicket/internal/source/openapi/request"
)

// asDeepObjects restates a request and its operation so that the oracle can decode them. It knows deepObject only
// for an object in a query, but Stripe also has lists and forms in that style. So each of those moves, with its
// schema, into one such object: expand[0]=a becomes query[expand][0]=a.
func asDeepObjects(op openapi3.Operation, sent *http.Request) *openapi3.Operation {
	query := sent.URL.Query()
	wrap := func(name string, schema *openapi3.Schema, pairs url.Values) {
		for key, values := range pairs {
			field, rest, nested := strings.Cut(key, "[")
			if nested {
				rest = "[" + rest
			}
			query[name+"["+field+"]"+rest] = values
		}
		p := openapi3.NewQueryParameter(name).WithSchema(schema).WithRequired(len(schema.Required) > 0)
		p.Style, p.Explode = openapi3.SerializationDeepObject, new(true)
		op.Parameters = append(op.Parameters, &openapi3.ParameterRef{Value: p})
	}

	deep, pairs := openapi3.NewObjectSchema(), url.Values{}
	op.Parameters = slices.DeleteFunc(slices.Clone(op.Parameters), func(p *openapi3.ParameterRef) bool {
		if p.Value.Style != openapi3.SerializationDeepObject {
			return false
		}
		deep.WithPropertyRef(p.Value.Name, p.Value.Schema)
		if p.Value.Required {
			deep.Required = append(deep.Required, p.Value.Name)
		}
		for key, values := range query {
			if field, _, _ := strings.Cut(key, "["); field == p.Value.Name {
				pairs[key] = values
			}
		}
		return true
	})
	wrap("wrappedQuery", deep, pairs)

	if op.RequestBody != nil && sent.Header.Get("Content-Type") == request.Form {
		form := op.RequestBody.Value.Content[request.Form]
		if form != nil && hasDeepField(form) && sent.ParseForm() == nil {
			op.RequestBody = nil
			wrap("wrappedForm", form.Schema.Value, sent.PostForm)
		}
	}
	sent.URL.RawQuery = query.Encode()
	return &op
}

func hasDeepField(form *openapi3.MediaType) bool {
	for _, encoding := range form.Encoding {
		if encoding.Style == openapi3.SerializationDeepObject {
			return true
		}
	}
	return false
}
