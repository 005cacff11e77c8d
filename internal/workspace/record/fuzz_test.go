package record

import "testing"

// FuzzPeriod holds that a period which a question names ends after it starts,
// and that a lookback is written in a form that reads the same.
func FuzzPeriod(f *testing.F) {
	for _, text := range []string{"What broke on 3rd of May, 2029?", "the past 3 days", "two months ago", "P7D", "7d"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		named, rest, _, found := findPeriod(text, wednesday())
		if found && (!named.start.Before(named.end) || len(rest) >= len(text) || len(named.facets()) == 0) {
			t.Errorf("%q names %v and leaves %q", text, named, rest)
		}
		if date, ok := parseLookback(text, wednesday()); ok {
			if again, _ := parseLookback(date.Text, wednesday()); again.Text != date.Text {
				t.Errorf("%q is written %q, which is read as %q", text, date.Text, again.Text)
			}
		}
	})
}
