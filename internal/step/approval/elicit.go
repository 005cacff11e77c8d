package approval

import (
	"context"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
)

// maxElicited is the most text that a client's dialog is given. A longer
// change stays pending, since nobody should approve what they saw part of.
const maxElicited = 64 << 10

// The form has a field because some clients accept an empty one unasked.
const form = `{"type":"object","properties":{"approve":{"type":"boolean","title":"Approve","default":true}},` +
	`"required":["approve"]}`

// elicit asks the client's user. The verdict is pending if the client cannot
// ask, fails to, is dismissed, or accepts without filling in the form.
func elicit(ctx context.Context, client *mcp.Client, item Item) wicket.Verdict {
	if !client.CanElicit() || len(item.Title)+len(item.Body) > maxElicited {
		return wicket.Pending
	}
	answer, err := client.Request(ctx, mcp.Elicit, rawjson.Object(
		rawjson.TextMember("message", Printable(item.Heading()+"\n\n"+item.Body)),
		rawjson.Member{Name: "requestedSchema", Value: jsontext.Value(form)}))
	if err != nil {
		return wicket.Pending
	}
	action := rawjson.Text(rawjson.Get(answer, "action"))
	approve := string(rawjson.Get(answer, "content", "approve"))
	switch {
	case action == "decline", action == "accept" && approve == "false":
		return wicket.Rejected
	case action == "accept" && approve == "true":
		return wicket.Approved
	}
	return wicket.Pending
}

// Printable escapes the characters with which a change could hide part of
// itself from its reviewer: terminal controls and changes of direction.
func Printable(text string) string {
	var b strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if (unicode.IsControl(r) && r != '\n' && r != '\t') || unicode.Is(unicode.Bidi_Control, r) {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
