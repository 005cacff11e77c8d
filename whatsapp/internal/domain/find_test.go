package domain_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket/server"
)

// standIns returns the operation that the README names for each tool of whatsapp-mcp-server.
func standIns(t testing.TB) map[string]string {
	readme, err := os.ReadFile("../../README.md")
	if err != nil {
		t.Fatal(err)
	}
	operations := map[string]string{}
	for _, row := range regexp.MustCompile("(?m)^\\| `(\\w+)` \\| \\w+ \\| (.+) \\|$").FindAllSubmatch(readme, -1) {
		for tool := range strings.SplitSeq(string(row[2]), ", ") {
			operations["whatsapp/"+strings.Trim(tool, "`")] = "whatsapp/" + string(row[1])
		}
	}
	return operations
}

// findTool returns the operations in the first page of find_tool's reply, best first.
func findTool(t testing.TB, s *server.Server, query string) []string {
	const requests = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25"}}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"find_tool","arguments":{"query":%q}}}
`
	var replies strings.Builder
	if err := s.Serve(t.Context(), strings.NewReader(fmt.Sprintf(requests, query)), &replies); err != nil {
		t.Fatal(err)
	}
	var found []string
	for _, match := range regexp.MustCompile(`(whatsapp/\w+)\(`).FindAllStringSubmatch(replies.String(), -1) {
		found = append(found, match[1])
	}
	return found
}

// BenchmarkFindTool measures how often find_tool has the right operation for the requests
// with which whatsapp-mcp-server tests its own search. A request for a tool that is left out is a miss.
func BenchmarkFindTool(b *testing.B) {
	cases, err := os.ReadFile(filepath.Join(os.Getenv("WICKET_BENCH_DATA"), "search/whatsapp/cases.jsonl"))
	if err != nil {
		b.Skip("WICKET_BENCH_DATA has no requests:", err)
	}
	operations := standIns(b)
	s, err := server.New(server.Options{Expose: server.Search}, unpaired(b).Build())
	if err != nil {
		b.Fatal(err)
	}
	defer s.Close()
	for _, set := range []string{"all", "unlisted"} {
		b.Run(set, func(b *testing.B) {
			var requests, first, shown float64
			for line := range strings.Lines(string(cases)) {
				var request struct {
					Query string   `json:"query"`
					Gold  []string `json:"gold"`
					Core  bool     `json:"core"`
				}
				if err := json.Unmarshal([]byte(line), &request); err != nil {
					b.Fatal(err)
				}
				if set == "unlisted" && request.Core {
					continue
				}
				rank := slices.IndexFunc(findTool(b, s, request.Query), func(found string) bool {
					return slices.ContainsFunc(request.Gold, func(tool string) bool { return operations[tool] == found })
				})
				requests++
				if rank == 0 {
					first++
				}
				if rank >= 0 {
					shown++
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(requests, "requests")
			b.ReportMetric(100*first/requests, "hit@1")
			b.ReportMetric(100*shown/requests, "hit@8")
		})
	}
}
