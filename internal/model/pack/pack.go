// Package pack is what the model engine asks of a kind of model. A pack that is
// only a folder has just [Pack.Files]; a built-in one may add Go.
package pack

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/model/change"
	"wicket.example/wicket/internal/model/contract"
	"wicket.example/wicket/internal/model/graph"
)

// A Pack describes a kind of model. Making one must cost nothing.
type Pack struct {
	Name string
	// Files holds the contract, pack.yaml, and in starter/ what init copies.
	Files fs.FS
	graph.Code
	// Build generates files in place of the engine's Markdown and Mermaid, which
	// render.Docs makes. It gets a value for each of Options, and a model with
	// no errors or, if the caller forces it, only errors against the pack's rules.
	// The note tells the caller what of the model the files leave out.
	Build   func(ctx context.Context, m *graph.Model, options map[string]string) (files Files, note string, err error)
	Options []Option
	// Commands join the model facade and `wicket model`, where required
	// parameters are arguments and the others flags. It must not use the host yet.
	Commands func(Host) []*wicket.Operation
	// Proposing names the commands that call [Host.Propose].
	Proposing []string
}

// An Option is a setting of build.
type Option struct {
	Name, Description, Default string
	Enum                       []string // the allowed values, if they are few
	// Path marks a file for another program to read, and the value is then absolute. Only
	// a person at a terminal may give one, since such a file can include any other.
	Path bool
}

// Usage says what the option does and takes.
func (o Option) Usage() string {
	text := o.Description
	if o.Enum != nil {
		text += " (" + strings.Join(o.Enum, "|") + ")"
	}
	if o.Default != "" {
		text += "; " + o.Default + " by default"
	}
	return text
}

// Files are generated files, by slash-separated path.
type Files map[string][]byte

// A Host is what the engine does for a pack's commands. From a terminal, paths
// are the user's own. Otherwise they start at the model's folder, and must stay
// inside it or, to be read, one of the config's file roots. Nothing is read that
// the files domain guards.
type Host interface {
	// Model returns the model as it is now. A missing folder is an empty model.
	Model(ctx context.Context) (*graph.Model, error)
	// Other returns the model in another folder, or at a git revision.
	Other(ctx context.Context, call *wicket.Call, folderOrRevision string) (*graph.Model, error)
	// Open opens a regular file for reading.
	Open(ctx context.Context, call *wicket.Call, path string) (*os.File, error)
	// Write stores files in a folder, by default the model's build folder, all
	// or none, and returns the folder. It overwrites only what it wrote itself,
	// and nobody has edited since.
	Write(ctx context.Context, folder string, files Files) (string, error)
	// Propose stages a change set and asks for its review, as change_set does.
	// A command returns the outcome, or a struct that embeds it.
	Propose(ctx context.Context, call *wicket.Call, proposal Proposal) (*Outcome, error)
}

// A Proposal is a change set that a command has worked out.
type Proposal struct {
	Base       *graph.Model // from Host.Model
	Intent     string
	Operations []change.Operation
	// Lenient lets errors against the pack's own rules through, to be shown to
	// the reviewer. Errors of shape and reference still block.
	Lenient bool
}

// An Outcome is the state of a change set.
type Outcome struct {
	ID     string `json:"id,omitempty"`
	Status Status `json:"status"`
	// Baseline is the model's, once the change set is committed.
	Baseline string         `json:"baseline,omitempty"`
	Summary  string         `json:"summary,omitempty"` // in place of a delta that is too long
	Weakens  []string       `json:"weakens,omitempty"` // the changes that weaken a check
	Delta    []change.Delta `json:"delta,omitempty"`
	Diff     string         `json:"diff,omitempty"`
	Faults   []graph.Fault  `json:"faults,omitempty"` // new ones that did not block
	Next     string         `json:"next,omitempty"`   // what must happen now
}

// A Status is how far a change set has come.
type Status string

const (
	Staged    Status = "staged"
	Committed Status = "committed"
	Rejected  Status = "rejected"
)

// ImportsStamp returns a text that changes when a schema that the contract imports does.
func (p Pack) ImportsStamp(c *contract.Contract) string {
	var stamp strings.Builder
	for _, name := range c.Imports {
		if info, err := fs.Stat(p.Files, name); err == nil {
			fmt.Fprintln(&stamp, name, info.Size(), info.ModTime().UnixNano())
		}
	}
	return stamp.String()
}

// Contract reads the pack's contract.
func (p Pack) Contract() (*contract.Contract, error) {
	text, err := contract.ReadFile(p.Files, contract.FileName)
	if err != nil {
		return nil, fmt.Errorf("the contract of the pack %s cannot be read: %w", p.Name, err)
	}
	c, err := contract.Parse(string(text), p.Files)
	if err != nil {
		return nil, fmt.Errorf("the contract of the pack %s is broken:\n%w", p.Name, err)
	}
	for _, name := range c.Resolvers {
		if p.Resolvers[name] == nil {
			return nil, fmt.Errorf("the pack %s has no resolver %q: only a built-in pack has any", p.Name, name)
		}
	}
	return c, nil
}
