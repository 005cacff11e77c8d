package console

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp/rawjson"
)

// An argument is one value of a call, at a path such as files[0].content.
type argument struct {
	Path string
	// Value is JSON, or with IsText a text of several lines as it reads.
	Value  string
	IsText bool
}

// argumentsOf takes a call's arguments apart as far as is needed to show each text of several lines on its own.
func argumentsOf(arguments jsontext.Value) []argument {
	if arguments.Kind() != '{' {
		return []argument{{Value: indent(arguments)}}
	}
	var all []argument
	for name, value := range rawjson.Members(arguments) {
		all = appendArgument(all, pathStep(string(name)), value, 1)
	}
	return all
}

func appendArgument(all []argument, path string, value jsontext.Value, depth int) []argument {
	const maxDepth = 8
	hasLines := bytes.Contains(value, []byte(`\n`)) && depth < maxDepth
	switch {
	case hasLines && value.Kind() == '{':
		for name, member := range rawjson.Members(value) {
			all = appendArgument(all, path+"."+pathStep(string(name)), member, depth+1)
		}
	case hasLines && value.Kind() == '[':
		i := 0
		for element := range rawjson.Elements(value) {
			all = appendArgument(all, fmt.Sprintf("%s[%d]", path, i), element, depth+1)
			i++
		}
	case value.Kind() == '"' && strings.Contains(rawjson.Text(value), "\n"):
		all = append(all, argument{Path: path, Value: rawjson.Text(value), IsText: true})
	default:
		all = append(all, argument{Path: path, Value: indent(value)})
	}
	return all
}

// pathStep quotes a name that could be taken for a path.
func pathStep(name string) string {
	isOdd := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-' }
	if name == "" || strings.ContainsFunc(name, isOdd) {
		return strconv.Quote(name)
	}
	return name
}
