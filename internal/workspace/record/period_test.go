package record

import (
	"strings"
	"testing"
	"time"
)

// wednesday is 31 July 2030.
func wednesday() time.Time { return time.Date(2030, 7, 31, 12, 0, 0, 0, time.UTC) }

func TestALookbackCountsBackFromNow(t *testing.T) {
	for want, texts := range map[string][]string{
		"2030-07-24 12:00": {"7d", "P7D", "p1w", "-P7D", "-7d", "last week", " Past  7 days", "a week ago"},
		"2030-07-31 10:00": {"2h", "PT2H", "120 minutes ago", "the last two hours"},
		"2030-06-30 12:00": {"last month", "1mo"},
		"2030-07-30 00:00": {"yesterday", "last Tuesday", "30 July", "July 30th, 2030", "2030-07-30"},
		"2030-07-29 00:00": {"this week"},
		"2030-03-01 00:00": {"March", "in march", "last March", "Mar 2030", "2030-03"},
		"2029-12-01 00:00": {"December"},
		"2029-07-01 00:00": {"last July"},
		"2028-01-01 00:00": {"2028"},
		"":                 {"3m", "7", "week", "soon", "next week", "01/02/2030", "30 February", "2030-13", "99999y"},
	} {
		for _, text := range texts {
			got := ""
			date, ok := parseLookback(text, wednesday())
			if ok {
				got = time.UnixMilli(int64(date.Start)).UTC().Format("2006-01-02 15:04")
			}
			if got != want {
				t.Errorf("%q: got %q, want %q", text, got, want)
			}
			if again, _ := parseLookback(date.Text, wednesday()); ok && again.Text != date.Text {
				t.Errorf("%q is written %q, which is read as %q", text, date.Text, again.Text)
			}
		}
	}
}

func TestAQuestionNamesAPeriod(t *testing.T) {
	for question, want := range map[string]string{
		"What broke last week?":             "2030-07-22 2030-07-29 What broke ?",
		"What broke in March?":              "2030-03-01 2030-04-01 What broke ?",
		"Costs in May of 2029":              "2029-05-01 2029-06-01 Costs",
		"On 3 May, who called?":             "2030-05-03 2030-05-04 , who called?",
		"calls two months ago":              "2030-05-01 2030-06-01 calls",
		"calls over the past 3 days":        "2030-07-28 2030-07-31 calls",
		"Who may march on the last server?": "",
		"What runs on port 2030?":           "",
	} {
		got := ""
		if p, rest, _, found := findPeriod(question, wednesday()); found {
			dates := []string{p.start.Format(time.DateOnly), p.end.Format(time.DateOnly)}
			got = strings.Join(append(dates, strings.Fields(rest)...), " ")
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", question, got, want)
		}
	}
}
