package graph

import (
	"fmt"

	"wicket.example/wicket/internal/model/yamltree"
)

// A Severity says whether a fault blocks a change that brings it in.
type Severity string

const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// The engine's rules that a change set treats apart.
const (
	BrokenReference = "broken-reference"
	UnknownField    = "unknown-field"
)

// A Position is a place in a file of the model.
type Position struct {
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitzero"`
	Column int    `json:"column,omitzero"`
}

func positionOf(at yamltree.Position) Position {
	return Position{Line: int(at.Line), Column: int(at.Column)}
}

// in turns a position in a piece into one in its file.
func (p Position) in(f *File, piece int) Position {
	return Position{f.Path, p.Line + f.lines[piece], p.Column}
}

func (p Position) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column) }

// A Fault is something wrong with a model. Its rule, address and message tell
// an old fault from a new one, so a message holds no line numbers.
type Fault struct {
	Severity Severity `json:"severity,omitempty"`
	Rule     string   `json:"rule"`
	Address  string   `json:"at,omitempty"`
	Message  string   `json:"message"`
	Hint     string   `json:"hint,omitempty"` // how to repair it
	Position
	// OfPack is set if the rule is the pack's own, in CEL or Go.
	OfPack bool `json:"-"`

	advice func() string // a hint that is costly to work out
}

// faultAt returns a fault of a document that is no element.
func faultAt(at yamltree.Position, severity Severity, rule, message, hint string) Fault {
	return Fault{Severity: severity, Rule: rule, Message: message, Hint: hint, Position: positionOf(at)}
}

// Errorf returns an error at the value.
func (v Value) Errorf(rule, format string, args ...any) Fault {
	return Fault{
		Severity: Error,
		Rule:     rule,
		Address:  v.Address(),
		Message:  fmt.Sprintf(format, args...),
		Position: v.Position(),
	}
}

// Warnf returns a warning at the value.
func (v Value) Warnf(rule, format string, args ...any) Fault {
	f := v.Errorf(rule, format, args...)
	f.Severity = Warning
	return f
}

// WithHint returns the fault with a way to repair it.
func (f Fault) WithHint(format string, args ...any) Fault {
	f.Hint = fmt.Sprintf(format, args...)
	f.advice = nil
	return f
}

// Explained returns the fault with its hint worked out. Call it on those that are shown.
func (f Fault) Explained() Fault {
	if f.advice != nil {
		return f.WithHint("%s", f.advice())
	}
	return f
}

// String returns the fault as a compiler would print it.
func (f Fault) String() string {
	text := fmt.Sprintf("%s: %s: ", f.Position, f.Severity)
	if f.Address != "" {
		text += f.Address + ": "
	}
	text += f.Message
	if hint := f.Explained().Hint; hint != "" {
		text += "; " + hint
	}
	return text + " [" + f.Rule + "]"
}
