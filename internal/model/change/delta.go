package change

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A Delta is one difference in meaning between two models.
type Delta struct {
	Op     string         `json:"op"`
	At     string         `json:"at"`
	Before jsontext.Value `json:"before,omitzero"`
	After  jsontext.Value `json:"after,omitzero"`
	To     string         `json:"to,omitempty"` // of a rename
	// Weakens is set if the contract says that a change like this weakens a check.
	Weakens bool `json:"weakens,omitzero"`
}

// String returns one line, whatever the names hold, so that none can pose as another change.
func (d Delta) String() string {
	if d.Weakens {
		d.Weakens = false
		return d.String() + " (weakens a check)"
	}
	d.At, d.To = EscapeBreaks(d.At), EscapeBreaks(d.To)
	switch d.Op {
	case Create:
		return strings.TrimSuffix(fmt.Sprintf("+ %s: %s", d.At, []byte(d.After)), ": ")
	case Remove:
		return strings.TrimSuffix(fmt.Sprintf("- %s: %s", d.At, []byte(d.Before)), ": ")
	case Rename:
		return fmt.Sprintf("> %s → %s", d.At, d.To)
	}
	if d.Before == nil && d.After == nil {
		return "~ " + d.At
	}
	return fmt.Sprintf("~ %s: %s → %s", d.At, d.Before, d.After)
}

// EscapeBreaks writes line breaks as escapes. Other white space stays, since a reviewer must see a name as it is.
func EscapeBreaks(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\n", `\n`), "\r", `\r`)
}
