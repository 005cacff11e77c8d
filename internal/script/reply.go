package script

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/envelope"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/script/run"
	"wicket.example/wicket/internal/step/approval"
	"wicket.example/wicket/internal/step/returns/shape"
)

const (
	// scriptError is the code of a failure in the script's own code.
	scriptError wicket.Code = "script_error"

	maxWritesShown = 10
	maxLogShown    = 2000 // bytes, from the end of the log of a script that has failed
)

// details are the data of the error with which a script stops early.
type details struct {
	Line   int    `json:"line,omitzero"`
	Resume string `json:"resume,omitzero"`
	// Given has the shape of the last few tools' results.
	Given []string `json:"given,omitempty"`
	Log   string   `json:"log,omitzero"`
	// Writes have run. If there are many, these are the last, and AllWrites says where the others are.
	Writes    []run.Write `json:"writes,omitempty"`
	AllWrites string      `json:"allWrites,omitzero"`
}

// detailsOf lists the writes. If they are many it saves the list and shows its end, unless saving fails.
func (r *Runner) detailsOf(ctx context.Context, call *wicket.Call, writes []run.Write) details {
	if len(writes) <= maxWritesShown {
		return details{Writes: writes}
	}
	list, err := json.Marshal(writes, rawjson.Lenient())
	if err != nil {
		return details{Writes: writes}
	}
	id, err := r.Results.Keep(ctx, call, envelope.TextResult(string(list)))
	if err != nil {
		return details{Writes: writes}
	}
	return details{
		Writes:    writes[len(writes)-maxWritesShown:],
		AllWrites: fmt.Sprintf("these are the last of %d; result(%q) has all", len(writes), id),
	}
}

// success is the reply for a script that has returned.
func success(outcome run.Outcome, writes []run.Write) *wicket.Result {
	content := contentOf(outcome.Value)
	switch log := strings.TrimSuffix(outcome.Log, "\n"); {
	case outcome.Value == nil && log == "":
		content = append(content, envelope.TextBlock(fmt.Sprintf("It returned nothing. Writes made: %d.", len(writes))))
	case outcome.Value == nil:
		content = append(content, envelope.TextBlock(log))
	case log != "":
		content = append(content, envelope.TextBlock("Log:\n"+log))
	}
	if note := failedWrites(writes); note != "" {
		content = append(content, envelope.TextBlock(note))
	}
	return &wicket.Result{Raw: rawjson.Object(rawjson.Member{Name: "content", Value: rawjson.Array(content)})}
}

// failedWrites tells of the writes whose errors a script caught, and may have kept to itself.
func failedWrites(writes []run.Write) string {
	failed := slices.DeleteFunc(slices.Clone(writes), func(w run.Write) bool { return w.Failed == "" })
	if len(failed) == 0 {
		return ""
	}
	const note = "Writes that failed: %d of %d. The first, at line %d: %s"
	return fmt.Sprintf(note, len(failed), len(writes), failed[0].Line, failed[0].Failed)
}

// failure is the error for a script that has failed.
func failure(outcome run.Outcome, data details) error {
	cause := outcome.Failure
	data.Line = cause.Line
	data.Log = strings.ToValidUTF8(outcome.Log[max(0, len(outcome.Log)-maxLogShown):], "")
	for _, given := range outcome.Given {
		data.Given = append(data.Given, given.Tool+": "+shape.Describe(given.Value))
	}
	err := &wicket.Error{Code: cmp.Or(cause.Code, scriptError), Message: cause.Message, Data: data}
	switch {
	case data.Writes != nil:
		err.Hint = "the writes have run: repeat none that changed something"
	case cause.Code == "" && slices.ContainsFunc(outcome.Given, wasParsed):
		err.Hint = "JSON comes parsed; call.text(name, args) gives a result as text"
	}
	return err
}

func wasParsed(given run.Answer) bool { return given.Value.Kind() != '"' }

// pending is the error for a script that waits for an approval, and is saved under id.
func pending(outcome run.Outcome, id string, atTerminal bool, data details) error {
	data.Resume = id
	next := fmt.Sprintf(`call_tool {"resume":%q}`, id)
	if atTerminal {
		next = "`wicket run --resume " + id + "`"
	}
	ids := approvalsOf(outcome)
	approve := "wicket approve " + ids[0]
	if len(ids) > 1 {
		approve = "wicket approve"
	}
	return waitingError(outcome, data).
		WithHint("ask the user to run `%s`, then go on with %s; do not send the script again", approve, next)
}

// notPaused is the error for a script that waits for an approval, and could not be saved.
func notPaused(outcome run.Outcome, data details, cause error) error {
	return waitingError(outcome, data).
		WithHint("the script cannot be resumed (%v); once that is approved, send only what is left to do", cause)
}

func waitingError(outcome run.Outcome, data details) *wicket.Error {
	first := outcome.Waiting[0]
	err := (&approval.PendingError{Tool: first.Tool, ID: first.Approval}).Refusal()
	if ids := approvalsOf(outcome); len(ids) > 1 {
		err.Message += fmt.Sprintf("; %d calls wait in all", len(ids))
	}
	err.Data = data
	return err
}

func approvalsOf(outcome run.Outcome) (ids []string) {
	for _, waiting := range outcome.Waiting {
		if !slices.Contains(ids, waiting.Approval) {
			ids = append(ids, waiting.Approval)
		}
	}
	return ids
}
