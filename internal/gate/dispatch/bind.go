package dispatch

import (
	"bytes"
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/gate/validate"
	"wicket.example/wicket/internal/mcp/rawjson"
)

// The most that one call's arguments may hold.
const (
	maxValues = 1_000_000
	maxDepth  = 256
)

// bind validates the request, and gives the operation its arguments.
func (c *Call) bind() (err error) {
	entry := c.Target.Entry
	if c.Arguments.Kind() != '{' {
		return wicket.Errorf(wicket.Invalid, "the arguments must be a JSON object")
	}
	if err := checkSize(c.Arguments); err != nil {
		return err
	}
	if err := checkNames(c.Arguments); err != nil {
		return err
	}
	// From here on, approval, audit and the operation all see the same arguments.
	if coerced := validate.Coerce(entry.Schema, c.Arguments); !bytes.Equal(coerced, c.Arguments) {
		if err := checkSize(coerced); err != nil {
			return err
		}
		c.Arguments = coerced
	}
	if err := c.checkDoubtful(); err != nil {
		return err
	}
	if err := c.checkFilter(); err != nil {
		return err
	}
	if err := entry.Check(c.Arguments); err != nil {
		return err
	}
	c.work, err = entry.Bind(c.Arguments)
	return err
}

func checkSize(arguments jsontext.Value) error {
	if rawjson.Within(arguments, maxValues, maxDepth) {
		return nil
	}
	const message = "the arguments hold over %d values, or nest over %d deep"
	return wicket.Errorf(wicket.TooLarge, message, maxValues, maxDepth).WithHint("send less in one call")
}

// checkNames refuses a key that is given twice, since the validator, a person and the server could each read another.
func checkNames(arguments jsontext.Value) error {
	if arguments.IsValid(jsontext.AllowInvalidUTF8(true)) {
		return nil
	}
	_, err := jsontext.NewDecoder(bytes.NewBuffer(arguments), jsontext.AllowInvalidUTF8(true)).ReadValue()
	if fault, ok := errors.AsType[*jsontext.SyntacticError](err); ok && errors.Is(err, jsontext.ErrDuplicateName) {
		return wicket.Errorf(wicket.Invalid, "%s: given twice", clip.To(string(fault.JSONPointer[1:]), maxName))
	}
	return wicket.Errorf(wicket.Invalid, "the arguments are not JSON")
}

func (c *Call) checkDoubtful() error {
	if len(c.Doubtful) == 0 || !c.Target.Entry.NeedsValidation {
		return nil
	}
	declared := rawjson.Get(c.Target.Entry.Schema(), "properties")
	for _, name := range c.Doubtful {
		if declared != nil && rawjson.Get(declared, name) == nil {
			return wicket.Errorf(wicket.Invalid, "%s: not a parameter of this tool", clip.To(name, maxName)).
				WithHint("give the tool's parameters in arguments (a facade's params), and select as a string")
		}
	}
	return nil
}

func (c *Call) checkFilter() error {
	switch {
	case c.Select == "":
		return nil
	case !c.dispatcher.Selects():
		return wicket.Errorf(wicket.Invalid, "select: this server does not filter results")
	}
	return c.dispatcher.steps.Shape.CheckFilter(c.Select)
}
