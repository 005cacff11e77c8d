package domain_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"wicket.example/wicket/whatsapp/internal/store"
)

// word returns the word of a rank. Common words are short, and many share their start, as in a language.
func word(rank uint64) string {
	const consonants, vowels = "tnsrhldcmfpgwb", "eaoiu"
	var letters []byte
	for rank++; rank > 0; rank /= 70 {
		letters = append(letters, consonants[rank%14], vowels[rank%70/14])
	}
	return string(letters)
}

// transcript returns an export of ten senders over five years. Its words follow Zipf's law, eight to a message.
func transcript(seed uint64, messages int) string {
	random := rand.New(rand.NewPCG(seed, 1))
	ranks := rand.NewZipf(random, 1.07, 2, 50_000)
	at, step := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC), 5*365*24*time.Hour/time.Duration(messages)
	var text strings.Builder
	for range messages {
		at = at.Add(time.Duration(random.Int64N(int64(2 * step))))
		fmt.Fprintf(&text, "[%s] Person %d:", at.Format("02/01/2006, 15:04:05"), 5*seed+random.Uint64N(10))
		for range 1 + random.IntN(15) {
			text.WriteString(" " + word(ranks.Uint64()))
		}
		text.WriteString("\n")
	}
	return text.String()
}

func BenchmarkImport100000(b *testing.B) {
	text := transcript(0, 100_000)
	for b.Loop() {
		c := unpaired(b)
		c.has(c.importFile("chat.txt", text, store.ImportOptions{}), "+100000")
	}
}

// BenchmarkSearch1000000 times whole calls, through the gate, in 50 chats whose times interleave.
func BenchmarkSearch1000000(b *testing.B) {
	c := unpaired(b)
	for seed := range uint64(50) {
		c.has(c.importFile(fmt.Sprintf("Group %d.txt", seed), transcript(seed, 20_000), store.ImportOptions{}), "+20000")
	}
	for _, kind := range []struct {
		name, filter string
		ranks        []uint64
	}{
		{"commonest word", "", []uint64{0}},
		{"common word", "", []uint64{100}},
		{"rare word", "", []uint64{20_000}},
		{"two words", "", []uint64{100, 300}},
		{"common and rare word", "", []uint64{0, 20_000}},
		{"three common words", "", []uint64{0, 10, 20}},
		{"in a chat", `,"chat":"Group 7"`, []uint64{100}},
		{"by a sender in a year", `,"sender":"Person 42","after":"2021-01-01","before":"2022-01-01"`, []uint64{10}},
	} {
		b.Run(kind.name, func(b *testing.B) {
			var times []time.Duration
			for b.Loop() {
				var query string
				for _, rank := range kind.ranks {
					query += " " + word(rank+uint64(len(times)%10))
				}
				start := time.Now()
				reply := c.call("search_messages", `{"query":%q%s}`, query, kind.filter)
				times = append(times, time.Since(start))
				c.has(reply, `"Count"`)
			}
			slices.Sort(times)
			b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
			b.ReportMetric(times[len(times)*95/100].Seconds()*1000, "p95-ms")
		})
	}
}
