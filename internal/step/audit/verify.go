package audit

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
)

const maxFaults = 20

// A Report is the outcome of checking the whole log.
type Report struct {
	Records int `json:"records"`
	Chains  int `json:"chains"`
	// Head is the newest hash. Kept elsewhere and given to a later check, it
	// shows whether the log was cut short or rewritten.
	Head string `json:"head,omitzero"`
	// Rotated says that a chain's oldest records are gone.
	Rotated bool `json:"rotated,omitzero"`
	// Torn counts lines that a crash cut short. They break nothing.
	Torn int `json:"torn,omitzero"`
	// Faults says where the log was changed, for the first few places.
	Faults []string `json:"faults,omitempty"`
}

// Verify checks every hash, and that the log still holds the given earlier
// head, unless that is empty.
func (l *Log) Verify(ctx context.Context, earlierHead string) (Report, error) {
	_ = l.write(ctx, 0) // what is stored can be checked even so
	v := verifier{heads: map[string]link{}, missing: link(earlierHead)}
	for segment, err := range l.store.Segments(ctx, false) {
		if err != nil {
			return Report{}, err
		}
		v.check(segment)
	}
	if v.missing != "" {
		const fault = "no record has the hash %s: the log was cut short or rewritten, " +
			"or that record has been rotated out"
		v.Faults = append(v.Faults, fmt.Sprintf(fault, v.missing))
	}
	v.Chains = len(v.heads)
	return v.Report, nil
}

type verifier struct {
	Report
	heads   map[string]link // by chain
	missing link
	input   []byte
}

// check goes on after a fault from the hash that the line claims, so that one
// change is one fault.
func (v *verifier) check(s Segment) {
	head, started := v.heads[s.Chain]
	number := 0
	fault := func(what string) {
		if len(v.Faults) < maxFaults {
			v.Faults = append(v.Faults, fmt.Sprintf("%s:%d: %s", s.Name, number, what))
		}
	}
	for line := range bytes.Lines(s.Lines) {
		number++
		text, claimed, sealed := unseal(line)
		if !bytes.HasSuffix(line, []byte("\n")) {
			v.Torn++
			continue
		}
		if !sealed {
			fault("not a record")
			continue
		}
		if after, isHeader := bytes.CutPrefix(text, []byte(headerOpen)); isHeader && number == 1 {
			stated := link(bytes.TrimSuffix(after, []byte(`"`)))
			if started && stated != head {
				fault("records before this line are missing")
			}
			v.Rotated = v.Rotated || !started && stated != ""
			head = stated
		}
		v.input = append(append(v.input[:0], head...), text...)
		if sum := sha256.Sum256(v.input); hex.EncodeToString(sum[:]) != string(claimed) {
			fault("this record was changed, or the one before it removed")
		}
		if isCall(line) {
			v.Records++
		} else if bytes.HasPrefix(line, []byte(`{"torn":`)) {
			v.Torn++
		}
		head = claimed
		if head == v.missing {
			v.missing = ""
		}
		v.heads[s.Chain], v.Head = head, string(head)
	}
}
