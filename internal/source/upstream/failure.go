package upstream

import (
	"crypto/tls"
	"errors"
	"io/fs"
	"net/http"
	"os/exec"

	"wicket.example/wicket/internal/mcp/dial"
	"wicket.example/wicket/internal/source/upstream/child"
)

// ErrLogin marks an error that a login would cure.
var ErrLogin = errors.New("a login is needed")

// A Cause is a kind of failure that has a remedy of its own.
type Cause int

// The causes. A host sends their numbers, so new ones go at the end.
const (
	OtherCause     Cause = iota
	NeedsLogin           // the error itself says how to log in
	BadCertificate       // the server's certificate could not be verified
	Denied               // the server answered with HTTP 401 or 403
	NoDirectory          // the program's working directory does not exist
	NotOnPath            // no folder of the PATH has the program
	NotExecutable        // the program's file may not be run
)

// A Failure says why a server could not start, list its tools or go on running.
// It does not wrap the error behind it, whose text may hold a secret.
type Failure struct {
	Cause Cause `json:"cause"`
	// Summary says what went wrong.
	Summary string `json:"summary"`
	// Output is the end of what the server wrote besides messages, if that may be shown.
	Output string `json:"output"`

	recorded bool // by the host that told of it
}

func (f *Failure) Error() string {
	if f.Output == "" {
		return f.Summary
	}
	return f.Summary + "; its last output: " + f.Output
}

func causeOf(err error) Cause {
	status, answered := errors.AsType[*dial.StatusError](err)
	switch {
	case errors.Is(err, ErrLogin):
		return NeedsLogin
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return BadCertificate
	case answered && (status.Code == http.StatusUnauthorized || status.Code == http.StatusForbidden):
		return Denied
	case errors.Is(err, child.ErrNoDirectory):
		return NoDirectory
	case errors.Is(err, child.ErrNotOnPath):
		return NotOnPath
	case errors.As(err, new(*exec.Error)) && errors.Is(err, fs.ErrPermission):
		return NotExecutable
	}
	return OtherCause
}

// explain adds to an error how the process ended and what it last wrote, and masks secrets.
func (in *instance) explain(err error) error {
	if told, ok := errors.AsType[*Failure](err); ok && told.recorded {
		return told
	}
	if errors.Is(err, dial.ErrClosed) && in.link != nil {
		return in.link.loss()
	}
	summary := err.Error()
	if errors.Is(err, dial.ErrClosed) && in.process != nil {
		if exit := in.process.Exit(); exit != "" {
			summary = "it ended (" + exit + ")"
		}
	}
	failure := &Failure{Cause: causeOf(err), Summary: in.secrets.Text(summary)}
	output, options := in.output.String(), &in.server.pool.options
	if output != "" && options.hosting != nil && in.isUsed() { // it may tell of another chat's calls
		failure.Summary += "; `wicket logs` shows its output"
		return failure
	}
	if output == "" || !options.ManyCallers {
		failure.Output = output
		return failure
	}
	// The output may tell of another caller's calls.
	failure.Summary += "; its output is in Wicket's log"
	if last := in.logged.Swap(&output); last == nil || *last != output {
		options.Log.Warn("a server's last output", "server", in.server.Name, "output", output)
	}
	return failure
}
