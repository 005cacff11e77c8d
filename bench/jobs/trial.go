package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/bench/harness"
	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/search/tokens"
)

// A transcript is what a model wrote as it did one job. Replaying it gives the replies.
type transcript struct {
	Job         string      `json:"job"`
	Arrangement arrangement `json:"arrangement"`
	// Author says which model wrote it, and what that had seen.
	Author string   `json:"author"`
	Turns  [][]call `json:"turns"`
	Answer string   `json:"answer"`
}

type call struct {
	Tool      string         `json:"tool"`
	Arguments jsontext.Value `json:"arguments"`
	// IDs are those of saved results in the reply, which are others in each run.
	IDs []string `json:"ids,omitempty"`
}

// A cost is what a job took.
type cost struct {
	Done         bool
	Turns, Calls int
	// Tokens are the context at every turn, and what the model wrote.
	Tokens int
	// Exchanged are the tokens of calls, replies and the answer, each counted once.
	Exchanged int
	// Scripts says of each script whether it ran without an error.
	Scripts []bool
}

// A trial is one job under way.
type trial struct {
	job         job
	arrangement arrangement
	world       *world
	client      *harness.Client
	definitions map[string]string

	context int // tokens
	replies []string
	cost    cost
}

func newTrial(j job, a arrangement) *trial {
	t := &trial{job: j, arrangement: a, world: newWorld(harness.Dir())}
	serveSite()
	harness.Check(os.Setenv("HOME", harness.Dir()))
	t.client = a.connect(t.world)
	t.definitions = t.client.Tools()
	t.context = tokens.Count(t.opening())
	return t
}

// opening is all that the model has at its first turn.
func (t *trial) opening() string {
	listed := slices.Sorted(maps.Values(t.definitions))
	switch t.arrangement {
	case clientSearch:
		listed = []string{searchDefinition(slices.Sorted(maps.Keys(servers(t.world))))}
	case throughWicket:
		listed = append(listed, t.client.Instructions)
	}
	return "Tools:\n" + strings.Join(listed, "\n") + "\n\nTask: " + setting + t.job.task
}

// turn makes the calls that a model sent at once, and returns their replies.
func (t *trial) turn(calls []call) (replies []string) {
	t.beginTurn()
	for _, c := range calls {
		arguments := t.withCopies(string(c.Arguments))
		t.write(c.Tool + arguments)
		reply, err := t.call(c.Tool, arguments)
		if rawjson.Get(c.Arguments, "script") != nil || c.Tool == "execute" {
			t.cost.Scripts = append(t.cost.Scripts, err == nil)
		}
		if reply == "" && err != nil {
			reply = err.Error()
		}
		reply = strings.ReplaceAll(reply, t.world.dir, home)
		t.cost.Calls++
		t.add(tokens.Count(reply))
		replies = append(replies, reply)
		t.replies = append(t.replies, reply)
	}
	return replies
}

func (t *trial) call(tool, arguments string) (string, error) {
	if t.arrangement == clientSearch && tool == searchTool {
		return search(t.definitions, rawjson.Text(rawjson.Get([]byte(arguments), "query"))), nil
	}
	arguments = strings.ReplaceAll(arguments, home, t.world.dir)
	result, err := t.client.Request("tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, arguments))
	if mcp.IsError(result) {
		err = errors.New("the tool failed")
	}
	var texts []string
	for block := range rawjson.Elements(rawjson.Get(result, "content")) {
		if kind := rawjson.Text(rawjson.Get(block, "type")); kind == "text" {
			texts = append(texts, rawjson.Text(rawjson.Get(block, "text")))
		} else {
			texts = append(texts, "<"+kind+">")
		}
	}
	return strings.Join(texts, "\n"), err
}

// withCopies puts the last reply in place of "@reply". It spares a model typing a large text that it is charged for.
func (t *trial) withCopies(arguments string) string {
	if len(t.replies) == 0 {
		return arguments
	}
	return strings.ReplaceAll(arguments, `"@reply"`, string(rawjson.Quote(t.replies[len(t.replies)-1])))
}

// finish takes the answer, and checks the outcome.
func (t *trial) finish(answer string) cost {
	t.beginTurn()
	t.write(answer)
	t.client.Close()
	t.cost.Done = t.job.done(t.world, answer)
	return t.cost
}

func (t *trial) beginTurn() {
	t.cost.Turns++
	t.cost.Tokens += t.context
}

func (t *trial) write(text string) {
	count := tokens.Count(text)
	t.cost.Tokens += count
	t.add(count)
}

func (t *trial) add(count int) {
	t.context += count
	t.cost.Exchanged += count
}

var savedID = regexp.MustCompile(`\br[0-9a-f]{12}\b`)

func (c cost) String() string {
	text := fmt.Sprintf("%s in %d", harness.Format(c.Tokens), c.Turns)
	if !c.Done {
		return text + ", wrong"
	}
	return text
}
