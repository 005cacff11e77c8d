package rawjson

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Lenient returns the options that accept what real peers send: a name twice, and broken UTF-8.
func Lenient() jsontext.Options {
	return json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// Valid reports whether text is JSON by [Lenient], and so fit for the rest of this package.
func Valid(text jsontext.Value) bool { return text.IsValid(Lenient()) }

// Within reports whether a value holds no more values than that, nested no
// deeper. Decoding a value takes memory by those, and not by its bytes.
func Within(value jsontext.Value, values, depth int) bool {
	for i := 0; i < len(value) && values >= 0 && depth >= 0; i++ {
		switch value[i] {
		case '"':
			i = skipString(value, i) - 1
		case '{', '[':
			values, depth = values-1, depth-1
		case '}', ']':
			depth++
		case ',':
			values--
		}
	}
	return values >= 0 && depth >= 0
}
