// Package request turns an operation's arguments into the HTTP request that its OpenAPI file describes.
// An argument stays data: it cannot change the path, the host or another header.
package request

import (
	"net/http"

	"github.com/go-json-experiment/json/jsontext"
)

// WholeBody is the argument that holds a body whose fields are not arguments themselves.
const WholeBody = "requestBody"

// The media types that have an encoding of their own.
const (
	JSON      = "application/json"
	JSONPatch = "application/json-patch+json"
	Form      = "application/x-www-form-urlencoded"
	Multipart = "multipart/form-data"
	Bytes     = "application/octet-stream"
)

// A Plan says where each of an operation's arguments goes.
type Plan struct {
	Method string `json:"method"`
	Path   string `json:"path"` // with {name} for a parameter
	// Server is the operation's own base address, if it has one.
	Server     string      `json:"server,omitzero"`
	Parameters []Parameter `json:"parameters,omitempty"`
	Body       *Body       `json:"body,omitzero"`
	Accept     string      `json:"accept,omitzero"`
	// Security lists the sets of schemes of which any one will do. It is nil if the file does not say.
	Security [][]string `json:"security,omitzero"`
}

// A Place is the part of a request that holds a parameter.
type Place string

// The places.
const (
	InPath   Place = "path"
	InQuery  Place = "query"
	InHeader Place = "header"
	InCookie Place = "cookie"
)

// A Parameter is an argument that goes outside the body.
type Parameter struct {
	Argument string `json:"argument"`
	Name     string `json:"name"`
	In       Place  `json:"in"`
	Encoding `json:",inline"`
	Required bool `json:"required,omitzero"`
	// Default is sent for a required parameter that is not given.
	Default jsontext.Value `json:"default,omitzero"`
}

// A Body says how the remaining arguments are sent.
type Body struct {
	MediaType string `json:"mediaType"`
	// Whole is set when the body is the one argument [WholeBody].
	Whole  bool    `json:"whole,omitzero"`
	Fields []Field `json:"fields,omitempty"`
	// Open allows fields that the file does not name.
	Open bool `json:"open,omitzero"`
	// SentEmpty has a body sent also when none of its fields is given.
	SentEmpty bool `json:"sentEmpty,omitzero"`
	// TakesPatchList has a list sent as a JSON Patch.
	TakesPatchList bool `json:"takesPatchList,omitzero"`
}

// A Field is one member of a body.
type Field struct {
	Name     string `json:"name"`
	Encoding `json:",inline"`
	// File marks a field that holds a file, or a list of them.
	File      bool   `json:"file,omitzero"`
	MediaType string `json:"mediaType,omitzero"`
}

// Reads reports whether the request changes nothing, and so may be sent again.
func (p *Plan) Reads() bool { return p.Method == http.MethodGet || p.Method == http.MethodHead }
