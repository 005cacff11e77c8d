package serve

import (
	"bytes"
	"errors"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
)

// forLegacy puts structured content that is not an object under "result", and
// its schema likewise, since legacy clients reject the whole reply otherwise.
func forLegacy(method string, result jsontext.Value) jsontext.Value {
	switch method {
	case "tools/call":
		content := rawjson.Rare(result, "structuredContent")
		if content != nil && content.Kind() != '{' && content.Kind() != 'n' {
			wrapped := rawjson.Object(member{Name: "result", Value: content})
			return rawjson.With(result, member{Name: "structuredContent", Value: wrapped})
		}
	case "tools/list":
		if bytes.Contains(result, []byte(`"outputSchema"`)) {
			tools := rawjson.MapElements(rawjson.Get(result, "tools"), wrapOutputSchema)
			return rawjson.With(result, member{Name: "tools", Value: tools})
		}
	}
	return result
}

func wrapOutputSchema(tool jsontext.Value) jsontext.Value {
	schema := rawjson.Get(tool, "outputSchema")
	if schema == nil || string(rawjson.Get(schema, "type")) == `"object"` {
		return tool
	}
	var wrapped jsontext.Value // left out if results may be objects, or references would break
	if rawjson.Get(schema, "type").Kind() == '"' && !bytes.Contains(schema, []byte(`"$ref"`)) {
		const opening = `{"type":"object","required":["result"],"properties":{"result":`
		wrapped = slices.Concat([]byte(opening), schema, []byte("}}"))
	}
	return rawjson.With(tool, member{Name: "outputSchema", Value: wrapped})
}

// forModern adds what the modern revision requires of a result.
func (s *Server) forModern(method string, result jsontext.Value, err error) (jsontext.Value, error) {
	failure, ok := errors.AsType[*mcp.Error](err)
	if ok && failure.Code == mcp.ResourceNotFound && method == "resources/read" {
		return nil, &mcp.Error{Code: mcp.InvalidParams, Message: failure.Message, Data: failure.Data}
	}
	if err != nil {
		return nil, err
	}
	var meta jsontext.Value
	kind := member{Name: "resultType", Value: jsontext.Value(`"complete"`)}
	lifetime := member{Name: "ttlMs", Value: jsontext.Value("0")}
	for name, value := range rawjson.Members(result) {
		switch string(name) {
		case "_meta":
			meta = value
		case kind.Name:
			kind.Value = value
		case lifetime.Name:
			lifetime.Value = value
		}
	}
	meta = rawjson.With(meta, member{Name: mcp.MetaServerInfo, Value: s.identity})
	members := []member{{Name: "_meta", Value: meta}, kind}
	if string(kind.Value) == `"complete"` {
		switch method {
		case "server/discover", "tools/list", "prompts/list",
			"resources/list", "resources/templates/list", "resources/read":
			// What a caller sees depends on its rights.
			members = append(members, lifetime, member{Name: "cacheScope", Value: jsontext.Value(`"private"`)})
		}
	}
	return rawjson.With(result, members...), nil
}
