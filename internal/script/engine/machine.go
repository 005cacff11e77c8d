package engine

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"modernc.org/quickjs"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/script/turn"
)

const (
	maxMessage = 2000
	maxName    = 200
	// firstCollection spares a script the search for cycles while it parses a large result.
	firstCollection = turn.MaxMemory / 3
)

// A machine runs one script.
type machine struct {
	vm                    *quickjs.VM
	start, answer, finish quickjs.Value // the prelude's functions

	lines  int // of the source
	now    int64
	random *rand.Rand

	started, returned, failed bool
	calls, answers            int
	logged                    int // bytes

	// These are of the turn under way.
	deadline      time.Time
	output        turn.Output
	log           strings.Builder
	argumentBytes int
}

func newMachine(vm *quickjs.VM, prelude []byte) (*machine, error) {
	m := &machine{vm: vm}
	vm.SetMemoryLimit(turn.MaxMemory)
	vm.SetGCThreshold(firstCollection)
	err := errors.Join(
		vm.RegisterFunc("sendCall", m.sendCall, false),
		vm.RegisterFunc("sendLog", m.sendLog, false),
		vm.RegisterFunc("sendReturn", m.sendReturn, false),
		vm.RegisterFunc("sendFailure", m.sendFailure, false),
		vm.RegisterFunc("hasLongInteger", hasLongInteger, false),
		vm.RegisterFunc("now", func() float64 { return float64(m.now) }, false),
		vm.RegisterFunc("random", func() float64 { return m.random.Float64() }, false),
	)
	if err != nil {
		return nil, err
	}
	functions, err := vm.EvalBytecodeValue(prelude)
	if err != nil {
		return nil, err
	}
	defer functions.Free()
	if m.start, err = property(functions, "start"); err != nil {
		return nil, err
	}
	if m.answer, err = property(functions, "answer"); err != nil {
		return nil, err
	}
	trackRejections(vm)
	m.finish, err = property(functions, "finish")
	return m, err
}

func property(object quickjs.Value, name string) (quickjs.Value, error) {
	atom, err := object.VM().NewAtom(name)
	if err != nil {
		return quickjs.Value{}, err
	}
	return object.GetPropertyValue(atom)
}

func (m *machine) close() error {
	m.start.Free()
	m.answer.Free()
	m.finish.Free()
	return m.vm.Close()
}

func (m *machine) ended() bool { return m.failed || m.returned && m.answers == m.calls }

// runTurn runs the script until it can only wait.
func (m *machine) runTurn(input turn.Input, value string) turn.Output {
	m.now = input.Now
	m.deadline = time.Now().Add(time.Duration(input.TimeLeft))
	err := m.deliver(input, value)
	if err == nil {
		err = m.runJobs()
	}
	if err == nil && !m.failed && m.answers == m.calls { // nothing is left that could catch an error
		err = invoke(m.finish)
	}
	if thrown, ok := errors.AsType[*quickjs.Error](err); ok {
		m.sendFailure(thrown.Stack, "", thrown.Error())
	} else if err != nil {
		m.sendFailure("", "", err.Error())
	}
	output := m.output
	output.Log = m.log.String()
	m.output = turn.Output{}
	m.argumentBytes = 0
	m.log.Reset()
	return output
}

// deliver starts the script, or gives it the answer to a call.
func (m *machine) deliver(input turn.Input, value string) error {
	if err := m.armTimeout(); err != nil {
		return err
	}
	if input.Start != nil {
		m.started = true
		m.lines = strings.Count(strings.TrimRight(input.Start.Source, "\r\n"), "\n") + 1
		m.random = rand.New(rand.NewPCG(input.Start.Seed, 0))
		return invoke(m.start, input.Start.Source, value, hasLongInteger(value))
	}
	m.answers++
	if input.Error != nil {
		return invoke(m.answer, input.Call, string(input.Error.Code), input.Error.Error(), false)
	}
	return invoke(m.answer, input.Call, "", value, hasLongInteger(value))
}

func invoke(function quickjs.Value, arguments ...any) error {
	result, err := function.CallValue(quickjs.UndefinedValue, arguments...)
	if err == nil {
		result.Free()
	}
	return err
}

func (m *machine) runJobs() error {
	for !m.failed {
		if err := m.armTimeout(); err != nil {
			return err
		}
		// QuickJS gives up after a million jobs, with an error of another type than a script's.
		ran, err := m.vm.ExecutePendingJobs()
		if _, thrown := errors.AsType[*quickjs.Error](err); err == nil || thrown || ran == 0 {
			return err
		}
	}
	return nil
}

func (m *machine) armTimeout() error {
	return m.vm.SetEvalTimeout(max(time.Until(m.deadline), 1)) // 0 would mean never
}

// fail ends the script, which cannot catch that. The first failure counts.
func (m *machine) fail(failure turn.Failure) {
	if !m.failed {
		m.failed = true
		failure.Line = min(failure.Line, m.lines) // what is left open is noticed after the end
		m.output.Failure = &failure
		m.vm.Interrupt()
	}
}

func (m *machine) failLimit(stack, format string, limit int) {
	m.fail(turn.Failure{Line: lineOf(stack), Code: wicket.TooLarge, Message: fmt.Sprintf(format, limit)})
}

// sendCall returns the call's number.
func (m *machine) sendCall(stack, name, arguments, form string) int {
	m.argumentBytes += len(arguments)
	switch {
	case m.calls == turn.MaxCalls:
		m.failLimit(stack, "it makes more than %d calls", turn.MaxCalls)
	case m.argumentBytes > turn.MaxValue:
		m.failLimit(stack, "its calls' arguments are over %d MB", turn.MaxValue>>20)
	case !m.failed:
		m.output.Calls = append(m.output.Calls, turn.Call{
			Line:      lineOf(stack),
			Name:      clip.To(name, maxName),
			Arguments: jsontext.Value(arguments),
			Form:      turn.Form(form),
		})
	}
	m.calls++
	return m.calls - 1
}

func (m *machine) sendLog(line string) {
	m.logged += len(line) + 1
	if m.logged > turn.MaxLog {
		m.failLimit("", "it logs more than %d MB; return a large value instead", turn.MaxLog>>20)
		return
	}
	m.log.WriteString(line + "\n")
}

func (m *machine) sendReturn(value string) {
	if len(value) > turn.MaxValue {
		m.failLimit("", "it returns more than %d MB", turn.MaxValue>>20)
		return
	}
	m.returned = true
	m.output.Returned = true
	if value != "" {
		m.output.Value = jsontext.Value(value)
	}
}

func (m *machine) sendFailure(stack, code, message string) {
	switch {
	case time.Now().After(m.deadline):
		m.fail(turn.Failure{Line: lineOf(stack), OutOfTime: true})
	case message == "null", message == "InternalError: out of memory": // with no room for an error, it is null
		m.failLimit(stack, "it needs more than %d MB of memory", turn.MaxMemory>>20)
	default:
		m.fail(turn.Failure{Line: lineOf(stack), Code: wicket.Code(code), Message: clip.To(message, maxMessage)})
	}
}
