// Command jobs measures what whole jobs cost a model, through Wicket and in other ways. It needs Linux.
//
//	jobs                                  replays the transcripts, and prints the tables
//	jobs replay FILE...                   does that for other transcripts
//	jobs names                            lists the jobs
//	jobs setup ARRANGEMENT JOB DIR AUTHOR makes DIR/tool, with which a model does one job
//
// DIR/tool takes list, call TOOL JSON, and answer TEXT. It leaves DIR/transcript.json.
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"wicket.example/wicket/bench/harness"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) == 1 {
		harness.Main(func() { report(harness.Must(filepath.Glob("bench/jobs/transcripts/*.json"))) })
		return
	}
	switch command, args := os.Args[1], os.Args[2:]; {
	case command == "replay":
		harness.Main(func() { report(args) })
	case command == "names":
		for _, j := range jobs() {
			fmt.Println(j.name)
		}
	case command == "setup" && len(args) == 4:
		setUp(transcript{Arrangement: arrangement(args[0]), Job: args[1], Author: args[3]}, args[2])
	case command == "tool" && len(args) > 1:
		useTool(args[0], args[1], args[2:])
	case command == "host" && len(args) == 1:
		harness.Main(func() { host(args[0]) })
	case command == "rerun" && len(args) == 2:
		harness.Main(func() { rerun(args[0], arrangement(args[1])) })
	default:
		log.Fatal("usage: jobs [replay FILE... | names | setup ARRANGEMENT JOB DIR AUTHOR]")
	}
}
