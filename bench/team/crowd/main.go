// Command crowd measures what one caller or server can cost the rest: replies
// that nobody reads, more callers than processes, and a list that is announced without end.
package main

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"wicket.example/wicket/bench/harness"
	"wicket.example/wicket/bench/team/replica"
	"wicket.example/wicket/internal/mcp/mcptest"
)

func main() {
	mcptest.Main()
	harness.Main(func() {
		harness.Section("One caller and the rest", "One replica on loopback, before a test server. Linux only.")
		table := harness.Table{{"Measure", "Result"}}
		unreadReplies(&table)
		manyCallers(&table)
		restlessServer(&table)
		table.Print()
	})
}

// A site is a replica before one server, named s, whose tools are listed directly.
type site struct {
	*replica.Replica
	config, data, address string
}

func start(flags ...string) site {
	command, args := mcptest.Command(flags...)
	entry := map[string]any{"command": command, "args": args}
	config := harness.File(map[string]any{
		"mcpServers": map[string]any{"s": entry},
		"expose":     map[string]string{"s": "direct"},
	})
	s := site{config: config, data: harness.Dir(), address: replica.FreeAddress()}
	s.Replica = replica.Start(s.config, s.data, s.address)
	return s
}

func (s site) token(verb, name string) string {
	return replica.Run(s.config, s.data, "token", verb, name)
}

func unreadReplies(table *harness.Table) {
	s := start()
	defer s.Stop()
	token := s.token("create", "deaf")
	const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"rows","arguments":{"bytes":5000000}}}`
	for range 100 {
		conn := harness.Must(net.Dial("tcp", s.address))
		defer conn.Close()
		request := harness.Must(http.NewRequest(http.MethodPost, "http://"+s.address+"/mcp", strings.NewReader(call)))
		request.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}}
		harness.Check(request.Write(conn))
		harness.Must(conn.Read(make([]byte, 1)))
	}
	table.Add("Peak memory after 100 calls in turn whose 5 MB replies are not read, MB", s.Megabytes("VmHWM"))
	began := time.Now()
	for s.openRequests() && time.Since(began) < 45*time.Second {
		time.Sleep(100 * time.Millisecond)
	}
	table.Add("They are held for, up to 45 s", time.Since(began))
}

func (s site) openRequests() bool {
	response, err := http.Get("http://" + s.address + "/metrics")
	harness.Check(err)
	defer response.Body.Close()
	var text strings.Builder
	harness.Check(response.Write(&text))
	return !strings.Contains(text.String(), "wicket_http_requests_open 0\n")
}

func manyCallers(table *harness.Table) {
	s := start()
	defer s.Stop()
	refused := 0
	for i := range 200 {
		if _, err := replica.Connect(s.address, s.token("create", fmt.Sprint("c", i))).Tool("pid", "{}"); err != nil {
			refused++
		}
	}
	table.Add("Of 200 callers in turn, refused", refused)
}

func restlessServer(table *harness.Table) {
	s := start("-restless", "-tools", "10000")
	defer s.Stop()
	const span = 10 * time.Second
	time.Sleep(span)
	written, cpu := s.written(), s.CPU()
	time.Sleep(span)
	table.Add("A server keeps announcing 10,000 unchanged tools: bytes written in 10 s", s.written()-written)
	table.Add("Processor time in those 10 s", s.CPU()-cpu)
}

// written counts what has gone to files and pipes.
func (s site) written() (size int) {
	counts := harness.Must(os.ReadFile(fmt.Sprintf("/proc/%d/io", s.Cmd.Process.Pid)))
	harness.Must(fmt.Sscanf(string(counts), "rchar: %d\nwchar: %d", new(int), &size))
	return size
}
