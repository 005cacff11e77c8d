package main

import (
	"bytes"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket/bench/harness"
)

const memories, wordsEach, vocabulary = 100_000, 30, 50_000

// word returns the made-up word with a rank, 0 being the commonest.
func word(rank int) string {
	const consonants, vowels = "bdfgkmnprtvz", "aou"
	var text []byte
	for n := rank + 36; n > 0; n /= 36 {
		text = append(text, consonants[n%12], vowels[n%36/12])
	}
	return string(text) + "k"
}

func scale() {
	random := rand.New(rand.NewPCG(1, 2))
	zipf := rand.NewZipf(random, 1.05, 2, vocabulary-1)
	drawn := func(n int) []string {
		words := make([]string, n)
		for i := range words {
			words[i] = word(int(zipf.Uint64()))
		}
		return words
	}
	var lines bytes.Buffer
	bodies := make([][]string, memories)
	for i := range bodies {
		bodies[i] = drawn(wordsEach)
		body := strings.Join(bodies[i], " ")
		if i%10 == 0 {
			body += fmt.Sprintf(". Moved from %s to %s", bodies[i][6], bodies[i][7])
		}
		date := time.Now().Add(time.Duration(i-memories) * 10 * time.Minute).Format(time.DateOnly)
		fmt.Fprintf(&lines, `{"body":%q,"tags":["t%d"],"date":%q}`+"\n", body, i%100, date)
	}
	config, data, file := harness.File(object{}), harness.Dir(), filepath.Join(harness.Dir(), "memories.jsonl")
	harness.Check(os.WriteFile(file, lines.Bytes(), 0o600))
	imported := harness.Time(1, func(int) { run(config, data, "memory", "import", file) })

	harness.Section("Workspace: 100,000 memories", fmt.Sprintf(
		"Each memory has %d words from a Zipf vocabulary of %s, whose commonest word is in nine memories of ten. "+
			"They are dated over two years, and one in ten reports a change. Times are for a whole call over stdio, "+
			"with the audit log on. Importing them took %s, and one fsync takes %s here. The last row's vectors have "+
			"384 dimensions and come from a stand-in service on loopback, so it is the time after the query is "+
			"embedded.",
		wordsEach, harness.Format(vocabulary), harness.Format(imported), harness.Format(fsync())))
	table := harness.Table{{"Call", "Median", "95th percentile", "CPU", "Target", "server-memory"}}
	server := harness.Serve(config, data)
	measure := func(name, domain, cmd, target, peer string, params func(i int) object) {
		server.Facade(domain, cmd, params(0))
		calls := make([]object, 100)
		for i := range calls {
			calls[i] = params(i + 1)
		}
		times, cpu := make([]time.Duration, len(calls)), server.CPU()
		for i, p := range calls {
			times[i] = harness.Time(1, func(int) { server.Facade(domain, cmd, p) })
		}
		slices.Sort(times)
		table.Add(name, times[50], times[95], (server.CPU()-cpu)/100, target, peer)
	}
	query := func(words func() []string) func(int) object {
		return func(int) object { return object{"query": strings.Join(words(), " ")} }
	}
	ofOne := func() []string { return bodies[random.IntN(memories)][:6] }
	measure("Add, with its look for similar ones", "memory", "add", "≤ 10 ms", "365 ms", func(int) object {
		return object{"body": strings.Join(drawn(wordsEach), " ")}
	})
	measure("Add that replaces by key", "memory", "add", "≤ 10 ms", "", func(int) object {
		return object{"body": strings.Join(drawn(wordsEach), " "), "key": "status"}
	})
	measure("Search, two rare words", "memory", "search", "≤ 10 ms", "255 ms", query(func() []string {
		return []string{word(2000 + random.IntN(9000)), word(2000 + random.IntN(9000))}
	}))
	measure("Search, six words of one memory", "memory", "search", "≤ 10 ms", "", query(ofOne))
	measure("Search, a rare word and the three commonest", "memory", "search", "≤ 10 ms", "", query(func() []string {
		return []string{word(2000 + random.IntN(9000)), word(0), word(1), word(2)}
	}))
	measure("Search, four of the 20 commonest words", "memory", "search", "≤ 10 ms", "", query(func() []string {
		from := func(rank int) string { return word(rank + random.IntN(5)) }
		return []string{from(0), from(5), from(10), from(15)}
	}))
	measure("Search, six words and a tag", "memory", "search", "≤ 10 ms", "", func(i int) object {
		return object{"query": strings.Join(ofOne(), " "), "tags": fmt.Sprint("t", i%100)}
	})
	measure("Search, six words and a month", "memory", "search", "≤ 10 ms", "", query(func() []string {
		return slices.Concat(ofOne(), []string{"in March"})
	}))
	measure("Search for a short fact", "memory", "search", "≤ 10 ms", "", func(int) object {
		fact := drawn(8)
		server.Facade("memory", "add", object{"body": strings.Join(fact, " ")})
		return object{"query": strings.Join(fact[:4], " ")}
	})
	found := 0
	for range 200 {
		i := random.IntN(memories)
		hits := decode[[]row](server.Facade("memory", "search", object{"query": strings.Join(bodies[i][:6], " ")})).Data
		if slices.ContainsFunc(hits, func(hit row) bool { return hit.ID == int64(i+1) }) {
			found++
		}
	}
	server.Close()

	service := httptest.NewServer(http.HandlerFunc(embedWords))
	defer service.Close()
	server = harness.Serve(harness.File(object{"embeddings": object{"url": service.URL, "model": "stand-in"}}), data)
	server.Facade("memory", "embed", object{})
	measure("Search by words and meaning", "memory", "search", "≤ 30 ms", "", query(ofOne))
	server.Close()
	table.Print()
	fmt.Printf("Six words of a memory find it among the first ten in %d of 200 searches.\n\n", found)
}

// embedWords answers as an OpenAI-compatible service, with a vector of hashed words.
func embedWords(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Input []string `json:"input"`
	}
	harness.Check(json.UnmarshalRead(r.Body, &request))
	type embedding struct {
		Index  int      `json:"index"`
		Vector [384]int `json:"embedding"`
	}
	data := make([]embedding, len(request.Input))
	for i, text := range request.Input {
		data[i].Index = i
		for word := range strings.FieldsSeq(text) {
			hash := fnv.New32a()
			hash.Write([]byte(word))
			data[i].Vector[hash.Sum32()%384]++
		}
	}
	harness.Check(json.MarshalWrite(w, object{"data": data}))
}

func fsync() time.Duration {
	file := harness.Must(os.Create(filepath.Join(harness.Dir(), "probe")))
	defer file.Close()
	return harness.Time(100, func(int) {
		harness.Must(file.Write(make([]byte, 4096)))
		harness.Check(file.Sync())
	})
}
