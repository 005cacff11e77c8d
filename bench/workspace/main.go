// Command workspace measures the workspace through the real binary: safety under
// many writers, speed at 100,000 memories, facts that change, recall on LoCoMo,
// the cost of a list and the room that versions take.
//
// It takes the names of the parts to run: safety, claims, tokens, scale, facts, recall and versions.
package main

import (
	"os"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket/bench/harness"
	"wicket.example/wicket/internal/envelope"
)

func main() {
	parts := map[string]func(){
		"safety": safety, "tokens": listTokens, "scale": scale, "recall": recall,
		"claims": claims, "facts": facts, "versions": versions,
	}
	names := os.Args[1:]
	if len(names) == 0 {
		names = []string{"safety", "claims", "tokens", "scale", "facts", "recall", "versions"}
	}
	harness.Main(func() {
		for _, name := range names {
			parts[name]()
		}
	})
}

// An object is the parameters of a command.
type object = map[string]any

type row struct {
	ID      int64  `json:"id"`
	Title   string `json:"title"`
	Similar []row  `json:"similar"`
}

func decode[T any](reply string) envelope.Reply[T] {
	var decoded envelope.Reply[T]
	harness.Check(json.Unmarshal([]byte(reply), &decoded))
	return decoded
}
