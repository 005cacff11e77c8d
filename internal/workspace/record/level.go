package record

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A Level is an importance or a priority, from 1 (lowest) to 10.
type Level int

// The levels that have names.
const (
	Low      Level = 2
	Medium   Level = 5
	High     Level = 8
	Critical Level = 10
)

// SchemaType names the parameter's type. A number is taken too.
func (Level) SchemaType() string { return "string" }

// UnmarshalJSON reads a name, a number up to 10, or a fraction of 1.
func (l *Level) UnmarshalJSON(value []byte) error {
	text := string(value)
	if unquoted, err := jsontext.AppendUnquote(nil, value); err == nil {
		text = Fold(string(unquoted))
	}
	switch text {
	case "low":
		*l = Low
	case "medium", "normal":
		*l = Medium
	case "high":
		*l = High
	case "critical", "urgent":
		*l = Critical
	default:
		n, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(n) || n < 0 || n > 10 {
			return fmt.Errorf("%.40q is not low, medium, high, critical, or a number from 1 (lowest) to 10", text)
		}
		if n < 1 || n == 1 && strings.Contains(text, ".") {
			n *= 10
		}
		*l = max(1, Level(math.Round(n)))
	}
	return nil
}

// SetLevel is like [Set]. Some callers mean the top by 1, so it tells them how it was read.
func SetLevel(s *Space, field, given *Level, name string) {
	Set(field, given)
	if given != nil && *given == 1 {
		s.Note("%s 1 is the lowest; 10 is the highest", name)
	}
}
