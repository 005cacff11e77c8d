package run

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/script/turn"
)

// maxJournal is how many bytes of results a journal holds. A script that has had more cannot be resumed.
const maxJournal = 64 << 20

// A Journal is a script and all that it has been told so far. Running it again
// tells it the same things in the same order, and makes none of those calls.
type Journal struct {
	Source  string         `json:"source"`
	Args    jsontext.Value `json:"args"`
	Seed    uint64         `json:"seed"`
	Began   int64          `json:"began"` // in Unix milliseconds
	Entries []entry        `json:"entries"`
	// Writes are the calls that were no reads and have run, in the order in which they ended.
	Writes []Write `json:"writes"`

	size int
}

// An entry is one answer, as the script got it.
type entry struct {
	Call   int            `json:"call"`
	Digest string         `json:"digest"` // of the call
	Now    int64          `json:"now"`
	Tool   string         `json:"tool"`
	Value  jsontext.Value `json:"value,omitzero"`
	Error  *wicket.Error  `json:"error,omitzero"`
}

// A Write is a call that may have changed something. Its texts are cut short.
type Write struct {
	Line      int    `json:"line"`
	Tool      string `json:"tool"`
	Arguments string `json:"arguments"`
	Result    string `json:"result,omitzero"`
	// Failed is its error. It had begun, so it may have taken effect all the same.
	Failed string `json:"failed,omitzero"`
}

// NewJournal returns the journal of a script that has not run.
func NewJournal(source string, args jsontext.Value) *Journal {
	return &Journal{Source: source, Args: args, Seed: rand.Uint64(), Began: time.Now().UnixMilli()}
}

// Whole reports whether the journal has every answer, and so can be run again.
func (j *Journal) Whole() bool { return j.size <= maxJournal }

func (j *Journal) add(e entry) {
	j.count(e)
	if j.Whole() {
		j.Entries = append(j.Entries, e)
	} else {
		j.Entries = nil
	}
}

func (j *Journal) count(e entry) {
	j.size += len(e.Value)
	if e.Error != nil {
		j.size += len(e.Error.Message)
	}
}

func (j *Journal) addWrite(call turn.Call, answer Answer) {
	write := Write{Line: call.Line, Tool: answer.Tool, Arguments: brief(call.Arguments), Result: brief(answer.Value)}
	if answer.Err != nil {
		write.Failed = brief([]byte(answer.Err.Message))
	}
	j.Writes = append(j.Writes, write)
}

// brief cuts a text short without copying all of a long one.
func brief(text []byte) string {
	const kept = 160
	return clip.To(string(text[:min(len(text), kept+1)]), kept)
}

func digest(call turn.Call) string {
	hash := sha256.New()
	_, _ = fmt.Fprintf(hash, "%q %s ", call.Name, call.Form)
	hash.Write(call.Arguments)
	return fmt.Sprintf("%x", hash.Sum(nil)[:12])
}
