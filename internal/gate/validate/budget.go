package validate

import (
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// What is checked at most. The time for a recursive union can double with each
// level of its value, and compiling grows faster than the schema.
const (
	maxSchemaValues = 20_000
	maxValues       = 100_000
	maxDepth        = 100
	maxSteps        = 200_000
	maxTime         = time.Second
)

// A budget ends a validation that goes on too long. The library has no other
// way in than a vocabulary, which it runs for every subschema, and none out but a panic.
type budget struct {
	steps int
	began time.Time
}

// overBudget is the panic that ends a validation.
type overBudget struct{}

func (b *budget) vocabulary() *jsonschema.Vocabulary {
	compile := func(*jsonschema.CompilerContext, map[string]any) (jsonschema.SchemaExt, error) { return b, nil }
	return &jsonschema.Vocabulary{URL: "wicket:///budget", Compile: compile}
}

func (b *budget) Validate(*jsonschema.ValidatorContext, any) {
	const unwatched = 64 // steps for which the clock is not worth reading
	b.steps++
	switch {
	case b.steps == unwatched:
		b.began = time.Now()
	case b.steps > maxSteps, b.steps > unwatched && time.Since(b.began) > maxTime:
		panic(overBudget{})
	}
}

// validate returns the schema's verdict, or nil if that takes too long.
func (v *Validator) validate(value any) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	defer func() {
		if cause := recover(); cause != nil && cause != (overBudget{}) {
			panic(cause)
		}
	}()
	v.budget.steps = 0
	return v.schema.Validate(value)
}
