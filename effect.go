package wicket

import (
	"fmt"
	"slices"
	"strings"
)

// An Effect says what an operation can do to the world. A stronger effect is
// greater, and an operation that names none counts as [Destructive].
type Effect int8

// The effects, weakest first.
const (
	Read        Effect = iota - 2 // changes nothing
	Write                         // adds or changes, and can be undone
	Destructive                   // may erase or overwrite for good
)

var effectNames = []string{"read", "write", "destructive"}

func (e Effect) String() string { return effectNames[e-Read] }

// MarshalText returns the effect's name.
func (e Effect) MarshalText() ([]byte, error) { return []byte(e.String()), nil }

// UnmarshalText reads an effect's name.
func (e *Effect) UnmarshalText(text []byte) error { return parseName(e, Read, effectNames, text) }

// Detail is how much of each record a caller wants.
type Detail int8

// The levels of detail, least first.
const (
	Minimal  Detail = iota - 1 // id and title
	Standard                   // the main fields and a summary; the default
	Full                       // everything
)

var detailNames = []string{"minimal", "standard", "full"}

func (d Detail) String() string { return detailNames[d-Minimal] }

// MarshalText returns the level's name.
func (d Detail) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads a level's name.
func (d *Detail) UnmarshalText(text []byte) error { return parseName(d, Minimal, detailNames, text) }

func parseName[T ~int8](into *T, first T, names []string, text []byte) error {
	i := slices.Index(names, strings.ToLower(string(text)))
	if i < 0 {
		return fmt.Errorf("%.80q is not one of %s", text, strings.Join(names, ", "))
	}
	*into = first + T(i)
	return nil
}
