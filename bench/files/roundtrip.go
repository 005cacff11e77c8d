package main

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"time"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket/bench/harness"
)

func fileName(i int) string { return fmt.Sprintf("pkg%d/file%d.go", i/50, i) }

func manifestID(reply string) string {
	var started struct {
		Data struct {
			ID string `json:"manifestId"`
		} `json:"data"`
	}
	harness.Check(json.Unmarshal([]byte(reply), &started))
	return started.Data.ID
}

func roundTrips() {
	harness.Section("Round trips", "`roundtrip_start` on a folder of 10 KB files, which stores their ZIP as an "+
		"artifact, then `roundtrip_commit` with a base64 ZIP in which every file has one more line. Medians of three.")
	table := harness.Table{{"Files", "Start", "Commit", "Both", "Target"}}
	small := roundTrip(1000)
	table.Add("1,000 (10 MB)", small[0], small[1], small[2], "≤ 1 s")
	large := roundTrip(10_000)
	table.Add("10,000 (100 MB)", large[0], large[1], large[2], "")
	growth := func(i int) float64 { return float64(large[i]) / float64(small[i]) }
	table.Add("10 × the size costs", growth(0), growth(1), growth(2), "≤ 12 ×")
	table.Print()
}

// roundTrip returns the time of the start, of the commit and of both.
func roundTrip(n int) (medians [3]time.Duration) {
	p := newProject(whole)
	texts := make([]string, n)
	for i := range texts {
		texts[i] = source(i, 10_000)
		p.write(fileName(i), texts[i])
	}
	c := harness.Serve(p.config, p.data)
	defer c.Close()
	c.Facade("files", "put", params{"path": "open", "content": "the store"})
	var times [3][]time.Duration
	for round := range 3 {
		var buffer bytes.Buffer
		archive := zip.NewWriter(&buffer)
		for i := range texts {
			texts[i] += fmt.Sprintln("// round", round)
			harness.Must(io.WriteString(harness.Must(archive.Create(fileName(i))), texts[i]))
		}
		harness.Check(archive.Close())
		var reply string
		start := harness.Time(1, func(int) { reply = c.Facade("files", "roundtrip_start", params{"paths": "pkg*/*"}) })
		request := params{"manifestId": manifestID(reply), "zip": buffer.Bytes()}
		commit := harness.Time(1, func(int) { c.Facade("files", "roundtrip_commit", request) })
		expect(p.read(fileName(0)) == texts[0] && p.read(fileName(n-1)) == texts[n-1], "a commit was lost")
		for i, d := range []time.Duration{start, commit, start + commit} {
			times[i] = append(times[i], d)
		}
	}
	for i := range medians {
		medians[i] = harness.Median(times[i])
	}
	return medians
}
