package wicket

import (
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Media returns a result that shows a file to the model: a picture as MCP's image content,
// a sound as its audio content, and anything else as an embedded resource of that name.
func Media(name, mimeType string, data []byte) (*Result, error) {
	type resource struct {
		URI      string `json:"uri"`
		MIMEType string `json:"mimeType"`
		Blob     []byte `json:"blob"`
	}
	type block struct {
		Type     string    `json:"type"`
		MIMEType string    `json:"mimeType,omitzero"`
		Data     *[]byte   `json:"data,omitzero"`
		Resource *resource `json:"resource,omitzero"`
	}
	mimeType, _, _ = strings.Cut(mimeType, ";") // model providers refuse a type with parameters
	kind, _, _ := strings.Cut(mimeType, "/")
	content := block{Type: kind, MIMEType: mimeType, Data: &data}
	if kind != "image" && kind != "audio" {
		content = block{Type: "resource", Resource: &resource{"attachment:" + url.PathEscape(name), mimeType, data}}
	}
	raw, err := json.Marshal(map[string][]block{"content": {content}}, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, err
	}
	return &Result{Raw: raw}, nil
}
