// Package jq runs callers' jq filters within limits.
package jq

import (
	"bytes"
	"context"
	"encoding/json" // gojq keeps this package's Number exact
	"errors"
	"fmt"
	"time"

	"github.com/itchyny/gojq"
)

const (
	maxSource = 4 << 10
	maxOutput = 64 << 20
)

// timeLimit allows five seconds, and one more for each 5 MB to be decoded.
func timeLimit(input []byte) time.Duration { return time.Duration(5+len(input)/5e6) * time.Second }

func tooSlow(input []byte) error { return fmt.Errorf("it ran for more than %v", timeLimit(input)) }

// A Filter is a compiled jq program. It can reach no file, module or
// environment variable.
type Filter struct {
	source string
	code   *gojq.Code
}

// Compile checks a filter's syntax and the names that it uses.
func Compile(source string) (*Filter, error) {
	if len(source) > maxSource {
		return nil, fmt.Errorf("longer than %d bytes", maxSource)
	}
	query, err := gojq.Parse(source)
	if syntax, ok := errors.AsType[*gojq.ParseError](err); ok {
		return nil, fmt.Errorf("%w at byte %d", err, syntax.Offset)
	}
	if err != nil {
		return nil, err
	}
	code, err := gojq.Compile(query)
	if err != nil {
		return nil, err
	}
	return &Filter{source: source, code: code}, nil
}

func (f *Filter) String() string { return f.source }

// Run applies the filter to JSON in this process, and returns its outputs, one
// a line. Only [Filter.RunIn] also limits memory.
func (f *Filter) Run(ctx context.Context, input []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeLimit(input), tooSlow(input))
	defer cancel()
	var value any
	decoder := json.NewDecoder(bytes.NewReader(input))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		return nil, err
	}
	var lines []byte
	for outputs := f.code.RunWithContext(ctx, value); ; {
		output, more := outputs.Next()
		if !more {
			return lines, nil
		}
		if err, failed := output.(error); failed {
			if halt, ok := errors.AsType[*gojq.HaltError](err); ok && halt.Value() == nil {
				return lines, nil
			}
			if ctx.Err() != nil {
				err = context.Cause(ctx)
			}
			return nil, fmt.Errorf("%.300w", err) // error(.) can quote the whole input
		}
		line, err := gojq.Marshal(output)
		if err != nil {
			return nil, err
		}
		lines = append(append(lines, line...), '\n')
		if len(lines) > maxOutput {
			return nil, fmt.Errorf("its output is over %d MB", maxOutput>>20)
		}
	}
}
