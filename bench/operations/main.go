// Command operations times each of the workspace's operations through stdio,
// HTTP and the terminal, on a usual workspace and on one ten times as large.
package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"wicket.example/wicket/bench/harness"
	"wicket.example/wicket/bench/script"
	"wicket.example/wicket/bench/team/replica"
)

//go:embed script.txt
var calls string

func main() {
	harness.Main(func() {
		harness.Section("Every workspace operation", "Medians of three runs of `bench/operations/script.txt`. The "+
			"usual workspace has 2,000 memories, SQL rows and CSV rows, and 200 each of tasks, docs, artifacts and "+
			"files, of made-up words; the large one has ten times that. The terminal's times include starting the "+
			"process. After a `purge` the search index is rewritten in the background, which slows the writes that "+
			"follow, and which a terminal command waits for. `embed` and `deepsearch`, whose time is a model's or a "+
			"service's, are left out.")
		script.Time(calls, fill)
	})
}

func fill(scale int) (config, data string) {
	size, root := 200*scale, harness.Dir()
	config, data = harness.File(map[string]map[string][]string{"files": {"roots": {root}}}), harness.Dir()
	client := harness.Serve(config, data)
	defer client.Close()
	call := func(name, arguments string) {
		client.Call("call_tool", `{"name":"`+name+`","arguments":`+arguments+`}`)
	}

	random := rand.New(rand.NewPCG(1, 2))
	text := func(n int) string {
		words := []string{"harbour"}
		for range n {
			words = append(words, "w"+strconv.FormatInt(int64(random.ExpFloat64()*800), 36))
		}
		return strings.Join(words, " ")
	}
	call("projects/upsert", `{"key":"seed"}`)
	var memories bytes.Buffer
	for i := range 10 * size {
		fmt.Fprintf(&memories, `{"body":%q,"projectKey":"seed","tags":["t%d"]}`+"\n", text(30), i%50)
	}
	file := filepath.Join(harness.Dir(), "memories.jsonl")
	harness.Check(os.WriteFile(file, memories.Bytes(), 0o600))
	replica.Run(config, data, "memory", "import", file)
	for i := range size {
		call("tasks/upsert", fmt.Sprintf(`{"title":%q,"projectKey":"seed","priority":%d}`, text(5), 1+i%10))
		title, body := text(3), "# A\n"+text(100)+"\n# B\n"+text(100)
		call("docs/upsert", fmt.Sprintf(`{"title":%q,"projectKey":"seed","body":%q}`, title, body))
		call("artifacts/upsert", fmt.Sprintf(`{"title":%q,"content":%q}`, text(3), text(200)))
		dir := filepath.Join(root, strconv.Itoa(i/20))
		harness.Check(os.MkdirAll(dir, 0o700))
		harness.Check(os.WriteFile(filepath.Join(dir, fmt.Sprint(i%20, ".txt")), []byte(text(1000)), 0o600))
	}
	call("database/exec", fmt.Sprintf(`{"sql":"CREATE TABLE lifts AS `+
		`WITH n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n WHERE i < %d) `+
		`SELECT i, i %% 40 AS tonnes FROM n"}`, 10*size))
	lifts := "crane,tonnes\n" + strings.Repeat("north quay,12.5\n", 10*size)
	harness.Check(os.WriteFile(filepath.Join(root, "lifts.csv"), []byte(lifts), 0o600))
	return config, data
}
