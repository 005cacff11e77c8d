package results

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/envelope"
	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/step/results/preview"
)

// maxCaption is how much text can stand beside JSON as a remark on it.
const maxCaption = 1 << 10

// A result is an MCP tool result, taken apart.
type result struct {
	blocks     []block
	structured jsontext.Value
	others     []rawjson.Member // such as _meta
	failed     bool
	media      bool // whether it holds an image or a sound
}

type block struct {
	raw  jsontext.Value
	text []byte // nil unless it is text, or an embedded text resource
}

// parse takes a result of too many parts for one block, whose text is its own JSON.
func parse(raw jsontext.Value) (r result) {
	const mostParts = 100_000
	for name, value := range rawjson.Members(raw) {
		switch string(name) {
		case "content":
			for element := range rawjson.Elements(value) {
				r.blocks = append(r.blocks, r.parseBlock(element))
				if len(r.blocks) > mostParts {
					break
				}
			}
		case "structuredContent":
			r.structured = value
		default:
			r.failed = r.failed || string(name) == "isError" && value.Kind() == 't'
			r.others = append(r.others, rawjson.Member{Name: string(name), Value: value})
		}
		if len(r.blocks)+len(r.others) > mostParts {
			return result{blocks: []block{{text: raw}}, failed: mcp.IsError(raw)}
		}
	}
	return r
}

func (r *result) parseBlock(raw jsontext.Value) block {
	var quoted jsontext.Value
	switch rawjson.Text(rawjson.Get(raw, "type")) {
	case "text":
		quoted = rawjson.Get(raw, "text")
	case "resource":
		quoted = rawjson.Get(raw, "resource", "text")
		r.media = r.media || quoted == nil
	case "image", "audio":
		r.media = true
	}
	if quoted.Kind() != '"' {
		return block{raw: raw}
	}
	text, _ := jsontext.AppendUnquote(make([]byte, 0, len(quoted)), quoted) // a lone surrogate is replaced
	return block{raw: raw, text: text}
}

// text joins the text blocks.
func (r result) text() []byte {
	var texts [][]byte
	for _, b := range r.blocks {
		if b.text != nil {
			texts = append(texts, b.text)
		}
	}
	if len(texts) == 1 {
		return texts[0]
	}
	return bytes.Join(texts, []byte("\n"))
}

// fits reports whether the result is within the budget. Clients show the text
// or the structured content, which beside an image is mostly a copy of it.
func (r result) fits(budget int) bool {
	return preview.Fits(r.text(), budget) && (r.media || preview.Fits(r.structured, budget))
}

// A body is what a result has to say, as JSON or else as text.
type body struct {
	json         jsontext.Value
	text         []byte
	beside       []jsontext.Value // the blocks that are not part of it
	ofStructured bool             // whether it is the structured content
}

// body takes the text blocks, unless the structured content says much more.
func (r result) body() body {
	if size := len(r.text()); !r.media && len(r.structured) > 2*size+64 {
		beside := r.blocksWhere(func(b block) bool { return b.text == nil || size <= maxCaption })
		return body{json: r.structured, beside: beside, ofStructured: true}
	}
	return r.textBody()
}

// partBeyond names the part of the result that says something else than its body, and is not shown beside it.
func (r result) partBeyond(b body) string {
	switch {
	case r.structured == nil, b.ofStructured && len(r.text()) <= maxCaption:
		return ""
	case b.ofStructured && !r.textBody().says(r.structured):
		return "text"
	case !b.ofStructured && !b.says(r.structured):
		return "structured"
	}
	return ""
}

// says reports whether structured content is a copy of the body, wrapped or not.
func (b body) says(structured jsontext.Value) bool {
	copies := []jsontext.Value{structured}
	if _, wrapped := soleMember(structured); wrapped != nil {
		copies = append(copies, wrapped)
	}
	return slices.ContainsFunc(copies, func(value jsontext.Value) bool {
		if value.Kind() == '"' {
			text := textOf(value)
			return b.json == nil && bytes.Equal(text, b.text) || b.json != nil && sameJSON(text, b.json)
		}
		return b.json != nil && sameJSON(value, b.json)
	})
}

// sameJSON ignores layout, escapes and the order of members.
func sameJSON(x, y jsontext.Value) bool {
	if bytes.Equal(x, y) {
		return true
	}
	x = slices.Clone(x)
	y = slices.Clone(y)
	sorted := jsontext.ReorderRawObjects(true)
	return x.Format(sorted) == nil && y.Format(sorted) == nil && bytes.Equal(x, y)
}

// textBody is JSON if the text blocks are, captions aside. Several make a
// list, as some SDKs send each row as a block.
func (r result) textBody() body {
	var values []jsontext.Value
	captions := 0
	beside := r.blocksWhere(func(b block) bool {
		value := jsontext.Value(bytes.TrimSpace(bytes.TrimPrefix(b.text, []byte("\ufeff"))))
		if kind := value.Kind(); (kind == '{' || kind == '[') && rawjson.Valid(value) {
			values = append(values, value)
			return false
		}
		captions += len(b.text)
		return true
	})
	switch {
	case values == nil || captions > maxCaption:
		return body{text: r.text(), beside: r.blocksWhere(func(b block) bool { return b.text == nil })}
	case len(values) == 1:
		return body{json: values[0], beside: beside}
	}
	return body{json: rawjson.Array(values), beside: beside}
}

func (r result) blocksWhere(keep func(block) bool) (blocks []jsontext.Value) {
	for _, b := range r.blocks {
		if keep(b) {
			blocks = append(blocks, b.raw)
		}
	}
	return blocks
}

// content returns the list of all the blocks.
func (r result) content() jsontext.Value {
	return rawjson.Array(r.blocksWhere(func(block) bool { return true }))
}

// with returns the result with other content in place of its own.
func (r result) with(text []byte, beside []jsontext.Value) jsontext.Value {
	content := rawjson.Array(slices.Concat([]jsontext.Value{envelope.TextBlock(string(text))}, beside))
	return rawjson.Object(slices.Concat([]rawjson.Member{{Name: "content", Value: content}}, r.others)...)
}

// withNote adds a last block of text to a result.
func withNote(raw jsontext.Value, note string) jsontext.Value {
	blocks := append(slices.Collect(rawjson.Elements(rawjson.Get(raw, "content"))), envelope.TextBlock(note))
	return rawjson.With(raw, rawjson.Member{Name: "content", Value: rawjson.Array(blocks)})
}
