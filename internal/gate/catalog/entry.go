package catalog

import (
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/validate"
	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
)

// An Entry is an operation in its domain.
type Entry struct {
	*wicket.Operation
	Domain *wicket.Domain
	ID     string // domain/name

	// Foreign is set if another server defines the operation. It is then listed
	// in that server's words, and a lock must accept them.
	Foreign bool
	// NeedsValidation is set if the operation does not check its arguments as it binds them.
	NeedsValidation bool
	// NeedsShortening is set if the operation neither bounds its results nor heeds a call's detail.
	NeedsShortening bool

	// Withheld denies the operation to every caller.
	Withheld bool
	// Granted allows it to every caller whose profile does not deny it.
	Granted bool
	// UI is what another server's tool says about pages.
	UI mcp.UI

	compile   sync.Once
	validator *validate.Validator
}

// NewEntry returns the entry of op in domain.
func NewEntry(domain *wicket.Domain, op *wicket.Operation) *Entry {
	foreign := isForeign(op)
	return &Entry{
		Operation:       op,
		Domain:          domain,
		ID:              domain.Name + "/" + op.Name,
		Foreign:         foreign,
		NeedsValidation: foreign,
		NeedsShortening: foreign,
		UI:              mcp.UIOf(op.Definition),
	}
}

func isForeign(op *wicket.Operation) bool { return op.Definition != nil }

// Check validates arguments against the schema, if the operation needs that.
func (e *Entry) Check(arguments jsontext.Value) error {
	if !e.NeedsValidation {
		return nil
	}
	e.compile.Do(func() { e.validator = validate.Compile(e.Schema()) })
	return e.validator.Check(arguments)
}

// NeedsPerson reports whether a tool's server says that a person must approve each call.
func NeedsPerson(definition jsontext.Value) bool {
	return string(rawjson.Get(definition, "_meta", "anthropic/requiresUserInteraction")) == "true"
}
