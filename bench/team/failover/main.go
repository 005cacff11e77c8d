// Command failover loads two replicas behind nginx while one is killed and
// PostgreSQL crashes, and then checks every write that was acknowledged.
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os/exec"
	"strings"
	"sync"
	"time"

	"wicket.example/wicket/bench/harness"
	"wicket.example/wicket/bench/team/replica"
	"wicket.example/wicket/internal/mcp/rawjson"
)

const (
	clients    = 200
	workspaces = 20
	pause      = 100 * time.Millisecond // a client's mean wait between calls
)

func main() {
	length := flag.Duration("for", time.Minute, "how long the load lasts")
	flag.Parse()
	pgCtl := findPgCtl()
	if _, err := exec.LookPath("nginx"); err != nil || pgCtl == "" {
		log.Print("skipping what needs nginx and PostgreSQL")
		return
	}
	harness.Main(func() { measure(pgCtl, *length) })
}

// A client adds, gets and searches memories.
type client struct {
	*replica.Session
	writes []write
	calls  int
	failed []time.Time
}

// A write was acknowledged.
type write struct{ id, body, arguments string }

func (c *client) work(number int, until time.Time) {
	random := rand.New(rand.NewPCG(uint64(number), 0))
	for ; time.Now().Before(until); c.calls++ {
		time.Sleep(time.Duration(random.Int64N(int64(2 * pause))))
		var err error
		switch choice := random.IntN(10); {
		case choice < 3 || c.writes == nil:
			w := write{body: fmt.Sprintf("Client c%d noted fact f%d on topic t%d.", number, c.calls, random.IntN(50))}
			w.arguments = fmt.Sprintf(`{"body":%q}`, w.body)
			var text string
			if text, err = c.Call("memory/add", w.arguments); err == nil {
				w.id = string(rawjson.Get([]byte(text), "data", "id"))
				c.writes = append(c.writes, w)
			}
		case choice < 8:
			err = c.readBack(c.writes[random.IntN(len(c.writes))])
		default:
			_, err = c.Call("memory/search", fmt.Sprintf(`{"query":"t%d"}`, random.IntN(50)))
		}
		if err != nil {
			c.failed = append(c.failed, time.Now())
		}
	}
}

func (c *client) readBack(w write) error {
	text, err := c.Call("memory/get", `{"id":`+w.id+`}`)
	if err == nil && !strings.Contains(text, w.body) {
		err = fmt.Errorf("memory %s is %s", w.id, text)
	}
	return err
}

func together(all []*client, do func(int, *client)) (wait func()) {
	var group sync.WaitGroup
	for i, c := range all {
		group.Go(func() { do(i, c) })
	}
	return group.Wait
}

func measure(pgCtl string, length time.Duration) {
	database := startPostgres(pgCtl)
	defer database.control("stop", "-m", "immediate")
	config, admin := harness.File(map[string]any{"store": database.url, "domains": []string{"memory"}}), harness.Dir()

	// They start, and so migrate the empty database, at the same moment.
	var replicas [2]*replica.Replica
	addresses := []string{replica.FreeAddress(), replica.FreeAddress()}
	var starting sync.WaitGroup
	for i, address := range addresses {
		starting.Go(func() { replicas[i] = replica.Start(config, harness.Dir(), address) })
	}
	starting.Wait()
	defer func() { replicas[0].Stop(); replicas[1].Stop() }()
	front, stopNginx := startNginx(addresses[0], addresses[1])
	defer stopNginx()

	var tokens []string
	var all []*client
	for i := range clients {
		if i < workspaces {
			tokens = append(tokens, replica.Run(config, admin, "token", "create", fmt.Sprint("team", i)))
		}
		all = append(all, &client{Session: replica.Connect(front, tokens[i%workspaces])})
	}

	began := time.Now()
	wait := together(all, func(i int, c *client) { c.work(i, began.Add(length)) })
	time.Sleep(length / 4)
	killed := time.Now()
	harness.Check(replicas[0].Cmd.Process.Kill())
	replicas[0].Stop()
	time.Sleep(length / 6)
	replicas[0] = replica.Start(config, harness.Dir(), addresses[0])
	time.Sleep(length / 6)
	crashed := time.Now()
	database.control("stop", "-m", "immediate")
	time.Sleep(length / 12)
	database.control("restart", "-l", "log")
	back := time.Now()
	wait()

	lost := make([]int, clients)
	together(all, func(i int, c *client) {
		for _, w := range c.writes {
			if err := c.readBack(w); err != nil {
				log.Print(err)
				lost[i]++
			}
		}
	})()
	revocation := revoke(config, admin, tokens[0], addresses)
	replicas[0].Stop()
	replicas[1].Stop()

	audited := map[string]int{}
	for line := range strings.Lines(replica.Run(config, admin, "audit", "--json", "--tool", "memory/add")) {
		audited[rawjson.Text(rawjson.Get([]byte(line), "digest"))]++
	}
	var calls, writes, missing, unaudited int
	var failures [3]int
	var resumed time.Duration
	for i, c := range all {
		calls, writes, missing = calls+c.calls, writes+len(c.writes), missing+lost[i]
		for _, w := range c.writes {
			if audited[fmt.Sprintf("%.16x", sha256.Sum256([]byte(w.arguments)))] != 1 {
				unaudited++
			}
		}
		for _, at := range c.failed {
			resumed = max(resumed, at.Sub(back))
			switch {
			case at.Before(killed):
				failures[0]++
			case at.Before(crashed):
				failures[1]++
			default:
				failures[2]++
			}
		}
	}
	chains := rawjson.Get([]byte(replica.Run(config, admin, "audit", "--verify", "--json")), "chains")

	harness.Section("Replicas under failure", fmt.Sprintf("Two replicas behind nginx, in turn and with no sticky "+
		"routing, serve %d clients in %d workspaces for %v. Each client adds (30%%), gets (50%%) and searches "+
		"memories, waits about %v between calls, and never retries. One replica gets SIGKILL and is started again "+
		"later. Then PostgreSQL is stopped with no shutdown, and is back after %s.",
		clients, workspaces, length, pause, harness.Format(back.Sub(crashed))))
	harness.Table{
		{"What", "Measured", "Target"},
		{"Calls", calls, ""},
		{"Acknowledged writes", writes, ""},
		{"Of those, lost", missing, "0"},
		{"Of those, not in the audit log exactly once", unaudited, "0"},
		{"Audit chains, all verified", string(chains), "one for each process: 3"},
		{"Calls that failed before any fault", failures[0], "0"},
		{"Calls that failed with the killed replica", failures[1], ""},
		{"Calls that failed with PostgreSQL", failures[2], ""},
		{"Last failure after pg_ctl reported it back", resumed, "resumes by itself"},
		{"A revoked token is refused by both replicas after", revocation, "≤ 5 s"},
	}.Print()
}

// revoke returns how long a token that both replicas have just accepted goes on working.
func revoke(config, data, token string, addresses []string) time.Duration {
	time.Sleep(2 * time.Second) // so that each has only just read the tokens, the worst case
	sessions := []*replica.Session{replica.Connect(addresses[0], token), replica.Connect(addresses[1], token)}
	began := time.Now()
	replica.Run(config, data, "token", "revoke", "team0")
	for _, session := range sessions {
		for time.Since(began) < 20*time.Second {
			_, err := session.Call("memory/search", `{"query":"t1"}`)
			if err != nil && strings.HasPrefix(err.Error(), "HTTP 401") {
				break
			}
			time.Sleep(10 * time.Millisecond)
		}
	}
	return time.Since(began)
}
