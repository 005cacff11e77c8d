package contract

import (
	"regexp"
	"time"

	"github.com/dlclark/regexp2/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// compilePattern compiles a schema's pattern with Go's engine, which takes linear
// time. What that lacks, such as the lookaheads in published schemas, goes to one that backtracks.
func compilePattern(text string) (jsonschema.Regexp, error) {
	if pattern, err := regexp.Compile(text); err == nil {
		return pattern, nil
	}
	pattern, err := regexp2.Compile(text, regexp2.ECMAScript)
	if err != nil {
		return nil, err
	}
	pattern.MatchTimeout = time.Second
	return backtracking{pattern}, nil
}

type backtracking struct{ *regexp2.Regexp }

// MatchString is false for a text that takes too long.
func (b backtracking) MatchString(text string) bool {
	matches, err := b.Regexp.MatchString(text)
	return matches && err == nil
}
