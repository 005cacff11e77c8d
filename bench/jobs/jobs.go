package main

import (
	"fmt"
	"log"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"wicket.example/wicket/bench/harness"
)

// home is where a model is told that the world is, wherever it really is.
const home = "/home/me/work"

const setting = "The shop's git repository is " + home + "/shop, and its SQLite database is connected. "

// A job is a task whose outcome can be checked.
type job struct {
	name, kind, task string
	done             func(w *world, answer string) bool
}

func jobs() []job {
	return []job{
		{"branches", "one call", "Which local branches does the repository have?", namesBranches},
		{"setting", "one call", "What is retryLimit in the repository's settings.json?", givesSetting},
		{"count", "one call", "How many rows of the table tickets have the status 'open'?", countsOpenTickets},
		{"commit", "sequence", "On a new branch named notes, commit a new file NOTES.md that says: Ship on Friday.",
			committedNotes},
		{"ticket", "sequence", "Add an open, urgent ticket titled Parcel lost for the customer buyer7@example.com.",
			addedTicket},
		{"track", "sequence", "Use the form at http://" + siteAddress + "/ to find out where order 5521 is.",
			findsOrder},
		{"report", "fan-out", "Write " + home + "/out/report.txt with a line 'PATH: N' for each file that has " +
			"changed since the tag v1.0. PATH is relative to the repository, and N is how many lines it has now.",
			wroteReport},
		{"todos", "fan-out", "How many TODO comments are there in all, in the files under the repository's src/jobs?",
			countsTodos},
		{"join", "join", "Commit messages name the tickets that they fix. How many tickets of urgent priority " +
			"has each author fixed? Answer with a line 'AUTHOR: N' for each.", countsUrgentFixes},
		{"diff", "move", "Save the whole diff since the tag v1.0 as " + home + "/out/release.diff.", savedDiff},
		{"import", "move", "Load " + home + "/data/prices.csv into the table prices.", importedPrices},
		{"errors", "filter", "In the request log " + home + "/data/requests.json, which path has the most " +
			"responses with status 500, and how many?", findsWorstPath},
	}
}

func jobNamed(name string) job {
	i := slices.IndexFunc(jobs(), func(j job) bool { return j.name == name })
	if i < 0 {
		log.Fatalf("no job %q", name)
	}
	return jobs()[i]
}

// says reports whether a text has a phrase that is not part of a longer word or number.
func says(text, format string, values ...any) bool {
	phrase := regexp.QuoteMeta(fmt.Sprintf(format, values...))
	return regexp.MustCompile(`(^|\W)` + phrase + `($|\W)`).MatchString(text)
}

func namesBranches(_ *world, answer string) bool {
	return says(answer, "main") && says(answer, "spring-sale") && says(answer, "new-checkout")
}

func givesSetting(_ *world, answer string) bool { return says(answer, "17") }

func countsOpenTickets(w *world, answer string) bool {
	return says(answer, "%s", w.query("SELECT count(*) FROM tickets WHERE status = 'open'"))
}

func committedNotes(w *world, _ string) bool {
	return says(w.git("show", "notes:NOTES.md"), "Ship on Friday") && w.git("show", "main:NOTES.md") == ""
}

func addedTicket(w *world, _ string) bool {
	added := w.query(fmt.Sprintf(`SELECT group_concat(concat_ws(' ', customer_id, title, priority, status))
		FROM tickets WHERE id > %d`, tickets))
	return added == fmt.Sprint(firstCustomer+2*7, " Parcel lost urgent open")
}

func findsOrder(_ *world, answer string) bool { return says(answer, "Utrecht") }

func wroteReport(w *world, _ string) bool {
	var want []string
	for _, file := range w.changed {
		want = append(want, fmt.Sprintf("%s: %d", file, strings.Count(w.read("shop/"+file), "\n")))
	}
	got := strings.Split(strings.TrimSpace(w.read("out/report.txt")), "\n")
	slices.Sort(want)
	slices.Sort(got)
	return slices.Equal(got, want)
}

func countsTodos(w *world, answer string) bool {
	total := 0
	for _, file := range harness.Must(filepath.Glob(w.path("shop/src/jobs/*"))) {
		total += strings.Count(w.read("shop/src/jobs/"+filepath.Base(file)), "TODO")
	}
	return says(answer, "%d", total)
}

func countsUrgentFixes(w *world, answer string) bool {
	for author, count := range w.urgentFixes {
		if !says(answer, "%s: %d", author, count) {
			return false
		}
	}
	return true
}

func savedDiff(w *world, _ string) bool {
	return strings.Contains(w.read("out/release.diff"), strings.TrimSpace(w.git("diff", "v1.0")))
}

func importedPrices(w *world, _ string) bool {
	return w.query("SELECT count(*) || ' ' || sum(cents) FROM prices") == fmt.Sprint(prices, w.priceTotal)
}

func findsWorstPath(w *world, answer string) bool {
	most := slices.Max(slices.Collect(maps.Values(w.failures)))
	for path, count := range w.failures {
		if count == most && says(answer, "%s", path) {
			return says(answer, "%d", most)
		}
	}
	return false
}
