package openapi

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/envelope"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/source/openapi/request"
	"wicket.example/wicket/internal/source/upstream/secret"
	"wicket.example/wicket/internal/storage/textfile"
)

const (
	// maxErrorText bounds the body of an error, which no later step shortens.
	maxErrorText = 16 << 10
	// maxNote keeps a note short enough to count as a remark on a JSON body, and not as part of it.
	maxNote = 900
)

// A reply is an API's answer to a call.
type reply struct {
	*http.Response
	body []byte
	plan *request.Plan
	sent *url.URL
	// elsewhere is set if the file sent the call to another host, which got no credentials.
	elsewhere bool
}

func statusLine(response *http.Response) string {
	return strings.TrimSpace(fmt.Sprintf("HTTP %d %s", response.StatusCode, http.StatusText(response.StatusCode)))
}

// result returns the reply as an MCP result: the body as it came, and then a note on what its headers say.
func (r *reply) result(secrets *secret.Set) jsontext.Value {
	failed := r.StatusCode >= http.StatusMultipleChoices && r.StatusCode != http.StatusNotModified
	mediaType, text, isText := r.content()
	var blocks []jsontext.Value
	if failed || len(r.body) == 0 {
		blocks = append(blocks, envelope.TextBlock(statusLine(r.Response)))
	}
	switch {
	case len(r.body) == 0:
	case isText && failed:
		blocks = append(blocks, envelope.TextBlock(clip.To(secrets.Text(text), maxErrorText)))
	case isText:
		blocks = append(blocks, envelope.TextBlock(secrets.Text(text)))
	default:
		address := secrets.Text(origin(r.sent) + r.sent.EscapedPath())
		blocks = append(blocks, bytesBlock(mediaType, address, []byte(secrets.Text(string(r.body)))))
	}
	// A filter or a script takes a note for part of any text but JSON, so such a text gets one only at need.
	first := jsontext.Value(r.body).Kind()
	isPlainText := isText && len(r.body) > 0 && !failed && first != '{' && first != '['
	if note := r.note(isPlainText); note != "" {
		blocks = append(blocks, envelope.TextBlock(clip.To(secrets.Text(note), maxNote)))
	}
	members := []rawjson.Member{{Name: "content", Value: rawjson.Array(blocks)}}
	if failed {
		members = append(members, rawjson.Member{Name: "isError", Value: jsontext.Value("true")})
	}
	return rawjson.Object(members...)
}

// content returns the body's type, and the body as text if it is text.
func (r *reply) content() (mediaType, text string, isText bool) {
	mediaType, parameters, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if mediaType == "" || mediaType == request.Bytes {
		mediaType = request.Essence(http.DetectContentType(r.body))
	}
	kind, _, _ := strings.Cut(mediaType, "/")
	isMedia := slices.Contains([]string{"image", "audio", "video"}, kind) || mediaType == "application/pdf"
	if isMedia && !strings.HasSuffix(mediaType, "+xml") {
		return mediaType, "", false
	}
	body := r.body
	if charset := parameters["charset"]; charset != "" && !strings.EqualFold(charset, "utf-8") {
		if decoded, err := textfile.Encoding(charset).Decode(body); err == nil {
			body = decoded
		}
	}
	isText = request.IsJSON(mediaType) || utf8.Valid(body) && !bytes.Contains(body, []byte{0})
	return mediaType, string(body), isText
}

// bytesBlock makes an image only of the types that models take, since another would fail the whole turn.
func bytesBlock(mediaType, address string, data []byte) jsontext.Value {
	encoded := base64.StdEncoding.EncodeToString(data)
	named := rawjson.TextMember("mimeType", mediaType)
	switch {
	case slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, mediaType):
		return rawjson.Object(rawjson.TextMember("type", "image"), rawjson.TextMember("data", encoded), named)
	case strings.HasPrefix(mediaType, "audio/"):
		return rawjson.Object(rawjson.TextMember("type", "audio"), rawjson.TextMember("data", encoded), named)
	}
	resource := rawjson.Object(rawjson.TextMember("uri", address), named, rawjson.TextMember("blob", encoded))
	return rawjson.Object(rawjson.TextMember("type", "resource"), rawjson.Member{Name: "resource", Value: resource})
}
