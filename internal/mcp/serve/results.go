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
		if content := rawjson.Rare(result, "structuredContent"); content != nil && content.Kind() != '{' && content.Kind() != 'n' {
			return rawjson.With(result, member{Name: "structuredContent", Value: rawjson.Object(member{Name: "result", Value: content})})
		}
	case "tools/list":
		if !bytes.Contains(result, []byte(`"outputSchema"`)) {
			break
		}
		tools := slices.Collect(rawjson.Elements(rawjson.Get(result, "tools")))
		for i, tool := range tools {
			schema := rawjson.Get(tool, "outputSchema")
			if schema == nil || string(rawjson.Get(schema, "type")) == `"object"` {
				continue
			}
			var wrapped jsontext.Value // left out if results may be objects, or references would break
			if rawjson.Get(schema, "type").Kind() == '"' && !bytes.Contains(schema, []byte(`"$ref"`)) {
				wrapped = slices.Concat([]byte(`{"type":"object","required":["result"],"properties":{"result":`), schema, []byte("}}"))
			}
			tools[i] = rawjson.With(tool, member{Name: "outputSchema", Value: wrapped})
		}
		return rawjson.With(result, member{Name: "tools", Value: rawjson.Array(tools)})
	}
	return result
}

// forModern adds what the modern revision requires of a result.
func (s *Server) forModern(method string, result jsontext.Value, err error) (jsontext.Value, error) {
	if failure, ok := errors.AsType[*mcp.Error](err); ok && failure.Code == mcp.ResourceNotFound && method == "resources/read" {
		return nil, &mcp.Error{Code: mcp.InvalidParams, Message: failure.Message, Data: failure.Data}
	} else if err != nil {
		return nil, err
	}
	var meta jsontext.Value
	kind, lifetime := member{Name: "resultType", Value: jsontext.Value(`"complete"`)}, member{Name: "ttlMs", Value: jsontext.Value("0")}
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
	members := []member{{Name: "_meta", Value: rawjson.With(meta, member{Name: mcp.MetaServerInfo, Value: s.identity})}, kind}
	if string(kind.Value) == `"complete"` {
		switch method {
		case "server/discover", "tools/list", "prompts/list", "resources/list", "resources/templates/list", "resources/read":
			// What a caller sees depends on its rights.
			members = append(members, lifetime, member{Name: "cacheScope", Value: jsontext.Value(`"private"`)})
		}
	}
	return rawjson.With(result, members...), nil
}
