package main

import (
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"wicket.example/wicket/bench/harness"
)

const (
	sourceFiles  = 60
	changedFiles = 34
	tickets      = 120
	prices       = 150
	// firstCustomer is odd and beyond 2^53, so a float cannot hold it.
	firstCustomer = 9007199254740993
	siteAddress   = "127.0.0.1:8080"
)

// A world is a made-up shop's repository, database and site. It is the same each time.
type world struct {
	dir    string
	random *rand.Rand
	clock  time.Time

	changed     []string       // the files that have changed since v1.0
	urgentFixes map[string]int // by author
	failures    map[string]int // by path
	priceTotal  int
}

func newWorld(dir string) *world {
	w := &world{
		dir:         dir,
		random:      rand.New(rand.NewPCG(1, 2)),
		clock:       time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC),
		urgentFixes: map[string]int{},
		failures:    map[string]int{},
	}
	harness.Check(os.MkdirAll(w.path("out"), 0o700))
	w.makeRepository(w.makeDatabase())
	w.makeDataFiles()
	return w
}

func (w *world) path(name string) string { return filepath.Join(w.dir, name) }

func (w *world) write(name, text string) {
	harness.Check(os.MkdirAll(filepath.Dir(w.path(name)), 0o700))
	harness.Check(os.WriteFile(w.path(name), []byte(text), 0o600))
}

// read returns "" for a file that is not there.
func (w *world) read(name string) string {
	text, _ := os.ReadFile(w.path(name))
	return string(text)
}

// git returns "" if the command fails.
func (w *world) git(args ...string) string {
	command := exec.Command("git", append([]string{"-C", w.path("shop")}, args...)...)
	date := w.clock.Format(time.RFC3339)
	command.Env = []string{"GIT_AUTHOR_DATE=" + date, "GIT_COMMITTER_DATE=" + date}
	output, _ := command.Output()
	return string(output)
}

// query runs SQL, and returns the first value that it gives, if any.
func (w *world) query(sql string) string {
	conn := harness.Must(sqlite3.Open(w.path("shop.db")))
	defer conn.Close()
	statement, _, err := conn.Prepare(sql)
	if err != nil {
		return err.Error()
	}
	defer statement.Close()
	if !statement.Step() {
		return ""
	}
	return statement.ColumnText(0)
}

func (w *world) pick(choices string) string {
	words := strings.Fields(choices)
	return words[w.random.IntN(len(words))]
}

func (w *world) noun() string {
	return w.pick("cart order price stock invoice refund coupon parcel tax basket")
}

// makeDatabase returns the tickets' priorities, by id.
func (w *world) makeDatabase() map[int]string {
	sql := `BEGIN;
		CREATE TABLE customers (id INTEGER PRIMARY KEY, email TEXT);
		CREATE TABLE tickets (id INTEGER PRIMARY KEY, customer_id INTEGER, title TEXT, priority TEXT, status TEXT);
		CREATE TABLE prices (sku TEXT PRIMARY KEY, cents INTEGER);`
	for i := range 40 {
		sql += fmt.Sprintf("INSERT INTO customers VALUES (%d, 'buyer%d@example.com');", firstCustomer+2*i, i)
	}
	priorities := map[int]string{}
	for id := 1; id <= tickets; id++ {
		priorities[id] = w.pick("low normal urgent")
		status := "closed"
		if id > 2*changedFiles {
			status = w.pick("open open waiting")
		}
		sql += fmt.Sprintf("INSERT INTO tickets VALUES (%d, %d, 'The %s shows the wrong %s', '%s', '%s');",
			id, firstCustomer+2*(id%40), w.noun(), w.noun(), priorities[id], status)
	}
	conn := harness.Must(sqlite3.Open(w.path("shop.db")))
	harness.Check(conn.Exec(sql + "COMMIT;"))
	harness.Check(conn.Close())
	return priorities
}

func (w *world) code(functions int) string {
	var text strings.Builder
	for range functions {
		if w.random.IntN(7) == 0 {
			fmt.Fprintf(&text, "# TODO: check the %s\n", w.noun())
		}
		first, second := w.noun(), w.noun()
		verb := w.pick("load save check sum")
		fmt.Fprintf(&text, "def %s_%s_%d(%s, limit):\n", verb, first, w.random.IntN(99), second)
		fmt.Fprintf(&text, "    rows = [row for row in %s.%ss if row.amount < limit]\n", second, first)
		fmt.Fprintf(&text, "    return sum(row.amount for row in rows) * %d\n\n", w.random.IntN(99))
	}
	return text.String()
}

func (w *world) makeRepository(priorities map[int]string) {
	var files []string
	for i := range sourceFiles {
		files = append(files, fmt.Sprintf("src/%s/%s_%d.py", w.pick("api core jobs"), w.noun(), i))
		w.write("shop/"+files[i], w.code(4+w.random.IntN(12)))
	}
	w.write("shop/settings.json", `{"currency": "EUR", "retryLimit": 17, "timeoutSeconds": 45}`+"\n")
	w.git("init", "--initial-branch=main")
	w.git("config", "user.name", "shop")
	w.git("config", "user.email", "shop@example.com")
	w.git("add", ".")
	w.git("commit", "--message=Start the shop")
	w.git("tag", "v1.0")
	w.git("branch", "spring-sale")
	w.changed = files[:changedFiles]
	for id := 1; id <= 2*changedFiles; id++ {
		file, author := "shop/"+w.changed[id%changedFiles], w.pick("team-red team-blue team-green team-gold")
		w.write(file, w.read(file)+w.code(6+w.random.IntN(6)))
		w.clock = w.clock.Add(7 * time.Hour)
		message := fmt.Sprintf("--message=Correct the %s (fixes #%d)", w.noun(), id)
		w.git("commit", "--all", message, fmt.Sprintf("--author=%s <%[1]s@example.com>", author))
		if priorities[id] == "urgent" {
			w.urgentFixes[author]++
		}
	}
	w.git("branch", "new-checkout")
}

func (w *world) makeDataFiles() {
	table := "sku,cents\n"
	for i := range prices {
		cents := 100 + w.random.IntN(9900)
		table += fmt.Sprintf("%s-%03d,%d\n", w.noun(), i, cents)
		w.priceTotal += cents
	}
	w.write("data/prices.csv", table)
	var requests []string
	for i := range 600 {
		path, status := "/api/"+w.noun(), w.pick("200 200 200 200 404 500")
		const row = `{"id": %d, "path": %q, "status": %s, "ms": %d}`
		requests = append(requests, fmt.Sprintf(row, i, path, status, w.random.IntN(900)))
		if status == "500" {
			w.failures[path]++
		}
	}
	w.write("data/requests.json", "[\n"+strings.Join(requests, ",\n")+"\n]\n")
}

// serveSite serves a form that tracks an order, until the process ends.
func serveSite() {
	page := func(out http.ResponseWriter, request *http.Request) {
		fmt.Fprint(out, `<!doctype html><title>Shop</title><h1>Track an order</h1>
			<form method=post><label>Order number <input name=order></label> <button>Track</button></form>`)
		if request.PostFormValue("order") == "5521" {
			fmt.Fprint(out, "<p>Order 5521 is at the depot in Utrecht.")
		}
	}
	listener := harness.Must(net.Listen("tcp", siteAddress))
	go func() { harness.Check(http.Serve(listener, http.HandlerFunc(page))) }()
}
