// Package engine is the process in which scripts run: QuickJS, with no way to reach anything but its parent.
package engine

import (
	"bytes"
	_ "embed"
	"errors"
	"io"

	"github.com/go-json-experiment/json"
	"modernc.org/quickjs"

	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/script/turn"
	"wicket.example/wicket/internal/worker"
)

//go:embed prelude.js
var prelude string

// Work runs scripts for a parent, as [worker.Serve] does.
func Work(in io.Reader, out io.Writer) error { return worker.Serve(in, out, &engine{}) }

// An engine gives each script a machine of its own.
type engine struct {
	prelude []byte // compiled
	current *machine
}

// Prepare has a fresh machine ready once a script has ended.
func (e *engine) Prepare() error {
	if e.current != nil && !e.current.ended() {
		return nil
	}
	return e.replaceMachine()
}

func (e *engine) replaceMachine() error {
	if e.current != nil {
		if err := e.current.close(); err != nil {
			return err
		}
	}
	vm, err := quickjs.NewVM()
	if err != nil {
		return err
	}
	if e.prelude == nil {
		if e.prelude, err = vm.Compile(prelude, quickjs.EvalGlobal); err != nil {
			return err
		}
	}
	e.current, err = newMachine(vm, e.prelude)
	return err
}

// Answer takes one turn.
func (e *engine) Answer(request []byte) ([]byte, error) {
	line, value, _ := bytes.Cut(request, []byte("\n"))
	var input turn.Input
	if err := json.Unmarshal(line, &input); err != nil {
		return nil, err
	}
	switch {
	case input.Start == nil && !e.current.started:
		return nil, errors.New("an answer came with no script running")
	case input.Start != nil && e.current.started: // the last script was left waiting
		if err := e.replaceMachine(); err != nil {
			return nil, err
		}
	}
	return json.Marshal(e.current.runTurn(input, string(value)), rawjson.Lenient())
}
